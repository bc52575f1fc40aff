"""`isqs tune`, on objectives whose best is known, and on the bundled scenarios."""

import json
import math
import os
import pty
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from models import BINARY
from traces import columns, command, each, scenario, tuned

THROW = """
  parameter angle = 10 deg in 0..90 deg
  parameter speed = 10 m/s
  var x = 0 m; var z = 1 nm; var rise = speed * sin(angle)
  der(x) = speed * cos(angle); der(z) = rise; der(rise) = -10 m/s^2
  script { wait until z < 0 }
"""
NUMBERS = """
  for i in 1..4 { parameter p[i] = 0 }
  parameter n: Int = 0 in 0..20
  parameter lit = false
"""


def test_a_throw_goes_furthest_at_45_degrees(tmp_path: Path) -> None:
    answer = tuned(scenario(tmp_path, THROW), "--maximise", "x", "--vary", "angle", "--runs", "100")
    assert answer["values"]["angle"] == pytest.approx(math.pi / 4, abs=2e-3)
    assert answer["best"] == pytest.approx(10, rel=1e-5)
    assert answer["untuned"] == pytest.approx(10 * math.sin(math.radians(20)), rel=1e-5)
    assert answer["runs"] == 100 and answer["complete"] and answer["history"][-1]["best"] == answer["best"]


def test_it_follows_rosenbrocks_curved_valley(tmp_path: Path) -> None:
    """Without learning the covariance, this takes tens of thousands of runs."""
    valley = "sum(100 * (p[i + 1] - p[i]^2)^2 + (1 - p[i])^2 for i in 1..3)"
    ranges = each("--vary", *(f"p[{i}]=-2..2" for i in range(1, 5)))
    answer = tuned(scenario(tmp_path, NUMBERS), "--minimise", valley, *ranges, "--until", "0", "--runs", "2000")
    assert list(answer["values"].values()) == pytest.approx([1] * 4, abs=0.01)


def test_it_finds_ends_whole_numbers_and_values_in_wide_and_narrow_ranges(tmp_path: Path) -> None:
    objective = "p[1] + log(p[2] / 1e-5)^2 + (1e4 * (p[3] - 1000.0003))^2 + (n - 13)^2 + (if lit then 0 else 1)"
    ranges = each("--vary", "p[1]=2..3", "p[2]=1e-6..1e3", "p[3]=1000..1000.001", "n", "lit")
    values = tuned(scenario(tmp_path, NUMBERS), "--minimise", objective, *ranges, "--until", "0", "--runs", "1000")
    first, wide, narrow, whole, lit = values["values"].values()
    assert (first, whole, lit) == (2, 13, 1)
    assert wide == pytest.approx(1e-5, rel=0.02) and narrow == pytest.approx(1000.0003, abs=2e-6)


def test_refining_stays_in_the_valley_where_it_begins(tmp_path: Path) -> None:
    options = ("--minimise", "min((p[1] - 9)^2 + 1, (p[1] - 3)^2)", "--vary", "p[1]=0..10", "--set", "p[1]=8.8")
    model, budget = scenario(tmp_path, NUMBERS), ("--until", "0", "--runs", "80")
    assert tuned(model, *options, *budget)["values"]["p[1]"] == pytest.approx(3, abs=0.05)
    refined = tuned(model, *options, *budget, "--refine")
    assert refined["values"]["p[1]"] == pytest.approx(9, abs=0.05)
    assert refined["history"][0]["best"] == refined["untuned"]


def test_the_mean_square_error_is_least_at_half_of_critical_damping(tmp_path: Path) -> None:
    """Its integral is zeta + 1 / (4 zeta)."""
    members = "parameter zeta = 2; var x = 1; var v = 0; 1 s * der(x) = v; 1 s * der(v) = -x - 2 * zeta * v"
    options = ("--minimise", "x^2", "--mean", "--vary", "zeta=0.1..2", "--until", "50", "--runs", "80")
    answer = tuned(scenario(tmp_path, members), *options)
    assert answer["values"]["zeta"] == pytest.approx(0.5, abs=0.005)
    assert (50 * answer["best"], 50 * answer["untuned"]) == pytest.approx((1, 2.125), rel=1e-4)


