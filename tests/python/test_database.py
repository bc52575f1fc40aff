"""A server's database when the disk is full, when it is locked or damaged, in a backup, and as it ages."""

import contextlib
import resource
import shutil
import signal
import sqlite3
import subprocess
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from models import BINARY
from restarts import WORKS, Site, refused
from servers import eventually

import isqs
from isqs import v1

PUSH = "pushes := pushes + 1"


@pytest.fixture
def site(tmp_path: Path) -> Iterator[Site]:
    with Site(tmp_path) as running:
        yield running


def go_through_a_full_disk(session: isqs.Session, make_room: Callable[[], object]) -> int:
    """Gives how many pushes were acknowledged."""
    pushes = 0
    with refused("STORAGE", "isqs.db", "the disk is full"):
        for pushes in range(10_000):
            request = v1.ActRequest(statements=f"{PUSH} // {'x' * 20_000}", request_id=str(pushes))
            session.act(request)
    assert session["pushes"] == pushes
    make_room()
    session.act(request)
    assert session.advance(2).values["pushes"].number == pushes + 1
    return pushes + 1


def test_past_a_limit_on_file_size_an_action_is_refused_until_there_is_room(site: Site) -> None:
    session = site.connect().create(WORKS)

    def limit(size: int) -> None:
        resource.prlimit(site.served.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    limit(500_000)
    pushes = go_through_a_full_disk(session, lambda: limit(resource.RLIM_INFINITY))
    # Now nothing at all can be written, and the server dies that way.
    limit(1000)
    for attempt in (lambda: session.advance(1), session.fork, lambda: session.client.end(session.id)):
        with refused("STORAGE"):
            attempt()
    assert session.info().state == v1.Session.RUNNING
    site.restart()
    assert (session["pushes"], session.time) == (pushes, 2)
    assert site.sql("PRAGMA integrity_check") == [("ok",)]
    assert " matches" in site.run("replay", session.id).stdout


def test_on_a_full_file_system_an_action_is_refused_until_there_is_room(site: Site) -> None:
    (site.folder / "small").mkdir()
    mounting = "mount -t tmpfs -o size=3m none small && head -c 2000000 /dev/zero > small/ballast"
    if (
        not shutil.which("unshare")
        or subprocess.run(["unshare", "-rm", "sh", "-c", mounting], cwd=site.folder).returncode
    ):
        pytest.skip("this user cannot have a file system of its own")
    confined = site.folder / "confined"
    confined.write_text(f'#!/bin/sh\nexec unshare -rm sh -c \'{mounting} && exec "$0" "$@"\' "{BINARY}" "$@"\n')
    confined.chmod(0o755)
    site.stop()
    site.start("--db", "small/isqs.db", program=confined)
    ballast = Path(f"/proc/{site.served.process.pid}/cwd/small/ballast")
    go_through_a_full_disk(site.connect().create(WORKS), ballast.unlink)


def test_while_another_program_holds_a_lock_actions_are_refused_and_no_server_starts(site: Site) -> None:
    session = site.connect().create(WORKS)
    assert site.run("backup", "copy.db").returncode == 0
    before = (site.folder / "copy.db").read_bytes()
    with contextlib.ExitStack() as stack, ThreadPoolExecutor() as threads:
        for name in ("isqs.db", "copy.db"):
            stack.enter_context(contextlib.closing(sqlite3.connect(site.folder / name))).execute("BEGIN EXCLUSIVE")
        starting = threads.submit(site.run, "serve", "--port", "0", "--db", "copy.db")
        for _ in range(50):
            with refused("STORAGE", "locked by another program"):
                session.execute(PUSH)
        assert session["pushes"] == 0
        assert starting.result().returncode == 2 and "copy.db is locked by another program" in starting.result().stderr
    assert (site.folder / "copy.db").read_bytes() == before
    session.execute(PUSH)
    assert session["pushes"] == 1


def test_a_second_server_is_refused_under_any_name_of_the_file(site: Site) -> None:
    session = site.connect().create(WORKS)
    (site.folder / "link.db").symlink_to("isqs.db")
    second = site.run("serve", "--port", "0", "--db", "link.db")
    assert second.returncode == 2 and "link.db is in use by another isqs server" in second.stderr
    session.execute(PUSH)
    site.restart()
    assert session["pushes"] == 1


def test_a_damaged_or_newer_database_is_refused_and_left_as_it_is(site: Site) -> None:
    site.connect().create(WORKS).advance(1000)
    site.stop(signal.SIGTERM)
    whole = site.database.read_bytes()
    [(events,)] = site.sql("SELECT rootpage FROM sqlite_schema WHERE name = 'events'")
    site.sql("PRAGMA user_version = 99")
    for content, complaint in [
        (site.database.read_bytes(), "written by a newer isqs"),
        (whole[: (events - 1) * 4096] + b"\xa5" * 4096 + whole[events * 4096 :], "is damaged"),
        (whole[: len(whole) // 2], "is damaged"),
        (b"\0" * 100 + whole[100:], "not an isqs database"),
    ]:
        site.database.write_bytes(content)
        for command in (["serve", "--port", "0"], ["backup", "copy.db"]):
            outcome = site.run(*command)
            assert outcome.returncode == 2 and "isqs.db" in outcome.stderr and complaint in outcome.stderr
        assert site.database.read_bytes() == content and not list(site.folder.glob("copy*"))


def test_a_backup_under_load_is_one_moment_that_a_server_can_go_on_from(site: Site) -> None:
    session = site.connect().create(WORKS)
    done = threading.Event()

    def push() -> None:
        while not done.is_set():
            session.execute(PUSH)
            session.advance(1)

    (site.folder / "restored").mkdir()
    with ThreadPoolExecutor() as threads:
        pushing = threads.submit(push)
        before = eventually(lambda: session.time)
        made = site.run("backup", "restored/isqs.db")
        done.set()
        pushing.result()
    assert made.returncode == 0 and [path.name for path in (site.folder / "restored").iterdir()] == ["isqs.db"]
    for target, complaint in [("restored/isqs.db", "exists"), ("isqs.db", "exists"), ("no/where.db", "No such")]:
        refusal = site.run("backup", target)
        assert refusal.returncode == 2 and complaint in refusal.stderr

    with Site(site.folder / "restored") as restored:
        copy = restored.connect().join(session.id)
        assert before <= copy.time <= session.time and copy.read("pushes") - copy.time in (0, 1)
        assert " matches" in restored.run("replay", session.id).stdout


def test_retention_deletes_only_what_ended_long_enough_ago(site: Site) -> None:
    client = site.connect()
    old, recent, running = (client.create(WORKS) for _ in range(3))
    for session in (old, running):
        session.advance(5)
        client.connection.call("Rewind", v1.RewindRequest(session_id=session.id, time=1), v1.RewindResponse)
    client.end(old.id)
    site.stop(signal.SIGTERM)
    site.sql("UPDATE sessions SET created = '2020-01-01T00:00:00Z', closed = iif(closed ISNULL, NULL, '2020-01-02')")
    site.start()
    client.end(recent.id)
    assert len(client.sessions()) == 5

    site.stop()
    site.start("--retention", "30d")
    eventually(lambda: site.sql("SELECT count(*) FROM sessions") == [(3,)])
    assert {session.branch_of or session.id for session in client.sessions()} == {recent.id, running.id}
    site.stop()
    site.start("--retention", "1s")
    client.end(running.id)
    eventually(lambda: site.sql("SELECT count(*) FROM sessions") == [(0,)])
    for table in ("sources", "journal", "events", "chunks", "participants"):
        assert site.sql(f"SELECT count(*) FROM {table}") == [(0,)]
    assert "must be a time above 0" in site.run("serve", "--retention", "soon").stderr
