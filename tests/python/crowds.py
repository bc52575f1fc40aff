"""Runs of `isqs run`, read back as arrays."""

import csv
import os
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass
class Run:
    columns: dict[str, Array]
    log: str

    def __getitem__(self, name: str) -> Array:
        """By time; a vector by time and axis."""
        if name in self.columns:
            return self.columns[name]
        return np.stack([self.columns[f"{name}[{axis}]"] for axis in (1, 2, 3)], axis=-1)

    def of_all(self, names: Iterable[str]) -> Array:
        """By time and name, and for vectors by axis."""
        return np.stack([self[name] for name in names], axis=1)

    def first_time(self, holds: NDArray[np.bool_]) -> float:
        assert holds.any()
        return float(self["time"][holds.argmax()])


def run(model: str | Path, names: Iterable[str], *options: str, every: float = 0.1, status: int = 0) -> Run:
    command = [os.environ["ISQS_BINARY"], "run", str(model), "--every", str(every), "--vars", ",".join(names), *options]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == status, done.stderr
    header, *rows = csv.reader(done.stdout.splitlines())
    return Run(dict(zip(header, np.array(rows, dtype=float).T)), done.stderr)


def length(vectors: Array) -> Array:
    return np.asarray(np.linalg.norm(vectors, axis=-1))


def distances(points: Array) -> Array:
    """Between each two of the points, at each time. That of a point from itself is infinite."""
    apart = length(points[..., :, None, :] - points[..., None, :, :])
    return np.where(np.eye(points.shape[-2], dtype=bool), np.inf, apart)
