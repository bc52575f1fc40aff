"""The server is killed 100 times under load, and must end up as one that never was."""

import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from google.protobuf.duration_pb2 import Duration
from restarts import WORKS, Site, record_of

import isqs
from isqs import v1

KILLS = 100
PUSH = "pushes := pushes + 1"
REPLIES: dict[str, Any] = {"Act": v1.ActResponse, "Advance": v1.AdvanceResponse, "CancelAction": v1.Action}


class Line:
    """The way to whichever server is alive. A call is sent to one after another, until one answers."""

    def __init__(self, client: isqs.Client) -> None:
        self.client = client
        self.broken_calls = 0
        self._changed = threading.Condition()

    def switch(self, client: isqs.Client) -> None:
        with self._changed:
            self.client = client
            self._changed.notify_all()

    def insist(self, attempt: Callable[[isqs.Client], Any]) -> Any:
        while True:
            client = self.client
            try:
                return attempt(client)
            except isqs.Error as error:
                if error.reason:
                    raise
            with self._changed:
                self.broken_calls += 1
                assert self._changed.wait_for(lambda: self.client is not client, 120)


def send(client: isqs.Client, method: str, request: Any) -> Any:
    """The reply, without what may differ from one server to the next; or the reason for a refusal."""
    try:
        reply = client.connection.call_once(method, request, REPLIES[method])
    except isqs.Error as error:
        if error.reason != "ACTION_FAILED":
            raise
        return error.reason
    if method == "Advance":
        reply.frame.ClearField("number")
    return reply


class Trainee:
    """Acts on a session of its own, and keeps its own record of all that was acknowledged."""

    def __init__(self, client: isqs.Client, seed: int, real_time: bool = False) -> None:
        self.seed, self.real_time = seed, real_time
        self.record: list[tuple[str, Any, Any]] = []
        self.pushes = 0
        self.time = 0.0
        self.running: list[int] = []
        self.dice = random.Random(seed)
        self.who = self.enter(client)

    def enter(self, client: isqs.Client) -> dict[str, Any]:
        making = v1.CreateSessionRequest(source=WORKS, seed=self.seed)
        session = client.connection.call("CreateSession", making, v1.Session).id
        joining = v1.JoinSessionRequest(session_id=session, name="tom", idle_timeout=Duration(seconds=3600))
        return {
            "session_id": session,
            "participant_id": client.connection.call("JoinSession", joining, v1.Participant).id,
        }

    def next_request(self) -> tuple[str, Any]:
        roll, name = self.dice.random(), str(len(self.record))
        if roll < 0.25 and not self.real_time:
            return "Advance", v1.AdvanceRequest(duration=self.dice.uniform(0, 1.5), request_id=name, **self.who)
        if roll < 0.35 and self.running:
            return "CancelAction", v1.CancelActionRequest(action_id=self.running.pop(), **self.who)
        rest = self.dice.choice(
            [
                f"dial := {self.dice.random()}",
                "lamp := not lamp; emit toggled",
                "luck := random()",
                f"wait {self.dice.uniform(0, 3)} s; emit later",
                f"pour({self.dice.uniform(0, 2)} s)",
                'fail "on purpose"',
            ]
        )
        return "Act", v1.ActRequest(statements=f"{PUSH}; {rest}", request_id=name, **self.who)

    def work(self, line: Line, done: threading.Event) -> None:
        while not done.is_set():
            method, request = self.next_request()
            if self.real_time and "fail" in request.statements:
                continue
            reply = line.insist(lambda client: send(client, method, request))
            self.record.append((method, request, reply))
            self.pushes += method == "Act"
            if method == "Advance":
                self.time = reply.frame.time
            elif isinstance(reply, v1.ActResponse):
                self.time = reply.time
                if reply.action.state == v1.Action.RUNNING and not self.real_time:
                    self.running = [reply.action.id]
            time.sleep(0.002)

    def check_what_came_back(self, client: isqs.Client) -> None:
        """Before it has had a chance to send anything again."""
        pushes, told = self.pushes, self.time
        session = client.connection.call_once("GetSession", v1.GetSessionRequest(**self.who), v1.Session)
        assert (session.state, session.clock.mode) == (v1.Session.RUNNING, v1.Clock.PAUSED), session
        assert session.time >= told and list(session.participants) == ["tom"]
        sensing = v1.ActRequest(sensory=v1.SensoryAction(expressions=["pushes"]), **self.who)
        assert send(client, "Act", sensing).readings[0].value.number - pushes in (0, 1)

    def set_clock(self, client: isqs.Client, mode: v1.Clock.Mode) -> float:
        setting = v1.SetClockRequest(clock=v1.Clock(mode=mode, speed=20), **self.who)
        return client.connection.call_once("SetClock", setting, v1.Session).time

    def compare_with_calm_run(self, stormy: isqs.Client, calm: isqs.Client) -> None:
        end = self.set_clock(stormy, v1.Clock.PAUSED)
        twin = self.enter(calm)
        for method, request, reply in self.record:
            if self.real_time:
                send(calm, "Advance", v1.AdvanceRequest(time=reply.time, **twin))
            request.session_id, request.participant_id = twin.values()
            assert send(calm, method, request) == reply
        last = send(calm, "Advance", v1.AdvanceRequest(time=end, **twin))
        assert last.frame.values["pushes"].number == self.pushes
        assert last.frame.values == send(stormy, "Advance", v1.AdvanceRequest(time=end, **self.who)).frame.values
        assert record_of(stormy, self.who["session_id"]) == record_of(calm, twin["session_id"])


