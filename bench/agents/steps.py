"""Times the steps of Gymnasium environments against a bare gRPC call, and prints the seconds of each as JSON."""

from __future__ import annotations

import itertools
import json
import sys
import time
from collections.abc import Callable
from statistics import median

import grpc
import numpy as np

import isqs
from isqs.gym import Env, VectorEnv

WORLDS = 64
SPELL = 0.3

#: It gives the number of steps that it made.
Step = Callable[[], int]
Policy = Callable[[Env | VectorEnv, int], list[list[int]]]


def waiting(env: Env | VectorEnv, worlds: int) -> list[list[int]]:
    return [[env.moves.index("")] * worlds]


def at_random(env: Env | VectorEnv, worlds: int) -> list[list[int]]:
    drawn: list[list[int]] = np.random.default_rng(0).integers(len(env.moves), size=(10_000, worlds)).tolist()
    return drawn


def one_world(server: isqs.Client, policy: Policy) -> Step:
    env = Env("pipeline", role="trainee", server=server, time_limit=60)
    env.reset(seed=0)
    moves = itertools.cycle(row[0] for row in policy(env, 1))

    def step() -> int:
        _, _, terminated, truncated, _ = env.step(next(moves))
        if terminated or truncated:
            env.reset()
        return 1

    return step


def many_worlds(server: isqs.Client, policy: Policy) -> Step:
    env = VectorEnv("pipeline", WORLDS, role="trainee", server=server, time_limit=60)
    env.reset(seed=0)
    moves = itertools.cycle(np.array(policy(env, WORLDS)))
    ended = np.zeros(WORLDS, bool)

    def step() -> int:
        nonlocal ended
        # The step that only begins an episode is no step.
        made = WORLDS - int(ended.sum())
        _, _, terminated, truncated, _ = env.step(next(moves))
        ended = terminated | truncated
        return made

    return step


def seconds_of(step: Step) -> float:
    """The mean over a spell, since some steps cost far more than others."""
    began, steps = time.perf_counter(), 0
    while time.perf_counter() - began < SPELL:
        steps += step()
    return (time.perf_counter() - began) / steps


def main() -> None:
    with isqs.serve() as server, grpc.insecure_channel(server.address, [("grpc.enable_http_proxy", 0)]) as channel:
        # The least that the server answers: no bytes go, and two come back.
        check = channel.unary_unary("/grpc.health.v1.Health/Check")
        steps: dict[str, Step] = {"round trip": lambda: int(bool(check(b"")))}
        for name, policy in (("waiting", waiting), ("at random", at_random)):
            steps |= {f"one {name}": one_world(server, policy), f"many {name}": many_worlds(server, policy)}
        # They take turns, so that a busy spell of the machine falls on all alike.
        rounds = [{name: seconds_of(step) for name, step in steps.items()} for _ in range(int(sys.argv[1]))]
    print(json.dumps({name: median(one[name] for one in rounds) for name in steps}))


if __name__ == "__main__":
    main()
