"""The equations of `dynamical_steering` against their solutions, and the scenarios of Aaron and others (2001)."""

from pathlib import Path

import numpy as np
import pytest
from crowds import Run, distances, length, run

# The defaults of a `Navigator`.
ATTRACTION, GAMMA_ON_OBSTACLES = 3, 0.05


def navigate(folder: Path, seconds: float, arguments: str, scenery: str = "") -> Run:
    text = f"import dynamical_steering\nscenario S {{\n n: Navigator(jitter = 0, {arguments})\n{scenery}\n}}\n"
    (folder / "m.isq").write_text(text)
    names = [f"n.{name}" for name in ("position", "heading", "target_weight", "obstacle_weight")]
    return run(folder / "m.isq", names, "--until", str(seconds))


def test_in_the_open_the_heading_falls_into_the_attractor(tmp_path: Path) -> None:
    done = navigate(tmp_path, 2, "heading = 2, target = [1000 km, 0, 0]")
    # The solution of der(heading) = -a sin(heading).
    assert done["n.heading"] == pytest.approx(2 * np.arctan(np.tan(1) * np.exp(-ATTRACTION * done["time"])), abs=0.005)


@pytest.mark.parametrize(
    "place, seeks, avoids",
    [("0, 9 m", True, False), ("0, 1.5 m", True, True), ("1.2 m, 0", False, True)],
    ids=["far", "abreast", "in the way"],
)
def test_the_weights_settle_on_the_fixed_points(tmp_path: Path, place: str, seeks: bool, avoids: bool) -> None:
    still = "top_speed = 0, attraction = 0, aversion = 0, target = [20 m, 0, 0]"
    done = navigate(tmp_path, 30, still, f"pillar: Pillar(position = [{place}, 0], radius = 0.75 m)")
    # Abreast, with 0.5 m of room, the obstacle does not inhibit the target, which does inhibit it.
    shared = np.sqrt(1 - GAMMA_ON_OBSTACLES / np.tanh(np.exp(-0.5)))
    assert done["n.target_weight"][-1] == pytest.approx(1 if seeks else 0, abs=0.01)
    # A weight that has lost rests where the noise of 0.002 balances its inhibition.
    expected = (shared if seeks else 1) if avoids else 0.002 / GAMMA_ON_OBSTACLES
    assert done["n.obstacle_weight"][-1] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("aggression", [0.5, 2])
def test_repellers_alone_clear_an_obstacle(tmp_path: Path, aggression: float) -> None:
    reckless = f"caution = 0, aggression = {aggression} m^-1, target = [12 m, 0, 0]"
    path = navigate(tmp_path, 25, reckless, "pillar: Pillar(position = [6 m, 0.1 m, 0])")["n.position"]
    assert length(path - [6, 0.1, 0]).min() > 1.25
    assert length(path[-1] - [12, 0, 0]) == pytest.approx(0.2, abs=1e-3)
    # The more aggressive one is still on its line 2 m from the obstacle.
    assert (abs(path[(path[:, 0] > 3).argmax(), 1]) < 0.1) == (aggression == 2)


def test_the_actor_takes_a_shorter_path_with_the_mode_switch() -> None:
    names = ["hero.position", "hero is ToFirst", "hero is Pausing", "hero.girth", "room"]
    runs = [run("three_segments", names, "--set", f"switches={it}", every=0.02) for it in ("true", "false")]
    second = []
    for done in runs:
        path = done["hero.position"][done["hero is ToFirst"] == 0]
        second.append(length(np.diff(path, axis=0)).sum() / length(path[-1] - path[0]))
        assert done["room"].min() > 0
        assert length(path[-1] - [19, 0, 0]) == pytest.approx(0.2, abs=1e-3)
        assert done["hero is Pausing"].sum() * 0.02 == pytest.approx(1, abs=0.021)
        assert done["hero.girth"][-1] == pytest.approx(0.6)
    assert second[0] == pytest.approx(1, abs=1e-3)
    assert second[1] > 1.25
    # The posts stand 1.35 m to either side, and are 0.8 m in radius.
    at_posts = [done["hero.position"][(done["hero.position"][:, 0] > 14.5).argmax(), 1] for done in runs]
    assert abs(at_posts[0]) < 0.25 and abs(at_posts[1]) > 1.35 + 0.8


def test_two_crowds_cross_without_collision_where_blind_ones_collide() -> None:
    crowd = [f"{way}bound[{i}]" for way in ("north", "south") for i in range(1, 7)]
    places, targets = ([f"{name}.{member}" for name in crowd] for member in ("position", "target"))
    done = run("crossing", places + targets, every=0.05)
    paths = done.of_all(places)
    assert distances(paths).min() > 0.5
    assert length(paths[-1] - done.of_all(targets)[-1]).max() < 0.201
    assert "apart: held" in done.log and "crosses: held" in done.log

    blind = run("crossing", places, "--set", "aversion=0", "--set", "caution=0", "--until", "6", status=1)
    assert distances(blind.of_all(places)).min() < 0.25
    assert "apart: violated" in blind.log
