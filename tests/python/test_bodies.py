"""The parts of `bodies` against closed forms, and its creatures against themselves without what moves them."""

import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from models import ROOT
from traces import Columns, columns, each, scenario

import isqs
from isqs import v1

G = 9.80665
QUICK = ("--tolerance", "1e-3")


def rig(folder: Path, members: str, names: str, *options: str, script: str | None = None) -> Columns:
    return columns(scenario(folder, members, "import bodies"), names, *options, script=script)


def test_a_mass_on_a_sinew_rings_down_to_its_sag(tmp_path: Path) -> None:
    time, height = rig(
        tmp_path,
        """peg: Peg; bob: PointMass(mass = 0.5 kg, position = [0, 0, -1] * 1 m)
        cord: Sinew(rest_length = 1 m, stiffness = 50 N/m, damping = 2 N*s/m)
        connect peg.joint, cord.a; connect cord.b, bob.joint""",
        "bob.position[3]",
        *("--until", "2", "--every", "0.05"),
    )
    decay, pace = 2, math.sqrt(100 - 2**2)
    ringing = np.exp(-decay * time) * (np.cos(pace * time) + decay / pace * np.sin(pace * time))
    assert height == pytest.approx(-1 - 0.5 * G / 50 * (1 - ringing), abs=1e-5)


def test_a_muscle_draws_two_masses_together_about_their_centre(tmp_path: Path) -> None:
    _, *places = rig(
        tmp_path,
        """light: PointMass(buoyancy = 1); heavy: PointMass(mass = 0.3 kg, buoyancy = 1, position = [3, 4, 0] * 10 cm)
        muscle: Muscle(rest_length = 50 cm, stroke = 0.4, activation = 0.5)
        connect muscle.a, light.joint; connect muscle.b, heavy.joint""",
        "light.position,heavy.position",
        *("--until", "3"),
    )
    # It shortens by 10 cm, and the light one goes three quarters of that.
    assert [place[-1] for place in places] == pytest.approx([0.045, 0.06, 0, 0.285, 0.38, 0], abs=1e-5)


@pytest.mark.parametrize("way, friction", [("1, 0", 0.2), ("-1, 0", 0.8), ("0, 1", 0.5)])
def test_a_scute_stops_in_the_distance_that_its_direction_gives(tmp_path: Path, way: str, friction: float) -> None:
    depth = math.sqrt(0.1 * G / 1e5)
    _, distance, height = rig(
        tmp_path,
        f"""puck: PointMass(position = [0, 0, {-depth}] * 1 m, velocity = [{way}, 0] * 2 m/s)
        scute: Scute(forward_friction = 0.2, backward_friction = 0.8, sideways_friction = 0.5, creep_speed = 1 mm/s)
        far: Peg(position = [1, 0, 0] * 10 km); connect puck.joint, scute.joint; connect scute.ahead, far.joint""",
        "norm(scute.joint.position),puck.position[3]",
        *("--until", "2"),
    )
    assert distance[-1] == pytest.approx(2**2 / (2 * friction * G), rel=1e-3)
    assert height[-1] == pytest.approx(-depth, rel=1e-3)


@pytest.mark.parametrize("across, drag", [("0, 1, 0", 1.2 + 0.1), ("0, 0, 1", 0.1)])
def test_a_fin_sinks_at_the_speed_at_which_drag_bears_its_weight(tmp_path: Path, across: str, drag: float) -> None:
    time, velocity = rig(
        tmp_path,
        f"""fin: Fin(skin_drag = 0.1)
        for k in 1..4 {{
          weight[k]: PointMass(mass = 1 kg, buoyancy = 0.5,
                               position = ([1, 0, 0] * cos(k * pi / 2) + [{across}] * sin(k * pi / 2)) * 10 cm)
          connect weight[k].joint, fin.corner[k]
        }}""",
        "fin.velocity[3]",
        *("--until", "4", "--every", "0.1"),
    )
    terminal = math.sqrt(2 * 2 * G / (1000 * 0.02 * drag))
    assert velocity == pytest.approx(-terminal * np.tanh(G / 2 * time / terminal), rel=1e-3)


