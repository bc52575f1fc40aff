"""The domain `characters`, and the dog of `garden` as a client directs it."""

import math
from collections.abc import Mapping

import pytest

import isqs
from isqs import v1

#: The time between two choices of a group of behaviours.
PERIOD = 0.1


def rig(server: isqs.Server, members: str) -> isqs.Session:
    return server.create(isqs.source(f"import characters\nscenario Rig {{\n{members}\n}}"))


def garden(server: isqs.Server, settings: Mapping[str, float | str] | None = None) -> isqs.Session:
    return server.create("garden", role="director", settings=dict(settings or {}))


def entries(session: isqs.Session, mode: str, *parts: str) -> int:
    return sum(e.kind == "mode" and e.name == mode and e.subject in parts for e in session.events())


@pytest.mark.parametrize("inhibition", [1, 2, 3])
def test_a_rival_takes_over_when_it_is_worth_the_inhibition_times_as_much(server: isqs.Server, inhibition: int) -> None:
    mind = rig(
        server,
        f"""group: BehaviourGroup
        old: Behaviour(group = group, inhibition = {inhibition}, patience = 1000 day)
        new: Behaviour(group = group, motive = time / 10 s)""",
    )
    assert mind.advance_until("new.active", within=60) == pytest.approx(10 * inhibition, abs=1.01 * PERIOD)
    assert not mind.holds("old.active")


def test_interest_fades_until_a_lesser_behaviour_has_its_turn(server: isqs.Server) -> None:
    mind = rig(
        server,
        """group: BehaviourGroup
        vain: Behaviour(group = group, patience = 10 s)
        lesser: Behaviour(group = group, motive = 0.25)""",
    )
    # It begins after one period, and lasts while 2 exp(-t / 10 s) > 0.25.
    assert mind.advance_until("lesser.active", within=60) == pytest.approx(PERIOD + 10 * math.log(8), abs=PERIOD)


def test_left_alone_the_dog_sees_to_all_its_needs(server: isqs.Server) -> None:
    yard = garden(server)
    yard.advance(300)
    trace = yard.trace("rex.hunger.level", "rex.thirst.level")
    # Unsatisfied, each would have passed 1 - exp(-300 / 120) = 0.92.
    assert max(trace["rex.hunger.level"]) < 0.5 and max(trace["rex.thirst.level"]) < 0.5
    assert all(entries(yard, "Active", f"rex.{part}") >= 3 for part in ("eating", "lapping", "idling"))


def test_without_inhibition_the_dog_dithers_between_its_bowls(server: isqs.Server) -> None:
    def changes_of_mind(inhibition: float) -> int:
        needs = {"rex.hunger.level": 0.9, "rex.thirst.level": 0.9}
        yard = garden(server, {**needs, "rex.feeding.inhibition": inhibition, "rex.drinking.inhibition": inhibition})
        yard.advance(30)
        return entries(yard, "Active", "rex.feeding", "rex.drinking")

    # Each change takes a walk of 6 s and a meal, unless the dog turns round on the way.
    assert changes_of_mind(2) <= 30 / 6 < changes_of_mind(1) / 3


@pytest.mark.parametrize(("patience", "drinks"), [("30 s", True), ("1000 day", False)])
def test_an_empty_bowl_does_not_keep_the_dog_from_drinking(server: isqs.Server, patience: str, drinks: bool) -> None:
    yard = garden(server, {"food.filled": "false", "rex.hunger.level": 1, "rex.feeding.patience": patience})
    assert (yard.advance_until("rex.thirst.satisfying", within=90) is not None) == drinks


def test_direction_by_motive_leaves_the_rest_to_the_dog(server: isqs.Server) -> None:
    yard = garden(server, {"rex.hunger.level": 0})
    yard.advance(2)
    undirected = yard.fork()
    yard.call("arouse", "rex.thirst")
    began = yard.advance_until("rex.thirst.satisfying", within=10)
    # The bowl's side is 3 m away, of which the dog walks all but its reach, at 0.8 m/s.
    assert began is not None and 2.4 / 0.8 < began - 2 < 2.4 / 0.8 + 1
    thirst = yard.read("rex.thirst.level")
    yard.advance(4)
    assert yard.read("rex.thirst.level") == pytest.approx(thirst / math.e, rel=1e-3)
    undirected.advance(yard.time - 2)
    assert undirected.read("rex.travelled") == 0


