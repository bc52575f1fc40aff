"""isqs outside its checkout: installed by CMake, from its Debian package, and as a part of another project."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from models import BINARY, ROOT
from servers import Served, fetch

BUILD = Path(BINARY).parent
TASK = "wait 10 s\nclose(inlet)\nclose(outlet)\ndisconnect pipe\nwait 5 s\nscore\n"

pytestmark = pytest.mark.skipif(
    "ISQS_SANITIZE:STRING=\n" not in (BUILD / "CMakeCache.txt").read_text(),
    reason="other programs cannot link a sanitized SDK",
)


def output(*command: str | Path, folder: Path, text: str = "", **variables: str) -> str:
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_does_its_job(prefix: Path) -> None:
    program = prefix / "bin" / "isqs"
    assert output(program, "shell", "pipeline", folder=prefix, text=TASK).splitlines()[-1] == "100"
    with Served(prefix.parent, "--port", "0", program=program) as server:
        assert "<script" in fetch(server.url)[1]


def agent_project(folder: Path, way: int, url: str = "") -> Path:
    """One of the manual's ways to get the SDK, around the example that starts a server and does the pipeline task."""
    blocks = re.findall(r"^```cmake\n(.*?)^```", (ROOT / "docs" / "sdk.md").read_text("utf-8"), re.S | re.M)
    finding, building = blocks[0].split("\n", 1)
    getting = blocks[way].replace("REPOSITORY_URL", url) if way else finding
    head = "cmake_minimum_required(VERSION 3.25)\nproject(agent CXX)"
    project = folder / "an agent"
    project.mkdir()
    (project / "CMakeLists.txt").write_text(f"{head}\n{getting}\n{building}")
    shutil.copy(ROOT / "client-sdk" / "cpp" / "examples" / "take_pipe_out.cpp", project / "agent.cpp")
    return project


def test_an_installation_can_be_moved_and_built_against(tmp_path: Path) -> None:
    output("cmake", "--install", BUILD, "--prefix", "first", folder=tmp_path)
    prefix = (tmp_path / "first").rename(tmp_path / "moved here")
    assert_does_its_job(prefix)
    assert [file for file in prefix.rglob("*.cmake") if str(ROOT) in file.read_text()] == []

    project = agent_project(tmp_path, 0)
    output("cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}", folder=project)
    output("cmake", "--build", "build", folder=project)
    assert output("build/agent", folder=project, ISQS_BINARY=str(prefix / "bin" / "isqs")).startswith("time,flow\n0,")


def test_the_package_runs_and_has_what_it_needs_and_owes(tmp_path: Path) -> None:
    output("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path, folder=tmp_path)
    [package] = tmp_path.glob("isqs_*.deb")
    output("dpkg-deb", "--extract", package, "root", folder=tmp_path)
    prefix = tmp_path / "root" / "usr"
    assert_does_its_job(prefix)

    depends = output("dpkg-deb", "--field", package, "Depends", folder=tmp_path)
    program = (prefix / "bin" / "isqs").read_bytes()
    # Those that are loaded on demand are named in it too.
    libraries = sorted({name.decode() for name in re.findall(rb"\0(lib[\w+-]+\.so\.[\d.]+)(?=\0)", program)})
    assert {"libklu.so.1", "libcurl.so.4", "libz3.so.4"} <= set(libraries)
    owned = output("dpkg-query", "--search", *(f"*/{library}" for library in libraries), folder=tmp_path)
    for library in libraries:
        owners = re.findall(rf"^([^:]+):.*/{re.escape(library)}$", owned, re.M)
        assert any(owner in depends for owner in owners), library

    assert "Apache License" in (prefix / "share/doc/isqs/LICENSE").read_text("utf-8")
    notices = (prefix / "share/doc/isqs/NOTICES").read_text("utf-8")
    for owed in ["libabsl-dev", "libasmjit-dev", "libgrpc-dev", "libprotobuf-dev", "libsuitesparse-dev", "libz3-4"]:
        assert Path(f"/usr/share/doc/{owed}/copyright").read_text("utf-8") in notices
    assert Path("/usr/share/common-licenses/LGPL-2.1").read_text("utf-8") in notices
    assert (ROOT / "web-viewer/node_modules/preact/LICENSE").read_text("utf-8").strip() in notices


def test_a_project_fetches_the_sdk_alone_from_a_git_url(tmp_path: Path) -> None:
    """It takes minutes to compile the SDK again, so only ISQS_SLOW_TESTS=1 goes that far."""
    origin = tmp_path / "origin"
    for part in ("proto", "client-sdk/cpp"):
        shutil.copytree(ROOT / part, origin / part)
    shutil.copy(ROOT / "CMakeLists.txt", origin)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init", "-b", "main"], ["add", "."], [*author, "commit", "-m", "All"]):
        output("git", *command, folder=origin)

    project = agent_project(tmp_path, 1, origin.as_uri())
    output("cmake", "-B", "build", "-G", "Ninja", folder=project)
    steps = output("ninja", "-C", "build", "-t", "commands", "agent", folder=project)
    assert all(part in steps for part in ("simulator.grpc.pb.cc", "client.cpp", "libisqs_client.a"))
    assert "-Werror" not in steps
    if os.environ.get("ISQS_SLOW_TESTS"):
        output("cmake", "--build", "build", folder=project)
        assert output("build/agent", folder=project).startswith("time,flow\n0,")
