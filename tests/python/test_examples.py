"""The SDK as it is installed, its examples, and the Python in the manual."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from models import BINARY, ROOT

import isqs

EXAMPLES = ROOT / "client-sdk" / "python" / "examples"

PIPELINE_TASK = """
import isqs
with isqs.serve() as server:
    plant = server.create("pipeline", role="trainee")
    plant.do("wait 10 s; close(inlet); close(outlet); disconnect pipe; wait 5 s")
    assert not any(event.hazard for event in plant.events())
    print(isqs.__file__, plant.describe().goals[0].met, round(plant.trace()["pressure"][-1] / 101325, 2))
"""


def python(*arguments: str | Path, folder: Path, **variables: str) -> str:
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_is_the_safe_way(server: isqs.Server, script: str) -> None:
    """An instructor's session is the judge, and not the environment in which it was learnt."""
    plant = server.create("pipeline")
    plant.do(script)
    plant.advance(60)
    assert plant.describe().goals[0].met and plant["score"] == 100, script
    assert not any(event.hazard for event in plant.events())


@pytest.mark.parametrize("road", ["folder", "git"])
def test_the_sdk_installed_elsewhere_does_the_pipeline_task(tmp_path: Path, road: str) -> None:
    copy, site = tmp_path / "a copy", tmp_path / "site"
    shutil.copytree(ROOT / "proto", copy / "proto")
    shutil.copytree(ROOT / "client-sdk" / "python", copy / "client-sdk" / "python", ignore=shutil.ignore_patterns("v1"))
    where = str(copy / "client-sdk" / "python")
    if road == "git":
        author = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        for command in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "All"]):
            subprocess.run(["git", *command], cwd=copy, check=True)
        where = f"git+{copy.as_uri()}#subdirectory=client-sdk/python"
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check"]
    python("-m", "pip", "install", *offline, "--target", site, where, folder=tmp_path, PYTHONPATH="")
    shutil.rmtree(copy)

    assert python("-c", PIPELINE_TASK, folder=tmp_path, PYTHONPATH=str(site)) == f"{site}/isqs/__init__.py True 1.0\n"
    assert (site / "isqs" / "py.typed").exists() and (site / "isqs" / "v1" / "world_pb2.pyi").exists()


def test_the_sdk_has_the_servers_version() -> None:
    assert subprocess.check_output([BINARY, "--version"], text=True).split() == ["isqs", isqs.__version__]


def test_the_pipeline_task_is_learnt_from_reward(server: isqs.Server, tmp_path: Path) -> None:
    assert_is_the_safe_way(server, python(EXAMPLES / "learn_pipeline.py", folder=tmp_path))


def test_rollouts_are_spread_over_a_local_ray_cluster(server: isqs.Server, tmp_path: Path) -> None:
    output = python(EXAMPLES / "ray_rollouts.py", folder=tmp_path)
    assert "from 2 processes" in output
    assert_is_the_safe_way(server, output)


@pytest.mark.parametrize("page", ["python.md", "agents.md"])
def test_the_manual_runs(tmp_path: Path, page: str) -> None:
    """The blocks of a page are one program. A comment after a `print` is what it prints, with `...` for any text."""
    program = "\n".join(
        re.findall(r"^```python\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)
    )
    promised = re.findall(r"print\(.*\)  # (.*)", program)
    pattern = ".*".join(re.escape(line).replace(re.escape("..."), ".*") for line in promised)
    output = python("-c", program, folder=tmp_path)
    assert promised and re.search(pattern, output, re.DOTALL), output
