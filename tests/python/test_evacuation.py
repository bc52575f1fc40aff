"""The scenario `evacuation`, in which a plant, a crowd and two technicians share one world."""

from pathlib import Path

import numpy as np
import pytest
from crowds import Array, Run, distances, length, run

CROWD = [f"occupant[{i}].position" for i in range(1, 81)]
TECHNICIANS = ["ann.position", "bob.position"]
PLANT = ["leaking", "spilled", "alarm.sounding", "inlet.opening", "outlet.opening"]
RADIUS, EAST_WALL, DOORS = 0.2, 16, (-3, 3)


@pytest.fixture(scope="module")
def drill() -> Run:
    return run("evacuation", CROWD + TECHNICIANS + PLANT)


def left_at(done: Run) -> tuple[Array, Array]:
    """When each first crossed the line of the east wall, and where."""
    paths = done.of_all(CROWD)
    out = paths[..., 0] > EAST_WALL
    assert out[-1].all()
    rows = out.argmax(axis=0)
    return done["time"][rows], paths[rows, np.arange(80), 1]


def test_nobody_stirs_until_the_leak_has_raised_the_alarm(drill: Run) -> None:
    alarm = drill.first_time(drill["alarm.sounding"] == 1)
    assert alarm - drill.first_time(drill["leaking"] == 1) == pytest.approx(2, abs=0.11)
    paths = drill.of_all(CROWD + TECHNICIANS)
    assert (paths[drill["time"] < alarm] == paths[0]).all()


def test_all_get_out_by_the_doors_and_not_through_walls_or_each_other(drill: Run) -> None:
    assert (abs(abs(left_at(drill)[1]) - 3) < 0.6).all()
    paths = drill.of_all(CROWD)
    x, y = paths[..., 0], paths[..., 1]
    assert (abs(y[x < EAST_WALL]) < 6 - 0.1 - RADIUS).all()
    # From the middle of the east wall, which ends 0.7 m from that of each door.
    assert np.hypot(x - EAST_WALL, np.maximum(0.7 - abs(abs(y) - 3), 0)).min() > 0.1 + RADIUS - 0.01
    assert distances(drill.of_all(CROWD + TECHNICIANS)).min() > 2 * RADIUS - 0.01


def test_a_queue_forms_at_each_door(drill: Run) -> None:
    paths = drill.of_all(CROWD)
    slow = length(np.diff(paths, axis=0)) / 0.1 < 0.4
    for door in DOORS:
        near = (length(paths[1:] - [EAST_WALL, door, 0]) < 3) & (paths[1:, :, 0] < EAST_WALL)
        queue = (slow & near).sum(axis=1)
        assert queue[0] < 10 and queue.max() > 20 and queue[-1] == 0


@pytest.mark.parametrize("width", [1.2, 1.8])
def test_a_door_passes_as_many_for_its_width_as_real_ones_do(width: float) -> None:
    done = run("evacuation", CROWD, "--set", "briefed=false", "--set", f"door_width={width} m", "--until", "45")
    times, where = left_at(done)
    for door in DOORS:
        passing = np.sort(times[abs(where - door) < 1])[3:-3]
        # Design rules take about 1.3 people a second for each metre, and trials with volunteers find up to about 2.
        assert 1 < (len(passing) - 1) / (passing[-1] - passing[0]) / width < 2


def test_the_technicians_stop_the_leak_and_the_crowd_delays_them(drill: Run) -> None:
    empty = run("evacuation", TECHNICIANS + PLANT, "--set", "count=0")
    shut = [done.first_time(done["inlet.opening"] + done["outlet.opening"] == 0) for done in (empty, drill)]
    for done, at in zip((empty, drill), shut):
        assert not done["leaking"][-1]
        # After that only the pipe's own 12 L can run out.
        assert done["spilled"][-1] - done["spilled"][done["time"] >= at][0] < 0.012
    # The alarm at 5 s, a route of 25.6 m at 1.6 m/s, 3 s at the handwheel, and a moment to reach for it.
    assert 0 < shut[0] - (5 + 25.6 / 1.6 + 3) < 3
    assert shut[1] > shut[0] + 10
    assert drill["spilled"][-1] > 1.5 * empty["spilled"][-1]


def test_those_at_work_make_way_for_a_technician(tmp_path: Path) -> None:
    (tmp_path / "orders").write_text("order ann { walk_to(outlet) }; wait 45 s")
    done = run("evacuation", CROWD + TECHNICIANS, "--script", str(tmp_path / "orders"), every=0.5)
    assert length(done["ann.position"][-1] - [1, 3, 0]) < 1
    assert distances(done.of_all(CROWD + TECHNICIANS)).min() > 2 * RADIUS - 0.01


def test_unbriefed_technicians_wait_for_the_orders_of_the_warden(tmp_path: Path) -> None:
    options = ["--set", "count=10", "--set", "briefed=false", "--script", str(tmp_path / "orders")]
    (tmp_path / "orders").write_text(
        """burst(); wait 20 s
        order ann { close_valve(inlet) }; wait 40 s
        order bob { close_valve(outlet) }; wait 40 s"""
    )
    done = run("evacuation", PLANT, *options, every=20)
    assert list(done["inlet.opening"][[1, 3, 5]]) == [1, 0, 0]
    # The return main feeds the leak until its valve is shut too.
    assert list(done["leaking"][[1, 3, 5]]) == [1, 1, 0]
