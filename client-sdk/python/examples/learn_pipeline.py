"""Learns to take the pipe out of `pipeline` from the score alone, by Q-learning in 64 worlds at once.

The agent is a trainee, with every move and observation that the role has. It is told nothing of valves, pressure
or leaks. The plant is deterministic, so a table will do: the same moves always lead to the same observations.
"""

from __future__ import annotations

import argparse
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from isqs.gym import VectorEnv

State = tuple[float, ...]

DISCOUNT = 0.95
#: How often a move is made at random.
CURIOSITY = 0.3
STEPS_IN_A_ROUND = 20


class Experience(NamedTuple):
    state: State
    move: int
    reward: float
    #: None if the episode was terminated. One that was only truncated would have gone on.
    after: State | None


class Table:
    """What each move is worth in each state."""

    def __init__(self, moves: int) -> None:
        self.moves = moves
        self.worth: dict[State, NDArray[np.float64]] = {}

    def of(self, state: State) -> NDArray[np.float64]:
        if state not in self.worth:
            self.worth[state] = np.zeros(self.moves)
        return self.worth[state]

    def best(self, state: State, mask: NDArray[np.int8]) -> NDArray[np.intp]:
        """All that are worth most."""
        worth = np.where(mask, self.of(state), -np.inf)
        return np.flatnonzero(worth == worth.max())

    def learn(self, experiences: list[Experience]) -> None:
        # From last to first, so that a reward reaches the moves that led to it in one pass.
        for state, move, reward, after in reversed(experiences):
            self.of(state)[move] = reward + (0 if after is None else DISCOUNT * self.of(after).max())


def open_worlds(count: int) -> VectorEnv:
    return VectorEnv("pipeline", count, role="trainee", time_limit=7, tolerance=1e-4)


def explore(env: VectorEnv, table: Table, seed: int) -> list[Experience]:
    """One round, in all the worlds."""
    random = np.random.default_rng(seed)
    observations, info = env.reset(seed=seed)
    ended = np.zeros(env.num_envs, bool)
    experiences = []
    for _ in range(STEPS_IN_A_ROUND):
        states = [tuple(row) for row in observations.tolist()]
        moves = [
            int(random.choice(np.flatnonzero(mask) if random.random() < CURIOSITY else table.best(state, mask)))
            for state, mask in zip(states, info["action_mask"])
        ]
        observations, rewards, terminated, truncated, info = env.step(moves)
        # The step after an episode's last only begins the next.
        for world in np.flatnonzero(~ended):
            after = None if terminated[world] else tuple(observations[world].tolist())
            experiences.append(Experience(states[world], moves[world], float(rewards[world]), after))
        ended = terminated | truncated
    return experiences


def demonstrate(table: Table) -> None:
    """Prints what has been learnt, as a script for `isqs run --script`."""
    env = open_worlds(1)
    observations, info = env.reset(seed=0)
    score, ended = 0.0, False
    while not ended:
        move = int(table.best(tuple(observations[0].tolist()), info["action_mask"][0])[0])
        began = info["time"][0]
        observations, rewards, terminated, truncated, info = env.step([move])
        print(f"together {{ wait {info['time'][0] - began:g} s; {env.moves[move]} }}")
        score, ended = score + rewards[0], terminated[0] or truncated[0]
    print(f"// It scores {score:g}.")
    env.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=12)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    env = open_worlds(64)
    table = Table(len(env.moves))
    for count in range(options.rounds):
        experiences = explore(env, table, 1000 * options.seed + count)
        table.learn(experiences)
        print(f"// Round {count + 1}: {np.mean([one.reward for one in experiences]):.1f} points a step.")
    env.close()
    demonstrate(table)


if __name__ == "__main__":
    main()
