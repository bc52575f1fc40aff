"""Gymnasium environments, one world at a time and many."""

import math
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, Protocol

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from models import BASIN, BINARY, VAULT

import isqs
from isqs import v1
from isqs.gym import Env, VectorEnv

# Its advice is for hand-made spaces: a pressure has no bounds, and controls are in SI.
pytestmark = pytest.mark.filterwarnings("ignore:.*(infinity|symmetric and normalized)")


class Maker(Protocol):
    def __call__(self, model: str | v1.Source, **options: Any) -> Env:
        pass


@pytest.fixture
def make(server: isqs.Server) -> Iterator[Maker]:
    with ExitStack() as stack:
        yield lambda model, **options: stack.enter_context(closing(Env(model, server=server, **options)))


def allowed(env: Env) -> set[str]:
    return {move for move, mask in zip(env.moves, env.action_masks()) if mask}


def test_every_scenario_passes_the_checker(server: isqs.Server) -> None:
    for scenario in server.scenarios():
        with isqs.Worlds(scenario.name, server=server, moves=[], observations=[]) as worlds:
            roles = [role.name for role in worlds.spaces.description.roles]
        # The instructor has the widest spaces, and the last role is the scenario's own.
        for role in roles if scenario.name == "pipeline" else (roles[0], roles[-1]):
            options: dict[str, Any] = {"role": role, "server": server.address, "interval": 0.05, "patience": 0}
            with gymnasium.make("isqs/Scenario-v0", model=scenario.name, **options) as env:
                check_env(env.unwrapped)


@pytest.mark.parametrize("moves", [[], ["", "pour()"]])
def test_controls_pass_the_checker(server: isqs.Server, moves: list[str]) -> None:
    with gymnasium.make("isqs/Scenario-v0", model=BASIN, controls=["tap"], moves=moves, server=server.address) as env:
        check_env(env.unwrapped)


def test_spaces_are_what_the_role_does_and_sees(make: Maker) -> None:
    env = make(BASIN, role="bather")
    assert env.observations == ["tap", "lid", "pace", "lean[1]", "lean[2]", "depth"]
    assert isinstance(env.observation_space, gymnasium.spaces.Box)
    assert env.observation_space.high.tolist() == [2, 1, 1, math.inf, math.inf, math.inf]
    assert {"", "pour()", "pour(2 min)", "dip()", "tap := 1", "lid := true", "pace := quickly"} <= set(env.moves)
    assert make(BASIN, role="observer").moves == [""]


def test_steps_follow_the_solution_and_are_truncated_at_the_limit(make: Maker) -> None:
    env = make(BASIN, role="bather", moves=[], controls=["tap"], observations=["depth"], interval=0.1, time_limit=3)
    env.reset()
    steps = [env.step([0.5]) for _ in range(30)]
    times = np.array([step[4]["time"] for step in steps])
    np.testing.assert_allclose([step[0][0] for step in steps], 0.5 * (1 - np.exp(-times / 10)), atol=1e-5)
    assert [step[2:4] for step in steps] == [(False, False)] * 29 + [(False, True)]
    assert sum(step[1] for step in steps) == 2 * 3


def test_observations_turn_with_no_event_in_the_world(make: Maker) -> None:
    texts = [
        "depth > 0.2 m",
        "if depth < 0.3 m then depth else -depth",
        "floor(depth / 0.1 m)",
        "time",
        "rising(depth)",
    ]
    env = make(BASIN, role="bather", moves=[], controls=["tap"], observations=texts, interval=0.13)
    env.reset()
    with pytest.raises(ValueError, match="needs an action"):
        env.step(None)
    env.step([0.5])
    for _ in range(100):
        seen, *_, info = env.step([math.nan])
        depth = 0.5 * (1 - math.exp(-info["time"] / 10))
        expected = [depth > 0.2, depth if depth < 0.3 else -depth, math.floor(10 * depth), info["time"], 1]
        np.testing.assert_allclose(seen, expected, atol=1e-5)


def test_a_finish_terminates_at_its_instant(make: Maker) -> None:
    env = make(BASIN, role="bather", moves=["tap := 2", "pour(); lid := true"], interval=30.5)
    env.reset()
    _, reward, terminated, truncated, info = env.step(0)
    assert info["time"] == pytest.approx(10 * math.log(4), rel=1e-5)
    assert (reward, terminated, truncated, info["is_success"], info["reason"]) == (
        2 * 13 - 100,
        True,
        False,
        False,
        "it ran over",
    )
    env.reset()
    _, _, terminated, _, info = env.step(1)
    assert (terminated, info["is_success"], info["time"]) == (True, True, 30)


def test_a_step_waits_for_its_move_as_long_as_it_has_patience(make: Maker) -> None:
    for patience, time, tap in ((600, 30, 0), (5, 5, 1), (0, 1, 1)):
        env = make(BASIN, moves=["pour()"], observations=["tap"], patience=patience)
        env.reset()
        observation, _, _, _, info = env.step(0)
        assert (info["time"], observation[0]) == (time, tap)


