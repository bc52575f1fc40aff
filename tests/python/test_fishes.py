"""The domain `fishes`, and the scenario `reef`."""

import math
from collections import Counter

import pytest

import isqs

TICK = 0.1
#: A fish at the origin that heads along x, and all but keeps still.
STILL = "velocity = [1 um/s, 0, 0], max_speed = 1 um/s, cruising_speed = 1 um/s, max_acceleration = 0"


def tank(server: isqs.Server, members: str) -> isqs.Session:
    return server.create(isqs.source(f"import fishes\nscenario Basin {{\n{members}\n}}"))


def modes(session: isqs.Session, fish: str) -> list[str]:
    return [event.name for event in session.events() if event.kind == "mode" and event.subject == fish and event.time]


def every_prey(session: isqs.Session, assignment: str) -> None:
    session.do(f"atomic {{ for fish in Prey {{ fish.{assignment} }} }}")


def test_a_fish_sees_within_its_field_and_range_what_no_rock_hides(server: isqs.Server) -> None:
    water = tank(server, f"fish: Fish({STILL}); rock: Obstruction(position = [2 m, 0, 0], radius = 1 m)")

    def sees(metres: float, degrees: float) -> bool:
        return water.holds(f"perceives(fish, {metres} m * [cos({degrees} deg), sin({degrees} deg), 0])")

    assert sees(3, 149) and sees(3, -149) and not sees(3, 151) and not sees(3, 180)
    assert sees(5.9, 90) and not sees(6.1, 90)
    # The rock's shadow has a half-angle of asin(1 / 2).
    assert sees(5, 31) and not sees(5, 29) and sees(0.9, 0)


def test_fear_adds_up_the_predators_in_sight_and_then_fades(server: isqs.Server) -> None:
    water = tank(
        server,
        f"""fish: Prey({STILL})
        left: Predator({STILL}, position = [0, 5 m, 0]); right: Predator({STILL}, position = [0, -4 m, 0])
        behind: Predator({STILL}, position = [-2 m, 0, 0])
        harmless: Pacifist({STILL}, position = [2 m, 0, 0])""",
    )
    water.advance(1.05)
    fear = 1.5 / 5 + 1.5 / 4
    assert water.read("fish.fear") == pytest.approx(fear, rel=1e-4)
    assert water.holds("fish is Escaping and fish.threat == right")
    water.do("remove left; remove right")
    # It is calm at half of the fear that set it off.
    assert water.advance_until("fish is Schooling", 10) == pytest.approx(1 + 2 * math.log(fear / 0.25), abs=TICK)


def test_a_meal_lasts_from_the_urge_to_satiety_and_comes_out_of_the_plankton(server: isqs.Server) -> None:
    water = tank(server, f"fish: Fish({STILL}, digestion = 20 s); food: Plankton(regrowth = 1000 day)")
    began = water.advance_until("fish is Eating", 30)
    assert began == pytest.approx(0.5 * 20, abs=1.01 * TICK)
    meal = (0.5 - 0.1) / (1 / 6 - 1 / 20)
    assert water.advance_until("fish is Wandering", 30) == pytest.approx(10 + meal, abs=2.01 * TICK)
    assert water.read("food.capacity - food.stock") == pytest.approx(meal / 6, abs=0.5 / 6)


@pytest.mark.parametrize(("memory", "afterwards"), [("true", "Eating"), ("false", "Schooling")])
def test_memory_takes_a_fish_back_to_the_meal_that_a_fright_broke_off(
    server: isqs.Server, memory: str, afterwards: str
) -> None:
    water = tank(
        server,
        f"""fish: Prey({STILL}, hunger = 0.6, memory = {memory}); food: Plankton
        absent shark: Predator({STILL}, position = [1 m, 0, 0])""",
    )
    water.do("wait 0.35 s; fish.hunger := 0.3; add shark; wait 1 s; remove shark; wait 3.5 s")
    assert modes(water, "fish") == ["Eating", "Escaping", afterwards]


def test_intentions_give_way_in_their_order(server: isqs.Server) -> None:
    water = tank(
        server,
        f"""fish: Prey({STILL}, hunger = 0.6, rut = 1 s, urge = 0.2, calming = 1 ms, memory = false)
        rock: Obstruction(position = [0.5 m, 0, 0], radius = 0.2 m)
        shark: Predator({STILL}, position = [0, 2 m, 0])
        food: Plankton(position = [0, -3 m, 0])
        mate: Prey({STILL}, female = true, rut = 1 s, position = [0, 0, 3 m])
        spring: Upwelling""",
    )
    for cause in ("rock", "shark", "food", "mate", "spring"):
        water.do(f"wait 1 s; remove {cause}")
    water.advance(1)
    assert modes(water, "fish") == ["Avoiding", "Escaping", "Eating", "Mating", "Leaving", "Schooling"]


