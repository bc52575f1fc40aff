"""What lets many sessions share one server must not change what any of them sees."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from restarts import WORKS, Site
from servers import eventually

import isqs
from isqs import v1

#: Between two events, `high`, `stair` and `either` change in ways that no one formula follows.
JUMPY = isqs.source(
    """
enum Side { left, right }
scenario Jumpy {
  var x = 0
  var v = 1
  der(x) = v / 1 s
  der(v) = -x / 1 s
  let high = x > 0.5
  let stair = floor(3 * x)
  let either = if x > v then x else 2 * v
  let side: Side = if v > 0 then right else left
  let both = [x, v]
  let root = sqrt(x)
  let slope = der(x)
  script { wait 1 h }
}
"""
)


@pytest.mark.parametrize(
    "model, role, step",
    [(JUMPY, "", 0.11), ("tank", "", 13.0), ("tank", "trainee", 13.0), ("seal_crew", "trainee", 1.7)],
)
def test_frames_add_up_to_what_each_variable_reads_by_itself(
    server: isqs.Server, model: str | v1.Source, role: str, step: float
) -> None:
    instructor = server.create(model)
    instructor.act(v1.ActRequest(operational=v1.OperationalAction(demonstrate={})))
    session = server.join(instructor.id, role=role)
    paths = [variable.path for part in session.describe().parts for variable in part.variables]
    known: dict[str, v1.Value] = {}
    request = v1.AdvanceRequest(session_id=session.id, participant_id=session.participant.id, duration=step)
    for _ in range(60):
        frame = server.connection.call("Advance", request, v1.AdvanceResponse).frame
        request.after_frame = frame.number
        known.update(frame.values)
        shown = [path for path in paths if path in known and known[path].WhichOneof("kind")]
        assert len(shown) >= 8
        assert [reading.value for reading in session.sense(*shown)] == [known[path] for path in shown]
        # A fork has no past to go by.
        copy = server.connection.call("ForkSession", v1.ForkSessionRequest(session_id=session.id), v1.Session).id
        with server.join(copy, role=role, body=session.participant.body) as afresh:
            whole = afresh.advance(0)
        assert set(whole.values) == {path for path in known if known[path].WhichOneof("kind")}
        server.erase(copy)
    server.erase(session.id)


def test_the_past_of_a_long_session_is_fetched_from_its_journal(tmp_path: Path) -> None:
    with Site(tmp_path) as site:
        parent = site.connect().create(WORKS)
        for second in range(150):
            parent.cancel(parent.execute(f"dial := {second}; wait 1 h"))
            parent.advance(1)
        fork = parent.fork()
        parent.client.erase(parent.id)
        for _ in range(2):
            for second in (3, 100, 149):
                question = v1.CognitiveAction(state=v1.CognitiveAction.State(path="dial", at=second + 0.5))
                assert fork.ask(question).state.parts[0].variables[0].shown == str(second)
            site.restart()


def test_sessions_with_long_work_that_cannot_be_cut_up_hold_up_no_other(tmp_path: Path) -> None:
    heavy = isqs.source("scenario Heavy { discrete n = 0 \n action grind() { for i in 1..400000 { n := n + 1 } } }")
    with ThreadPoolExecutor(16) as threads, Site(tmp_path) as site:
        client = site.connect()
        calm = client.create(WORKS)
        hogs = [client.create(heavy) for _ in range(16)]
        client.patience = 0
        grinding = [threads.submit(hog.execute, "grind()") for hog in hogs]
        # Each is journalled just before it runs.
        eventually(lambda: site.sql("SELECT count(*) FROM journal") == [(len(hogs),)])
        assert calm.advance(1).time == 1 and client.create("tank").time == 0
        assert not any(job.done() for job in grinding)