def test_direction_by_task_overrides_a_drive_which_then_has_its_way(server: isqs.Server) -> None:
    yard = garden(server, {"rex.hunger.level": 1})
    yard.do("throw_ball()")
    undirected = yard.fork()
    assert yard.instruct("Rex, fetch").statements == "order rex { fetch() }"
    assert yard.advance_until("not rex.toy_astray", within=10) is not None
    assert yard.read("norm(ball.position - ann.position)") < 0.5
    assert yard.read("rex.hunger.level") == pytest.approx(1)
    undirected.advance(yard.time - undirected.time)
    assert undirected.read("norm(ball.position - ann.position)") > 5
    assert yard.advance_until("rex.hunger.satisfying", within=10) is not None


def test_direction_by_motor_skill_takes_the_locks_and_gives_them_back(server: isqs.Server) -> None:
    yard = garden(server, {"rex.hunger.level": 1})
    yard.advance(1.5)
    assert yard.holds("rex.hind_legs.holder == rex.walking")
    yard.instruct("Rex, sit for 4 seconds")
    yard.advance(1)
    stopped_after = yard.read("rex.travelled")
    yard.advance(2.9)
    assert yard.read("rex.travelled") == stopped_after
    assert yard.read("rex.hind_legs.angle") == pytest.approx(math.radians(85))
    assert yard.holds("rex.feeding.active and rex.walking is Waiting and rex.forelegs.holder == none")
    assert yard.advance_until("rex.hunger.satisfying", within=4) is not None


def test_a_directed_skill_leaves_alone_those_that_need_other_freedoms(server: isqs.Server) -> None:
    yard = garden(server, {"rex.hunger.level": 1})
    undirected = yard.fork()
    yard.call("perform", "rex.wagging", 10)
    for session in (yard, undirected):
        session.advance(2 + 1 / 12)  # A quarter of a wag past a whole number of them.
    assert yard.read("rex.tail.angle") == pytest.approx(math.radians(40), rel=1e-3)
    assert undirected.read("rex.tail.angle") == 0
    assert yard.read("rex.travelled") == undirected.read("rex.travelled") > 0.5


@pytest.mark.parametrize(("playfulness", "speed", "wags"), [(0, 0.8, False), (0.45, 2, True)])
def test_a_loser_suggests_skills_and_a_gait(server: isqs.Server, playfulness: float, speed: float, wags: bool) -> None:
    settings = {"rex.hunger.level": 1, "rex.playfulness.level": playfulness}
    yard = garden(server, {**settings, "ball.place": "[2 m, -3 m, 0 m]", "food.place": "[-5 m, 0 m, 0 m]"})
    yard.advance(2)
    assert yard.holds("rex.feeding.active")
    assert yard.read("rex.speed") == pytest.approx(speed, rel=1e-3)
    assert yard.holds("rex.wagging is Running") == wags


def test_locks_go_to_a_director_then_a_winner_then_the_strongest_loser(server: isqs.Server) -> None:
    body = rig(
        server,
        """arm: Freedom; head: Freedom
        weak: Skill; strong: Skill; both: Skill; nod: Skill
        a: Key(move = weak, freedom = arm); b: Key(move = strong, freedom = arm)
        c: Key(move = both, freedom = arm); d: Key(move = both, freedom = head); e: Key(move = nod, freedom = head)""",
    )

    def running(statements: str) -> set[str]:
        body.do(statements)
        return {skill for skill in ("weak", "strong", "both", "nod") if body.holds(f"{skill} is Running")}

    assert running("atomic { weak.suggested := 0.3; strong.suggested := 0.6 }") == {"strong"}
    assert running("both.commanded := true") == {"both"}
    assert running("nod.commanded := true") == {"both"}
    assert running("start perform(weak, 1 s); wait 0.5 s") == {"weak", "nod"}
    assert running("wait 1 s") == {"strong", "nod"}
    assert running("nod.commanded := false") == {"both"}


