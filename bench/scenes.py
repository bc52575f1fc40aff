"""What is measured. A scene is a function that yields figures, and a line in SCENES."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import median

from crowd import gather
from rig import Plant, Rig, Run

LADDER = Plant("ladder", 1000)
LONG_LADDER = Plant("ladder", 10_000)
SHORT_LADDER = Plant("ladder", 10)
GRID = Plant("grid", 30)

LARGEST_ERROR = 3e-5
ONE_COLUMN = ("--vars", "feed.q")


@dataclass(frozen=True)
class Figure:
    """A time depends on the machine, and so has no limit, unless it is one that a server must keep to."""

    name: str
    value: float
    unit: str = ""
    note: str = ""
    limit: float | None = None


def ratio(name: str, seconds: float, others: float, limit: float | None = None) -> Figure:
    return Figure(name, seconds / others, "x", f"{1e3 * seconds:.4g} ms against {1e3 * others:.4g} ms", limit)


def nodes_of(plant: Plant) -> int:
    return plant.size**2 if plant.kind == "grid" else plant.size


def one_minute(rig: Rig, plant: Plant) -> Run:
    nodes = nodes_of(plant)
    signals = f"node[{nodes}].p,feed.q,node[{max(1, nodes // 10)}].p"
    return rig.run(plant, "--until", "60", "--every", "0.1", "--vars", signals)


def error(run: Run, reference: Run) -> float:
    """The largest deviation of any signal, relative to its peak."""
    pairs = list(zip(run.rows, reference.rows, strict=True))
    return max(
        max(abs(got[i] - right[i]) for got, right in pairs) / max(abs(right[i]) for _, right in pairs)
        for i in range(len(reference.rows[0]))
    )


def some_lines(plant: Plant) -> list[int]:
    nodes = nodes_of(plant)
    return [i for i in range(1, nodes) if i % plant.size][:: max(1, nodes // 25)][:25]


def rewirings(plant: Plant) -> list[str]:
    """Cuts and mends lines along the plant and adds taps, so that no structure comes twice."""
    return [
        statement
        for i in some_lines(plant)
        for statement in (
            f"disconnect line[{i}].b",
            f"add extra[{i}]: Tap(capacity = 1e-8 m^3/s)",
            f"connect extra[{i}].a, node[{i}].a",
            f"connect line[{i}].b, node[{i + 1}].a",
        )
    ]


def costs(rig: Rig, plant: Plant, *scripts: list[str]) -> list[float]:
    """For each script, the mean CPU seconds of a statement and the first step after it, timed from outside."""

    def play(statements: list[str]) -> Run:
        return rig.run(plant, *ONE_COLUMN, script="wait 1 s\n" + "".join(f"{s}\nwait 1 us\n" for s in statements))

    idle, *busy = rig.best(*(partial(play, script) for script in ([], *scripts)))
    return [(run.seconds - idle.seconds) / len(script) for run, script in zip(busy, scripts)]


def race(plant: Plant, rig: Rig) -> Iterator[Figure]:
    ours, peer, klu, start = rig.best(
        partial(one_minute, rig, plant),
        partial(rig.peer, plant, "ida"),
        partial(rig.peer, plant, "klu"),
        partial(rig.run, plant, *ONE_COLUMN, "--until", "0"),
    )
    reference = rig.peer(plant, "reference")
    yield Figure("equations", ours.stats["equations"], note=f"{ours.stats['steps']} steps")
    yield Figure("from text to the first step", 1e3 * start.seconds, "ms")
    yield ratio("run, over the peer's", ours.seconds, peer.seconds, 1)
    yield Figure(
        "error", error(ours, reference), note=f"the peer's is {error(peer, reference):.2g}", limit=LARGEST_ERROR
    )
    yield ratio("edit, over KLU's analysis and factors", costs(rig, plant, rewirings(plant))[0], klu.seconds, 10)


def growth(rig: Rig) -> Iterator[Figure]:
    small, large = rig.best(partial(one_minute, rig, LADDER), partial(one_minute, rig, LONG_LADDER))
    yield ratio("ladder of 10,000, over 1,000", large.seconds, small.seconds, 12)
    yield Figure("its memory", large.megabytes, "MB", limit=300)


def small_island(rig: Rig) -> Iterator[Figure]:
    script = """add store: Volume; add drain: Tap(capacity = 1e-9 m^3/s)
                for i in 1..1000 { connect store.a, drain.a; wait 1 ns; disconnect drain; wait 1 ns }"""

    def edit(plant: Plant) -> Run:
        run = rig.run(plant, *ONE_COLUMN, script=script)
        return Run(median(run.stats["edit_ms"]) / 1e3, run.megabytes, run.rows, run.stats)

    beside_small, beside_large = rig.best(partial(edit, SHORT_LADDER), partial(edit, LONG_LADDER))
    yield ratio("edit beside a ladder of 10,000, over 10", beside_large.seconds, beside_small.seconds, 1.5)


def additions(rig: Rig) -> Iterator[Figure]:
    def add(count: int) -> Run:
        return rig.shell(SHORT_LADDER, "".join(f"add store{i}: Volume\n" for i in range(count)))

    none, few, many = rig.best(partial(add, 0), partial(add, 1000), partial(add, 8000))
    yield ratio("adding 8,000 parts, over 1,000", many.seconds - none.seconds, few.seconds - none.seconds, 10)


def churn(rig: Rig) -> Iterator[Figure]:
    cycle = "add extra: Tap(capacity = 1e-8 m^3/s); connect extra.a, node[3].a; wait 1 ms; remove extra"
    few, many = (rig.run(SHORT_LADDER, *ONE_COLUMN, script=f"for i in 1..{n} {{ {cycle} }}") for n in (1000, 10_000))
    note = f"{many.megabytes:.1f} MB against {few.megabytes:.1f} MB"
    yield Figure("memory after 10,000 cycles, over 1,000", many.megabytes / few.megabytes, "x", note, 1.15)


def drives(plant: Plant, seconds: float, rig: Rig) -> Iterator[Figure]:
    (run,) = rig.best(partial(rig.run, plant, "--until", str(seconds), "--vars", "supply.delivered,spent"))
    delivered, spent = run.rows[-1]
    switchings = run.stats["assemblies"] - 1
    yield Figure("equations", run.stats["equations"], note=f"{run.stats['steps']} steps")
    yield Figure(f"run of {seconds:g} s", run.seconds, "s")
    yield Figure("each switching, with its steps", 1e3 * run.seconds / switchings, "ms", f"{switchings} of them")
    yield Figure("energy unaccounted for", abs(1 - spent / delivered), limit=LARGEST_ERROR)


def worm(rig: Rig) -> Iterator[Figure]:
    """The error is that of the nose's and the tail's places and speeds, all along the way."""
    signals = ",".join(f"worm[1].{end}.{value}[1]" for end in ("nose", "tail") for value in ("position", "velocity"))
    crawl = partial(rig.run, Plant("worms", 1), "--until", "60", "--every", "0.1", "--vars", signals, "--tolerance")
    reference = crawl("1e-8")
    tolerances = ("1e-3", "1e-6")
    for tolerance, run in zip(tolerances, rig.best(*(partial(crawl, tolerance) for tolerance in tolerances))):
        steps = f"{run.stats['steps']} steps and {run.stats['rejected_steps']} rejected"
        yield Figure(f"times real time, at a tolerance of {tolerance}", 60 / run.seconds, "x", steps)
        yield Figure("its error", error(run, reference), note="against 1e-8", limit=10 * float(tolerance))


def caches(rig: Rig) -> Iterator[Figure]:
    """The most that keeping plans, or keeping kernels between processes, could save on an edit."""
    settings = [f"tap[{i}].opening := {opening}" for i in some_lines(LADDER) for opening in (0.5, 0.6, 0.7, 1)]
    edit, setting = costs(rig, LADDER, rewirings(LADDER), settings)
    yield ratio("restart that keeps its plan, over an edit", setting, edit)

    script = "add first: ThreePhaseMotor; add second: ThreePhaseMotor"
    runs = [rig.run(Plant("workshop", 1), "--vars", "size", script=script) for _ in range(rig.rounds)]
    first, second = (min(times) for times in zip(*(run.stats["edit_ms"] for run in runs)))
    yield Figure("compiling a three-phase motor", first - second, "ms", f"the first takes {first:.2g} ms to add")


def forks(rig: Rig) -> Iterator[Figure]:
    fork, why, step = (min(times) for times in zip(*(rig.fork(LADDER, "node[100].p") for _ in range(rig.rounds))))
    yield ratio("why, over a solver step", why, step, 100)
    yield ratio("fork, over a solver step", fork, step, 10)


def plans(rig: Rig) -> Iterator[Figure]:
    for name, scenario, script, goal in (
        ("pipeline", "pipeline", "wait 1 min", "pipe_disconnected"),
        ("pipeline, trapped", "pipeline", "wait 1 min; close(outlet); close(inlet)", "pipe_disconnected"),
        ("tank", "tank", "wait 10 min", "servo_removed"),
    ):
        (run,) = rig.best(partial(rig.ask, scenario, script, f"how to {goal}"))
        yield Figure(f"how to, in {name}", run.seconds, "s", "to be under a second")


def flock(rig: Rig) -> Iterator[Figure]:
    seconds = 20
    small, large, peer = rig.best(
        partial(rig.flock, 1000, seconds), partial(rig.flock, 10_000, seconds), partial(rig.flock_peer, 10_000, seconds)
    )
    yield ratio("flock of 10,000, over the peer's", large.seconds, peer.seconds, 3)
    yield ratio("flock of 10,000, over 1,000", large.seconds, small.seconds, 12)
    others = f"the peer's is {peer.rows[0][1]:.0f}, and that of 1,000 is {small.rows[0][1]:.0f}"
    yield Figure("birds that one sees at the end", large.rows[0][1], note=others)
    yield Figure("its memory", large.megabytes, "MB")


def agents(rig: Rig) -> Iterator[Figure]:
    """Waiting shows what the interface costs. Random moves are mostly solving, so their ratios follow the cores."""
    seconds = rig.agents()
    for policy, limited in (("waiting", True), ("at random", False)):
        one, many = seconds[f"one {policy}"], seconds[f"many {policy}"]
        yield ratio(f"a step {policy}, to a round trip", one, seconds["round trip"], 2 if limited else None)
        yield ratio(f"a step {policy} among 64, to one alone", many, one, 0.1 if limited else None)
        yield Figure(f"steps a second {policy}, in 64 worlds", 1 / many, note=f"{one / many:.3g} times one world's")


def load(rig: Rig) -> Iterator[Figure]:
    sessions = 500
    crowd = gather(rig.binary, sessions, 1, 6 * rig.rounds)
    seen = crowd.seen
    beats = seen["fewest_beats"] / crowd.seconds
    spread = f"median {1e3 * seen['median']:.2g}, worst {1e3 * seen['worst']:.3g}, of {seen['actions']:,}"
    yield Figure("acknowledgement, 99th percentile", 1e3 * seen["p99"], "ms", spread, round(1e3 / 30, 1))
    yield Figure("time lost by the slowest session", 1e3 * seen["lag"], "ms", f"in {crowd.seconds} s", 100)
    yield Figure("frames a second that a watcher lacks, at most", max(0, 30 - beats), "", "of 30", 1)
    yield Figure("memory for a session", max(crowd.megabytes), "MB", f"of {sessions}, with its connection", 1)
    each = 1e6 * crowd.cores * crowd.seconds / seen["frames"]
    yield Figure("cores that the server uses", crowd.cores, note=f"{each:.0f} us a frame, all told")


def long_run(rig: Rig) -> Iterator[Figure]:
    """A working day of each session, with its 28,800 actions, at 80 times the speed.

    The sessions are few, so that two cores keep pace. Otherwise it would measure the actions that wait.
    """
    hours, speed = 8 * rig.rounds / 5, 80
    crowd = gather(rig.binary, 8, speed, hours * 3600 / speed)
    tenth = len(crowd.megabytes) // 10
    half = 5 * tenth
    middle, end = median(crowd.megabytes[:half][-tenth:]), median(crowd.megabytes[-tenth:])
    yield Figure("growth of a session in the second half", 1e3 * (end - middle), "kB", f"of {hours:g} h", 100)


SCENES: dict[str, Callable[[Rig], Iterator[Figure]]] = {
    "ladder": partial(race, LADDER),
    "grid": partial(race, GRID),
    "drives": partial(drives, Plant("drives", 40), 10),
    "many-drives": partial(drives, Plant("drives", 400), 0.6),
    "worm": worm,
    "growth": growth,
    "small-island": small_island,
    "additions": additions,
    "churn": churn,
    "caches": caches,
    "forks": forks,
    "plans": plans,
    "flock": flock,
    "agents": agents,
    "load": load,
    "long-run": long_run,
}