def test_the_seed_decides_the_answer_and_the_cores_do_not(tmp_path: Path) -> None:
    options = [str(scenario(tmp_path, THROW)), "--maximise", "x", "--vary", "angle", "--runs", "30"]
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    alone = json.loads(subprocess.check_output([*one_core, BINARY, "tune", *options, "--json"]))
    assert tuned(*options) == alone
    assert tuned(*options, "--seed", "1")["settings"] != alone["settings"]


@pytest.mark.parametrize("as_file", [False, True])
def test_the_best_run_is_replayed_to_the_last_bit(tmp_path: Path, as_file: bool) -> None:
    model = scenario(tmp_path, THROW + "discrete gust = 0 m; setup { gust := random() * 1 m }")
    options = ["--set", "speed=12 m/s", "--set", "angle=1", "--seed", "7", "--tolerance", "1e-4", "--runs", "20"]
    if as_file:
        options += ["--output", str(tmp_path / "the best.isq")]
    answer = tuned(model, "--maximise", "x + gust", "--vary", "angle", *options)
    _, _, _, *replay = shlex.split(answer["replay"])
    assert columns(model, "x + gust", *replay)[1][-1] == answer["best"]


@pytest.mark.parametrize(
    "members, kind, message",
    [
        ('script { wait 1 s; assert y < 3 else "too high"; wait 1 s }', "script_failed", "too high"),
        ("mode Low { invariant y < 3 or time > 1 s }", "world_stopped", "invariant"),
        ('when y > 3 and time < 1 s { finish failed "too high" }', "exercise_failed", "too high"),
        ("property low: always[0..1 s] y < 3", "violation", "low"),
    ],
)
def test_bad_runs_lose_and_are_told_of(tmp_path: Path, members: str, kind: str, message: str) -> None:
    model = scenario(tmp_path, f"parameter rate = 0; var y = 0; 1 s * der(y) = rate; {members}")
    answer = tuned(model, "--maximise", "rate", "--vary", "rate=0..10", "--until", "2", "--runs", "400")
    assert answer["best"] == pytest.approx(3, abs=0.02)
    (bad,) = answer["bad"]
    assert bad["kind"] == kind and bad["runs"] > 10 and message in bad["message"]
    assert float(bad["settings"]["rate"]) > 3


def test_bad_runs_that_last_longer_lead_to_a_good_one(tmp_path: Path) -> None:
    """A part in a million of the space is good."""
    members = NUMBERS + "var y = 0; 1 s * der(y) = abs(p[1] - 0.8) + abs(p[2] - 0.3); property low: always y < 1"
    options = ("--minimise", "y", *each("--vary", "p[1]=0..1", "p[2]=0..1"), "--until", "1400", "--runs", "400")
    assert tuned(scenario(tmp_path, members), *options)["best"] < 1


def test_with_no_good_run_it_fails_and_says_why(tmp_path: Path) -> None:
    options = ("--minimise", "sqrt(p[1])", "--vary", "p[1]=-2..-1", "--until", "0", "--runs", "9")
    done = command("tune", scenario(tmp_path, NUMBERS), *options, "--output", tmp_path / "best.isq")
    assert done.returncode == 1 and "9 runs counted as bad, as the objective had no value" in done.stdout
    assert not (tmp_path / "best.isq").exists()


def test_a_time_limit_ends_it_with_the_best_so_far(tmp_path: Path) -> None:
    options = ("--maximise", "x", "--vary", "angle", "--runs", "10000000", "--time-limit", "0.3")
    answer = tuned(scenario(tmp_path, THROW), *options)
    assert not answer["complete"] and answer["runs"] < 10_000_000


