"""Each behaviour of the `steering` domain, against a closed form or a vehicle that lacks it; and `flock`."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from crowds import Array, Run, distances, length, run

Drive = Callable[..., Run]
# The defaults of a `Vehicle`.
TICK, RADIUS, TOP_SPEED, MOST, RESPONSE = 0.1, 0.25, 2, 4, 0.5


@pytest.fixture
def drive(tmp_path: Path) -> Drive:
    """Runs vehicles among some scenery. Each is given as its arguments and its steering."""

    def go(seconds: float, scenery: str = "", base: str = "Vehicle", **vehicles: tuple[str, str]) -> Run:
        text = "import steering\n"
        for name, (_, steering) in vehicles.items():
            text += f"part Of_{name} extends {base} {{ parameter other: Vehicle = none\n"
            text += f"every tick {{ steering := {steering} }} }}\n"
        parts = "\n".join(f"{name}: Of_{name}({arguments})" for name, (arguments, _) in vehicles.items())
        (tmp_path / "m.isq").write_text(f"{text}scenario S {{\n{scenery}\n{parts}\n}}\n")
        names = [f"{name}.{member}" for name in vehicles for member in ("position", "velocity", "steering")]
        return run(tmp_path / "m.isq", names, "--until", str(seconds))

    return go


def start(x: float = 0, y: float = 0, east: float = 0, north: float = 0) -> str:
    return f"position = [{x} m, {y} m, 0], velocity = [{east} m/s, {north} m/s, 0]"


def test_seek_and_flee_take_up_full_speed_along_the_line(drive: Drive) -> None:
    done = drive(3, a=("", "seek(self, [30 m, 40 m, 0])"), b=("", "flee(self, [30 m, 40 m, 0])"))
    speed = TOP_SPEED * (1 - (1 - TICK / RESPONSE) ** np.arange(31))
    assert done["a.velocity"] == pytest.approx(np.outer(speed, [0.6, 0.8, 0]))
    assert done["b.velocity"] == pytest.approx(-done["a.velocity"])


def test_a_vehicle_keeps_to_its_limits(drive: Drive) -> None:
    done = drive(1, a=("", "[100 m/s^2, 0, 0]"))
    assert done["a.velocity"][:, 0] == pytest.approx(np.minimum(MOST * TICK * np.arange(11), TOP_SPEED))


def test_arrival_stops_on_the_target_that_seeking_overshoots(drive: Drive) -> None:
    done = drive(20, a=("", "arrive(self, [10 m, 0, 0])"), b=("", "seek(self, [10 m, 0, 0])"))
    assert done["a.position"][:, 0].max() <= 10 < done["b.position"][:, 0].max() - 0.2
    assert done["a.position"][-1] == pytest.approx([10, 0, 0], abs=1e-3)
    assert done["a.velocity"][:, 0].max() == pytest.approx(TOP_SPEED, rel=0.01)


def test_pursuit_comes_near_the_best_interception_and_seeking_does_not(drive: Drive) -> None:
    nimble = "other = quarry, response = 0.1 s, max_acceleration = 40 m/s^2"
    done = drive(
        30,
        quarry=(start(20, 0, north=1.5), "0"),
        a=(nimble, "pursue(self, other)"),
        b=(nimble, "seek(self, other.position)"),
    )
    pursuing, seeking = (done.first_time(length(done[f"{n}.position"] - done["quarry.position"]) < 0.1) for n in "ab")
    # A straight interception, and Bouguer's curve of pursuit.
    assert pursuing == pytest.approx(20 / np.sqrt(2**2 - 1.5**2), rel=0.08)
    assert seeking == pytest.approx(20 * 2 / (2**2 - 1.5**2), rel=0.08)


def test_evasion_gets_further_out_of_a_charge_than_fleeing(drive: Drive) -> None:
    prey = f"other = hunter, max_speed = 1 m/s, {start(0, 0.3)}"
    done = drive(
        10,
        hunter=(f"max_speed = 4 m/s, {start(-16, 0, east=4)}", "0"),
        a=(prey, "evade(self, other)"),
        b=(prey, "flee(self, other.position)"),
    )
    evading, fleeing = (length(done[f"{n}.position"] - done["hunter.position"]).min() for n in "ab")
    assert evading > 1.5 * fleeing
    assert evading > 2 * RADIUS


def test_wandering_is_smooth_level_and_goes_every_way(drive: Drive) -> None:
    done = drive(200, base="Wanderer", a=("", "wander(self)"), b=("", "wander(self)"))
    velocity = done["a.velocity"][30:]
    heading = np.unwrap(np.arctan2(velocity[:, 1], velocity[:, 0]))
    turns = np.diff(heading)
    assert not velocity[:, 2].any()
    assert 0.7 < length(velocity).min() and length(velocity).max() <= 1
    assert np.histogram(heading % (2 * np.pi), bins=8, range=(0, 2 * np.pi))[0].min() > 50
    # White noise in the steering would give 0.
    assert np.corrcoef(turns[1:], turns[:-1])[0, 1] > 0.7
    assert length(done["a.position"] - done["b.position"]).max() > 5


GOAL = "seek(self, [1 km, {} m, 0])"
PILLAR = "pillar: Pillar(position = [10 m, 0, 0], radius = 2 m)"


def room(done: Run, name: str) -> Array:
    return length(done[f"{name}.position"] - [10, 0, 0]) - 2 - RADIUS


def test_a_force_field_deflects_but_stalls_head_on_and_disturbs_a_miss(drive: Drive) -> None:
    field = GOAL + " + shun_obstructions(self)"
    lanes = {"head_on": 0, "glancing": 1, "missing": 3}
    done = drive(15, PILLAR, **{name: (start(0, y, east=2), field.format(y)) for name, y in lanes.items()})
    # At rest, seeking asks for all of the acceleration, which the field matches at half of its reach.
    assert room(done, "head_on")[-1] == pytest.approx(1, abs=1e-3)
    assert room(done, "glancing").min() > 0 and done["glancing.position"][-1, 0] > 15
    assert done["missing.position"][:, 1].max() > 3.3


@pytest.mark.parametrize("shape", ["Pillar", "Obstruction"])
def test_steering_to_avoid_passes_head_on_by_a_body_length_and_ignores_a_miss(drive: Drive, shape: str) -> None:
    avoiding = f"allocate(self, avoid_obstructions(self), {GOAL})"
    lanes = {"head_on": 0, "glancing": -1, "missing": 3}
    vehicles = {name: (start(0, y, east=2), avoiding.format(y)) for name, y in lanes.items()}
    done = drive(15, PILLAR.replace("Pillar", shape), **vehicles)
    for name in ("head_on", "glancing"):
        assert room(done, name).min() == pytest.approx(2 * RADIUS, abs=0.1)
        assert done[f"{name}.position"][-1, 0] > 22
    assert done["glancing.position"][:, 1].max() <= -1
    assert done["missing.position"][:, 1] == pytest.approx(3)


def test_containment_keeps_in_a_wanderer_that_would_leave(drive: Drive) -> None:
    pen = "pen: Enclosure(low = [-3 m, -3 m, -3 m], high = [3 m, 3 m, 3 m])"
    free = "freedom = [1, 1, 1]"
    roaming = "wander(self, 2 m/s)"
    done = drive(100, pen, "Wanderer", a=(free, f"allocate(self, contain(self), {roaming})"), b=(free, roaming))
    assert 2 < abs(done["a.position"]).max() < 3 - RADIUS
    assert abs(done["b.position"]).max() > 6
    assert length(done["a.velocity"]).mean() > 1


def test_a_wall_is_shunned(drive: Drive) -> None:
    wall = "wall: Barrier(from = [5 m, -9 m, 0], to = [5 m, 9 m, 0])"
    done = drive(15, wall, a=("", GOAL.format(0) + " + shun_walls(self, 2 m)"))
    assert done["a.position"][-1, 0] == pytest.approx(5 - 0.1 - RADIUS - 1, abs=1e-3)


def square(part: str, side: float, sides: int = 4) -> str:
    corners = [f"[{x * side} m, {y * side} m, 0]" for x, y in ((0, 0), (1, 0), (1, 1), (0, 1), (0, 0))]
    return "\n".join(f"side[{i}]: {part}(from = {corners[i]}, to = {corners[i + 1]})" for i in range(sides))


def from_square(points: Array, side: float) -> Array:
    """The distance from its outline."""
    out = abs(points[:, :2] - side / 2) - side / 2
    return np.asarray(length(np.maximum(out, 0)) - np.minimum(out.max(axis=1), 0))


def laps(points: Array, side: float) -> float:
    angle = np.unwrap(np.arctan2(points[:, 1] - side / 2, points[:, 0] - side / 2))
    return float(angle[-1] - angle[0]) / (2 * np.pi)


def test_walls_are_followed_round_outer_and_inner_corners(drive: Drive) -> None:
    outer, inner = (start(3, -4), "follow_wall(self, 1 m)"), (start(5, 3), "follow_wall(self, 1 m, on_left = false)")
    done = drive(80, square("Barrier", 12), outer=outer, inner=inner)
    for name, lap in (("outer", 48 + 2 * np.pi * 1.1), ("inner", 4 * (12 - 2.2))):
        path = done[f"{name}.position"][50:]
        gap = from_square(path, 12) - 0.1
        assert np.median(gap) == pytest.approx(1, abs=0.03)
        assert 0.5 < gap.min() and gap.max() < 1.6
        assert laps(path, 12) == pytest.approx(75 * TOP_SPEED / lap, rel=0.15)


def test_a_path_is_joined_followed_its_own_way_and_left_at_its_end(drive: Drive) -> None:
    slow = "max_speed = 1 m/s, "
    done = drive(90, square("Lane", 10), a=(slow + start(4, -3, east=-1), "follow_path(self)"))
    path = done["a.position"][100:]
    assert from_square(path, 10).max() < 0.5
    assert laps(path, 10) == pytest.approx(80 / 40, rel=0.1)
    done = drive(30, square("Lane", 10, sides=2), a=("", "follow_path(self)"), b=("", "follow_path(self, route = 1)"))
    assert done["a.position"][-1] == pytest.approx([10, 10, 0], abs=0.05)
    assert not done["b.position"].any()


def test_a_queue_keeps_its_headway_and_closes_up_without_touching(drive: Drive) -> None:
    queuing = "queue(self, [1.3 m/s, 0, 0], 1 s)"
    followers = {f"p{i}": (start(-3 * i), queuing) for i in range(1, 5)}
    leader = (start(east=0.5), "if time > 40 s then attain(self, 0) else 0")
    done = drive(60, base="Pedestrian", p0=leader, **followers)
    gaps = -np.diff(done.of_all(f"p{i}.position" for i in range(5))[:, :, 0]) - 0.4
    assert gaps[390] == pytest.approx(0.5 * 1, abs=1e-3)
    assert gaps.min() > 0 and gaps[-1].max() < 0.01


def test_the_three_rules_heed_neighbours_and_only_separation_heeds_strangers(drive: Drive) -> None:
    # These take their first step after the run has ended.
    others = f"""mate: Vehicle(tick = 1 s, {start(0.5, 0, north=1)})
        stranger: Vehicle(tick = 1 s, kind = 1, {start(0, 0.8, east=-1)})
        distant: Vehicle(tick = 1 s, {start(3.5, 0, north=-1)})"""
    rules = {
        "separate(self, 1 m)": np.array([-0.5 * (1 / 0.5**2 - 1), -0.8 * (1 / 0.8**2 - 1), 0]) / RESPONSE**2,
        "align(self)": np.array([0, 1 / 2, 0]) / RESPONSE,
        "cohere(self)": np.array([0.5 / 2, 0, 0]) / RESPONSE**2,
    }
    for rule, expected in rules.items():
        assert drive(0.1, others, a=("", rule))["a.steering"][1] == pytest.approx(expected, abs=1e-3), rule


def test_acceleration_goes_to_the_most_urgent_request_first(drive: Drive) -> None:
    def asking(x: float, y: float, z: float) -> tuple[str, str]:
        return "", f"allocate(self, [{x} m/s^2, 0, 0], [0, {y} m/s^2, 0], [0, 0, {z} m/s^2])"

    done = drive(0.1, a=asking(1, 1, 1), b=asking(1, 2, 9), c=asking(3, 9, 9), d=asking(9, 9, 9))
    granted = done.of_all(f"{name}.steering" for name in "abcd")[1]
    assert granted == pytest.approx(np.array([[1, 1, 1], [1, 2, 1], [3, 1, 0], [4, 0, 0]]))


def largest_group(points: Array, link: float) -> int:
    """How many are joined by chains of links."""
    joined = (distances(points) < link) | np.eye(len(points), dtype=bool)
    group = np.arange(len(points))
    for _ in points:
        group = np.where(joined, group, len(points)).min(axis=1)
    return int(np.bincount(group).max())


BOIDS = [f"boid[{i}].position" for i in range(1, 121)]


def order(paths: Array) -> Array:
    """The length of the mean heading between each two rows."""
    steps = np.diff(paths, axis=0)
    return length((steps / length(steps)[..., None]).mean(axis=1))


@pytest.mark.parametrize("seed", ["0", "1"])
def test_a_flock_falls_into_order_parts_round_the_tower_and_joins_again(seed: str) -> None:
    done = run("flock", BOIDS, "--seed", seed, every=0.2)
    paths = done.of_all(BOIDS)
    assert order(paths)[0] < 0.2 and order(paths)[paths[1:, :, 0].max(axis=1) < -10].max() > 0.95
    from_axis = length(paths[..., :2])
    assert from_axis.min() > 1.5 + RADIUS
    assert 2 < paths[..., 2].min() and paths[..., 2].max() < 9
    assert distances(paths[10::5]).min() > 2 * RADIUS

    # A bird has the tower on its left or its right as it passes.
    nearest, birds = from_axis.argmin(axis=0), np.arange(120)
    on_left = np.cross(paths[nearest, birds], paths[nearest + 1, birds])[:, 2] > 0
    assert from_axis.min(axis=0).max() < 10
    assert 30 <= on_left.sum() <= 90
    assert largest_group(paths[-1], link=2.5) == 120
    assert order(paths)[-1] > 0.95


def test_a_flock_needs_alignment_for_order_and_cohesion_to_stay_dense() -> None:
    whole, unaligned, loose = (
        run("flock", BOIDS, "--until", "20", *options, every=0.5).of_all(BOIDS)
        for options in ([], ["--set", "alignment=0"], ["--set", "cohesion=0"])
    )
    assert order(unaligned).max() < 0.5 < 0.95 < order(whole).max()
    nearest = [np.median(distances(paths[20:]).min(axis=2)) for paths in (whole, loose)]
    assert nearest[0] < 0.9 * nearest[1]


def test_a_flock_of_any_size_starts_at_one_density() -> None:
    crowding = "sum(flockmates(b) for b in Boid) / count"
    small, large = (run("flock", [crowding], "--until", "0", "--set", f"count={n}")[crowding] for n in (500, 2000))
    # The smaller has more of its birds at the edge.
    assert 1 < large[0] / small[0] < 1.15
