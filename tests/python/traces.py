"""`isqs run` and `isqs tune`, with what they print read back."""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from models import BINARY
from numpy.typing import NDArray

Columns = NDArray[np.float64]


def command(*arguments: str | Path, script: str | None = None) -> subprocess.CompletedProcess[str]:
    given = [] if script is None else ["--script", "/dev/stdin"]
    return subprocess.run([BINARY, *arguments, *given], input=script, capture_output=True, text=True, timeout=600)


def columns(model: str | Path, names: str, *options: str | Path, script: str | None = None, status: int = 0) -> Columns:
    """The time, and then each of the names."""
    done = command("run", model, "--vars", names, *options, script=script)
    assert done.returncode == status, done.stderr
    return np.loadtxt(done.stdout.splitlines(), delimiter=",", skiprows=1, ndmin=2).T


def tuned(model: str | Path, *options: str | Path, script: str | None = None, status: int = 0) -> dict[str, Any]:
    done = command("tune", model, "--json", *options, script=script)
    assert done.returncode == status, done.stderr
    answer: dict[str, Any] = json.loads(done.stdout)
    return answer


def each(option: str, *values: str) -> list[str]:
    return [word for value in values for word in (option, value)]


def scenario(folder: Path, members: str, imports: str = "") -> Path:
    path = folder / "model.isq"
    path.write_text(f"{imports}\nscenario Model {{\n{members}\n}}\n")
    return path
