#include <cmath>
#include <numbers>

#include "bench.hpp"
#include "engine/circuit.hpp"

namespace isqs {
namespace {

using doctest::Approx;
using std::numbers::pi;

TEST_CASE("a tighter tolerance gives a closer answer") {
  for (const double tolerance : {1e-4, 1e-7, 1e-10}) {
    Bench bench{"var x = 1 m; var v = 0 m/s; der(x) = v; der(v) = -4 s^-2 * x", {.tolerance = tolerance}};
    bench.run("wait 10.3 s");
    CHECK(std::fabs(bench["x"] - std::cos(20.6)) < 3 * tolerance);
  }
}

TEST_CASE("a stiff system takes steps as long as its slow part allows") {
  Bench bench{"var y: Real = 1; der(y) = -1e9 * (y - cos(time / 1 s)) - sin(time / 1 s)"};
  bench.run("wait 10 s");
  CHECK(bench["y"] == Approx(std::cos(10.0)).epsilon(1e-5));
  CHECK(bench.simulation().statistics().steps < 300);
}

TEST_CASE("femtocoulombs and nanoseconds are followed as well as coulombs and seconds") {
  Bench bench{"var q = 0 C; 1 kohm * der(q) = 1 mV - q / 1 pF"};
  bench.run("wait 2 ns");
  CHECK(bench["q"] * 1e15 == Approx(1 - std::exp(-2.0)).epsilon(1e-5));
}

TEST_CASE("a nominal size keeps a decay accurate far below where it began") {
  Bench bench{"var i = 1 A nominal 1 pA; der(i) = -i / 1 s"};
  bench.run("wait 25 s");
  CHECK(bench["i"] / std::exp(-25.0) == Approx(1).epsilon(1e-4));
}

TEST_CASE("what grows from nothing as a high power of time does not stall") {
  Bench bench{"var y: Real = 0; der(y) = (time / 1 s)^7 / 1 s"};
  bench.run("wait 2 s");
  CHECK(bench["y"] == Approx(32).epsilon(1e-5));
}

TEST_CASE("a pendulum of index 3 keeps its length and its period") {
  Bench bench{R"(var x = 1 m; var y = 0 m; var pull: s^-2
                 der(der(x)) = -pull * x; der(der(y)) = -pull * y - 1 m/s^2; x^2 + y^2 = 1 m^2)",
              {.tolerance = 1e-8}};
  // Let go from the horizontal, a quarter swing takes the complete elliptic integral K(1/2).
  bench.run("wait 41 * 1.8540746773013719 s");
  CHECK(std::fabs(bench["x"]) < 1e-4);
  CHECK(bench["pull"] == Approx(3).epsilon(1e-5));
  CHECK(bench["x^2 + y^2"] == Approx(1).epsilon(1e-7));
  CHECK(bench.count(EventKind::kJump) == 0);
}

TEST_CASE("the current into a capacitor across a source is the derivative of what is imposed") {
  Bench bench{circuit(
      "s: Source(v = 2 V * sin(time / 1 s)); c: Capacitor(c = 3 F); connect s.a, c.a; connect s.b, c.b, ground.a")};
  CHECK(bench["c.i"] == Approx(6));
  bench.run("wait 5 s");
  CHECK(bench["c.i"] == Approx(6 * std::cos(5.0)).epsilon(1e-5));
}

TEST_CASE("poor guesses are overcome") {
  SUBCASE("singular at the guess") { CHECK(Bench{"var q: Real; q * abs(q) = -9"}["q"] == Approx(-3)); }
  SUBCASE("outside the domain") { CHECK(Bench{"var x: Real; log(x) = 2"}["x"] == Approx(std::exp(2.0))); }
  SUBCASE("on a plateau") { CHECK(Bench{"var x: Real = 50; clamp(x, -1, 1) = 0.5"}["x"] == Approx(0.5)); }
  SUBCASE("where Newton diverges") { CHECK(Bench{"var x: Real = 20; atan(x) = 0.5"}["x"] == Approx(std::tan(0.5))); }
  SUBCASE("but the guess picks the root") { CHECK(Bench{"var x: Real = -1; x^2 = 4"}["x"] == Approx(-2)); }
}

TEST_CASE("comparisons in equations find their sides, whatever the guess") {
  SUBCASE("an odd square law") { CHECK(Bench{"var q: Real; sign(q) * q^2 = -4"}["q"] == Approx(-2)); }
  SUBCASE("a guarded root") {
    CHECK(Bench{"var x: Real = 1; var w: Real; x = -2; w = if x > 0 then sqrt(x) else 7"}["w"] == 7);
  }
  SUBCASE("a saturation in a loop") {
    Bench bench{
        "input u = 5; var x: Real; var y: Real; y = if x > 1 then 1 else if x < -1 then -1 else x; x = 1000 * (u - y)"};
    bench.run("u := 0.5");
    CHECK(bench["y"] == Approx(500.0 / 1001));
  }
}

TEST_CASE("what starts from rest on a boundary does not seem to cross it") {
  Bench bench{R"(var a: Real = 0; var b: Real = 0; var c: Real = 0; var d: Real = 0
    der(a) = 1 - cos(time / 1 s); der(b) = a - b; der(c) = b - c; der(d) = sin(time / 1 s) - d / 100
    when a < 0 or b < 0 or c < 0 or d < 0 { emit below })"};
  bench.run("wait 3 s");
  CHECK(bench.count(EventKind::kEmit) == 0);
}

TEST_CASE("a small signal that was given its size is not swamped by a large one of its kind") {
  Bench bench{circuit(R"(big: Capacitor(c = 1 MF, v = 1 kV); small: Capacitor(v = 1 uV); r: Resistor
                         connect big.b, small.b, r.b, ground.a; connect small.a, r.a)")};
  bench.run("wait 2 s");
  CHECK(bench["small.v"] * 1e6 == Approx(std::exp(-2.0)).epsilon(1e-5));
}

TEST_CASE("the derivative of an input is the slope of its ramp") {
  Bench bench{"input u = 0 m; var x = 0 m; der(x) = der(u)"};
  bench.run("ramp u to 2 m over 1 s; wait 1 s");
  CHECK(bench["x"] == Approx(2));
}

TEST_CASE("initial equations override start values, and states with none give way first") {
  Bench steady{"var t = 290 K; var meter = 5 J; 1 s * der(t) = 350 K - t; der(meter) = 1 W; initial der(t) = 0"};
  CHECK(steady["t"] == Approx(350));
  CHECK(steady["meter"] == 5);
  CHECK(Bench{"var x = 1 m; var w = 0 m; der(x) = 0; der(w) = 0; initial w = 2 * x"}["w"] == Approx(2));
  Bench tied{"var a = 3 m; var b: m; var f: m/s; der(a) = f; der(b) = -f; a = b"};
  CHECK(tied["b"] == Approx(3));
}

TEST_CASE("every brief crossing is found, and located") {
  Bench bench{"when sin(time / 1 s) > 0.9999 { emit crest }", {.tolerance = 1e-8}};
  bench.run("wait 100 s");
  const std::vector<Event> crests = bench.events(EventKind::kEmit);
  REQUIRE(crests.size() == 16);
  for (int n = 0; n < 16; ++n) CHECK(crests[n].time == Approx(std::asin(0.9999) + 2 * pi * n).epsilon(1e-9));
}

TEST_CASE("a pulse that depends on time alone is not stepped over") {
  Bench bench{
      "var a: Real = 0; var b: Real = 0\n"
      "der(a) = table(time, [50 s, 50.5 s, 51 s], [0, 1, 0]); der(b) = max(0, sin(time / 1 s) - 0.9)"};
  bench.run("wait 100 s");
  CHECK(bench["a"] == Approx(0.5));
  CHECK(bench["b"] == Approx(16 * 2 * (std::sqrt(0.19) - 0.9 * std::acos(0.9))));
}

TEST_CASE("a bump in a table is not stepped over by a state that moves evenly") {
  Bench bench{"var x: Real = 0; var area: Real = 0; der(x) = 1 s^-1; der(area) = table(x, [50, 51, 52], [0, 1, 0])"};
  bench.run("wait 100 s");
  CHECK(bench["area"] == Approx(1));
}

TEST_CASE("a sharp kink in an algebraic row is crossed in both directions") {
  Bench bench{"var x: Real = 0; var y: Real; der(x) = cos(time / 1 s); max(y, 5000 * y) = x - 0.5"};
  bench.run("wait 8 s");
  CHECK(bench["y"] * 5000 == Approx(std::sin(8.0) - 0.5).epsilon(1e-2));
  bench.run("wait 2 s");
  CHECK(bench["y"] == Approx(std::sin(10.0) - 0.5).epsilon(1e-5));
}

TEST_CASE("a row that is nonlinear in a rate starts from that rate") {
  Bench bench{"var x: Real = 0; var y: Real; y = max(1000 * (der(x) - 2), -1); y + der(x) / 1000 = 500.0025"};
  bench.run("wait 2 s");
  CHECK(bench["x"] == Approx(5));
}

TEST_CASE("a bridge of exponential diodes goes on while its source floats") {
  for (int step = 0; step < 6; ++step) {
    CAPTURE(step);
    Bench bench{"part Junction extends TwoPin { i = 1 pA * (exp((a.v - b.v) / 25 mV) - 1) }\n" +
                circuit("parameter peak = 10 V + 0.07 V * " + std::to_string(step) + R"(
    s: Source(v = peak * sin(100 * pi * time / 1 s)); lead: Resistor; c: Capacitor(c = 1 mF); load: Resistor(r = 100 ohm)
    for n in 1..4 { d[n]: Junction }
    connect s.a, lead.a; connect lead.b, d[1].a, d[3].b; connect s.b, d[2].a, d[4].b
    connect d[1].b, d[2].b, c.a, load.a; connect d[3].a, d[4].a, c.b, load.b, ground.a)")};
    bench.run("wait 98 ms");
    const double before = bench["c.v"];
    CHECK(before > 8);
    // All four diodes block around the source's zero, so the store only feeds its load.
    bench.run("wait 4 ms");
    CHECK(bench["c.v"] == Approx(before * std::exp(-0.04)).epsilon(1e-5));
  }
}

TEST_CASE("a first step that runs away up an exponential sets no sizes") {
  for (int start = 0; start < 40; ++start) {
    Bench bench{R"(input phase = 0; var v: Real = 7.5; var e: Real = 0; var i: Real; der(v) = 1e4 * i - 10 * v
                   e = 10 * sin(314 * time / 1 s + phase); i = 1e-12 * (exp((e - 10 * i - v) / 0.026) - 1))"};
    bench.run("phase := " + std::to_string(start * 0.025) + "; wait 10 ms");
    // A diode cannot charge its store above the peak of its source.
    CHECK(bench["v > 7 and v < 10"] == 1);
  }
}

TEST_CASE("what starts from nothing at a kink is reached in a few steps") {
  Bench bench{"var x: Real = 0; var y: Real = 0; der(x) = 1 s^-1; der(y) = max(0, x - 7)"};
  bench.run("wait 10 s");
  CHECK(bench["y"] == Approx(4.5));
  CHECK(bench.simulation().statistics().restarts == 1);
}

TEST_CASE("a transient too quick for the resolution of time dies out") {
  Bench bench{"input u = 0; var x = 0; 1 ns * der(x) = u - x"};
  bench.run("wait 1e6 s; u := 1; wait 1 s");
  CHECK(bench["x"] == Approx(1));
}

TEST_CASE("an observer finds a condition that holds for a small part of a step") {
  Bench bench{"var h = 0 m; var v = 100 m/s; der(h) = v; der(v) = -2 m/s^2"};
  Simulation& simulation = bench.simulation();
  const auto near_top = check_expression(simulation.program(), {"c.isq", "h > 2499.99 m"}, {});
  std::optional<double> found;
  while (!found && simulation.time() < 100) {
    found = simulation.first_time(**near_top, simulation.time(), simulation.horizon());
    REQUIRE(simulation.advance(simulation.horizon()));
  }
  CHECK(found.value_or(0) == Approx(49.9).epsilon(1e-4));
}

TEST_CASE("an algebraic pole stops the world") {
  Bench bench{"var y: Real; y = 1 / (1 - time / 1 s)"};
  CHECK(bench.attempt("wait 2 s")->reason == Reason::kNoSolution);
  CHECK(bench.time() == Approx(1).epsilon(1e-6));
}

TEST_CASE("a ball bounces at the times that its speed gives") {
  Bench bench{
      "var h = 5 m; var v = 0 m/s; der(h) = v; der(v) = -10 m/s^2; when h < 0 { v := -0.8 * pre(v); emit bounce }"};
  bench.run("wait 4 s");
  const std::vector<Event> bounces = bench.events(EventKind::kEmit);
  REQUIRE(bounces.size() == 3);
  CHECK(bounces[2].time == Approx(1 + 1.6 + 1.28).epsilon(1e-7));
  CHECK(bench.count(EventKind::kJump) == 0);
}

TEST_CASE("floor, ceil and mod are watched") {
  Bench bench{
      "var x: Real = 0; var stairs: Real = 0; var saw: Real = 0\n"
      "der(x) = 1 s^-1; der(stairs) = (floor(x) + ceil(-x)) + floor(x); der(saw) = mod(x, 2)"};
  bench.run("wait 4.5 s");
  CHECK(bench["stairs"] == Approx(8).epsilon(1e-9));
  CHECK(bench["saw"] == Approx(4.125).epsilon(1e-9));
}

TEST_CASE("equal sides are compared by where they are heading") {
  Bench bench{
      "var x = 0 m; var v = 0 m/s; var still = 0 m; der(x) = v; der(v) = 1 m/s^2; der(still) = 0\n"
      "when x > 0 { emit up }; when x <= 0 { emit down }; when still <= 0 { emit level }; when still < 0 { emit below "
      "}"};
  CHECK(bench.count(EventKind::kEmit, "up") == 1);
  CHECK(bench.count(EventKind::kEmit, "level") == 1);
  CHECK(bench.count(EventKind::kEmit) == 2);
}

TEST_CASE("a branch guards a square root") {
  Bench bench{"var x: Real = 1; var y: Real = 0; der(x) = -1 s^-1; der(y) = if x > 0 then sqrt(x) else 0"};
  bench.run("wait 3 s");
  CHECK(bench["y"] == Approx(2.0 / 3).epsilon(1e-5));
  bench.run("x := 4; wait 1 s; x := -1; wait 1 s");
  CHECK(bench["y"] == Approx(2.0 / 3 * (1 + 8 - std::pow(3, 1.5))).epsilon(1e-5));
}

TEST_CASE("a quantity that has settled reads steady") {
  Bench bench{"var x = 0 m; 1 s * der(x) = 1 m - x"};
  CHECK(bench["rising(x)"] == 1);
  bench.run("wait until steady(x) within 1 min");
  CHECK(bench["x"] == Approx(1).epsilon(1e-3));
  bench.run("wait 1 min");
  CHECK(bench["steady(x)"] == 1);
}

TEST_CASE("a solution that leaves its domain or blows up stops the world, which a statement can repair") {
  Bench root{"input fall = 1 s^-1; var x: Real = 2; var y: Real; der(x) = -fall; y = sqrt(x)"};
  const std::optional<Error> error = root.attempt("wait 5 s");
  REQUIRE(error);
  CHECK(error->message.find("y = sqrt(x)") != std::string::npos);
  CHECK(root.time() == Approx(2).epsilon(1e-6));
  CHECK(std::isfinite(root["y"]));
  root.run("atomic { x := 9; fall := 0 }; wait 1 s");
  CHECK(root["y"] == Approx(3));

  Bench blow_up{"var x: Real = 1; der(x) = x^2"};
  CHECK(blow_up.attempt("wait 2 s")->reason == Reason::kNoSolution);
  CHECK(blow_up.time() == Approx(1).epsilon(1e-5));
}

}  // namespace
}  // namespace isqs
