"""What `isqs verify` proves and refutes, as its user meets it. Every bound follows from the rates."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from models import BINARY, ROOT

CLOCK = "var x = 0 m; der(x) = 1 m/s\n"


def isqs(*arguments: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([BINARY, *arguments], capture_output=True, text=True, env=os.environ | variables, timeout=600)


def model(folder: Path, text: str) -> Path:
    (folder / "m.isq").write_text(text if "scenario " in text else f"scenario S {{\n{text}\n}}\n")
    return folder / "m.isq"


def verdicts(*arguments: str | Path) -> list[str]:
    """The first word of each property's line. The time limit is there for a busy machine."""
    done = isqs("verify", *arguments, "--time-limit", "500")
    assert done.returncode < 2, done.stdout + done.stderr
    return re.findall(r"^\S.*?: (proved|violated|held|undecided)", done.stdout, re.M)


@pytest.mark.parametrize(
    "members",
    [
        "var y: m; mode A { y = x; when x >= 10 m -> B }; mode B { y = 0 }",
        "let y = if self is A then x else 0; mode A { when x >= 10 m -> B }; mode B {}",
        "discrete on = true; let y = if on then x else 0; when x >= 10 m { on := false }",
        "var y: m; y = if x <= 10 m then x else 0",
        "var y = 0 m; mode A { der(y) = 1 m/s; invariant y <= 10 m; may -> B { y := 0 } }; mode B { der(y) = 0 }",
    ],
)
def test_a_value_that_is_taken_away_as_it_reaches_a_bound_has_reached_it(tmp_path: Path, members: str) -> None:
    file = model(tmp_path, CLOCK + members)
    formulas = ["always y < 10 m", "always y <= 10 m"]
    assert verdicts(file, *(f"--property={formula}" for formula in formulas)) == ["violated", "proved"]


def test_the_state_in_which_a_bound_is_reached_counts_for_a_nested_formula_too(tmp_path: Path) -> None:
    file = model(tmp_path, CLOCK + "let y = if self is A then x else 0; mode A { after 1 s -> B }; mode B {}")
    assert verdicts(file, "--property", "always (y >= 1 m implies always[0..1 s] self is B)") == ["violated"]


@pytest.mark.parametrize("opens, status", [("0.3", 0), ("0.2999", 1)])
def test_a_run_is_in_time_for_a_window_that_opens_as_a_mode_begins(tmp_path: Path, opens: str, status: int) -> None:
    file = model(tmp_path, "mode A { after 0.1 s -> B }; mode B { after 0.2 s -> C }; mode C {}")
    for formula in (f"always[{opens}..1 s] self is C", f"eventually[{opens}..{opens} s] self is C"):
        assert isqs("run", file, "--until", "2", "--property", formula).returncode == status


def test_what_is_acted_on_at_once_is_no_violation(tmp_path: Path) -> None:
    members = "mode Shut { when x >= 4 m -> Open }; mode Open {}; property p: always (x >= 4 m implies self is Open)"
    assert verdicts(model(tmp_path, CLOCK + members)) == ["proved"]


def test_a_window_keeps_the_length_that_it_had_at_the_start(tmp_path: Path) -> None:
    file = model(tmp_path, CLOCK + "parameter span = 1 s; property p: eventually[0..span] x > 3 m")
    assert verdicts(file, "--vary", "span=3.5..9") == ["proved"]
    (tmp_path / "longer.isq").write_text("span := 5 s; wait 0.5 s")
    assert verdicts(file, "--script", tmp_path / "longer.isq") != ["proved"]


def test_a_proof_gives_way_to_a_run_that_rounding_leads_astray(tmp_path: Path) -> None:
    file = model(tmp_path, "discrete s = 0; every 1 s { s := s + 0.1 }; property p: always s <= 0.3")
    assert 0.1 + 0.1 + 0.1 > 0.3
    assert verdicts(file, "--until", "3.5") == ["violated"]


def test_a_proof_does_not_hide_that_the_script_fails(tmp_path: Path) -> None:
    file = model(tmp_path, "input u = 0; property p: always u < 1; script { assert u > 5; u := 2 }")
    done = isqs("verify", file)
    assert done.returncode == 1 and "p: proved" in done.stdout and "the script failed" in done.stdout


def test_truth_values_enums_and_structure_are_proved_case_by_case(tmp_path: Path) -> None:
    file = model(
        tmp_path,
        """
        enum Gear { low, high }
        part Cart {
          parameter speed: m/s; var x = 0 m
          mode A { der(x) = speed; after 2 s -> B }; mode B { der(x) = 0 }
        }
        scenario S {
          parameter n: Int = 1; parameter gear = Gear.low; parameter ahead = false
          for i in 1..n { cart[i]: Cart(speed = if gear == Gear.high then 2 m/s else 1 m/s) }
          let reach = sum(c.x for c in Cart) + (if ahead then 1 m else 0)
          property p: always reach <= 13 m
          property q: always reach <= 12.5 m
        }""",
    )
    assert verdicts(file, "--vary", "n=1..3", "--vary", "gear", "--vary", "ahead") == ["proved", "violated"]


