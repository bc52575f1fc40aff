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

TEST_CASE("initial equations override start values, and states with none give way first") {
  Bench steady{"var t = 290 K; var meter = 5 J; 1 s * der(t) = 350 K - t; der(meter) = 1 W; initial der(t) = 0"};
  CHECK(steady["t"] == Approx(350));
  CHECK(steady["meter"] == 5);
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
