"""The SDK, as a program uses it."""

import math
import os
import pickle
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from models import BASIN

import isqs
from isqs import v1


def test_a_trace_is_the_solution_as_arrays(server: isqs.Server) -> None:
    basin = server.create(BASIN, settings={"tau": "2 min", "tap": 1}, record=v1.Recording(interval=0.01))
    basin.advance(120)
    trace = basin.trace("level", "depth")
    assert len(trace.time) > 12_000, "it takes more than one page"
    assert trace.time[-1] == 120
    np.testing.assert_allclose(trace["level"], 1 - np.exp(-trace.time / 120), atol=1e-5)
    assert list(trace) == ["level", "depth"]


def test_names_may_come_in_a_list(server: isqs.Server) -> None:
    basin = server.create(BASIN, settings={"tap": 1})
    basin.advance(1)
    assert list(basin.trace(["level", "depth"])) == ["level", "depth"]
    assert [reading.value.number for reading in basin.sense(["tap", "2 * tap"], "time")] == [1, 2, 1]


def test_waiting_for_seconds_points_to_advance(server: isqs.Server) -> None:
    with pytest.raises(TypeError, match="advance"):
        server.create(BASIN).wait(5)  # type: ignore[arg-type]


def test_values_of_every_kind_go_there_and_back(server: isqs.Server) -> None:
    basin = server.create(BASIN, settings={"lean": [3, 4], "lid": np.True_})
    assert basin.read("norm(lean)") == 5 and basin.holds("lid")
    basin.set("tap", np.float64(0.1))
    basin.set("lid", False)
    basin.set("pace", "quickly")
    basin.set("note", isqs.Text('a "word"; or two'))
    basin.set("lean", np.array([5, 12]))
    assert [basin[name] for name in ("tap", "lid", "pace", "note")] == [0.1, False, "quickly", 'a "word"; or two']
    np.testing.assert_array_equal(basin["lean"], [5, 12])
    with pytest.raises(isqs.Error, match="not a number"):
        basin.read("lid")


def test_actions_take_time_and_return_values(server: isqs.Server) -> None:
    basin = server.create(BASIN, role="bather")
    pouring = basin.call("pour", 10)
    assert pouring.state == v1.Action.RUNNING
    assert basin.advance_until("depth >= 50 cm", within=60) == pytest.approx(10 * math.log(2), rel=1e-5)
    assert basin.finish(pouring).ended == basin.time == 10
    assert basin.do("dip()") == pytest.approx(1 - math.exp(-1), rel=1e-5)
    assert basin.advance_until("depth > 1 m", within=5) is None
    holding = basin.hold("tap", 0.5)
    with pytest.raises(isqs.Error, match="still running"):
        basin.finish(holding, within=1)
    assert basin.cancel(holding).state == v1.Action.CANCELLED and basin["tap"] == 0


def test_a_refusal_names_its_reason(server: isqs.Server) -> None:
    basin = server.create(BASIN, role="bather")
    for statements, reason, code in (
        ("tap := 3", "OUT_OF_RANGE", "OUT_OF_RANGE"),
        ("wait until level > 1 m", "NOT_ALLOWED", "PERMISSION_DENIED"),
        ("wait 1 s; lid := true; pour()", "ACTION_FAILED", "FAILED_PRECONDITION"),
    ):
        with pytest.raises(isqs.Error) as refusal:
            basin.do(statements)
        sent = pickle.loads(pickle.dumps(refusal.value))
        assert (sent.reason, sent.code) == (reason, code)
    assert "level" not in basin.trace()


def test_a_session_with_no_place_is_not_left_behind(server: isqs.Server) -> None:
    before = len(server.sessions())
    with pytest.raises(isqs.Error, match="no body"):
        server.create(BASIN, role="bather", body="nobody")
    assert len(server.sessions()) == before