@pytest.mark.parametrize("course", ["leftward", "rightward"])
def test_a_gait_reaches_the_muscles_as_a_wave_that_the_actuators_delay(tmp_path: Path, course: str) -> None:
    time, left, right = rig(
        tmp_path,
        f"""motor: MotorCentre(segments = 5, course = {course}, turning.frequency = 1 Hz, turning.lag = 0.5,
                               turning.offset = 2, turning.front = 0.2, turning.rear = 1, turning.bend = 0.25)""",
        "motor.left[4].activation,motor.right[4].activation",
        *("--until", "4", "--every", "0.1"),
    )[:, 25:]
    lag = math.tau * 0.15
    height, phase = 0.75 * 0.8 / math.hypot(1, lag), math.tau * time - 4 * 0.5 - math.atan(lag)
    inner, outer = (left, right) if course == "leftward" else (right, left)
    assert inner == pytest.approx(0.25 + height * np.sin(phase), abs=1e-4)
    assert outer == pytest.approx(-0.25 + height * np.sin(phase - 2), abs=1e-4)


def test_each_part_can_be_added_loose_and_removed(tmp_path: Path) -> None:
    parts = "PointMass Peg Sinew Muscle Sole Scute Fin Skin Gait Actuator MotorCentre Torso TelescopicLeg Hopper"
    script = "".join(
        f"add it: {part}; wait 50 ms; remove it; add it; wait 50 ms; remove it\n" for part in parts.split()
    )
    assert rig(tmp_path, "", "score", script=script)[0][-1] == pytest.approx(1.4)


# The worm


def crawl(*settings: str, course: str = "ahead") -> tuple[float, float]:
    """How far the worm gets along x in 8 s, and its mean heading in the last 2 s."""
    options = each("--set", f"worm.motor.course={course}", *settings)
    _, x, heading = columns(
        "worm", "worm.position[1],worm.heading", *QUICK, *options, "--until", "8", "--every", "0.1", script=""
    )
    return x[-1], heading[-20:].mean()


def test_the_worm_has_42_masses_and_20_actuators() -> None:
    counts = ",".join(f"count(true for p in {kind})" for kind in ("PointMass", "Actuator", "Muscle", "Fibre"))
    assert list(columns("worm", counts, script="")[1:, -1]) == [42, 20, 40, 176]


def test_the_worm_crawls_because_its_friction_has_a_direction() -> None:
    distance, _ = crawl()
    assert distance > 0.55, "half its length"
    assert abs(crawl("worm.forward_friction=1")[0]) < 0.1 * distance
    assert crawl("worm.forward_friction=1", "worm.backward_friction=0.1", "worm.sideways_friction=0.1")[0] < 0
    assert abs(crawl(course="halt")[0]) < 1e-3


def test_the_worm_turns_either_way() -> None:
    left, right = crawl(course="leftward")[1], crawl(course="rightward")[1]
    assert left > math.radians(45) and right == pytest.approx(-left, rel=0.02)


def test_the_worm_finds_its_food() -> None:
    time, distance, score = columns("worm", "distance,score", *QUICK, "--every", "0.1")
    assert distance[0] > 2 and distance.min() < 0.25 and score[-1] == 100 and time[-1] < 20


def test_a_worm_with_a_muscle_cut_out_crawls_on(server: isqs.Server) -> None:
    with server.create("worm", tolerance=1e-3) as world:
        world.do("wait 1 s; remove worm.muscle[5][2]")
        start = world.read("worm.position[1]")
        world.advance(4)
        assert world.read("worm.position[1]") > start + 0.2


# The fish

MASS_CENTRE = "sum(p.mass * p.position for p in PointMass) / sum(p.mass for p in PointMass)"


def test_the_fish_swims_because_of_the_water() -> None:
    options = (*QUICK, "--until", "6", "--every", "0.1")
    _, x, y, z = columns("swimmer", MASS_CENTRE, *options, script="")
    assert x[-1] - x[0] > 2 * 0.85, "twice its length"
    assert np.ptp(z) < 0.01 and np.ptp(y) < 0.3

    _, *centre, tail = columns(
        "swimmer", f"{MASS_CENTRE},fish.tip[1].position[2]", *options, "--set", "fish.water_density=0", script=""
    )
    assert np.ptp(tail) > 0.1 and np.ptp(centre, axis=1).max() < 1e-5