def test_a_world_that_stops_is_truncated(make: Maker) -> None:
    env = make(isqs.source("scenario Flare { var x = 1\n der(x) = x^2 / 1 s }"), interval=2)
    env.reset()
    _, _, terminated, truncated, info = env.step(0)
    assert (
        (terminated, truncated) == (False, True)
        and info["time"] == pytest.approx(1, abs=1e-3)
        and info["error"].message
    )


def test_what_does_not_exist_is_marked_missing(make: Maker) -> None:
    model = isqs.source(
        "scenario S { input on = false\n mode Off { when on -> On }\n mode On { var x = 2\n der(x) = 0 } }"
    )
    env = make(model, moves=["on := true"], observations=["x"])
    observation, info = env.reset()
    assert (observation[0], info["missing"][0]) == (0, True)
    observation, _, _, _, info = env.step(0)
    assert (observation[0], info["missing"][0]) == (2, False)


def test_a_seed_makes_the_world_that_a_session_would_have(server: isqs.Server, make: Maker) -> None:
    env = make(VAULT, role="player", observations=["dial"])
    dials = [env.reset(seed=seed)[0][0] for seed in (0, 1, 2**64 - 1)]
    assert dials == [server.create(VAULT, seed=seed)["dial"] for seed in (0, 1, 2**64 - 1)] and len(set(dials)) == 3
    sequels = [[env.reset(seed=7)[0][0], env.reset()[0][0], env.reset()[0][0]] for _ in range(2)]
    assert sequels[0] == sequels[1] and len(set(sequels[0])) == 3


@pytest.mark.parametrize("rest", ["every 1 s { x := random() }", "setup { try { x := 2 * random() } else { } }"])
def test_a_seed_also_decides_late_draws_and_those_that_are_taken_back(
    server: isqs.Server, make: Maker, rest: str
) -> None:
    model = isqs.source(f"scenario S {{ discrete x = 0 in 0..1\n {rest} }}")
    env = make(model, observations=["x"])
    drawn = set()
    for seed in range(8):
        session = server.create(model, seed=seed)
        session.advance(1)
        env.reset(seed=seed)
        assert env.step(0)[0][0] == session["x"]
        drawn.add(session.read("x"))
    assert len(drawn) > 2


@pytest.mark.parametrize(
    "options",
    [
        {"moves": ["sabotage()"]},
        {"moves": ["if jammed { pull() }"]},
        {"observations": ["jammed"]},
        {"controls": ["code"]},
    ],
)
def test_nothing_beyond_the_role_is_offered(make: Maker, options: dict[str, list[str]]) -> None:
    with pytest.raises(isqs.Error) as refusal:
        make(VAULT, role="player", **options)
    assert refusal.value.reason == "NOT_ALLOWED"


def test_a_mask_tells_only_what_the_role_sees(make: Maker) -> None:
    outcomes = set()
    player, instructor = make(VAULT, role="player", events=True), make(VAULT)
    for seed in range(8):
        for env in (player, instructor):
            env.reset(seed=seed)
            assert "pull()" not in allowed(env)
            observation, *_ = env.step(env.moves.index("powered := true"))
        jammed = bool(observation[instructor.observations.index("jammed")])
        assert allowed(player) == {"", "pull()", "powered := false"}
        assert ("pull()" in allowed(instructor)) != jammed
        _, _, terminated, _, info = player.step(player.moves.index("pull()"))
        assert terminated != jammed and ("error" in info) == jammed and "jammed" not in repr(info)
        outcomes.add(jammed)
    assert outcomes == {False, True}


def test_masks_follow_the_structure_only_for_a_role_that_sees_it(make: Maker) -> None:
    model = isqs.source(
        "import hydraulics\nscenario S { a: Pipe\n b: Pipe\n connect a.b, b.a\n"
        "role blind { does disconnect, connect, remove, add } }"
    )
    moves = ["disconnect a", "reconnect b.a", "remove a", "add a"]
    seeing, blind = make(model, role="operator", moves=moves), make(model, role="blind", moves=moves)
    seeing.reset()
    assert allowed(seeing) == {"disconnect a", "remove a"}
    seeing.step(2)
    assert allowed(seeing) == {"reconnect b.a", "add a"}
    blind.reset()
    blind.step(2)
    assert allowed(blind) == set(moves)


