"""Gymnasium environments for any scenario and role. Importing this registers them as `isqs/Scenario-v0`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from isqs import v1
from isqs._models import Model
from isqs._values import Floats
from isqs._worlds import Options, Transition, Worlds

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Env", "VectorEnv"]

_Info = dict[str, Any]
_Flags = NDArray[np.bool_]

_SEEDS = 2**63
# By status.
_TERMINATED = np.isin(np.arange(256), [v1.Transition.PASSED, v1.Transition.FAILED])
_TRUNCATED = np.isin(np.arange(256), [v1.Transition.OUT_OF_TIME, v1.Transition.STOPPED])


def _bounds(columns: Sequence[v1.Spaces.Column]) -> tuple[Floats, Floats]:
    return np.array([column.low for column in columns]), np.array([column.high for column in columns])


def _told_by(note: v1.Transition.Note) -> _Info:
    told = {"reason": note.reason, "session_id": note.session_id, "events": list(note.events)}
    info: _Info = {key: value for key, value in told.items() if value}
    if note.HasField("error"):
        info["error"] = note.error
    return info


class _Interface:
    """What the two kinds of environment share: their names and spaces."""

    def _open(self, model: Model, count: int, autoreset: bool, render_mode: str | None, options: Options) -> None:
        if render_mode is not None:
            raise ValueError("nothing is rendered; pass store=True, and review the episodes in the server's viewer")
        self.worlds = Worlds(model, count, autoreset=autoreset, **options)
        #: The statements, by number. The empty one does nothing.
        self.moves = list(self.worlds.spaces.moves)
        self.controls = [column.name for column in self.worlds.spaces.controls]
        self.observations = [column.name for column in self.worlds.spaces.observations]
        if not self.moves and not self.controls:
            self.worlds.close()
            raise ValueError("an agent needs a move or a control")

    def _observation_space(self) -> spaces.Box:
        low, high = _bounds(self.worlds.spaces.observations)
        # What is missing reads as 0.
        return spaces.Box(np.minimum(low, 0), np.maximum(high, 0), dtype=np.float64)

    def _action_space(self) -> spaces.Space[Any]:
        if not self.controls:
            return spaces.Discrete(len(self.moves))
        low, high = _bounds(self.worlds.spaces.controls)
        controls = spaces.Box(low, high, dtype=np.float64)
        return spaces.Dict(controls=controls, move=spaces.Discrete(len(self.moves))) if self.moves else controls

    def _split(self, action: Any) -> tuple[Any, Any]:
        """The moves and the controls."""
        if action is None:
            raise ValueError("a step needs an action, not None")
        if not self.controls:
            return action, None
        return (action["move"], action["controls"]) if self.moves else (None, action)


class Env(_Interface, gymnasium.Env[Floats, Any]):
    """One world. The reward is the growth of `score`."""

    def __init__(self, model: Model, render_mode: str | None = None, **options: Unpack[Options]) -> None:
        self._open(model, 1, False, render_mode, options)
        self.observation_space = self._observation_space()
        self.action_space = self._action_space()
        self._last: Transition | None = None

    def reset(self, *, seed: int | None = None, options: _Info | None = None) -> tuple[Floats, _Info]:
        """The world is the one that `isqs run --seed` makes of that seed."""
        super().reset(seed=seed)
        return self._show(self.worlds.reset([seed if seed is not None else int(self.np_random.integers(_SEEDS))]))

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, _Info]:
        move, controls = self._split(action)
        if self._last is None:
            raise gymnasium.error.ResetNeeded("call `reset` before `step`")
        transition = self.worlds.step(None if move is None else [move], None if controls is None else [controls])
        observation, info = self._show(transition)
        status = transition.statuses[0]
        return observation, float(transition.rewards[0]), bool(_TERMINATED[status]), bool(_TRUNCATED[status]), info

    def action_masks(self) -> _Flags:
        """The last `info["action_mask"]`, for learners that ask by this name."""
        if self._last is None:
            raise gymnasium.error.ResetNeeded("call `reset` before `action_masks`")
        return np.array(self._last.masks[0], bool)

    def close(self) -> None:
        self.worlds.close()

    def _show(self, transition: Transition) -> tuple[Floats, _Info]:
        self._last = transition
        missing = np.isnan(transition.observations[0])
        info = {
            "action_mask": transition.masks[0].copy(),
            "missing": missing,
            "time": float(transition.times[0]),
            "is_success": bool(transition.statuses[0] == v1.Transition.PASSED),
        }
        for note in transition.notes:
            info.update(_told_by(note))
        return np.where(missing, 0.0, transition.observations[0]), info


class VectorEnv(_Interface, gymnasium.vector.VectorEnv[Floats, Any, NDArray[Any]]):
    """Many worlds, which one call steps on all the server's cores."""

    def __init__(
        self,
        model: Model,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        # Gymnasium closes what is dropped, also if it never opened.
        self.closed = True
        mode = AutoresetMode(autoreset_mode)
        if mode == AutoresetMode.SAME_STEP:
            raise ValueError("the autoreset mode must be NEXT_STEP or DISABLED")
        self._open(model, num_envs, mode == AutoresetMode.NEXT_STEP, render_mode, options)
        self.closed = False
        self.metadata = {"autoreset_mode": mode}
        self.num_envs = num_envs
        self.single_observation_space = self._observation_space()
        self.single_action_space = self._action_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: _Info | None = None
    ) -> tuple[Floats, _Info]:
        """One seed is that of the first world, and the others count up. `options["reset_mask"]` picks the worlds."""
        if seed is None or isinstance(seed, (int, np.integer)):
            seeds = [None if seed is None else int(seed) + world for world in range(self.num_envs)]
        else:
            seeds = list(seed)
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs)), bool)
        if len(seeds) != self.num_envs or chosen.shape != (self.num_envs,):
            raise ValueError(f"a list of seeds, and a reset mask, must have {self.num_envs} elements")
        super().reset(seed=seeds[0])
        drawn = self.np_random.integers(_SEEDS, size=self.num_envs).tolist()
        given = [drawn[world] if one is None else one for world, one in enumerate(seeds)]
        return self._show(self.worlds.reset({int(world): given[world] for world in np.flatnonzero(chosen)}))

    def step(self, actions: Any) -> tuple[Floats, Floats, _Flags, _Flags, _Info]:
        transition = self.worlds.step(*self._split(actions))
        observations, info = self._show(transition)
        statuses = transition.statuses
        return observations, transition.rewards.copy(), _TERMINATED[statuses], _TRUNCATED[statuses], info

    def close_extras(self, **kwargs: Any) -> None:
        self.worlds.close()

    def _show(self, transition: Transition) -> tuple[Floats, _Info]:
        missing = np.isnan(transition.observations)
        info: _Info = {
            "action_mask": transition.masks.copy(),
            "missing": missing,
            "time": transition.times.copy(),
            "is_success": transition.statuses == v1.Transition.PASSED,
        }
        # Gymnasium has `_key` say which worlds have a `key`.
        info.update(zip([f"_{key}" for key in info], np.ones((len(info), self.num_envs), bool)))
        for note in transition.notes:
            for key, value in _told_by(note).items():
                if key not in info:
                    info[key], info[f"_{key}"] = np.full(self.num_envs, None), np.zeros(self.num_envs, bool)
                info[key][note.world], info[f"_{key}"][note.world] = value, True
        return np.where(missing, 0.0, transition.observations), info


gymnasium.register("isqs/Scenario-v0", entry_point="isqs.gym:Env", vector_entry_point="isqs.gym:VectorEnv")
