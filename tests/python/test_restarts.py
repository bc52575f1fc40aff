"""What comes back after a restart, and what becomes of a session that cannot."""

import signal
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from google.protobuf.duration_pb2 import Duration
from models import BINARY
from restarts import WORKS, Site, record_of, refused
from servers import eventually

import isqs
from isqs import v1

OF_SESSION = "session = (SELECT number FROM sessions WHERE id = ?)"


@pytest.fixture
def site(tmp_path: Path) -> Iterator[Site]:
    with Site(tmp_path) as running:
        yield running


def listed(client: isqs.Client, session_id: str) -> v1.Session:
    return client.connection.call("GetSession", v1.GetSessionRequest(session_id=session_id), v1.Session)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_session_goes_on_as_if_nothing_had_happened(site: Site, how: int) -> None:
    client = site.connect()
    records = []
    for restarts in (True, False):
        boss = client.create(WORKS, name="ida", seed=3)
        worker = client.join(boss.id, name="tom", role="worker")
        boss.execute("action double() { dial := 2 * dial }; add spare: Basin(inflow = 0.2 m^3/s); dial := 1")
        boss.execute("order ann when time >= 6 s { ann.raised := true }")
        pouring = worker.execute("pour(4 s)")
        boss.advance(2.5)
        watch = worker.watch()
        seen = list(next(watch).events)
        if restarts:
            assert site.stop(how) == (0 if how == signal.SIGTERM else -how)
            last_row = site.run("export", boss.id, "--vars", "dial").stdout.split()[-1]
            assert last_row == ("2.5,1" if how == signal.SIGTERM else "2,1")
            site.start()

        info = boss.info()
        assert (info.state, info.clock.mode, info.time) == (v1.Session.RUNNING, v1.Clock.PAUSED, 2.5)
        assert list(info.participants) == ["ida", "tom"]
        assert worker.action(pouring.id) == pouring
        assert worker.finish(pouring).value.number == pytest.approx(1.2)
        boss.execute("double()")
        boss.advance(3)
        assert (boss["dial"], boss["ann.raised"]) == (2, True)
        assert boss["spare.level"] == pytest.approx(1.7)
        with refused("NOT_ALLOWED"):
            worker["pushes"]
        while watch.time < 7:
            seen += next(watch).events
        assert seen and seen == worker.events()[-len(seen) :] and watch.values["dial"] == 2
        records.append((record_of(client, boss.id), record_of(client, boss.id, "worker"), seen))
    assert records[0] == records[1]


def test_a_retry_after_a_restart_gets_the_first_answer(site: Site) -> None:
    session = site.connect().create(WORKS)
    pushing = v1.ActRequest(statements="pushes := pushes + 1; pour(1 s)", request_id="push")
    failing = v1.ActRequest(statements='pushes := pushes + 1; fail "on purpose"', request_id="fail")
    advancing = v1.AdvanceRequest(session_id=session.id, duration=3, request_id="advance")
    answers = []
    for _ in range(2):
        answers.append(session.act(pushing))
        with refused("ACTION_FAILED", "on purpose"):
            session.act(failing)
        assert session.client.connection.call("Advance", advancing, v1.AdvanceResponse).frame.time == 3
        site.restart()
    assert answers[0] == answers[1] and session["pushes"] == 2
    with refused("INVALID_ARGUMENT", "different request"):
        session.act(v1.ActRequest(statements="lamp := true", request_id="push"))


