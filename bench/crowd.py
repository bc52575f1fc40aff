"""Puts a real server under the load of bench_load, and watches what that costs it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Crowd:
    seconds: float
    #: What bench_load has seen.
    seen: dict[str, float]
    #: The server's processor time over the real time.
    cores: float
    #: Beyond that of the idle server, for each session, about ten times a second.
    megabytes: list[float]


def processor_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def resident_megabytes(process: int) -> float:
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def gather(binary: Path, sessions: int, speed: float, seconds: float) -> Crowd:
    """The server and its clients share two cores. The database is beside the binary, since /tmp may be memory."""
    pinned = ["taskset", "--cpu-list", ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))]
    with tempfile.TemporaryDirectory(dir=binary.parent) as folder:
        serve = [*pinned, str(binary), "serve", "--attached", "--port", "0", "--log-level", "warn"]
        with subprocess.Popen(serve, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout is not None
            port = server.stdout.readline().strip().rpartition(":")[2]
            idle = resident_megabytes(server.pid)
            load = [*pinned, str(binary.with_name("bench_load")), port, str(sessions), str(speed), str(seconds)]
            with subprocess.Popen(load, stdout=subprocess.PIPE, text=True) as clients:
                assert clients.stdout is not None
                clients.stdout.readline()
                start, used, megabytes = time.monotonic(), processor_seconds(server.pid), []
                while time.monotonic() < start + seconds - 0.1 and clients.poll() is None:
                    time.sleep(0.1)
                    megabytes.append((resident_megabytes(server.pid) - idle) / sessions)
                cores = (processor_seconds(server.pid) - used) / (time.monotonic() - start)
                report = clients.stdout.read()
    if clients.returncode != 0:
        sys.exit("bench_load failed")
    return Crowd(seconds, json.loads(report), cores, megabytes)
