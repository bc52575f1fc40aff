#include <fmt/format.h>

#include <cstdlib>
#include <map>

#include "case.hpp"
#include "proof/z3.hpp"

namespace isqs {
namespace {

using Kind = Finding::Kind;

constexpr const char* kWaterLevel = R"(
  parameter late = 2 s
  parameter inflow = 1 m^3/s
  parameter area = 1 m^2
  var level = 1 m
  mode Pumping { area * der(level) = inflow; when level >= 10 m -> Stopping }
  mode Stopping { area * der(level) = inflow; after late -> Draining }
  mode Draining { der(level) = -2 m/s; when level <= 5 m -> Starting }
  mode Starting { der(level) = -2 m/s; after 2 s -> Pumping }
)";

TEST_CASE("Fischer's protocol is safe just if the delay is longer than a write") {
  Case fischer = Case::from_file("tests/proof/fischer.isq");
  const std::string exclusive = "not (first is Critical and second is Critical)";
  fischer.expect_proved("always " + exclusive);
  fischer.expect_refuted("first is not Critical");
  fischer.conjecture.ranges = {{"delay", 1.01, 50}, {"write", 0, 1}};
  fischer.expect_proved("always " + exclusive);
  fischer.conjecture.ranges = {{"delay", 0.9, 50}};
  CHECK(std::stod(fischer.expect_refuted(exclusive).settings.front().second) < 1);
}

TEST_CASE("the racers collide at a corner, and never once the rule is mended") {
  Case race = Case::from_file("scenarios/race.isq");
  const Finding crash = race.expect_refuted("not touch(fast, slow)");
  const std::string at_corner = "active(Collision) and (slow.along < 5 m or slow.along > side - 5 m) and fast.out > 0";
  CHECK(race.first_time(at_corner, race.simulation(crash.settings), crash.time + 0.01));
  race.conjecture.settings = {{"mended", "true"}};
  race.expect_proved("always not touch(fast, slow)");
}

TEST_CASE("a bound is decided exactly, also where it is only touched") {
  Case tank(kWaterLevel);
  tank.expect_peak("level", 12);
  tank.expect_peak("-level", -1);
  CHECK(tank.decide("always level < 12 m").kind == Kind::kRefuted);
  tank.expect_proved("always (self is Pumping implies level < 10 m)");
  tank.conjecture.until = 10;
  tank.expect_peak("level", 11);
}

TEST_CASE("a range may be of a delay, a rate or a divisor") {
  Case tank(kWaterLevel);
  tank.conjecture.ranges = {{"late", 0, 2.25}};
  tank.expect_peak("level", 12.25);
  tank.conjecture.ranges = {{"inflow", 0.5, 1.5}, {"late", 1, 2}};
  tank.expect_peak("level", 13);
  tank.conjecture.ranges = {{"area", 0.5, 4}};
  tank.expect_peak("level", 14);
}

TEST_CASE("a range that acts nonlinearly is cut up until it is decided") {
  Case trip(R"(parameter speed = 1..4 m/s
               var x = 0 m
               mode Going { der(x) = speed; after 8 m / speed -> There }
               mode There { der(x) = 0 })");
  trip.expect_proved("always x <= 10 m");
  trip.expect_refuted("not (self is There and time > 3 s and speed > 3 m/s and speed < 3.01 m/s)");
}

TEST_CASE("open rates, waits and transitions range over all that they allow") {
  Case cart(R"(var x = 0..1 m
               mode Going { der(x) in 1..2 m/s; invariant x <= 9 m; may when x >= 3 m -> Braking }
               mode Braking { der(x) in -1..0.5 m/s; after 2..4 s -> Still }
               mode Still { der(x) = 0 })");
  cart.expect_peak("x", 11);
  cart.expect_peak("-x", 1);
  Case("var x = 0 m\nder(x) in -1..1 m/s\ndiscrete was_far = false\nwhen x > 5 m { was_far := true }")
      .expect_refuted("not (was_far and x < 0)");
}

TEST_CASE("a counter that never repeats is generalised") {
  Case counter(R"(discrete made: Int = 0
                  discrete used: Int = 0
                  mode Making { after 1..2 s -> Using { made := made + 2 } }
                  mode Using { after 1 s -> Making { used := used + 1 } })");
  counter.expect_proved("always used <= made");
  counter.expect_refuted("made - used < 20");
}

TEST_CASE("outer transitions go first, and all that is due is picked on the same values") {
  Case order(R"(var x = 0 m
                discrete log = 0 m
                der(x) = 1 m/s
                region left {
                  mode Outer {
                    exit { log := 10 * log + 2 m }
                    when x >= 1 m -> Done { log := 10 * log + 3 m }
                    mode Inner { exit { log := 10 * log + 1 m }; when x >= 1 m -> Lost }
                    mode Lost {}
                  }
                  mode Done { entry { log := 10 * log + 4 m } }
                }
                when x >= 1 m and self is Outer { log := 10 * log + 5 m })");
  order.expect_peak("log", 12345);
  order.expect_proved("always self is not Lost");
}

TEST_CASE("a condition of set values is acted on before one of solved values") {
  Case race(R"(var y: m
               mode Off { y = 0; after 1 s -> On }
               mode On { y = 1 m }
               region watcher {
                 mode A { when y > 0.5 m -> Solved; when self is On -> Set }
                 mode Solved {}
                 mode Set {}
               })");
  race.expect_proved("always self is not Solved");
  race.expect_refuted("self is not Set");
}

TEST_CASE("processes, totals, followers and events are followed") {
  Case plant(R"(
    part Tank { var level = 0 m; total fed: m/s; der(level) = fed }
    part Gauge { input reading = 0 m; discrete alarms = 0 m; on start Filling { alarms := min(alarms + 1 m, 3 m) } }
    process Filling(tank: Tank) when tank.level < 1 m until tank.level >= 5 m { tank.fed += 3 m/s }
    process Leaking(tank: Tank) { tank.fed += -1 m/s }
    scenario Plant { a: Tank(level = 2 m); b: Tank; gauge: Gauge(reading = a.level + b.level) })");
  // They fill for 2 s in every 6, the second from 0 s to 2.5 s and the first from 1 s to 3 s.
  plant.expect_peak("gauge.reading", 9.5);
  plant.expect_peak("gauge.alarms", 3);
}

TEST_CASE("scripts are followed, with their actions, ramps, holds and branches") {
  Case script(R"(input speed = 0 m/s
                 input mark = 0 m
                 var x = 0 m
                 der(x) = speed
                 action go(far: m): m { hold speed = 2 m/s until x >= far within 4 s; return x }
                 setup { wait 100 s; x := 0 }
                 script {
                   for i in 1..2 { let there = go(i * 3 m); mark := there }
                   together { ramp mark to 10 m over 2 s; { wait 1..3 s; speed := 1 m/s } }
                   race { wait until x > 9 m; wait 2 s }
                   choose { 1: speed := 0; 2: { speed := -1 m/s; wait 1 s; speed := 0 } }
                 })");
  script.expect_peak("x", 9);
  script.expect_peak("mark", 10);
}

TEST_CASE("a response is proved within its window, and no sooner") {
  Case tank(kWaterLevel);
  tank.conjecture.ranges = {{"late", 1, 2}};
  tank.expect_proved("always (level > 10 m implies eventually[0..3 s] level <= 10 m)");
  CHECK(tank.decide("always (level > 10 m implies eventually[0..2.9 s] level <= 10 m)").kind == Kind::kRefuted);
  tank.expect_proved("eventually[0..9 s] self is Stopping");
  CHECK(tank.decide("eventually[0..8.9 s] self is Stopping").kind == Kind::kRefuted);
  tank.expect_proved("always[5..9 s] level >= 6 m and level <= 10 m");
  CHECK(tank.decide("always[4.9..9 s] level >= 6 m").kind == Kind::kRefuted);
  tank.expect_proved("self is Pumping until[0..20 s] level >= 10 m");
  CHECK(tank.decide("self is Pumping until[0..20 s] level >= 11 m").kind == Kind::kRefuted);
  tank.expect_refused("always eventually self is Pumping", "no window");
}

TEST_CASE("what the simulator would not do as an automaton does is refused, with the reason") {
  const auto refused = [](const std::string& body, const std::string& reason) {
    Case("var x = 0 m\n" + body).expect_refused("always x < 100 m", reason);
  };
  refused("der(x) = (1 m - x) / 1 s", "rate of `x` is not constant");
  refused("der(x) = 1 m/s * cos(x / 1 m)", "not linear");
  refused("der(x) = if x < 1 m then 1 m/s else -1 m/s", "slide");
  refused("mode Up { der(x) = 1 m/s; when x > 1 m -> Down }\nmode Down { der(x) = -1 m/s; when x < 1 m -> Up }",
          "slide");
  refused("der(x) = 1 m/s\nwhen x >= 1 m { x := 1 m }", "at rest");
  refused("mode Up { der(x) = 1 m/s; invariant x < 2 m }", "stops the world");
  refused("der(x) = 0\ndiscrete gap = 1 s\nmode A { after gap -> A { gap := gap / 2 } }", "pile up");
  refused("der(x) = 0\ninput u = 0 in 0..1\nscript { u := 0..2 }", "outside its range");
}

TEST_CASE("a proof that is stopped says how far it has got, and never that it is proved") {
  Case tank(std::string(kWaterLevel) + "discrete n = 1\nevery 1 s { n := mod(n * 5, 1000003) }");
  int questions = 0;
  tank.limits.should_stop = [&] { return ++questions > 2000; };
  CHECK(tank.decide("always n != 0").kind == Kind::kUndecided);
}

/// A sanitizer that is left no memory fails too. That is meant here, so this child is not told where to file reports.
Result<std::string> ask_z3_without_memory() {
  std::map<std::string, std::string> options;
  for (const char* name : {"ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"}) {
    if (const char* value = std::getenv(name)) options[name] = value;
    unsetenv(name);
  }
  Result<std::string> answer = proof::ask_z3("(check-sat)", 0, [] { return false; });
  for (const auto& [name, value] : options) setenv(name.c_str(), value.c_str(), 1);
  return answer;
}

TEST_CASE("Z3 can be stopped, or run out of memory, and its caller goes on") {
  // Thirty pigeons in twenty-nine holes.
  std::string hard;
  std::string all;
  for (int i = 0; i < 30; ++i) {
    hard += fmt::format("(declare-const p{0} Int)(assert (< 0 p{0} 30))", i);
    all += fmt::format(" p{}", i);
  }
  int questions = 0;
  const auto stopped =
      proof::ask_z3(hard + "(assert (distinct" + all + "))(check-sat)", 1000, [&] { return ++questions > 50; });
  CHECK(stopped.error().reason == Reason::kCancelled);
  CHECK(!ask_z3_without_memory());
  CHECK(*proof::ask_z3("(assert false)(check-sat)", 1000, [] { return false; }) == "unsat\n");
}

}  // namespace
}  // namespace isqs
