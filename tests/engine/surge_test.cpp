// Impulses and unbounded flows that make guards true.

#include <cmath>
#include <numbers>

#include "bench.hpp"
#include "engine/circuit.hpp"

namespace isqs {
namespace {

using doctest::Approx;

const char* const kCoil = R"(
  supply: Source(v = 12 V); key: Switch(closed = true); coil: Coil(l = 3 H, i = 2 A); load: Resistor(r = 6 ohm)
  connect supply.a, key.a; connect key.b, coil.a; connect coil.b, load.a; connect supply.b, load.b, ground.a
)";

std::string coil_with(const std::string& more, const std::string& parts = "") { return circuit(kCoil + more, parts); }

TEST_CASE("a freewheel diode takes over a coil's current, and hands it back") {
  Bench bench{coil_with("diode: Diode; connect diode.b, coil.a; connect diode.a, ground.a")};
  bench.run("wait 1 s; key.closed := false; wait 0.5 s");
  CHECK(bench["coil.i"] == Approx(2 / std::numbers::e).epsilon(1e-5));
  bench.run("key.closed := true; wait 0.5 s");
  CHECK(bench["coil.i"] == Approx(2 - (2 - 2 / std::numbers::e) / std::numbers::e).epsilon(1e-5));
  CHECK(bench.count(EventKind::kMode, "Conducting") == 1);
  CHECK(bench.count(EventKind::kJump) == 0);
}

TEST_CASE("a diode the wrong way round leaves the coil its jump") {
  Bench bench{coil_with("diode: Diode(drop = 20 V); connect diode.a, coil.a; connect diode.b, ground.a")};
  bench.run("wait 1 s; key.closed := false");
  CHECK(bench["coil.i"] == Approx(0));
  CHECK(bench.count(EventKind::kMode, "Conducting") == 0);
  CHECK(bench.count(EventKind::kJump) == 1);
}

TEST_CASE("diodes in series both take over") {
  Bench bench{coil_with("d: Diode; e: Diode; connect d.b, coil.a; connect d.a, e.b; connect e.a, ground.a")};
  bench.run("wait 1 s; disconnect supply; wait 0.5 s");
  CHECK(bench["d.i"] == Approx(2 / std::numbers::e).epsilon(1e-5));
  CHECK(bench.count(EventKind::kJump) == 0);
}

TEST_CASE("the guard that an impulse reaches first spares those beyond it") {
  Bench bench{coil_with("diode: Diode; gap: Gap; connect diode.b, gap.a, coil.a; connect diode.a, gap.b, ground.a",
                        "part Gap extends TwoPin { mode Sound { i = 0; when abs(a.v - b.v) > 1 kV -> Burnt }\n"
                        "mode Burnt { a.v - b.v = 6 ohm * i } }")};
  bench.run("wait 1 s; key.closed := false; wait 0.1 s; key.closed := true; wait 20 s");
  CHECK(bench["gap is Sound"] == 1);
  bench.run("remove diode; key.closed := false; wait 0.25 s");
  CHECK(bench["gap is Burnt"] == 1);
  CHECK(bench["coil.i"] == Approx(2 / std::numbers::e).epsilon(1e-5));
}

TEST_CASE("a diode that is one equation with a choice in it takes over too") {
  Bench bench{coil_with("diode: Knee; connect diode.b, coil.a; connect diode.a, ground.a",
                        "part Knee extends TwoPin { var s: Real\n"
                        "a.v - b.v = if s < 0 then s else 0; i = if s < 0 then 0 else s }")};
  bench.run("wait 1 s; key.closed := false; wait 0.5 s; key.closed := true");
  CHECK(bench["coil.i"] == Approx(2 / std::numbers::e).epsilon(1e-5));
  CHECK(bench["diode.i"] == Approx(0));
  CHECK(bench.count(EventKind::kJump) == 0);
}

TEST_CASE("a current source drives a blocking diode open, or contradicts it") {
  Bench bench{
      circuit("pump: Feed; diode: Diode(drop = 0.7 V); connect pump.b, diode.a; connect pump.a, diode.b, ground.a",
              "part Feed extends TwoPin { input wanted = 1 A; i = wanted }")};
  CHECK(bench["diode.a.v"] == Approx(0.7));
  const std::optional<Error> error = bench.attempt("pump.wanted := -1 A");
  REQUIRE(error);
  CHECK(error->reason == Reason::kContradiction);
  CHECK(bench["diode.i"] == Approx(1));
}

TEST_CASE("the higher of two sources takes over behind diodes") {
  Bench bench{circuit(R"(
    low: Source(v = 5 V); high: Source(v = 1 V/s * time); d: Diode; e: Diode; load: Resistor
    connect low.a, d.a; connect high.a, e.a; connect d.b, e.b, load.a; connect low.b, high.b, load.b, ground.a)")};
  bench.run("wait 8 s");
  CHECK(bench["e.i"] == Approx(8));
  CHECK(bench["d is Blocking"] == 1);
}

TEST_CASE("a three-phase bridge commutates as its phases cross") {
  Bench bench{circuit(R"(
    load: Resistor; var passed = 0 C; der(passed) = load.i
    for k in 1..3 {
      phase[k]: Source(v = 10 V * sin(2 * pi * (50 Hz * time + k / 3))); up[k]: Diode; down[k]: Diode
      connect phase[k].a, up[k].a, down[k].b; connect phase[k].b, ground.a
      connect up[k].b, load.a; connect down[k].a, load.b
    })")};
  bench.run("wait 0.1 s");
  CHECK(bench["passed"] == Approx(3 * std::numbers::sqrt3 / std::numbers::pi).epsilon(1e-5));
  CHECK(bench.count(EventKind::kMode, "Conducting") < 40);
}

TEST_CASE("of two clutches in series that start from rest, the weaker slips") {
  Bench bench{R"(
    connector Shaft { potential w: Real rests 0; flow tau: Real }
    part Clutch {
      parameter grip: Real; port a: Shaft; port b: Shaft; a.tau + b.tau = 0; let slip = a.w - b.w
      mode Apart { a.tau = 0; when slip > 0 -> Sliding; when slip == 0 -> Stuck }
      mode Stuck { slip = 0; when a.tau > grip -> Sliding }
      mode Sliding { a.tau = grip; when slip < 0 -> Stuck }
    }
    part Wheel { port a: Shaft; var w: Real = 0; a.w = w; der(w) = 50 + a.tau }
    part Frame { port a: Shaft; a.w = 0 }
    scenario S {
      wheel: Wheel; strong: Clutch(grip = 100); weak: Clutch(grip = 6); frame: Frame
      connect wheel.a, strong.a; connect strong.b, weak.a; connect weak.b, frame.a
    })"};
  bench.run("wait 1 s");
  CHECK(bench["wheel.w"] == Approx(44));
  CHECK(bench["strong is Stuck"] == 1);
}

TEST_CASE("a dead short trips a breaker, whether by a mode or by a block") {
  for (const char* trip :
       {"mode On { a.v = b.v; when abs(i) > 16 A -> Off }; mode Off { i = 0 }",
        "discrete off = false; when i^2 > 256 A^2 { off := true }; if off { i = 0 } else { a.v = b.v }"}) {
    Bench bench{
        circuit("supply: Source(v = 9 V); breaker: Breaker; key: Switch\n"
                "connect supply.a, breaker.a; connect breaker.b, key.a; connect key.b, supply.b, ground.a",
                std::string("part Breaker extends TwoPin { ") + trip + " }")};
    bench.run("key.closed := true; wait 1 s");
    CHECK(bench["breaker.a.v - breaker.b.v"] == Approx(9));
  }
}

TEST_CASE("a bridge commutates under an inductive load") {
  Bench bench{circuit(R"(
    mains: Source(v = 10 V * sin(2 * pi * time / 1 s)); coil: Coil(l = 1 H)
    for k in 1..4 { d[k]: Diode }
    connect mains.a, d[1].a, d[3].b; connect mains.b, d[2].a, d[4].b, ground.a
    connect coil.a, d[1].b, d[2].b; connect coil.b, d[3].a, d[4].a)")};
  bench.run("wait 2.25 s");
  CHECK(bench["coil.i"] == Approx(2.25 * 20 / std::numbers::pi).epsilon(1e-5));
  CHECK(bench.count(EventKind::kJump) == 0);
}

TEST_CASE("a diode whose current starts from nothing switches once") {
  Bench bench{circuit(R"(
    mains: Source(v = 14 V * sin(2 * pi * 50 Hz * time)); load: Resistor(r = 1 kohm)
    for k in 1..4 { d[k]: Diode(drop = 0.7 V) }
    connect mains.a, d[1].a, d[3].b; connect mains.b, d[2].a, d[4].b
    connect load.a, d[1].b, d[2].b; connect load.b, d[3].a, d[4].a)")};
  bench.run("wait 15 ms");
  CHECK(bench["load.i"] == Approx(12.6e-3).epsilon(1e-5).scale(0));
}

TEST_CASE("a guard that comes undone as soon as it is taken does not prevent the jump") {
  Bench bench{coil_with("gap: Gap; connect gap.a, coil.a; connect gap.b, ground.a",
                        "part Gap extends TwoPin { mode Off { i = 0; when a.v < -1 kV -> On }\n"
                        "mode On { a.v - b.v = 1 ohm * i; when a.v > -500 V -> Off } }")};
  bench.run("wait 1 s; key.closed := false");
  CHECK(bench["coil.i"] == Approx(0));
}

TEST_CASE("a kick lifts a body off its support, and a push down does not") {
  Bench bench{R"(
    var h = 0 m; var v = 0 m/s; var support: m/s^2
    der(h) = v; der(v) = support - 10 m/s^2
    mode Lying { h = 0; when support < 0 -> Flying }
    mode Flying { support = 0; when h < 0 -> Lying })"};
  bench.run("wait 1 s; v := -3 m/s");
  CHECK(bench["v"] == Approx(0));
  bench.run("wait 100 s; v := 3 m/s; wait 0.3 s");
  CHECK(bench["h"] == Approx(0.45).epsilon(1e-5));
  bench.run("wait 1 s");
  CHECK(bench["support"] == Approx(10));
}

}  // namespace
}  // namespace isqs
