#include <cmath>

#include "bench.hpp"
#include "engine/circuit.hpp"

namespace isqs {
namespace {

using doctest::Approx;

TEST_CASE("capacitors that meet share their charge") {
  Bench bench{circuit("a: Capacitor(c = 1 mF, v = 10 V); b: Capacitor(c = 3 mF, v = 2 V)")};
  bench.run("connect a.a, b.a; connect a.b, b.b");
  CHECK(bench["a.v"] == Approx(4));
  REQUIRE(bench.count(EventKind::kJump) == 1);
  const Jump jump = bench.events(EventKind::kJump).front().jumps.front();
  CHECK(jump.variable == "a.v");
  CHECK(jump.before == 10);
  CHECK(jump.after == Approx(4));
}

TEST_CASE("a store written in its ports' potentials keeps its own charge") {
  Bench bench{"part Store { parameter c: F; port a: Pin; port b: Pin; a.i + b.i = 0; c * der(a.v - b.v) = a.i }\n" +
              circuit("s: Source(v = 8 V); a: Store(c = 1 F); b: Store(c = 3 F); connect s.a, a.a; connect s.b, a.b, "
                      "b.b, ground.a")};
  bench.run("disconnect s.a; connect a.a, b.a; wait 1 s");
  CHECK(bench["b.a.v"] == Approx(2));
}

TEST_CASE("a reference to a port is tested for none as any other is") {
  Bench bench{circuit("a: Capacitor; connect a.b, ground.a; discrete probed: Pin = none")};
  CHECK(bench["probed is none"] == 1);
  bench.run("probed := a.a");
  CHECK(bench["probed is none"] == 0);
  CHECK(bench["probed is not none"] == 1);
}

TEST_CASE("a nonlinear store conserves charge through a jump") {
  Bench bench{"part Curved extends TwoPin { var v = 0 V; v = a.v - b.v; 1 F * exp(v / 1 V) * der(v) = i }\n" +
              circuit("a: Curved; b: Capacitor(v = 1 V * exp(1)); connect a.b, b.b, ground.a")};
  bench.run("connect a.a, b.a");
  // (e^v - 1) + v = e
  CHECK(bench["a.v"] == Approx(1).epsilon(1e-5));
}

TEST_CASE("coils forced into series keep their flux") {
  Bench bench{circuit(R"(a: Coil(l = 1 H, i = 3 A); b: Coil(l = 2 H); bypass: Switch(closed = true)
                         connect a.b, b.a, bypass.a; connect a.a, b.b, bypass.b, ground.a)")};
  bench.run("bypass.closed := false");
  CHECK(bench["b.i"] == Approx(1));
}

TEST_CASE("a constraint that only a sum of rows shows is found") {
  Bench bench{
      circuit(R"(s: Source(v = 8 V); a: Coil(l = 1 H); b: Coil(l = 3 H); p: Resistor(r = 8 ohm); q: Resistor(r = 8 ohm)
                         connect s.a, a.a; connect a.b, p.a, q.a; connect p.b, q.b, b.a; connect b.b, s.b, ground.a)")};
  bench.run("wait 1 s");
  CHECK(bench["b.i"] == Approx(2 * (1 - std::exp(-1.0))).epsilon(1e-5));
}

TEST_CASE("an undetermined value stays where it was, or goes to rest") {
  const std::string model = circuit(R"(s: Source(v = 48 V); first: Switch(closed = true); second: Switch
                                       connect s.a, first.a; connect first.b, second.a; connect second.b, s.b, ground.a)");
  Bench keeping{model};
  keeping.run("first.closed := false; s.v := 5 V; wait 1 s");
  CHECK(keeping["first.b.v"] == Approx(48));

  std::string resting = model;
  resting.insert(resting.find("; flow"), " rests 0");
  Bench dead{resting};
  dead.run("first.closed := false");
  CHECK(dead["first.b.v"] == 0);
}

TEST_CASE("a repeated constraint is solved until its copies disagree") {
  Bench bench{circuit(R"(p: Source(v = 5 V); q: Source(v = 5 V); load: Resistor(r = 5 ohm)
                         connect p.a, q.a, load.a; connect p.b, q.b, load.b, ground.a)")};
  CHECK(bench["p.i + q.i"] == Approx(-1));
  const std::optional<Error> error = bench.attempt("wait 1 s; ramp q.v to 6 V over 1 s");
  REQUIRE(error);
  CHECK(error->reason == Reason::kContradiction);
  CHECK(bench.time() == Approx(1).epsilon(1e-3));
}

TEST_CASE("a contradiction is refused, names its parts, and leaves no trace") {
  Bench bench{circuit(
      "battery: Source(v = 5 V); charger: Source(v = 12 V); lamp: Resistor; connect battery.b, charger.b, ground.a")};
  const std::size_t events = bench.events().size();
  const std::optional<Error> error = bench.attempt("connect battery.a, charger.a");
  REQUIRE(error);
  CHECK(error->reason == Reason::kContradiction);
  CHECK(error->message.find("`battery` and `charger`") != std::string::npos);
  CHECK(error->message.find("lamp") == std::string::npos);
  CHECK(bench["loose(battery.a)"] == 1);
  CHECK(bench.events().size() == events);
}

TEST_CASE("a removed part is frozen, timers and all, and goes on when it is put back") {
  Bench bench{R"(part Clock { var x = 0 s; discrete ticks = 0; der(x) = 1; every 1 s { ticks := ticks + 1 } }
                 scenario S { clock: Clock })"};
  bench.run("wait 1.5 s; remove clock; wait 10 s");
  CHECK(bench["clock.x"] == Approx(1.5));
  CHECK(bench.attempt("clock.x := 0")->reason == Reason::kPartRemoved);
  bench.run("add clock; wait 0.4 s");
  CHECK(bench["clock.ticks"] == 1);
  bench.run("wait 0.2 s");
  CHECK(bench["clock.ticks"] == 2);
  CHECK(bench["clock.x"] == Approx(2.1));
}

TEST_CASE("a new part may take the name of a removed one, and conditions follow the name") {
  Bench bench{circuit("x: Capacitor(v = 1 V); goal charged: x.v > 2 V")};
  CHECK(bench.attempt("add x: Capacitor")->reason == Reason::kNameTaken);
  bench.run("remove x; add x: Capacitor(v = 1.5 V); remove x; add x: Capacitor(v = 3 V)");
  CHECK(bench.count(EventKind::kGoal) == 1);
}

TEST_CASE("a junction that has lost a port is exposed until it regains one") {
  Bench bench{circuit("p: Resistor; q: Resistor; r: Resistor; connect p.a, q.a, r.a")};
  bench.run("disconnect r");
  CHECK(bench["exposed(p.a) and not loose(p.a) and not exposed(q.a) and loose(r.a)"] == 1);
  bench.run("reconnect r");
  CHECK(bench["connected(r.a, q.a) and not exposed(p.a)"] == 1);
}

TEST_CASE("disconnections may be undone in any order") {
  Bench bench{circuit("p: Resistor; q: Resistor; never: Resistor; connect p.a, q.a")};
  bench.run("disconnect p; disconnect q; reconnect q; reconnect p");
  CHECK(bench["connected(p.a, q.a)"] == 1);
  CHECK(bench.attempt("reconnect never")->reason == Reason::kImpossibleConnection);
}

TEST_CASE("a connection in a mode lasts as long as the mode") {
  Bench bench{
      "part Relay { port a: Pin; port b: Pin; input on = false; if on { connect a, b } else { a.i = 0; b.i = 0 } }\n" +
      circuit("s: Source(v = 6 V); k: Relay; r: Resistor(r = 2 ohm); connect s.a, k.a; connect k.b, r.a; connect r.b, "
              "s.b, ground.a")};
  CHECK(bench["r.i"] == 0);
  bench.run("k.on := true");
  CHECK(bench["k.b.i"] == Approx(-3));
  CHECK(bench["connected(s.a, r.a)"] == 1);
  bench.run("k.on := false");
  CHECK(bench["r.i"] == 0);
}

TEST_CASE("like parts share one kernel, and an edit restarts only its own island") {
  Bench bench{circuit(
      "for n in 1..50 { c[n]: Capacitor(v = 1 V); r[n]: Resistor; connect c[n].a, r[n].a; connect c[n].b, r[n].b }")};
  bench.run("wait 1 s");
  const Statistics before = bench.simulation().statistics();
  CHECK(before.islands == 51);
  CHECK(before.kernels <= 4);
  bench.run("disconnect r[7].a");
  const Statistics after = bench.simulation().statistics();
  CHECK(after.restarts - before.restarts == 1);
  CHECK(after.kernels == before.kernels);
  bench.run("wait 1 s");
  CHECK(bench["c[7].v"] == Approx(std::exp(-1.0)).epsilon(1e-5));
  CHECK(bench["c[8].v"] == Approx(std::exp(-2.0)).epsilon(1e-5));
}

TEST_CASE("a name has the type of its latest addition that stood, and is offered for a misspelling") {
  Bench bench{circuit("")};
  bench.run("add spare[1]: Coil; remove spare[1]");
  bench.run("add spare[2]: Resistor(r = 3 ohm); add spare[1]");
  CHECK(bench["spare[2].r"] == 3);
  CHECK(bench.attempt("atomic { add undone: Coil; add spare[2]: Coil }"));
  CHECK(bench.simulation().added_parts().size() == 1);
  CHECK(bench.simulation().added_parts().at("spare")->name == "Resistor");
  CHECK(bench.attempt("remove spar[2]")->message.find("`spare`") != std::string::npos);
}

}  // namespace
}  // namespace isqs