def test_the_fishs_learnt_itinerary_ends_at_the_bait() -> None:
    _, distance, score = columns("swimmer", "distance,score", *QUICK)
    assert distance[0] > 2.5 and distance[-1] < 0.05 and score[-1] == 100


@pytest.mark.parametrize("bait", ["2, 2, 0.5", "-3, -1, 0.5"])
def test_the_fish_finds_a_bait_by_sight(bait: str) -> None:
    script = "race { hunt(); wait 1 min }"
    assert columns("swimmer", "score", *QUICK, "--set", f"bait=[{bait}] * 1 m", script=script)[1][-1] == 100


# The hopper


def hop(script: str, *settings: str, status: int = 0) -> Columns:
    names = "hopper.height,hopper.speed,hopper.pitch,hopper.hops"
    options = ("--tolerance", "1e-4", "--every", "0.05", *each("--set", *settings))
    return columns("hopper", names, *options, script=script, status=status)


@pytest.mark.parametrize("impulse", [15, -20])
def test_the_hopper_recovers_from_a_shove(impulse: float) -> None:
    time, height, speed, pitch, hops = hop(f"wait 3 s; shove(hopper, {impulse} N*s); wait 9 s")
    assert np.abs(speed).max() > 0.9 * abs(impulse) / 10
    assert height.min() > 0.4 and np.abs(pitch).max() < math.radians(30) and hops[-1] > 12
    assert np.abs(speed[time > 10]).max() < 0.02 and np.abs(pitch[time > 10]).max() < 0.01


def test_the_hopper_keeps_the_speed_that_is_asked_for() -> None:
    time, _, speed, _, _ = hop("wait 12 s", "hopper.wanted_speed=1")
    assert speed[time > 8].mean() == pytest.approx(1, rel=0.2)


def test_the_hopper_falls_without_its_controller() -> None:
    height = hop("wait 8 s", "hopper.on=false", status=1)[1]
    assert height[-1] < 0.3


def test_in_the_air_the_hoppers_hip_cannot_turn_the_whole() -> None:
    reduced = 10 * 0.3 / 10.3
    orbit = "cross(hopper.leg.reach, hopper.foot.velocity - hopper.torso.velocity)[2]"
    settings = each("--set", "hopper.wanted_speed=2")
    _, leg, torso = columns(
        "hopper", f"{orbit},hopper.torso.pitch_rate", *settings, "--until", "0.2", "--every", "0.01", script=""
    )
    assert np.ptp(torso) > 0.05 and np.ptp(torso - reduced * leg) < 1e-4


def test_the_hoppers_demonstration_reaches_the_mark() -> None:
    assert columns("hopper", "score", "--tolerance", "1e-4")[1][-1] == 100


# Evolution


def test_evolution_grows_a_body_that_walks(tmp_path: Path) -> None:
    example = ROOT / "client-sdk" / "python" / "examples" / "evolve_bodies.py"
    champion = tmp_path / "champion.isq"
    champion.write_text(subprocess.check_output([sys.executable, example, "--generations", "6"], text=True))
    names = "centre,count(true for k in Knot)"
    _, centre, knots = columns(champion, names, *QUICK, "--until", "10", "--every", "5")
    # It goes on beyond the time for which it was tried.
    assert knots[-1] > 3 and abs(centre[2] - centre[1]) > 0.25


# How they look


@pytest.mark.parametrize(
    "model, parts",
    [
        ("worm", {"worm", "worm.nose", "worm.muscle[1][1]", "worm.ring[1].brace[1]"}),
        ("swimmer", {"fish", "fish.tip[1]", "fish.tail_muscle[1]"}),
        ("hopper", {"hopper.torso", "hopper.leg", "hopper.foot"}),
    ],
)
def test_a_trainee_sees_the_body_in_three_dimensions(server: isqs.Server, model: str, parts: set[str]) -> None:
    with server.create(model, role="trainee") as world:
        request = v1.GetSchematicRequest(session_id=world.id, participant_id=world.participant.id)
        scene = server.connection.call("GetSchematic", request, v1.Schematic).scene
    assert parts <= {part for form in scene.forms if form.solids for part in form.parts}
