"""Runs isqs and its hand-written peer, and says what each run cost."""

import csv
import json
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Plant:
    """A model in plants/, at one size."""

    kind: str
    size: int

    @property
    def arguments(self) -> list[str]:
        return [str(HERE / "plants" / f"{self.kind}.isq"), "--set", f"size={self.size}"]


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    rows: list[list[float]]
    stats: dict[str, Any]


class Rig:
    def __init__(self, binary: Path, folder: Path, rounds: int) -> None:
        self.binary = binary
        self.folder = folder
        self.rounds = rounds

    def best(self, *runners: Callable[[], Run]) -> list[Run]:
        """The quickest run of each. They take turns, so that a busy spell of the machine falls on all alike."""
        rounds = [[runner() for runner in runners] for _ in range(self.rounds)]
        return [min((runs[i] for runs in rounds), key=lambda run: run.seconds) for i in range(len(runners))]

    def run(self, plant: Plant, *options: str, script: str | None = None) -> Run:
        """`isqs run`, as a whole process. Its rows leave out the time."""
        stats = self.folder / "stats.json"
        command = [str(self.binary), "run", *plant.arguments, "--stats", str(stats), *options]
        if script is not None:
            (self.folder / "script.isq").write_text(script)
            command += ["--script", str(self.folder / "script.isq")]
        seconds, megabytes, lines = self._execute(command)
        rows = [[float(cell) for cell in row[1:]] for row in csv.reader(lines[1:])]
        return Run(seconds, megabytes, rows, json.loads(stats.read_text()))

    def shell(self, plant: Plant, statements: str) -> Run:
        """Each statement is read, checked and carried out by itself, as a client's would be."""
        seconds, megabytes, _ = self._execute([str(self.binary), "shell", *plant.arguments], statements)
        return Run(seconds, megabytes, [], {})

    def ask(self, scenario: str, script: str, question: str) -> Run:
        """`isqs ask` after a script, as a whole process."""
        path = self.folder / "script.isq"
        path.write_text(script)
        seconds, megabytes, lines = self._execute([str(self.binary), "ask", scenario, "--script", str(path), question])
        if not lines or lines[0].startswith("//"):
            sys.exit(f"`{question}` in {scenario} has no answer")
        return Run(seconds, megabytes, [], {})

    def fork(self, plant: Plant, subject: str) -> tuple[float, float, float]:
        """The seconds of a fork, of asking why, and of a solver step, by the program that is built beside isqs."""
        program = str(self.binary.with_name("bench_fork"))
        _, _, (line,) = self._execute([program, plant.arguments[0], str(plant.size), subject])
        step, fork, why = map(float, line.split())
        return fork, why, step

    def agents(self) -> dict[str, float]:
        """The real seconds of a bare round trip, and of one world's step in each kind of environment."""
        python = HERE.parent / "tests" / "python" / "python"
        command = [
            "env",
            f"ISQS_BINARY={self.binary}",
            str(python),
            str(HERE / "agents" / "steps.py"),
            str(self.rounds),
        ]
        seconds: dict[str, float] = json.loads(self._execute(command)[2][0])
        return seconds

    def peer(self, plant: Plant, method: str) -> Run:
        """The time is what the peer reports, without its start and its output."""
        _, megabytes, (seconds, *lines) = self._execute([str(self._peer), plant.kind, str(plant.size), method])
        return Run(float(seconds), megabytes, [[float(word) for word in line.split()] for line in lines], {})

    def flock(self, count: int, seconds: float) -> Run:
        """The bundled scenario, as a whole process. Its row is the polarisation and the mean number in sight."""
        in_sight = "sum(flockmates(boid[i]) for i in 1..100) / 100"
        options = ["--set", f"count={count}", "--until", str(seconds), "--vars", f"polarisation,{in_sight}"]
        used, megabytes, lines = self._execute([str(self.binary), "run", "flock", *options])
        return Run(used, megabytes, [[float(cell) for cell in lines[-1].split(",")[1:]]], {})

    def flock_peer(self, count: int, seconds: float) -> Run:
        _, megabytes, (used, row) = self._execute([str(self._flock_peer), str(count), str(seconds)])
        return Run(float(used), megabytes, [[float(word) for word in row.split()]], {})

    @cached_property
    def _peer(self) -> Path:
        libraries = [f"-lsundials_{name}" for name in ("ida", "arkode", "sunlinsolklu", "nvecserial")]
        return self._compile("peer", "-I/usr/include/suitesparse", *libraries, "-lklu")

    @cached_property
    def _flock_peer(self) -> Path:
        return self._compile("flock_peer")

    def _compile(self, name: str, *more: str) -> Path:
        program = self.folder / name
        flags = ["-std=c++20", "-O3", "-march=native", "-fno-math-errno"]
        self._execute(["g++", *flags, str(HERE / f"{name}.cpp"), *more, "-o", str(program)])
        return program

    def _execute(self, command: Sequence[str], text: str = "") -> tuple[float, float, list[str]]:
        """Gives the CPU seconds, the peak memory and the lines of output."""
        given, output, errors = (self.folder / name for name in ("stdin", "stdout", "stderr"))
        given.write_text(text)
        with given.open() as stdin, output.open("w") as stdout, errors.open("w") as stderr:
            with subprocess.Popen(command, stdin=stdin, stdout=stdout, stderr=stderr) as process:
                _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"{' '.join(command)} failed:\n{errors.read_text()}")
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read_text().splitlines()
