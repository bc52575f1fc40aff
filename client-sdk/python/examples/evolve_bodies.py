"""Evolves creatures that walk, their bodies as well as their controllers, after Sims's virtual creatures.

A creature is a session that stays at time 0. A child is a fork of its parent, changed by structural actions: it grows
a knot on two new muscles, loses one, or has a muscle beat differently. A further fork of it is let run, and those that
get furthest breed. The first creature is a triangle that does not move at all.
"""

from __future__ import annotations

import argparse
import itertools
import math
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import isqs

NURSERY = """
import bodies

/// A mass that can stand on the ground.
part Knot {
  point: PointMass(drawn_radius = 2 cm)
  sole: Sole(firmness = 2e4 N/m^2, creep_speed = 5 cm/s)
  connect point.joint, sole.joint
}

/// A muscle with its own controller, which beats once a second.
part Beater extends Muscle(stiffness = 100 N/m, stroke = 0.25,
                           activation = strength * sin(2 * pi * time / 1 s + phase)) {
  parameter strength = 0 in 0..1
  parameter phase = 0
}

scenario Nursery {
  let centre = sum(k.point.position[1] for k in Knot) / max(1, count(true for k in Knot))

  solids { box [-3, -1, -0.05], [3, 1, 0] }
}
"""

#: Falling over at the start is no way to travel, so the first seconds do not count.
SETTLING, TRIAL = 2.0, 3.0
MOST_KNOTS = 8
SURVIVORS = 3


@dataclass(frozen=True)
class Body:
    """What has been built in a session: where each knot is, in x and z, and which pairs have a muscle."""

    knots: dict[int, complex] = field(default_factory=dict)
    muscles: tuple[tuple[int, int], ...] = ()


#: A new body, and the statements that make it of the old one.
Mutation = tuple[Body, list[str]]


def name_of(muscle: tuple[int, int]) -> str:
    return f"muscle[{muscle[0]}][{muscle[1]}]"


def with_knot(body: Body, place: complex, neighbours: tuple[int, ...]) -> Mutation:
    new = max(body.knots, default=0) + 1
    statements = [f"add knot[{new}]: Knot(point.position = [{place.real:.3f}, 0, {place.imag:.3f}] * 1 m)"]
    for old in neighbours:
        muscle = name_of((old, new))
        statements += [
            f"add {muscle}: Beater(rest_length = {abs(place - body.knots[old]):.3f} m)",
            f"connect {muscle}.a, knot[{old}].point.joint",
            f"connect {muscle}.b, knot[{new}].point.joint",
        ]
    return Body(body.knots | {new: place}, body.muscles + tuple((old, new) for old in neighbours)), statements


def new_beat(muscle: tuple[int, int], chance: random.Random) -> list[str]:
    name = name_of(muscle)
    return [f"{name}.strength := {chance.random() ** 0.5:.2f}", f"{name}.phase := {chance.uniform(0, math.tau):.2f}"]


def retune(body: Body, chance: random.Random) -> Mutation:
    return body, new_beat(chance.choice(body.muscles), chance)


def grow(body: Body, chance: random.Random) -> Mutation:
    """A triangle on one of its muscles, so that it keeps its shape."""
    base = chance.choice(body.muscles)
    a, b = (body.knots[end] for end in base)
    place = a + (b - a) * complex(chance.uniform(0, 1), chance.choice([-1, 1]) * chance.uniform(0.6, 1.1))
    if len(body.knots) == MOST_KNOTS or place.imag < 0 or min(abs(place - old) for old in body.knots.values()) < 0.15:
        return retune(body, chance)
    grown, statements = with_knot(body, place, base)
    return grown, statements + new_beat(grown.muscles[-1], chance) + new_beat(grown.muscles[-2], chance)


def prune(body: Body, chance: random.Random) -> Mutation:
    """Takes off a knot that nothing else hangs from."""
    if len(body.knots) == 3:
        return grow(body, chance)
    knot = chance.choice([knot for knot in body.knots if sum(knot in muscle for muscle in body.muscles) == 2])
    pruned = Body(
        {other: place for other, place in body.knots.items() if other != knot},
        tuple(muscle for muscle in body.muscles if knot not in muscle),
    )
    return pruned, [f"remove {name_of(muscle)}" for muscle in body.muscles if knot in muscle] + [f"remove knot[{knot}]"]


@dataclass(frozen=True)
class Creature:
    session: isqs.Session
    body: Body = Body()
    #: The statements that made it, from an empty nursery.
    lineage: tuple[str, ...] = ()
    speed: float = 0

    def child(self, mutation: Mutation) -> Creature:
        body, statements = mutation
        change = "atomic { " + "; ".join(statements) + " }"
        session = self.session.fork()
        session.do(change)
        return Creature(session, body, (*self.lineage, change))

    def tried(self) -> Creature:
        trial = self.session.fork()
        try:
            trial.advance(SETTLING)
            start = trial.read("centre")
            trial.advance(TRIAL)
            return replace(self, speed=abs(trial.read("centre") - start) / TRIAL)
        finally:
            trial.client.erase(trial.id)


def evolve(server: isqs.Server, generations: int, children: int, chance: random.Random) -> Creature:
    first = Creature(server.create(isqs.source(NURSERY), tolerance=1e-3))
    for place in (0, 0.4, 0.2 + 0.3j):
        first = first.child(with_knot(first.body, place, tuple(first.body.knots)))
    living = [first.tried()]
    with ThreadPoolExecutor() as pool:
        for generation in range(1, generations + 1):
            # Only the trials go side by side, so the seed decides all.
            parents = itertools.islice(itertools.cycle(living), children)
            born = [one.child(chance.choice([grow, grow, prune, retune, retune])(one.body, chance)) for one in parents]
            ranked = sorted(living + list(pool.map(Creature.tried, born)), key=lambda one: -one.speed)
            living = ranked[:SURVIVORS]
            for loser in ranked[SURVIVORS:]:
                server.erase(loser.session.id)
            print(f"// generation {generation}: {living[0].speed:.3f} m/s with {len(living[0].body.knots)} knots")
    return living[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=20)
    parser.add_argument("--children", type=int, default=8, help="in each generation")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with isqs.serve() as server:
        best = evolve(server, options.generations, options.children, random.Random(options.seed))
    # All the output is a model, which `isqs run` or the viewer can play.
    print(NURSERY + "\nscenario Champion extends Nursery {\n  setup {")
    print("".join(f"    {change}\n" for change in best.lineage) + "  }\n}")


if __name__ == "__main__":
    main()