def test_it_shows_progress_on_a_terminal_and_answers_after_ctrl_c(tmp_path: Path) -> None:
    options = ["--maximise", "x", "--vary", "angle", "--runs", "10000000", "--time-limit", "60"]
    screen, terminal = pty.openpty()
    arguments = [BINARY, "tune", str(scenario(tmp_path, THROW)), *options]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=terminal, text=True) as process:
        os.close(terminal)
        assert b"8 of 10000000 runs; the best so far is" in os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        output, _ = process.communicate()
    os.close(screen)
    assert process.returncode == 130 and "Replay: isqs run" in output and "It was stopped" in output


@pytest.mark.parametrize(
    "options, complaint",
    [
        ("--vary n --until 1", "needs an objective"),
        ("--minimise n --maximise n --vary n --until 1", "excludes"),
        ("--minimise n --until 1", "nothing to tune"),
        ("--minimise n --vary n", "give the runs an end"),
        ("--minimise m --vary n --until 1", "`m`"),
        ("--minimise [n,n] --vary n --until 1", "must be one number"),
        ("--minimise n --vary p[1] --until 1", "no declared range"),
        ("--minimise n --vary n=0..30 --until 1", "20"),
        ("--minimise n --vary n=3..3 --until 1", "two different"),
        ("--minimise n --vary n --vary n --until 1", "varied twice"),
        ("--minimise n --vary n --until 1 --runs 0", "1 to 10000000 runs"),
        ("--minimise n --vary n --until 1 --population 2", "a population has 4"),
        ("--minimise n --vary n --until 1 --time-limit 0", "more than 0"),
        ("--minimise n --vary n --until 1 --as observer", "may not tune"),
        ("--minimise n --vary n --until 1 --output no/such/file", "there is no folder"),
    ],
)
def test_mistakes_are_named(tmp_path: Path, options: str, complaint: str) -> None:
    done = command("tune", scenario(tmp_path, NUMBERS), *options.split())
    assert done.returncode == 2 and complaint in done.stderr, done.stderr


def test_a_tuned_controller_holds_the_tanks_level_better_also_against_another_upset() -> None:
    miss, level = "abs(tank.level - controller.setpoint)", ("--set", "tank.level=1 m")
    ranges = each("--vary", "controller.gain=1..200", "controller.reset_time=1..200 s")
    upset = "wait 1 min; inflow.opening := 0.5; wait 1 min"
    answer = tuned("tank", "--minimise", miss, "--mean", *level, *ranges, "--runs", "24", script=upset)
    assert answer["best"] < 0.1 * answer["untuned"]

    settings = each("--set", *(f"{name}={value}" for name, value in answer["settings"].items()))
    another = "wait 1 min; ramp inflow.opening to 0.2 over 20 s; wait 1 min"
    before, after = (columns("tank", miss, *level, *some, "--every", "1", script=another)[1] for some in ([], settings))
    assert after.max() < 0.25 * before.max()


@pytest.mark.parametrize("model, body", [("worm", "worm"), ("swimmer", "fish")])
def test_a_gait_is_learnt_by_a_body_that_has_none(model: str, body: str) -> None:
    gait = f"{body}.motor.straight"
    still = each("--set", f"{gait}.front=0", f"{gait}.rear=0", f"{gait}.bend=0")
    options = ("--maximise", f"{body}.position[1]", "--vary", gait, "--until", "2.5", "--tolerance", "1e-2")
    answer = tuned(model, *still, *options, "--runs", "48", script="")
    by_chance = max(step["best"] for step in answer["history"] if step["runs"] <= 9)
    assert abs(answer["untuned"]) < 1e-3 and answer["best"] > max(0.05, 2 * by_chance), "twice the first generation"


def test_learnt_gaits_are_put_together_to_reach_a_new_place() -> None:
    options = ("--set", "bait=[1.6, 0.4, 0.5] * 1 m", "--set", "route.span[3]=0", "--tolerance", "1e-2", "--runs", "40")
    ranges = each("--vary", "route.course[1]", "route.course[2]", "route.span[1]=0..3 s", "route.span[2]=0..3 s")
    answer = tuned("swimmer", "--minimise", "distance", *ranges, *options)
    assert answer["untuned"] > 0.6 and answer["best"] < 0.3
