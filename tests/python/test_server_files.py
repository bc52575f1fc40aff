"""No text from a client can make the server read one of its own files."""

from collections.abc import Iterator
from pathlib import Path

import pytest
from guarded import TOKEN, Guarded, refusal, run

import isqs
from isqs import v1

PRIVATE = "part Marzipan { parameter price = 4711 }\n"
USES_IT = "scenario Thief { loot: Marzipan }"


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The server runs in `home`."""
    made = tmp_path_factory.mktemp("files")
    (made / "home").mkdir()
    for place in (made, made / "home"):
        (place / "private.isq").write_text(PRIVATE)
        (place / "plant.isq").write_text(PRIVATE + USES_IT)
    return made


@pytest.fixture(scope="module")
def host(folder: Path) -> Iterator[Guarded]:
    with Guarded(folder / "home") as server:
        yield server


def file(name: str, text: str) -> v1.SourceFile:
    return v1.SourceFile(name=name, content=text.encode())


def test_the_same_text_reads_the_file_at_the_command_line(folder: Path) -> None:
    (folder / "honest.isq").write_text(f'import "private.isq"\n{USES_IT}')
    assert run("check", "honest.isq", folder=folder)[0] == 0


@pytest.mark.parametrize(
    "name, imported",
    [
        ("model.isq", '"private.isq"'),
        ("model.isq", '"./private.isq"'),
        ("model.isq", '"../private.isq"'),
        ("model.isq", '"FOLDER/private.isq"'),
        ("model.isq", '"file://FOLDER/private.isq"'),
        ("model.isq", "private"),
        ("FOLDER/model.isq", '"private.isq"'),
        ("../model.isq", '"home/private.isq"'),
        ("<domains>/model.isq", '"../private.isq"'),
        ("<domains>/model.isq", '"FOLDER/private.isq"'),
        ("<scenarios>/model.isq", '"../private.isq"'),
    ],
)
def test_an_import_never_reaches_the_disk(host: Guarded, folder: Path, name: str, imported: str) -> None:
    name, line = name.replace("FOLDER", str(folder)), f"import {imported.replace('FOLDER', str(folder))}\n"
    direct = v1.Source(main=file(name, line + USES_IT))
    relay = file(str(Path(name).with_name("relay.isq")), line)
    for source in [direct, v1.Source(main=file(name, f'import "relay.isq"\n{USES_IT}'), imports=[relay])]:
        assert refusal(lambda: host.owner.create(source)) == "INVALID_MODEL"
        assert refusal(lambda: isqs.Worlds(source, server=host.owner)) == "INVALID_MODEL"
        assert host.owner.connection.call("CheckSource", source, v1.CheckSourceResponse).mistakes

    # Nor does the refusal tell whether there is such a file.
    absent = v1.Source(main=file(name, line.replace("private", "nothing") + USES_IT))
    told, other = (host.owner.connection.call("CheckSource", one, v1.CheckSourceResponse) for one in (direct, absent))
    assert str(told).replace("private", "nothing") == str(other)


@pytest.mark.parametrize("name", ["plant", "plant.isq", "./plant.isq", "../plant", "../plant.isq", "FOLDER/plant.isq"])
def test_a_name_is_never_a_path(host: Guarded, folder: Path, name: str) -> None:
    name = name.replace("FOLDER", str(folder))
    named = v1.CreateSessionRequest(scenario=name)
    assert refusal(lambda: host.owner.connection.call("CreateSession", named, v1.Session)) == "UNKNOWN_NAME"
    worlds = host.owner.connection.converse("Environments/Run", v1.EnvironmentResponse)
    opening = v1.EnvironmentRequest(open=v1.OpenEnvironment(session=named))
    assert refusal(lambda: worlds.exchange(opening)) == "UNKNOWN_NAME"
    assert refusal(lambda: host.owner.create(v1.Source(main=file(name, "")))) == "INVALID_MODEL"
    for path in [name, name.replace("/", "%2F")]:
        assert host.http(f"GET /scenarios/{path}/schematic.svg", TOKEN).status == 404
        assert host.http(f"GET /{path}", TOKEN).status == 404


def test_statements_and_questions_cannot_import(host: Guarded) -> None:
    plant = host.owner.create("pipeline")
    text = 'import "private.isq"\nadd loot: Marzipan'
    assert refusal(lambda: plant.execute(text)) == "INVALID_STATEMENT"
    assert refusal(lambda: plant.ask(f"what if {{ {text} }} for 1 s")) == "INVALID_STATEMENT"
    assert refusal(lambda: isqs.Worlds("pipeline", moves=[text], server=host.owner)) == "INVALID_STATEMENT"