def test_many_worlds_do_bit_for_bit_what_each_does_alone(server: isqs.Server, make: Maker) -> None:
    alone = make("pipeline", role="trainee", time_limit=8)
    moves = np.random.default_rng(0).integers(len(alone.moves), size=(12, 16))
    many = gymnasium.make_vec(
        "isqs/Scenario-v0", 16, model="pipeline", role="trainee", time_limit=8, server=server.address
    )
    with closing(many):
        assert isinstance(many, VectorEnv)
        many.reset(seed=0)
        together = [many.step(row) for row in moves]
    for world in range(16):
        ended = False
        alone.reset()
        for row, (observations, rewards, terminated, truncated, info) in zip(moves, together):
            step = (alone.reset()[0], 0, False, False) if ended else alone.step(row[world])[:4]
            assert step[0].tolist() == observations[world].tolist() and observations in many.observation_space
            assert step[1:] == (rewards[world], terminated[world], truncated[world])
            assert alone.action_masks().tolist() == info["action_mask"][world].tolist()
            ended = step[2] or step[3]


@pytest.mark.parametrize("model", ["pipeline", "tank", "pump_seal"])
def test_an_agent_sees_what_an_avatar_with_its_moves_would(server: isqs.Server, make: Maker, model: str) -> None:
    env = make(model, role="trainee")
    random = np.random.default_rng(1)
    for seed in range(2):
        _, info = env.reset(seed=seed)
        avatar = server.create(model, role="trainee", seed=seed)
        score = 0.0
        for _ in range(8):
            move = random.choice(np.flatnonzero(info["action_mask"])[1:])
            observation, reward, terminated, truncated, info = env.step(move)
            with suppress(isqs.Error):
                avatar.execute(env.moves[move])
            avatar.advance_until("false", within=info["time"] - avatar.time)
            goals = {goal.name: goal.met for goal in avatar.describe().goals}
            for name, value, missing in zip(env.observations, observation, info["missing"]):
                seen = goals[name] if name in goals else avatar[name]
                assert missing == (seen is None), name
                if isinstance(seen, (bool, float)):
                    assert value == pytest.approx(float(seen), abs=1e-9), name
            score += reward
            assert score == pytest.approx(avatar["score"])
            if terminated or truncated:
                break


def test_chosen_worlds_can_be_reset_by_hand(server: isqs.Server) -> None:
    with closing(VectorEnv(VAULT, 3, "Disabled", observations=["dial"], time_limit=1, server=server)) as env:
        first, _ = env.reset(seed=5)
        assert first[:, 0].tolist() == [server.create(VAULT, seed=seed)["dial"] for seed in (5, 6, 7)]
        for _ in range(2):
            assert env.step([0, 0, 0])[3].all()
        again, info = env.reset(seed=6, options={"reset_mask": np.array([False, True, False])})
        assert info["time"].tolist() == [1, 0, 1] and again[:, 0].tolist() == first[[0, 2, 2], 0].tolist()


def test_episodes_are_stored_only_if_asked_and_then_replay(tmp_path: Path) -> None:
    with isqs.serve(database=tmp_path / "kept.db") as server:
        with closing(Env("pipeline", server=server)) as env:
            env.reset()
            env.step(1)
        assert server.sessions() == []
        with closing(Env(BASIN, role="bather", moves=["pour()"], controls=["tap"], store=True, server=server)) as env:
            session = env.reset(seed=3)[1]["session_id"]
            env.step({"move": 0, "controls": [0.25]})
        assert server.trace(session)["depth"][-1] == pytest.approx(1 - math.exp(-3), rel=1e-5)
    subprocess.run([BINARY, "replay", session, "--db", tmp_path / "kept.db"], check=True)


def test_a_senseless_request_is_explained_and_changes_nothing(server: isqs.Server, make: Maker) -> None:
    with isqs.Worlds(BASIN, 2, moves=[""], controls=["tap"], observations=["tap"], server=server) as worlds:
        with pytest.raises(isqs.Error, match="reset before"):
            worlds.step([0, 0])
        with pytest.raises(isqs.Error, match="every world"):
            worlds.reset([1])
        worlds.reset([1, 2])
        with pytest.raises(isqs.Error, match="no world 2"):
            worlds.reset({2: 0})
        with pytest.raises(isqs.Error, match="no move -1"):
            worlds.step([0, -1])
        with pytest.raises(isqs.Error, match="infinity"):
            worlds.step(controls=[[1.0], [math.inf]])
        with pytest.raises(ValueError, match="each of 2 worlds"):
            worlds.step([0])
        after = worlds.step(controls=[[3], [1]])
        assert after.times.tolist() == [1, 1] and after.observations.tolist() == [[0], [1]]
        assert [(note.world, note.error.reason) for note in after.notes] == [(0, "OUT_OF_RANGE")]
    for options, message in (
        ({"interval": 0}, "interval"),
        ({"observations": ["note"]}, "not a number"),
        ({"role": "king"}, "no role"),
    ):
        with pytest.raises(isqs.Error, match=message):
            make(BASIN, **options)
    with pytest.raises(TypeError, match="no option 'rol'"):
        make(BASIN, rol="bather")


def test_an_environment_with_no_server_has_one_of_its_own() -> None:
    with closing(Env(BASIN)) as env:
        env.reset()
        assert env.step(0)[1] == 2
    with pytest.raises(isqs.Error):
        isqs.connect(env.worlds.client.address).sessions()
