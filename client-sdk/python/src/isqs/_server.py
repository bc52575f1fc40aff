"""A server of this program's own."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
import weakref

from isqs._client import Client
from isqs._connection import Error

_GREETING = "Listening on "
_PATIENCE = 10.0


def _environment() -> dict[str, str]:
    """The settings in this program's are meant for other servers, unless they are limits."""
    return {name: text for name, text in os.environ.items() if not name.startswith("ISQS_") or "_MAX_" in name}


def _find_binary(binary: str | os.PathLike[str] | None) -> str:
    name = os.fspath(binary or os.environ.get("ISQS_BINARY") or "isqs")
    if found := shutil.which(name):
        return found
    advice = "Build it with `./run build`, and put it on the PATH or name it in ISQS_BINARY."
    raise Error(f"cannot start a server: there is no program {name}. {advice}", code="UNAVAILABLE")


def _stop(process: subprocess.Popen[str], folder: str, owner: int) -> None:
    # A child of `os.fork` inherits the duty, but not the server.
    if os.getpid() != owner:
        return
    with process:
        process.terminate()
        try:
            process.wait(_PATIENCE)
        except subprocess.TimeoutExpired:
            process.kill()
    shutil.rmtree(folder, ignore_errors=True)


class Server(Client):
    """An `isqs serve` on a free port of this machine, and a client of it.

    It stops when this is closed, or dropped with all its sessions, and also if this program dies. `viewer` is where
    a browser can watch.
    """

    def __init__(
        self, *, binary: str | os.PathLike[str] | None = None, database: str | os.PathLike[str] | None = None
    ) -> None:
        command = [_find_binary(binary), "serve", "--attached", "--port", "0", "--log-level", "error"]
        folder = tempfile.mkdtemp(prefix="isqs-")
        command += ["--db", os.fspath(database or os.path.join(folder, "isqs.db"))]
        log = os.path.join(folder, "log")
        with open(log, "wb") as errors:
            # In a session of its own it is spared a Ctrl-C that this program means to survive.
            process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                start_new_session=True,
                env=_environment(),
            )
        self.pid = process.pid
        self._stop = weakref.finalize(self, _stop, process, folder, os.getpid())
        assert process.stdout is not None
        greeting = process.stdout.readline()
        if not greeting.startswith(_GREETING):
            with open(log, errors="replace") as said:
                why = said.read().strip()
            self._stop()
            raise Error(f"cannot start a server: {why or 'it ended at once'}", code="UNAVAILABLE")
        super().__init__(greeting.removeprefix(_GREETING).strip(), token="", tls=False)
        # Nobody will start it again.
        self.patience = 0
        self.viewer = process.stdout.readline().split()[-1]

    def close(self) -> None:
        super().close()
        self._stop()


def serve(*, binary: str | os.PathLike[str] | None = None, database: str | os.PathLike[str] | None = None) -> Server:
    """Starts a server: `binary`, or else the program that `ISQS_BINARY` names, or else `isqs` on the PATH.

    With no `database`, its sessions go when it does.
    """
    return Server(binary=binary, database=database)