def test_the_plant_can_be_edited_and_forked(server: isqs.Server) -> None:
    plant = server.create("pipeline")
    plant.finish(plant.ramp("inlet.opening", 0, 3))
    plant.finish(plant.call("close", "outlet"))
    copy = plant.fork()
    plant.remove("pipe")
    plant.add("spare", "Valve", {"opening": 0.5})
    plant.connect("inlet.b", "spare.a")
    assert plant.holds("connected(inlet.b, spare.a) and spare.opening == 0.5 and not present(pipe)")
    copy.disconnect("pipe.a")
    copy.reconnect("pipe.a")
    assert copy.holds("connected(inlet.b, pipe.a)")
    safe, rash = copy.what_if(["disconnect pipe", "open(inlet); disconnect pipe"], 5).alternatives
    assert not any(one.event.hazard for one in safe.events) and any(one.event.hazard for one in rash.events)


def test_an_instruction_in_english_becomes_statements(server: isqs.Server) -> None:
    plant = server.create("pipeline", role="trainee")
    with pytest.raises(isqs.Error) as unclear:
        plant.instruct("close the valve")
    assert unclear.value.reason == "UNCLEAR"
    assert plant.finish(plant.instruct("close the inlet valve")).statements == "close(inlet)"
    assert (plant["inlet.opening"], plant["outlet.opening"]) == (0, 1)


def test_a_watch_adds_frames_up_and_gives_notices(server: isqs.Server) -> None:
    basin = server.create(BASIN, settings={"tap": 1})
    with isqs.connect(server.address) as other, other.join(basin.id).watch(
        "level", conditions=["level > 0.5 m"]
    ) as watch:
        basin.advance(20)
        assert next(watch.notices()).time == pytest.approx(10 * math.log(2), rel=1e-5)
        while watch.time < 20:
            next(watch)
        assert watch.values == {"level": pytest.approx(1 - math.exp(-2), rel=1e-5)}
        server.end(basin.id)
        assert all(frame.time == 20 for frame in watch)


def test_leaving_cancels_what_a_participant_runs(server: isqs.Server) -> None:
    basin = server.create(BASIN)
    with server.join(basin.id, name="ann") as ann:
        ann.hold("tap", 1)
        assert basin["tap"] == 1
    assert basin["tap"] == 0


def test_a_file_goes_with_its_imports(server: isqs.Server, tmp_path: Path) -> None:
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "size.isq").write_text("const size = 3 m", "utf-16")
    (tmp_path / "parts" / "box.isq").write_text('import "size.isq"\npart Box { let width = size }')
    (tmp_path / "my shed.isq").write_text('import "parts/box.isq"\nscenario Shed { box: Box }')
    assert server.create(tmp_path / "my shed.isq")["box.width"] == 3
    (tmp_path / "parts" / "size.isq").unlink()
    with pytest.raises(isqs.Error, match=r"box\.isq:1"):
        server.create(str(tmp_path / "my shed.isq"))


def test_a_named_database_outlasts_its_server(tmp_path: Path) -> None:
    with isqs.serve(database=tmp_path / "kept.db") as first:
        basin = first.create(BASIN, settings={"tap": 1})
        basin.advance(10)
    with pytest.raises(isqs.Error, match="closed"):
        basin.advance(1)
    with isqs.serve(database=tmp_path / "kept.db") as second:
        assert second.trace(basin.id, "level")["level"][-1] == pytest.approx(1 - math.exp(-1), rel=1e-5)


def test_a_server_that_is_not_there_is_explained(tmp_path: Path) -> None:
    with pytest.raises(isqs.Error, match="ISQS_BINARY"):
        isqs.serve(binary=tmp_path / "nothing")
    (tmp_path / "notes.db").write_text("These are my notes, and no database at all." * 10)
    with pytest.raises(isqs.Error, match="notes.db"):
        isqs.serve(database=tmp_path / "notes.db")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(isqs.Error, match="no answer from the server") as silence:
            isqs.connect(f"127.0.0.1:{deaf.getsockname()[1]}").sessions()
    assert (silence.value.reason, silence.value.code) == ("", "UNAVAILABLE")


def test_a_server_stops_when_its_starter_is_killed(tmp_path: Path) -> None:
    program = "import isqs; server = isqs.serve(); print(server.pid, flush=True); input()"
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        [sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
    ) as starter:
        assert starter.stdout is not None
        stat = Path(f"/proc/{int(starter.stdout.readline())}/stat")
        starter.kill()
    for _ in range(600):
        try:
            if stat.read_text().rpartition(")")[2].split()[0] == "Z":
                return
        except OSError:
            return
        time.sleep(0.1)
    pytest.fail("the server still runs")
