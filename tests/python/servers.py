"""Real servers, started as an operator would start them."""

import os
import re
import ssl
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from models import BINARY

T = TypeVar("T")
PATIENCE = 120


def eventually(probe: Callable[[], T]) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (found := probe()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return found


def fetch(
    url: str, headers: Mapping[str, str] = {}, body: bytes | None = None, authority: Path | None = None
) -> tuple[int, str]:
    """The status and the body. Status 0 means that nothing answered."""
    trusting = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=authority) if authority else None)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}), trusting)
    try:
        with direct.open(urllib.request.Request(url, body, dict(headers)), timeout=PATIENCE) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as refusal:
        return refusal.code, refusal.read().decode()
    except OSError:
        return 0, ""


class Served:
    """`isqs serve` in a folder, with both of its streams in one log."""

    def __init__(self, folder: Path, *flags: str, program: str | Path = BINARY, **variables: str) -> None:
        self._log = folder / "serve.log"
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [program, "serve", "--attached", *flags],
                cwd=folder,
                env={**os.environ, **variables},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
            )
        eventually(lambda: "Viewer at" in self.log() or self.process.poll() is not None)
        places = re.search(r"Listening on ([\w.:]+).*Viewer at (https?://[\w.:-]+)", self.log(), re.S)
        assert places, self.log()
        self.address, self.url = places.groups()

    def log(self) -> str:
        return self._log.read_text("utf-8", "surrogateescape")

    def __enter__(self) -> "Served":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate(timeout=PATIENCE)
