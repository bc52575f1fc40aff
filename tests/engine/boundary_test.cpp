// Chatter that slides, and events that pile up and come to rest.

#include <cmath>

#include "bench.hpp"
#include "engine/circuit.hpp"

namespace isqs {
namespace {

doctest::Approx near(double value) { return doctest::Approx(value).epsilon(2e-5); }

TEST_CASE("chatter slides with the average of the rates, however the choice is written") {
  for (const char* choice : {
           "push = if x > 1 then -1 else 3",
           "push = 1 - 2 * sign(x - 1)",
           "if x >= 1 { push = -1 } else { push = 3 }",
           "mode Above { push = -1; when x < 1 -> Below }; mode Below { push = 3; when x > 1 -> Above }",
           "mode Above { push = -1; when 1 > x -> Below }; mode Below { push = 3; when 2 * x - 2 >= 0 -> Above }",
           "discrete level: Real = -1; push = level; when x < 1 { level := 3 }; when x > 1 { level := -1 }",
           "total extra: Real; push = extra - 1; if x < 1 { extra += 4 }",
       }) {
    CAPTURE(choice);
    Bench bench{std::string("input drift: Real = 0; var x: Real = 1.5; var y: Real = 0; var push: Real\n"
                            "der(x) = push + drift; der(y) = push^2\n") +
                choice};
    bench.run("wait 2 s");
    CHECK(bench["x"] == near(1));
    CHECK(bench["y"] == near(0.5 + 3 * 1.5));
    bench.run("drift := 0.5; wait 1 s");
    CHECK(bench["y"] == near(5 + 2));
    bench.run("drift := 0; ramp drift to -4 over 4 s");
    CHECK(bench["x"] == near(0.5));
    CHECK(bench["y"] == near(7 + 18 + 9));
    CHECK(bench.simulation().statistics().restarts < 200);
  }
}

TEST_CASE("a slide carries what lies in other islands and processes, and follows their parameters") {
  Bench bench{R"(
    part Room {
      var t: Real = 0; total heat: Real
      der(t) = heat - 1
      mode Heating { when t > 1 -> Idle }
      mode Idle { when t < 1 -> Heating }
    }
    part Meter { input price: Real = 1; var cost: Real = 0; total rate: Real; der(cost) = price * rate }
    process Burn(room: Room, meter: Meter) when room is Heating { room.heat += 5; meter.rate += 5 }
    part Clock { input on = false; var hours: Real = 0; der(hours) = if on then 1 else 0 }
    scenario House { room: Room; meter: Meter; clock: Clock(on = room is Idle) })"};
  bench.run("wait 10.25 s");
  CHECK(bench["meter.cost"] == near(11.25));
  CHECK(bench["clock.hours"] == near(8));
  bench.run("meter.price := 2; wait 5 s; remove clock; wait 5 s");
  CHECK(bench["meter.cost"] == near(31.25));
  CHECK(bench["clock.hours"] == near(12));
  bench.run("remove meter; wait 1 s");
  CHECK(bench["room.t"] == near(0));
}

TEST_CASE("two blocks stick and slip by the sign of their speeds") {
  Bench bench{R"(
    var u: Real = 0; var v: Real = 0; var x: Real = 0; input pull: Real = 0.5
    der(u) = pull - sign(u) + (v - u); der(v) = 0.25 - 2 * sign(v) + (u - v); der(x) = u)"};
  bench.run("wait 3 s");
  CHECK(std::fabs(bench["x"]) < 1e-9);
  bench.run("pull := 2; wait 1 s");
  CHECK(bench["u"] == near(1 - std::exp(-1)));
  CHECK(std::fabs(bench["v"]) < 1e-9);
  bench.run("pull := 0; wait 5 s");
  CHECK(std::fabs(bench["u"]) < 1e-6);
  CHECK(bench["x"] == near(1 - std::log(2 - std::exp(-1))));
}

TEST_CASE("friction may take the sign of a derivative") {
  for (const char* motion :
       {"der(der(x)) = -x - sign(der(x))", "var v: Real = 0; der(x) = v; der(v) = -x - sign(der(x))"}) {
    CAPTURE(motion);
    Bench bench{std::string("var x: Real = 10.5; ") + motion};
    bench.run("wait 30 s");
    // Each swing is shorter by 2.
    CHECK(bench["x"] == doctest::Approx(-0.5).epsilon(1e-4));
  }
  Bench bench{R"(
    var a: Real = 0; var u: Real = 4; var b: Real = 0; var v: Real = 0; input pull: Real = 0; let rub = sign(der(a - b))
    der(a) = u; der(b) = v; der(u) = pull - rub; der(v) = rub)"};
  bench.run("wait 5 s");
  CHECK(bench["b"] == near(8));
  bench.run("pull := 4; wait 1 s");
  CHECK(bench["u"] == near(5));
  CHECK(bench["v"] == near(3));
}

TEST_CASE("guards that compare different variables slide on the boundary that they share") {
  Bench bench{R"(
    var t: Real = 0; var shortfall: Real; var power: Real; var used: Real = 0
    shortfall = 2 * (1 - t); der(t) = power - 1; der(used) = power
    mode On { power = 5; when t > 1 -> Off }
    mode Off { power = 0; when shortfall > 0 -> On })"};
  bench.run("wait 10 s");
  CHECK(bench["t"] == near(1));
  CHECK(bench["used"] == near(11));
}

TEST_CASE("a relay that acts through an inertia comes to rest on its boundary, until it is overpowered") {
  for (const char* law : {"-sign(x) - 4 * v", "-2 * sign(x) - sign(v)", "-sign(x + v * abs(v) / 2)"}) {
    CAPTURE(law);
    Bench bench{std::string("var x: Real = 1; var v: Real = 0; input load: Real = 0; der(x) = v; der(v) = load + ") +
                law};
    bench.run("wait 20 s; load := 0.5; wait 20 s");
    CHECK(bench["x"] == near(0));
    CHECK(bench["v"] == near(0));
    bench.run("load := 5; wait 1 s");
    CHECK(bench["x"] > 0.7);
  }
}

TEST_CASE("a current regulator with no hysteresis slides, with its diode and a moving setpoint") {
  Bench bench{circuit(R"(
    supply: Source(v = 12 V); key: Switch(closed = coil.i < 1 A + 0.1 A/s * time); diode: Diode; coil: Coil(l = 0.1 H)
    load: Resistor(r = 2 ohm); store: Capacitor(c = 0.05 F); twin: Capacitor(c = 0.05 F)
    var drawn = 0 C; der(drawn) = key.i
    connect supply.a, key.a; connect key.b, coil.a, diode.b; connect coil.b, load.a, store.a, twin.a
    connect supply.b, load.b, diode.a, store.b, twin.b, ground.a)")};
  bench.run("wait 9 s");
  const double drawn = bench["drawn"];
  bench.run("wait 1 s");
  CHECK(bench["coil.i"] == near(2));
  CHECK(bench["store.v"] == near(2 * (2 - 0.02)));
  // The duty is (v + L di/dt) / 12 V.
  CHECK(bench["drawn"] - drawn == near((2 * (8 - 1.9 * 1.9 * 1.9) / 0.3 - 0.03 * 1.95) / 12));
  CHECK(bench.count(EventKind::kJump) == 0);
}

TEST_CASE("a slide does not hang on a rate that is zero but for rounding") {
  for (const char* supply : {"11.9 V", "12.05 V", "12.1 V", "12.15 V", "12.3 V", "13 V"}) {
    Bench bench{circuit(R"(
      supply: Source; key: Switch(closed = coil.i < 1 A); diode: Diode; coil: Coil(l = 0.1 H); load: Resistor(r = 2 ohm)
      store: Capacitor(c = 0.05 F); var drawn = 0 C; der(drawn) = key.i
      connect supply.a, key.a; connect key.b, coil.a, diode.b; connect coil.b, load.a, store.a
      connect supply.b, load.b, diode.a, store.b, ground.a)"),
                {.settings = {{"supply.v", supply}}}};
    bench.run("wait 3 s");
    CHECK(bench["store.v"] == near(2));
    CHECK(bench.simulation().statistics().restarts < 50);
  }
}

TEST_CASE("a transition with no way back does not slide") {
  Bench bench{R"(
    input armed = true; var x: Real = 1.5; var push: Real; der(x) = push
    mode Above { push = -1; when x < 1 -> Below }
    mode Below { push = 3; when x > 1 and armed -> Above })"};
  bench.run("wait 1 s; armed := false; wait 1 s");
  CHECK(bench["x"] == near(4));
}

TEST_CASE("a fork of a slide goes on alike, and a refused statement leaves it sliding") {
  Bench bench{
      "input k: Real = 1; var x: Real = 1; var y: Real = 0; var z: Real; k * z = 1\n"
      "der(x) = sin(time / 1 s) / 2 - sign(x); der(y) = max(0, sign(x))"};
  bench.run("wait 4 s");
  Bench fork = bench;
  CHECK(bench.attempt("k := 0"));
  bench.run("wait 3 s");
  fork.run("wait 3 s");
  CHECK(bench["y"] == fork["y"]);
  CHECK(std::fabs(bench["x"]) < 1e-6);
}

const char* const kBall = "input lift: Real = 0; var h: Real = 5; var v: Real = 0; der(h) = v; der(v) = lift - 10\n";

TEST_CASE("a bouncing ball comes to rest and leaves it, however the bounce is written") {
  for (const char* bounce : {
           "when h < 0 { v := -0.5 * v }",
           "when h <= 0 { v := -0.5 * pre(v) }",
           "when h < 0 { h := 0; v := abs(v) / 2 }",
           "when h < 0 and v < 0 { v := -0.5 * v }",
           "mode Flying { when h < 0 -> Flying { v := -0.5 * v } }",
           "mode Down { when h <= 0 -> Up { v := -0.5 * v } }; mode Up { when v < 0 -> Down }",
           "var back: Real; back = -0.5 * v; when h < 0 { v := back }",
       }) {
    CAPTURE(bounce);
    Bench bench{std::string(kBall) + bounce};
    bench.run("wait 100 s");
    REQUIRE(bench.count(EventKind::kZeno) == 1);
    CHECK(bench.events(EventKind::kZeno).front().time == doctest::Approx(3).epsilon(0.01));
    CHECK(bench.events(EventKind::kZeno).front().subject == "v");
    CHECK(bench["h"] == near(0));
    bench.run("v := 2; wait 0.2 s");
    CHECK(bench["h"] == near(0.2));
    bench.run("wait 5 s; h := 1.25; wait 0.75 s");
    CHECK(bench["h"] == near(0.3125));
    bench.run("wait 5 s; ramp lift to 20 over 2 s");
    CHECK(bench["h"] == near(10.0 / 6));
    CHECK(bench.count(EventKind::kZeno) == 3);
    CHECK(bench.count(EventKind::kJump) == 0);
  }
}

TEST_CASE("a bounce may be a process, or the answer to one") {
  for (const char* bounce : {"process Hit(b: Ball) when b.h < 0 { when true { b.v := -0.5 * b.v } }\n"
                             "scenario S { ball: Ball }",
                             "hazard Hit(b: Ball) when b.h < 0\n"
                             "scenario S { ball: Ball; on start Hit(b) { ball.v := -0.5 * ball.v } }"}) {
    CAPTURE(bounce);
    Bench bench{std::string("part Ball { ") + kBall + "}\n" + bounce};
    bench.run("wait 10 s");
    CHECK(bench["ball.h"] == near(0));
    CHECK(bench.count(EventKind::kZeno) == 1);
  }
}

TEST_CASE("a dead stop, and a start on the floor, rest at once") {
  Bench dropped{std::string(kBall) + "when h < 0 { v := 0 }"};
  dropped.run("wait 2 s");
  CHECK(dropped["h"] == near(0));
  CHECK(dropped.events(EventKind::kZeno).at(0).time == near(1));
  Bench lying{std::string(kBall) + "when h < 0 { v := -0.9 * v }", {.settings = {{"h", "0"}}}};
  lying.run("wait 2 s");
  CHECK(lying["h"] == near(0));
}

TEST_CASE("a block that only slows a body lets it through") {
  Bench bench{std::string(kBall) + "var clock: Real = 0; der(clock) = 1; when h < 0 { v := 0.5 * v; clock := 0 }"};
  bench.run("wait 2 s");
  CHECK(bench["h"] == near(-10));
  CHECK(bench.count(EventKind::kZeno) == 0);
}

TEST_CASE("a rest leaves alone what the block merely damps") {
  Bench bench{std::string(kBall) + "var u: Real = 1; der(u) = 0; when h < 0 { v := -0.5 * v; u := 0.9 * u }"};
  bench.run("wait 4 s");
  const double rolling = bench["u"];
  bench.run("wait 100 s");
  CHECK(rolling > 0);
  CHECK(bench["u"] == near(rolling));
}

TEST_CASE("bodies that come to rest on each other keep their momentum") {
  Bench bench{R"(
    var x: Real = 0; var u: Real = 0; var y: Real = 1; var v: Real = 0
    der(x) = u; der(u) = 4; der(y) = v; der(v) = 0
    when x > y { let blow = 1.5 * (u - v) * 3 / 4; u := u - blow; v := v + blow / 3 })"};
  bench.run("wait 10 s");
  CHECK(bench.count(EventKind::kZeno) == 1);
  CHECK(bench["u"] == near(10));
  CHECK(bench["v"] == near(10));
}

TEST_CASE("a block that clamps a state holds it until its rate turns") {
  Bench bench{"var x: Real = 0; der(x) = cos(time / 1 s); when x > 0.5 { x := 0.5 }"};
  bench.run("wait 3 s");
  CHECK(bench["x"] == near(std::sin(3) - 0.5));
}

TEST_CASE("a ball rides a rising table, and falls when the table is taken away") {
  Bench bench{R"(
    part Table { var z: Real = 0; var w: Real = 0; der(z) = w; der(w) = 2 }
    scenario Ride {
      table: Table; var h: Real = 1; var v: Real = 0; der(h) = v; der(v) = -10
      when present(table) and h < table.z { v := table.w - 0.5 * (v - table.w) }
    })"};
  bench.run("wait 5 s");
  CHECK(bench["h"] == near(25));
  bench.run("remove table; wait 1 s");
  CHECK(bench["h"] == near(30));
}

}  // namespace
}  // namespace isqs
