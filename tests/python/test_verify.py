"""Properties and verification in the sessions of a real server."""

from collections.abc import Iterator
from pathlib import Path

import pytest

import isqs
from isqs import v1

KETTLE = """
scenario Kettle {
  parameter power = 1 K/s
  fault furred = 0 in 0..1
  input on = true
  var heat = 300 K
  sensor dial = heat
  der(heat) = if on then power * (1 + furred) * (heat / 300 K) else 0

  property cool: always dial < 330 K
  property secret: always furred < 0.5

  role cook { does set; sees sensors, inputs, power, cool; asks verify }
  role guest { sees sensors }
}
"""
# The dial reads 300 exp(power t / 300).
TOO_HOT_AT = 28.593054


@pytest.fixture
def kettle(server: isqs.Server, tmp_path: Path) -> Iterator[isqs.Session]:
    (tmp_path / "kettle.isq").write_text(KETTLE)
    with isqs.Client(server.address) as client:
        yield client.create(tmp_path / "kettle.isq")


def standing(session: isqs.Session) -> dict[str, v1.Property]:
    with session.watch() as frames:
        return {one.name: one for one in next(iter(frames)).situation.properties}


def violations(session: isqs.Session) -> list[str]:
    return [event.name for event in session.events() if event.kind == "violation"]


def test_frames_and_events_tell_each_role_of_the_properties_that_it_sees(kettle: isqs.Session) -> None:
    cook, guest = (kettle.client.join(kettle.id, name=role, role=role) for role in ("cook", "guest"))
    kettle.advance(10)
    # Within one of the monitor's steps, a margin is good to 0.05 % of the 10 K that the dial has moved.
    assert standing(cook)["cool"].margin == pytest.approx(330 - 310.168534, abs=5e-3)
    kettle.advance(20)
    kettle.do("furred := 1")
    assert standing(cook)["cool"].time == pytest.approx(TOO_HOT_AT, abs=1e-3)
    assert [list(standing(one)) for one in (kettle, cook, guest)] == [["cool", "secret"], ["cool"], []]
    assert [violations(one) for one in (kettle, cook, guest)] == [["cool", "secret"], ["cool"], []]


def test_a_fork_and_a_rewind_have_the_properties_of_their_own_past(kettle: isqs.Session) -> None:
    kettle.advance(20)
    fork, before = kettle.fork(), standing(kettle)
    fork.set("on", False)
    for session in (kettle, fork):
        session.advance(20)
    assert standing(kettle)["cool"].state == v1.Property.VIOLATED
    assert standing(fork)["cool"].state == v1.Property.HOLDS
    kettle._call("Rewind", v1.RewindRequest(time=20), v1.RewindResponse)
    assert standing(kettle) == before
    kettle.advance(20)
    assert violations(kettle) == ["cool"]


def test_a_counterexample_is_replayed_in_a_fork_afresh(kettle: isqs.Session) -> None:
    kettle.do("on := false")
    question = v1.CognitiveAction.Verify(properties=["cool"], faults=["all"], until=20)
    (report,) = kettle.ask(v1.CognitiveAction(verify=question)).verify.reports
    example = report.counterexample
    assert report.result == v1.VerifyAnswer.VIOLATED and list(example.found) == ["furred"] and example.why

    afresh = v1.ForkSessionRequest.Afresh(settings=example.settings, seed=example.seed)
    request = v1.ForkSessionRequest(session_id=kettle.id, afresh=afresh)
    replay = kettle.client.join(kettle.client.connection.call("ForkSession", request, v1.Session).id)
    replay.advance(example.until)
    assert standing(replay)["cool"].time == report.property.time


def test_verify_keeps_to_the_role(kettle: isqs.Session) -> None:
    cook, guest = (kettle.client.join(kettle.id, name=role, role=role) for role in ("cook", "guest"))
    answer = cook.ask("verify varying { power = 1..2 K/s } for 20 s")
    assert answer.text.startswith("cool: violated") and "furred" not in str(answer) and "secret" not in str(answer)
    for who, question in [
        (guest, "verify for 1 s"),
        (cook, "verify with faults for 1 s"),
        (cook, "verify always heat < 400 K for 1 s"),
        (cook, "verify varying { furred } for 1 s"),
        (cook, "verify doing { furred := 1 } for 1 s"),
    ]:
        with pytest.raises(isqs.Error) as refusal:
            who.ask(question)
        assert refusal.value.reason == "NOT_ALLOWED", question


def test_a_search_that_meets_its_deadline_says_so(kettle: isqs.Session) -> None:
    action = v1.CognitiveAction(verify=v1.CognitiveAction.Verify(vary=["power=0..1"], until=1, runs=10_000_000))
    action.time_limit.FromMilliseconds(500)
    answer = kettle.ask(action).verify
    assert not answer.complete and answer.runs < 10_000_000
    assert v1.VerifyAnswer.VIOLATED not in [report.result for report in answer.reports]


def test_a_procedure_is_analysed_from_the_present_for_one_who_sees_everything(server: isqs.Server) -> None:
    question = v1.ProcedureQuestion(procedure="script", faults=["none"])
    action = v1.CognitiveAction(verify=v1.CognitiveAction.Verify(procedure=question))
    with isqs.Client(server.address) as client:
        plant = client.create("pipeline")
        answer = plant.ask(action)
        steps = {step.statement: step for step in answer.procedure.steps}
        assert "SuddenDecompression" in steps["close(inlet)"].guards_against and answer.procedure.complete
        assert "critical" in answer.text and plant.time == 0


def test_a_role_that_sees_little_cannot_analyse_a_procedure(kettle: isqs.Session) -> None:
    question = v1.CognitiveAction.Verify(procedure=v1.ProcedureQuestion(procedure="on := false"))
    with pytest.raises(isqs.Error) as refusal:
        kettle.client.join(kettle.id, name="cook", role="cook").ask(v1.CognitiveAction(verify=question))
    assert refusal.value.reason == "NOT_ALLOWED"


def test_a_question_stops_at_its_memory_limit_and_the_session_goes_on(server: isqs.Server, tmp_path: Path) -> None:
    (tmp_path / "cells.isq").write_text(
        "part Cell { var x = 1; der(x) = -x / 1 s }\n"
        "scenario Cells { input grow = false; action multiply() { for i in 1..20000 { add cell[i]: Cell } } }\n"
    )
    with isqs.Client(server.address) as client:
        plant = client.create(tmp_path / "cells.isq")
        for question in ["what if { multiply() } for 1 s", "verify always not grow doing { multiply() } for 1 s"]:
            with pytest.raises(isqs.Error, match="memory_limit of 2000000 bytes") as refusal:
                plant.ask(v1.CognitiveAction(question=question, memory_limit=2_000_000))
            assert refusal.value.reason == "LIMIT_EXCEEDED"
        assert plant.ask(v1.CognitiveAction(question="what if { grow := true } for 1 s", memory_limit=2_000_000)).text
