"""The settings of `isqs serve`, from flags, the environment and a file."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from models import BINARY, ROOT
from servers import PATIENCE, Served

import isqs


def test_a_flag_comes_before_the_environment_and_that_before_the_file(tmp_path: Path) -> None:
    (tmp_path / "isqs.conf").write_text("port = 0\ndb = file.db\n")
    for flags, variable, database in [
        ([], "", "file.db"),
        ([], "variable.db", "variable.db"),
        (["--db", "flag.db"], "variable.db", "flag.db"),
    ]:
        with Served(tmp_path, *flags, ISQS_CONFIG="isqs.conf", ISQS_DB=variable):
            made = list(tmp_path.glob("*.db"))
        assert [file.name for file in made] == [database]
        made[0].unlink()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_people_save_it(tmp_path: Path, encoding: str) -> None:
    (tmp_path / "etc").mkdir()
    lines = ["port=0", "", "  # Quiet", "log_level = 'off'  # at night", 'db = "class #1.db"', "http-port = 0\t# any"]
    (tmp_path / "etc" / "isqs.conf").write_bytes("\r\n".join(lines).encode(encoding))
    with Served(tmp_path, "--config", "etc/isqs.conf") as server:
        assert (tmp_path / "etc" / "class #1.db").exists()
    assert " info " not in server.log()


@pytest.mark.parametrize(
    "flags, variables, text, message",
    [
        (["--port", "70000"], {}, "", '--port must be a whole number from 0 to 65535, not "70000"'),
        (["--host", ""], {}, "", "--host is empty"),
        ([], {"ISQS_HTTP_PORT": "80a"}, "", 'ISQS_HTTP_PORT must be a whole number from 0 to 65535, not "80a"'),
        ([], {"ISQS_ATTACHED": "maybe"}, "", "ISQS_ATTACHED must be true or false"),
        ([], {}, "\nlog-format = xml", 'isqs.conf:2: log-format must be text or json, not "xml"'),
        ([], {}, "prot = 1", "isqs.conf:1: there is no setting `prot`. Did you mean `port`?"),
        ([], {}, "config = other.conf", "isqs.conf:1: there is no setting `config`"),
        ([], {}, "port 1", "isqs.conf:1: write a setting as NAME = VALUE"),
        ([], {}, "port = # none", "isqs.conf:1: the value is missing"),
        ([], {}, 'db = "a.db', "isqs.conf:1: the closing quote is missing"),
        ([], {}, "port = 0\nport = 0", "isqs.conf:2: `port` is set twice"),
        (["--node", "Room 1"], {}, "", "--node must be a name of up to 63 small letters"),
        (["--node", "a", "--peers", "b=127.0.0.1"], {}, "", "--peers must be NODE=HOST:PORT"),
        (
            ["--node", "a"],
            {},
            "peers = b=127.0.0.1:1\npeers = b=127.0.0.1:2",
            "isqs.conf:2: peers has the node `b` twice",
        ),
        ([], {"ISQS_PEERS": "b=127.0.0.1:1"}, "", "needs a name of its own, in `node`"),
        (["--config", "absent.conf"], {}, "", "cannot read absent.conf: No such file"),
    ],
)
def test_a_mistake_is_named_with_its_place(
    tmp_path: Path, flags: list[str], variables: dict[str, str], text: str, message: str
) -> None:
    (tmp_path / "isqs.conf").write_text(text)
    environment = {**os.environ, "ISQS_CONFIG": "isqs.conf", "ISQS_PORT": "0", **variables}
    done = subprocess.run(
        [BINARY, "serve", *flags], cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=PATIENCE
    )
    assert done.returncode == 2
    assert message in done.stderr
    assert not list(tmp_path.glob("*.db"))


def test_a_programs_own_server_does_not_take_anothers_settings(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("ISQS_CONFIG", "absent.conf")
    monkeypatch.setenv("ISQS_MAX_SESSIONS", "1")
    with isqs.serve() as server:
        server.create("tank")
        with pytest.raises(isqs.Error, match="max-sessions"):
            server.create("tank")


def test_the_operators_page_lists_every_setting() -> None:
    usage = subprocess.run([BINARY, "serve", "--help"], capture_output=True, text=True, check=True).stdout
    settings = re.findall(r"^  --([\w-]+)", usage, re.M)
    page = (ROOT / "docs" / "operating.md").read_text("utf-8")
    assert "http-port" in settings
    assert [name for name in settings if not re.search(rf"^\|.*`(--)?{name}`", page, re.M)] == []