@pytest.mark.parametrize(("female", "hunger", "matings"), [("true", 0, 1), ("false", 0, 0), ("true", 0.6, 0)])
def test_a_fed_pair_mates(server: isqs.Server, female: str, hunger: float, matings: int) -> None:
    water = tank(
        server,
        f"""water: Enclosure(low = [-2 m, -2 m, -1 m], high = [2 m, 2 m, 1 m])
        he: Pacifist(position = [-1 m, 0, 0], hunger = {hunger})
        other: Pacifist(position = [1 m, 0, 0], female = {female})""",
    )
    water.advance(10.05)
    assert water.read("he.libido") == pytest.approx(10 / 40 * (1 - hunger - 10 / 300))
    water.advance(30)
    assert water.read("he.matings") == matings


def test_a_fish_leaves_cold_water(server: isqs.Server) -> None:
    water = tank(server, "fish: Fish(position = [0.5 m, 0, 0]); spring: Upwelling")
    water.advance(0.25)
    assert water.advance_until("fish is not Leaving", 5) is not None
    # It goes on until the chill of 10 K is down to a quarter of its tolerance of 4 K.
    assert water.read("norm(fish.position)") == pytest.approx(1.5 * math.sqrt(math.log(10)), abs=0.11)


@pytest.mark.parametrize(("memory", "quarry"), [("true", "stray"), ("false", "late")])
def test_a_predator_picks_a_stray_and_with_memory_keeps_to_it(server: isqs.Server, memory: str, quarry: str) -> None:
    water = tank(
        server,
        f"""shark: Predator({STILL}, hunger = 1, memory = {memory})
        for i in 1..4 {{ schooled[i]: Prey({STILL}, position = [3 m, 0, i * 0.1 m]) }}
        stray: Prey({STILL}, position = [3.5 m, 2 m, 0])
        absent late: Prey({STILL}, position = [1 m, 0, 0])""",
    )
    water.advance(0.25)
    assert water.holds("shark.quarry == stray")
    water.do("add late; wait 0.2 s")
    assert water.holds(f"shark.quarry == {quarry}")


def test_prey_school(server: isqs.Server) -> None:
    def order(schools: str) -> tuple[float, float]:
        reef = server.create("reef", seed=1)
        reef.do("remove shark")
        every_prey(reef, f"schools := {schools}")
        reef.advance(15)
        samples = []
        for _ in range(10):
            reef.advance(1)
            samples.append((reef.read("polarisation"), reef.read("sum(f.company for f in Prey) / survivors")))
        return sum(p for p, _ in samples) / 10, sum(c for _, c in samples) / 10

    polarisation, company = order("true")
    assert polarisation > 0.85 and company > 15
    # Thirty headings at random have a mean of length 1 / sqrt(30).
    polarisation, company = order("false")
    assert polarisation < 2 / math.sqrt(30) and company < 5


def test_prey_feed_and_without_memory_they_dither(server: isqs.Server) -> None:
    def minute(memory: str) -> tuple[Counter[str], float]:
        """How often each fish turned to food, and the hunger of the hungriest at the end."""
        reef = server.create("reef", seed=1, settings={"memory": memory})
        reef.do("remove shark")
        reef.advance(65)
        meals: Counter[str] = Counter()
        last: dict[str, str] = {}
        for event in reef.events():
            if event.kind == "mode" and event.subject.startswith("prey") and event.name != "Avoiding":
                meals[event.subject] += event.name == "Eating" and last.get(event.subject) != "Eating"
                last[event.subject] = event.name
        return meals, reef.read("max(fish.hunger for fish in Prey)")

    # Unfed, hunger would pass 0.2 + 65 / 120. It passes 0.5 by 36 s, and a meal lasts a fish for 48 s.
    meals, hunger = minute("true")
    assert len(meals) == 30 and set(meals.values()) == {1}
    assert hunger < 0.1 + (65 - 30) / 120
    meals, hunger = minute("false")
    assert sum(meals.values()) > 5 * 30
    assert hunger > 0.45


def test_prey_that_flee_last_longer(server: isqs.Server) -> None:
    def losses(panic_distance: str) -> float:
        reef = server.create("reef", seed=1, settings={"shark.portion": 0})
        every_prey(reef, f"panic_distance := {panic_distance}")
        reef.do("wait 5 s; starve(shark); wait 30 s")
        assert reef.read("shark.catches + survivors") == 30
        return reef.read("shark.catches")

    fearless = losses("0 m")
    assert fearless >= 10
    assert losses("1.5 m") <= fearless / 3


def test_the_demonstration_meets_its_goals_and_why_explains_an_escape(server: isqs.Server) -> None:
    reef = server.create("reef", role="keeper")
    reef.do("wait 60 s; starve(shark)")
    assert reef.advance_until("shark.quarry != none and shark.quarry is Escaping", 30) is not None
    answer = reef.ask(f"why {reef['shark.quarry']} is Escaping").text
    assert "threat" in answer and "shark" in answer
    reef.advance(90 - reef.time)
    events = reef.events()
    assert [event.name for event in events if event.kind == "goal"] == ["schooled", "fed"]
    assert any(event.hazard for event in events)
    assert not any(event.kind == "violation" for event in events)
