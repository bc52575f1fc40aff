"""What a client needs to be let in, and to know that the server is the right one."""

from __future__ import annotations

import codecs
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

FilePath = str | os.PathLike[str]


def _read(path: FilePath) -> bytes:
    return Path(path).read_bytes().removeprefix(codecs.BOM_UTF8)


@dataclass(frozen=True)
class Credentials:
    token: str = field(default="", repr=False)
    tls: bool = False
    #: The authorities to trust, in PEM; the system's if None.
    roots: bytes | None = field(default=None, repr=False)

    @classmethod
    def of(
        cls, token: str | None, token_file: FilePath | None, tls: bool | None, ca_file: FilePath | None
    ) -> Credentials:
        """What is None comes from the environment."""
        if token is None and token_file is None:
            token, token_file = os.environ.get("ISQS_TOKEN"), os.environ.get("ISQS_TOKEN_FILE")
        token = (token or (_read(token_file).decode("latin-1") if token_file else "")).strip()
        # gRPC's own refusal would show the token.
        if not re.fullmatch("[!-~]*", token):
            raise ValueError("a token is one word of ASCII characters")
        if ca_file is None and tls is not False:
            ca_file = os.environ.get("ISQS_TLS_CA")
        if tls is None:
            tls = bool(ca_file) or os.environ.get("ISQS_TLS") in ("1", "true", "yes", "on")
        if ca_file and not tls:
            raise ValueError("a ca_file is of no use without TLS")
        roots = _read(ca_file) if ca_file else None
        if roots is not None and b"-----BEGIN CERTIFICATE-----" not in roots:
            raise ValueError(f"{ca_file} holds no certificate in PEM")
        return cls(token, tls, roots)

    @property
    def session_id(self) -> str:
        """That of a join token, and otherwise empty."""
        session_id, mark, _ = self.token.partition(".join_")
        return session_id if mark else ""

    def headers(self, session_id: str) -> list[tuple[str, str]]:
        """A proxy sends a call to its session's server by the second."""
        headers = [("authorization", f"Bearer {self.token}")] if self.token else []
        if re.fullmatch("[a-z0-9-]{1,128}", session_id):
            headers.append(("isqs-session", session_id))
        return headers
