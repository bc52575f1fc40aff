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