IMPROV = """left: Freedom; right: Freedom; legs: Freedom
    stances: Layer(depth = 1); gestures: Layer(depth = 2); momentary: Layer(depth = 3)
    stand: Gesture(layer = stances); walk: Gesture(layer = stances)
    wave_left: Gesture(layer = gestures); wave_right: Gesture(layer = gestures)
    scratch: Gesture(layer = momentary); no_scratching: Gesture(layer = momentary)
    a: Key(move = walk, freedom = legs, angle = 1); b: Key(move = walk, freedom = left, angle = 1)
    c: Key(move = walk, freedom = right, angle = 1); d: Key(move = wave_left, freedom = left, angle = 2)
    e: Key(move = wave_right, freedom = right, angle = 2); f: Key(move = scratch, freedom = left, angle = 3)"""


def test_layers_compose_as_in_the_example_of_improv(server: isqs.Server) -> None:
    actor = rig(server, IMPROV)
    for gesture, pose in {
        "stand": [0, 0, 0],
        "walk": [1, 1, 1],
        "wave_left": [1, 2, 1],
        "scratch": [1, 3, 1],
        "no_scratching": [1, 2, 1],
        "wave_right": [1, 1, 2],
    }.items():
        actor.do(f"select({gesture}); wait 3 s")
        assert [actor.read(f"{limb}.angle") for limb in ("legs", "left", "right")] == pytest.approx(pose, abs=1e-6)


def test_fades_are_smooth_and_keep_their_sum_when_they_are_cut_short(server: isqs.Server) -> None:
    actor = rig(server, IMPROV)

    def step(seconds: float) -> float:
        """A critically damped step response, with a time constant of 0.1 s."""
        return 1 - (1 + 10 * seconds) * math.exp(-10 * seconds)

    actor.do("select(stand); wait 5 s; select(walk); wait 0.15 s")
    assert actor.read("walk.weight") == pytest.approx(step(0.15))
    actor.do("select(stand); wait 0.1 s")
    assert actor.read("walk.weight") == pytest.approx(step(0.25) - step(0.1))
    assert actor.read("stand.weight + walk.weight") == pytest.approx(1)


def test_a_decision_rule_sets_the_odds_of_scripts(server: isqs.Server) -> None:
    draws = 700
    actor = rig(
        server,
        """pastimes: Repertoire(improvising = true)
        for i in 0..2 {
          option[i]: Script(repertoire = pastimes, weight = suitability(1 m, 0 m, 1 m, influence = i))
          discrete plays[i] = 0
          when option[i].playing { plays[i] := plays[i] + 1 }
        }
        never: Script(repertoire = pastimes, weight = 0)
        every 1 s { end_script(pastimes.current) }""",
    )
    actor.advance(draws - 0.5)
    plays = [actor.read(f"plays[{i}]") for i in range(3)]
    assert sum(plays) == draws
    for count, chance in zip(plays, (4 / 7, 2 / 7, 1 / 7)):
        assert abs(count - draws * chance) < 3 * math.sqrt(draws * chance * (1 - chance))


def test_a_script_stops_the_other_of_its_repertoire_at_once(server: isqs.Server) -> None:
    yard = garden(server, {"rex.hunger.level": 0})
    dozing = yard.call("play", "rex.dozing")
    yard.advance(1)
    assert yard.holds("rex.yawning.showing and rex.lying is Running")
    yard.call("play", "rex.nosing")
    assert yard.holds("not rex.yawning.showing and rex.lying is Idle and rex.sniffing.showing")
    assert yard.action(dozing.id).state == v1.Action.DONE


def test_why_traces_a_behaviour_to_the_direction(server: isqs.Server) -> None:
    yard = garden(server, {"rex.hunger.level": 0})
    yard.do("wait 2 s; arouse(rex.thirst); wait 1 s")
    assert "arouse(rex.thirst) at 2 s" in yard.ask("why rex.drinking is Active").text


def test_a_trainer_has_her_voice_and_no_more(server: isqs.Server) -> None:
    yard = server.create("garden", role="trainer")
    yard.do("throw_ball()")
    yard.instruct("Rex, fetch and then sit")
    yard.advance(20)
    assert yard.read("score") == 100
    with pytest.raises(isqs.Error):
        yard.read("rex.hunger.level")
    with pytest.raises(isqs.Error):
        yard.do("arouse(rex.thirst)")


def test_a_dog_that_is_removed_drops_its_script(server: isqs.Server) -> None:
    yard = rig(server, "dog: Dog")
    yard.do("start play(dog.nosing); wait 1 s; remove dog; wait 10 s; add dog; wait 10 s")
    assert not any(event.kind == "failed" for event in yard.events())
    assert yard.holds("dog.pastimes.current != none")
