"""The C++ SDK's example that needs no running server."""

import io
import os
import subprocess
from pathlib import Path

import numpy as np
from models import BINARY

import isqs

EXAMPLE = Path(BINARY).with_name("take_pipe_out")


def test_it_starts_a_server_and_gets_the_trace_that_python_does(server: isqs.Server, tmp_path: Path) -> None:
    done = subprocess.run(
        EXAMPLE, env=os.environ | {"TMPDIR": str(tmp_path)}, capture_output=True, text=True, check=True
    )
    plant = server.create("pipeline", role="trainee")
    plant.do("wait 10 s; close(inlet); close(outlet); disconnect pipe")
    trace = plant.trace("flow")
    rows = np.loadtxt(io.StringIO(done.stdout), delimiter=",", skiprows=1)
    np.testing.assert_allclose(rows.T, [trace.time, trace["flow"]], rtol=1e-5)
    assert done.stderr == plant.ask("state pipe").text
    assert list(tmp_path.iterdir()) == []


def test_it_says_what_to_do_if_there_is_no_server_to_start(tmp_path: Path) -> None:
    environment = os.environ | {"ISQS_BINARY": "", "PATH": str(tmp_path)}
    done = subprocess.run(EXAMPLE, env=environment, capture_output=True, text=True)
    assert done.returncode == 2 and "ISQS_BINARY" in done.stderr
