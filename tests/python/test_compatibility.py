"""The protocol keeps its promises, and the check of that notices each way of breaking one."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from models import ROOT

SCRIPT = ROOT / "proto" / "compatibility.py"
check = runpy.run_path(str(SCRIPT))["check"]

PROTOCOL = """
syntax = "proto3";
package shop.v1;
message Order {
  enum State { OPEN = 0; PAID = 1; }
  message Line { int32 count = 1; }
  string id = 1;
  repeated Line lines = 2;
  optional double price = 3;
  oneof payment { string card = 4; string cash = 5; }
  map<string, double> taxes = 6;
  State state = 7;
}
message Receipt {}
message Unused {}
service Shop {
  rpc Buy(Order) returns (Receipt);
  rpc Follow(Order) returns (stream Order);
}
"""


class Protocol:
    def __init__(self, folder: Path) -> None:
        self.folder, self.source, self.reasons = folder, folder / "shop.proto", folder / "error.cpp"
        self.baseline = folder / "baseline.txt"
        self.source.write_text(PROTOCOL)
        self.reasons.write_text('return "SOLD_OUT";')
        self.baseline.touch()
        assert self.problems(accept=True) == ""

    def edit(self, old: str, new: str) -> None:
        assert old in PROTOCOL + self.reasons.read_text()
        for file in (self.source, self.reasons):
            file.write_text(file.read_text().replace(old, new))

    def problems(self, accept: bool = False) -> str:
        return "\n".join(check(self.folder, self.reasons, accept))


def test_the_protocol_is_as_its_baseline_has_it() -> None:
    done = subprocess.run([sys.executable, SCRIPT], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "old, new, broken",
    [
        ("string id = 1;", "", "Order.id"),
        ("string id = 1;", "reserved 1;", "Order.id"),
        ("string id = 1", "string id = 9", "Order.id"),
        ("string id", "string key", "Order.id"),
        ("string id", "bytes id", "Order.id"),
        ("string id = 1", 'string id = 1 [json_name = "key"]', "Order.id"),
        ("string id", "repeated string id", "Order.id"),
        ("repeated Line", "Line", "Order.lines"),
        ("repeated Line", "repeated Receipt", "Order.lines"),
        ("int32 count", "sint32 count", "Order.Line.count"),
        ("optional double", "double", "Order.price"),
        ("string cash = 5; }", "} string cash = 5;", "Order.cash"),
        ("oneof payment", "oneof means", "Order.card"),
        ("map<string, double>", "map<string, float>", "Order.TaxesEntry.value"),
        ("PAID = 1;", "", "Order.State.PAID"),
        ("PAID = 1", "PAID = 2", "Order.State.PAID"),
        ("PAID", "SETTLED", "Order.State.PAID"),
        ("message Unused {}", "", "Unused"),
        ("rpc Buy(Order) returns (Receipt);", "", "Shop.Buy"),
        ("Buy(Order)", "Buy(Receipt)", "Shop.Buy"),
        ("Buy(Order)", "Buy(stream Order)", "Shop.Buy"),
        ("returns (Receipt)", "returns (Order)", "Shop.Buy"),
        ("(stream Order)", "(Order)", "Shop.Follow"),
        ("service Shop", "service Store", "Shop"),
        ("shop.v1", "shop.v2", "Order"),
        ("SOLD_OUT", "NONE_LEFT", "SOLD_OUT"),
    ],
)
def test_a_break_is_named_and_cannot_be_accepted(tmp_path: Path, old: str, new: str, broken: str) -> None:
    protocol = Protocol(tmp_path)
    promised = protocol.baseline.read_text()
    protocol.edit(old, new)
    assert f"{broken} was " in protocol.problems()
    assert f"{broken} was " in protocol.problems(accept=True)
    assert protocol.baseline.read_text() == promised


def test_moving_a_message_to_another_file_is_a_break(tmp_path: Path) -> None:
    protocol = Protocol(tmp_path)
    protocol.source.rename(tmp_path / "store.proto")
    assert "Order was `message in shop.proto`, and is `message in store.proto`" in protocol.problems()


def test_an_addition_is_a_promise_once_it_is_accepted(tmp_path: Path) -> None:
    protocol = Protocol(tmp_path)
    protocol.edit("message Receipt {}", "// With a comment.\nmessage Receipt { string text = 1; }")
    assert "new: shop.v1.Receipt.text" in protocol.problems() and "breaking" not in protocol.problems()
    assert protocol.problems(accept=True) == protocol.problems() == ""
    protocol.source.write_text(PROTOCOL)
    assert "breaking: shop.v1.Receipt.text" in protocol.problems()