def test_forks_and_rewound_sessions_come_back_and_ended_ones_do_not(site: Site) -> None:
    client = site.connect()
    parent = client.create(WORKS)
    parent.execute("pour(10 s)")
    parent.advance(2)
    fork = parent.fork()
    untouched = parent.fork()
    fork.advance(2)
    grandchild = fork.fork()
    client.connection.call("CreateSnapshot", v1.SnapshotRequest(session_id=fork.id, name="here"), v1.Snapshot)
    fork.advance(1)
    left = client.connection.call("Rewind", v1.RewindRequest(session_id=fork.id, time=3), v1.RewindResponse).abandoned
    ended = client.create(WORKS)
    client.end(ended.id)
    unrecorded = client.create(WORKS, record=v1.Recording(disabled=True))
    client.erase(parent.id)
    site.restart()

    states = {session.id: session.state == v1.Session.RUNNING for session in client.sessions()}
    assert states == {fork.id: True, untouched.id: True, grandchild.id: True, left.id: False, ended.id: False}
    with refused("SESSION_NOT_FOUND"):
        unrecorded.info()
    assert [session.time for session in (untouched, fork, grandchild)] == [2, 3, 4]
    assert next(fork.watch()).rewinds == 1
    client.connection.call("Rewind", v1.RewindRequest(session_id=fork.id, snapshot="here"), v1.RewindResponse)
    for session in (untouched, fork, grandchild):
        frame = session.advance(20 - session.time)
        assert frame.values["basin.level"].number == pytest.approx(1.5)
        assert [event.sequence for event in session.events()] == list(range(1, frame.last_event_sequence + 1))
        assert " matches" in site.run("replay", session.id).stdout


def test_a_world_that_had_stopped_is_still_stopped(site: Site) -> None:
    model = "scenario Fuse { input rating = 2 s \n mode Whole { invariant time <= rating } }"
    session = site.connect().create(isqs.source(model))
    with refused("WORLD_STOPPED"):
        session.advance(5)
    before = session.info()
    site.restart()
    assert before.stopped.reason == "INVARIANT_BROKEN" and session.info() == before
    session.set("rating", 10)
    assert session.advance(1).time == pytest.approx(3)


def test_one_who_does_not_come_back_lets_go_once_time_passes(site: Site) -> None:
    session = site.connect().create(WORKS)
    call = session.client.connection.call
    joining = v1.JoinSessionRequest(session_id=session.id, name="tom", idle_timeout=Duration(seconds=3600))
    tom = {"session_id": session.id, "participant_id": call("JoinSession", joining, v1.Participant).id}
    holding = v1.ActRequest(statements="hold lamp = true until false")
    holding.session_id, holding.participant_id = tom.values()
    held = call("Act", holding, v1.ActResponse).action
    site.stop()
    site.sql("UPDATE participants SET idle_timeout = 1000000 WHERE name = 'tom'")
    site.start()

    assert session.holds("lamp")
    time.sleep(0.1)
    assert session.holds("lamp")
    session.advance(1)
    assert session.wait(held).state == v1.Action.CANCELLED and not session.holds("lamp")
    assert list(session.info().participants) == ["client"]


def test_sigterm_stores_how_far_an_advance_has_got_and_the_sdk_sees_it_through(site: Site) -> None:
    session = site.connect().create(WORKS)
    session.run_in_real_time(1e-3)
    with ThreadPoolExecutor() as threads:
        advancing = threads.submit(session.advance, 1000)
        reached = eventually(lambda: site.sql("SELECT until FROM advances") and session.time)
        assert site.stop(signal.SIGTERM) == 0
        assert site.sql("SELECT time FROM sessions")[0][0] >= reached
        [(until,)] = site.sql("SELECT until FROM advances")
        assert not list(site.folder.glob("isqs.db-*"))
        site.start()
        assert advancing.result().time == until == session.time


def test_a_client_gives_up_on_a_server_that_stays_away(site: Site) -> None:
    session = site.connect().create(WORKS)
    session.client.patience = 0.2
    site.stop()
    with pytest.raises(isqs.Error, match="no answer from the server"):
        session.set("lamp", True)
    site.start()
    session.client.patience = 120
    assert not session.holds("lamp")