def test_parts_that_are_joined_by_ports_are_proved(tmp_path: Path) -> None:
    # The tank and the tap take 3 L/s between them, so the tank rises at 2 L/s, for a second too long.
    file = model(
        tmp_path,
        """
        connector Fluid { potential p: Pa; flow q: L/s }
        part Tank { var v = 1 L; port a: Fluid; der(v) = a.q; a.p = 1 Pa/L * v }
        part Tap { port a: Fluid; a.q = 1 L/s }
        part Store { port a: Fluid; tank: Tank; tap: Tap; connect a, tank.a, tap.a }
        part Pump { port b: Fluid; input on = true; b.q = if on then -3 L/s else 0 }
        scenario S {
          parameter late = 1 s
          store: Store; pump: Pump; connect store.a, pump.b
          mode Filling { when store.tank.v >= 5 L -> Stopping }
          mode Stopping { after late -> Draining { pump.on := false } }
          mode Draining { when store.tank.v <= 1 L -> Filling { pump.on := true } }
          property p: always pump.b.p <= 7 Pa
          property q: always pump.b.p <= 6.99 Pa
        }""",
    )
    assert verdicts(file, "--vary", "late=0..1") == ["proved", "violated"]


def test_a_hazard_counts_only_where_something_refers_to_it(tmp_path: Path) -> None:
    text = """
        part Cart { var x = 0 m; mode A { der(x) = 1 m/s; after 3 s -> B }; mode B { der(x) = 0 } }
        hazard Wobble(cart: Cart) when sin(cart.x / 1 m) > 0.5
        hazard Far(cart: Cart) when cart.x > 2 m
        hazard Loud(cart: Cart) when cart.x > 1 m
        scenario S {
          cart: Cart; discrete heard = false; on start Loud { heard := true }
          property p: always cart.x <= 3 m
          property q: always not active(Far)
          property r: always count(true for one in Far) == 0
          property s: always not heard
        }"""
    assert verdicts(model(tmp_path, text)) == ["proved", "violated", "violated", "violated"]


def test_a_violation_after_thousands_of_events_is_traced_back(tmp_path: Path) -> None:
    file = model(tmp_path, "discrete n: Int = 0; every 1 s { n := n + 1 }; property p: always n < 1500")
    assert isqs("verify", file, "--until", "2000", "--time-limit", "500").stdout.startswith("p: violated at 1500 s")


def test_a_bound_that_is_only_touched_is_explained_as_such(tmp_path: Path) -> None:
    members = "var x = 0 m; mode A { der(x) = 1 m/s; when x >= 2 m -> B }; mode B { der(x) = -1 m/s }"
    told = isqs("verify", model(tmp_path, members), "--property", "always x < 2 m").stdout
    assert "`x < 2 m` does not hold, as its sides are equal" in told


def test_fischers_protocol_is_proved_and_with_bad_timing_refuted() -> None:
    fischer = ROOT / "tests/proof/fischer.isq"
    assert verdicts(fischer, "--vary", "delay=1.01..60") == ["proved"]
    refuted = isqs("verify", fischer, "--set", "delay=0.9", "--time-limit", "500").stdout
    replay = isqs(*refuted.split("Replay: isqs ")[1].split())
    assert replay.returncode == 1 and "exclusive: violated" in replay.stderr


def test_the_racers_collide_at_a_corner_and_the_answer_tells_where(tmp_path: Path) -> None:
    found = isqs("verify", "race", "--property", "apart", "--counterexamples", tmp_path, "--time-limit", "500")
    assert found.returncode == 1 and "fast (fast racer) became PullingIn" in found.stdout
    time = re.findall(r"^apart: violated at (\S+) s", found.stdout)[0]
    script = tmp_path / "apart.counterexample.isq"
    replay = isqs("run", "race", "--script", script, "--until", str(float(time) + 0.01), "--vars", "slow.x,slow.y")
    assert f"apart: violated at {time} s" in replay.stderr and "hazard Collision(fast, slow) started" in replay.stderr
    place = [float(cell) for cell in replay.stdout.split()[-1].split(",")[1:]]
    assert all(min(abs(coordinate), abs(coordinate - 60)) < 5 for coordinate in place)


def test_without_z3_nothing_is_proved_and_the_answer_says_why(tmp_path: Path) -> None:
    for name in ("libz3.so.4", "libz3.so"):
        (tmp_path / name).write_text("This is no library, and stands in the way of the real one.")
    file = model(tmp_path, CLOCK + "property p: always x < 9 m; property q: always x < 2 m")
    told = isqs("verify", file, "--until", "5", LD_LIBRARY_PATH=str(tmp_path)).stdout
    assert "p: held in" in told and "Z3 is not installed" in told and "libz3-4" in told and "q: violated" in told