def watch_events(line: Line, session: str, done: threading.Event) -> list[v1.Event]:
    """All that frames have told of, up to the last kill."""
    seen: list[v1.Event] = []

    def read(client: isqs.Client) -> None:
        for frame in client.connection.listen("Simulator/Watch", v1.WatchRequest(session_id=session), v1.Frame):
            seen.extend(frame.events)
            if done.is_set():
                return

    line.insist(read)
    return seen


def test_a_hundred_kills_lose_nothing_and_repeat_nothing(tmp_path: Path) -> None:
    dice = random.Random(7)
    with Site(tmp_path / "stormy") as site, Site(tmp_path / "calm") as calm, ThreadPoolExecutor(5) as threads:
        line, done = Line(site.connect()), threading.Event()
        trainees = [Trainee(line.client, seed, real_time=seed == 0) for seed in range(4)]
        working = [threads.submit(trainee.work, line, done) for trainee in trainees]
        watching = threads.submit(watch_events, line, trainees[0].who["session_id"], done)
        try:
            for _ in range(KILLS):
                time.sleep(dice.uniform(0, 0.06))
                site.stop()
                site.start(same_port=False)
                # One in five is killed as it recovers.
                if dice.random() < 0.2:
                    continue
                client = site.connect()
                for trainee in trainees:
                    trainee.check_what_came_back(client)
                trainees[0].set_clock(client, v1.Clock.REAL_TIME)
                line.switch(client)
        finally:
            done.set()
            line.switch(client := site.connect())
            trainees[0].set_clock(client, v1.Clock.REAL_TIME)
        for worker in working:
            worker.result()

        assert line.broken_calls >= KILLS and all(trainee.pushes >= 20 for trainee in trainees)
        seen, events = watching.result(), client.events(trainees[0].who["session_id"])
        assert seen and all(event == events[event.sequence - 1] for event in seen)
        assert len({event.sequence for event in seen}) == len(seen)
        for trainee in trainees:
            trainee.compare_with_calm_run(client, calm.connect())
            assert " matches" in site.run("replay", trainee.who["session_id"]).stdout
        assert site.sql("PRAGMA integrity_check") == [("ok",)]
