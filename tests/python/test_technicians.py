"""The scenarios with virtual people, as a client of a real server has them."""

import pytest

import isqs
from isqs import v1

COVER = "Ann, when a driver is armed, take cover"
ALARM = "Bob, when a driver is armed, raise the alarm"


@pytest.mark.parametrize(
    ("orders", "outcome", "wounded"),
    [([], "failed", True), ([COVER], "failed", False), ([COVER, ALARM], "passed", False)],
)
def test_standing_orders_in_english_decide_what_happens_at_the_checkpoint(
    server: isqs.Server, orders: list[str], outcome: str, wounded: bool
) -> None:
    post = server.create("checkpoint", role="commander")
    for order in orders:
        post.instruct(order)
    post.advance(300)
    assert [event.name for event in post.events() if event.kind == "finish"] == [outcome]
    assert post.holds("ann.wounded") == wounded
    assert post.holds("stranger is Surrendered") == (outcome == "passed")


def test_the_waiter_refills_glasses_unasked(server: isqs.Server) -> None:
    lodge = server.create("lodge")
    assert lodge.advance_until("refills >= 4", within=600) is not None
    assert not any(event.hazard for event in lodge.events())


def test_two_technicians_change_the_seal_though_a_valve_is_shut_behind_their_backs(server: isqs.Server) -> None:
    station = server.create("seal_crew")
    station.act(v1.ActRequest(operational=v1.OperationalAction(demonstrate=v1.OperationalAction.Demonstrate())))
    station.advance(900)
    assert [event.name for event in station.events() if event.kind == "finish"] == ["passed"]
    assert station.holds("suction.opening > 0.9 and not seal.worn")


def test_bob_does_not_know_that_the_pump_is_empty_unless_he_sees_it(server: isqs.Server) -> None:
    station = server.create("seal_crew", settings={"bob.sight_range": "1 cm"})
    station.execute("order ann { electrical_side() }")
    assert station.advance_until("proved", within=300) is not None
    assert station.advance_until("pump.opened", within=30) is None


def test_an_order_may_be_put_in_other_words(server: isqs.Server) -> None:
    station = server.create("seal_crew")
    for order, statements in {
        "Bob, go over to the drain valve and turn it on": "walk_to(drain); open_valve(drain)",
        "slowly shut off the vent valve": "close_valve(vent, slowly)",
        "turn towards Ann and look at her for 5 seconds": "turn_to(ann); look_at(ann, 5 s)",
    }.items():
        assert station.instruct(order).statements == f"order bob {{ {statements} }}"