DAMAGES = {
    f"DELETE FROM journal WHERE number = 1 AND {OF_SESSION}": "its journal is not the one",
    f"UPDATE journal SET text = 'dial := 7' WHERE number = 2 AND {OF_SESSION}": "its journal is not the one",
    f"UPDATE events SET name = 'low' WHERE name = 'high' AND {OF_SESSION}": "does not do what it did",
    f"DELETE FROM events WHERE {OF_SESSION}": "does not do what it did",
    f"UPDATE chunks SET data = x'00' WHERE {OF_SESSION}": "cannot be read",
    "UPDATE sessions SET time = 1e18 WHERE id = ?": "its time does not agree",
    "UPDATE sessions SET tolerance = -1 WHERE id = ?": "can no longer be made",
    "UPDATE sessions SET role = 'nobody' WHERE id = ?": "nobody",
    "UPDATE sessions SET source = 99 WHERE id = ?": "no longer passes the check",
}


def test_a_damaged_session_is_set_aside_and_the_rest_come_back(site: Site) -> None:
    client = site.connect()
    sessions = [client.create(WORKS) for _ in range(len(DAMAGES) + 1)]
    for session in sessions:
        session.execute("dial := 1")
        session.advance(3)
        session.execute("dial := 2")
    site.stop(signal.SIGTERM)
    site.sql("INSERT INTO sources VALUES (99, 'old.isq', 'scenario Old { basin: Gone }')")
    for session, damage in zip(sessions, DAMAGES):
        site.sql(damage, session.id)
    site.start()

    # Nobody has asked for them.
    eventually(lambda: sum(bool(session.set_aside) for session in client.sessions()) == len(DAMAGES))
    site.restart()
    assert sessions[-1]["dial"] == 2
    for session, reason in zip(sessions, DAMAGES.values()):
        assert session.info().state == v1.Session.ENDED and reason in session.info().set_aside
        with refused("SESSION_ENDED", "set aside", reason):
            session.advance(1)
    assert client.trace(sessions[-2].id)["dial"][-1] == 2 and client.events(sessions[-2].id)
    assert "set aside: its model no longer passes the check" in site.run("sessions").stdout

    client.erase(sessions[0].id)
    client.end(sessions[1].id)
    site.stop()
    site.sql("UPDATE sessions SET tolerance = 1e-6")
    site.start("--recover-set-aside")
    running = [session for session in sessions[1:] if session.info().state == v1.Session.RUNNING]
    assert running == [sessions[6], sessions[-1]]


def with_endless_past(site: Site) -> tuple[isqs.Session, isqs.Session]:
    """Leaves the server stopped. The first session would take years to run again, and the second is sound."""
    client = site.connect()
    sound = client.create(WORKS)
    swinging = "scenario Swing { var x = 0 \n var v = 1 \n der(x) = v / 1 s \n der(v) = -x / 1 s }"
    endless = client.create(isqs.source(swinging), record=v1.Recording(interval=1e15))
    site.stop(signal.SIGTERM)
    site.sql("UPDATE sessions SET time = 1e14 WHERE id = ?", endless.id)
    return endless, sound


def test_an_endless_recovery_holds_nothing_up_and_is_set_aside(site: Site) -> None:
    endless, sound = with_endless_past(site)
    site.start()
    assert sound.advance(1).time == 1
    assert [session.state for session in sound.client.sessions()] == [v1.Session.RUNNING] * 2
    assert site.stop(signal.SIGTERM) == 0 and "did not end" not in site.served.log()

    site.start("--recovery-limit", "0.3s")
    assert "--recovery-limit" in endless.info().set_aside
    assert sound.advance(1).time == 2


def test_a_recovery_that_kills_the_server_does_so_only_once(site: Site) -> None:
    endless, sound = with_endless_past(site)
    # The system kills a process at its limit of processor time, as it does one that takes all the memory.
    limited = site.folder / "limited"
    limited.write_text(f'#!/bin/sh\nulimit -t 2\nexec "{BINARY}" "$@"\n')
    limited.chmod(0o755)
    site.start(program=limited)
    assert site.served.process.wait(120) == -signal.SIGKILL
    site.start(program=limited)
    assert "kills the process" in endless.info().set_aside
    assert sound.advance(1).time == 1
