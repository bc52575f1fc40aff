"""A real server that is stopped, killed and started again on one database, and a plant to run on it."""

import contextlib
import signal
import sqlite3
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from models import BINARY
from servers import PATIENCE, Served

import isqs

#: The level rises by 0.5 m/s for each m^3/s of inflow, and `swing` is the sine of the time.
WORKS = isqs.source(
    """
part Basin {
  input inflow = 0 m^3/s in 0..1 m^3/s
  var level = 1 m
  sensor depth = level
  2 m^2 * der(level) = inflow
}
part Hand { input raised = false }

scenario Works {
  basin: Basin
  ann: Hand
  input lamp = false
  input dial = 0
  discrete pushes = 0
  discrete luck = 0
  var swing = 0 m
  var pace = 1 m/s
  der(swing) = pace
  der(pace) = -swing / (1 s)^2

  when swing > 0.5 m { luck := random(); emit high }

  action pour(span: s): m {
    let stop = time + span
    hold basin.inflow = 0.1 m^3/s until time >= stop
    return basin.level
  }

  role worker {
    does pour, set
    sees sensors, inputs, actions
    plays ann
  }
}
"""
)


class Site:
    """One database, and the server that has it now. Each new one takes the port of the last, unless told otherwise."""

    def __init__(self, folder: Path, *flags: str) -> None:
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.database = folder / "isqs.db"
        self.served = Served(folder, "--port", "0", *flags)

    def connect(self) -> isqs.Client:
        client = isqs.connect(self.served.address)
        client.patience = PATIENCE
        return client

    def stop(self, how: int = signal.SIGKILL) -> int:
        self.served.process.send_signal(how)
        self.served.process.wait(PATIENCE)
        self.served.process.communicate()
        return self.served.process.returncode

    def start(self, *flags: str, same_port: bool = True, program: str | Path = BINARY) -> None:
        port = self.served.address.rpartition(":")[2] if same_port else "0"
        self.served = Served(self.folder, "--port", port, "--http-port", "0", *flags, program=program)

    def restart(self, how: int = signal.SIGKILL) -> None:
        self.stop(how)
        self.start()

    def run(self, *arguments: str) -> "subprocess.CompletedProcess[str]":
        """Another command of isqs, in the same folder."""
        return subprocess.run([BINARY, *arguments], cwd=self.folder, capture_output=True, text=True, timeout=PATIENCE)

    def sql(self, statement: str, *values: object) -> list[Any]:
        with contextlib.closing(sqlite3.connect(self.database, timeout=PATIENCE)) as connection, connection:
            return connection.execute(statement, values).fetchall()

    def __enter__(self) -> "Site":
        return self

    def __exit__(self, *_: object) -> None:
        if self.served.process.poll() is None:
            self.stop()


@contextlib.contextmanager
def refused(reason: str, *words: str) -> Iterator[None]:
    try:
        yield
    except isqs.Error as error:
        assert error.reason == reason, error
        assert all(word in str(error) for word in words), error
    else:
        raise AssertionError("it was not refused")


def record_of(client: isqs.Client, session_id: str, role: str = "") -> tuple[list[Any], list[Any]]:
    """All its events and samples, bit for bit."""
    trace = client.trace(session_id, role=role)
    columns = [(name, values.tobytes()) for name, values in trace.items()]
    return client.events(session_id, role=role), [trace.time.tobytes(), *columns]
