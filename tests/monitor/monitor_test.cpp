#include <fmt/core.h>
#include <malloc.h>

#include <cmath>
#include <numbers>

#include "actions/sight.hpp"
#include "bench.hpp"
#include "monitor/status.hpp"

namespace isqs {
namespace {

using doctest::Approx;
using State = PropertyStatus::State;

constexpr const char* kSpring = "var x = 0 m; var v = 1 m/s\n der(x) = v; der(v) = -x / 1 s^2\n";
constexpr const char* kClock = "var x = 0 m\n der(x) = 1 m/s\n";
constexpr const char* kShuttle = R"(
  var x = 0 m
  mode Out { der(x) = 0.3 m/s; when x >= 4 m -> Back }
  mode Back { der(x) = -0.7 m/s; when x <= 0 m -> Out }
)";

PropertyStatus outcome(const std::string& model, const std::string& formula, const std::string& script) {
  Bench bench(fmt::format("{}\n property p: {}", model, formula));
  bench.run(script);
  PropertyStatus status = bench.simulation().properties().at(0);
  CHECK(bench.count(EventKind::kViolation, "p") == (status.state == State::kViolated ? 1 : 0));
  if (status.state == State::kViolated) CHECK(bench.events(EventKind::kViolation).at(0).time == status.time);
  return status;
}

bool is_violated(const std::string& model, const std::string& formula, const std::string& script) {
  return outcome(model, formula, script).state == State::kViolated;
}

std::string mistake_in(const std::string& body) {
  const Result<Model> model = load_model_text({"m.isq", "scenario S {\n" + body + "\n}"});
  return model ? "" : model.error().message;
}

TEST_CASE("the margin of a bound is the distance of the peak, in the bound's unit") {
  const PropertyStatus status = outcome(kSpring, "always x < 120 cm", "wait 20 s");
  CHECK(status.state == State::kHolds);
  CHECK(status.margin.value_or(0) == Approx(0.2).epsilon(1e-5));
  CHECK(status.unit.value_or(Unit{}).text == "cm");
  CHECK(margin_text(outcome("var t = 20 degC\n der(t) = 1 K/s", "always t < 50 degC", "wait 5 s")) == "25 K");
  CHECK(!outcome(kSpring, "always (x < 2 m and v < 2 m/s)", "wait 1 s").unit);
}

TEST_CASE("a violation is found between the solver's steps, at its first moment") {
  const PropertyStatus peak = outcome(kSpring, "always x < 0.9999 m", "wait 3 s");
  CHECK(peak.time == Approx(std::asin(0.9999)).epsilon(1e-4));
  CHECK(peak.margin.value_or(0) == Approx(-1e-4).scale(0).epsilon(0.02));
  CHECK(outcome(kClock, "always abs(x - 777 m) > 1 mm", "wait 1 h").time == Approx(776.999).epsilon(1e-10));
  // A comparison inside a number is decided as the world decides it, which is to the solver's tolerance.
  CHECK(outcome(kClock, "always count(abs(x - i * 500 m) < 1 mm for i in 1..2) < 1", "wait 1 h").time ==
        Approx(499.999).epsilon(1e-7));
  // Nothing is solved here, so there are no steps at all.
  CHECK(outcome("", "always sin(time / 1 s) * time < 100 s", "wait 1 h").time ==
        Approx(32.5 * std::numbers::pi - 0.194).epsilon(1e-4));
  CHECK(outcome("input u = 0", "always u < 0.25", "wait 1 s; ramp u to 1 over 8 s").time == Approx(3));
}

TEST_CASE("touching a bound keeps <= and breaks <") {
  CHECK(!is_violated(kShuttle, "always (x <= 4 m and x >= 0)", "wait 100 s"));
  CHECK(outcome(kShuttle, "always x < 4 m", "wait 100 s").time == Approx(4 / 0.3));
  CHECK(outcome(kShuttle, "eventually x >= 4 m", "wait 100 s").state == State::kMet);
  CHECK(!is_violated(kSpring, "always x <= 1 m", "wait 10 s"));
  CHECK(!is_violated(kClock, "always x <= 10 m", "wait 10 s"));
  CHECK(!is_violated("var x = 0 m; input u = 1 m/s\n der(x) = u * (1 + x / 1 m)", "always x <= 3 m",
                     "wait until x >= 3 m; u := 0; wait 1 s"));
  CHECK(is_violated(std::string(kClock) + "when x >= 2 m { x := 0 }", "always x < 2 m", "wait 3 s"));
  CHECK(!is_violated("var h = 1 m; var v = 0 m/s\n der(h) = v; der(v) = -9.81 m/s^2\n when h <= 0 { v := -0.7 * v }",
                     "always h >= 0", "wait 5 s"));
}

TEST_CASE("a world that acts on a crossing is never caught before it has acted") {
  for (const char* guard : {">=", ">"}) {
    const std::string model = fmt::format(
        "{} mode Low {{ when x {} 0.5 m -> High }}\n mode High {{ when x < 0.2 m -> Low }}\n", kSpring, guard);
    CAPTURE(guard);
    CHECK(!is_violated(model, "always (x >= 0.5 m implies self is High)", "wait 50 s"));
    CHECK(!is_violated(model, "always (x > 0.5 m implies self is High)", "wait 50 s"));
    CHECK(!is_violated(model, "always (self is High implies x >= 0.2 m)", "wait 50 s"));
    CHECK(!is_violated(model, "always (self is Low implies x < 0.5 m)", "wait 50 s"));
    CHECK(is_violated(model, "always (x > 0.499 m implies self is High)", "wait 50 s"));
  }
}

TEST_CASE("each statement of an instant counts, in its order") {
  const std::string model = "input a = false; input b = false; input c = 0";
  CHECK(is_violated(model, "always c < 3", "wait 1 s; c := 5; c := 0; wait 1 s"));
  CHECK(!is_violated(model, "always c < 3", "wait 1 s; atomic { c := 5; c := 0 }; wait 1 s"));
  CHECK(!is_violated(model, "always (a implies always b)", "wait 1 s; c := 1; b := true; a := true; wait 1 s"));
  CHECK(is_violated(model, "always (a implies always b)", "wait 1 s; a := true; b := true; wait 1 s"));
  CHECK(is_violated(model, "always (a implies eventually[0..1 s] b)",
                    "wait 1 s; b := true; b := false; a := true; a := false; wait 2 s"));
  CHECK(!is_violated(model, "always (a implies eventually[0..1 s] b)",
                     "wait 1 s; a := true; a := false; b := true; b := false; wait 2 s"));
}

TEST_CASE("a response has time to spare, and a window that is still open is no violation") {
  const auto after = [](double delay, double end) {
    const std::string model =
        fmt::format("mode Calm {{ after 0.7 s -> Alarm }}\n mode Alarm {{ after {} s -> Calm }}", delay);
    return outcome(model, "always (self is Alarm implies eventually[0..5 s] self is Calm)",
                   fmt::format("wait {} s", end));
  };
  CHECK(margin_text(after(3, 100)) == "2 s");
  CHECK(after(5, 1000).state != State::kViolated);
  CHECK(after(6.5, 100).time == Approx(5.7));
  CHECK(margin_text(after(6.5, 100)) == "-1.5 s");
  CHECK(after(6.5, 5).state == State::kOpen);
  CHECK(margin_text(after(6.5, 5)) == "0.7 s");
  CHECK(outcome(kClock, "eventually x > 9 m", "wait 5 s").state == State::kOpen);
  CHECK(outcome(kClock, "eventually[0..5 s] x > 9 m", "wait 5 s").time == Approx(5));
  CHECK(outcome(kClock, "x <= 1 m until x > 1 m", "wait 5 s").state == State::kMet);
  CHECK(outcome(kClock, "x < 1 m until x > 2 m", "wait 5 s").time == Approx(1));
}

TEST_CASE("the four formulas of Aaron and others (2001)") {
  const std::string model = R"(
    part Agent {
      parameter velocity: m/s[2]
      var place: m[2] = [0, 0]
      der(place) = velocity
    }
    scenario Chase {
      parameter aggression = 3
      a: Agent(velocity = [aggression * 3 m/s, aggression * 4 m/s])
      b: Agent(velocity = [0, -20 m/s], place = [18 m, 224 m])
      let target = [18 m, 24 m]
      property slower: always norm(a.velocity) <= norm(b.velocity)
      property reaches: aggression >= 2 and aggression <= 4 implies eventually a.place == target
      property apart: always (time == 5 s implies norm(a.place - b.place) >= 100 m)
      property first: eventually (a.place == target and b.place != target and eventually b.place == target)
    })";
  Bench bench(model);
  bench.run("wait 9 s");
  CHECK(bench.simulation().properties()[3].state == State::kOpen);
  bench.run("wait 2 s");
  const std::vector<PropertyStatus> statuses = bench.simulation().properties();
  CHECK(margin_text(statuses[0]) == "5 m/s");
  CHECK(statuses[1].state == State::kMet);
  CHECK(statuses[2].time == Approx(5));
  CHECK(statuses[2].margin.value_or(0) == Approx(std::hypot(27, 64) - 100));
  CHECK(statuses[3].state == State::kMet);
}

TEST_CASE("a margin is taken through lets, functions and aggregates, as parts come and go") {
  Bench bench(R"(
    function near(a: m, b: m): Bool = abs(a - b) < 1 m
    part Cart {
      var x = 0 m
      der(x) = 1 m/s
      let inside = near(x, 10 m)
    }
    scenario Yard {
      one: Cart
      property clear: always not any(c.inside for c in Cart)
    })");
  bench.run("wait 2 s");
  CHECK(margin_text(bench.simulation().properties()[0]) == "7 m");
  bench.run("add two: Cart(x = 5 m); wait 3 s; remove two; wait 1 s");
  CHECK(margin_text(bench.simulation().properties()[0]) == "1 m");
}

TEST_CASE("a monitor changes no result, and none of its own depends on how time is cut up or on forks") {
  const std::string properties =
      "property a: always (x > 0.5 m implies eventually[0..2 s] v < -0.9 m/s)\n property b: always x < 1.2 m";
  Bench plain(kSpring);
  Bench watched(kSpring + properties);
  Bench chopped(kSpring + properties);
  for (Bench* bench : {&plain, &watched, &chopped}) bench->run("wait 1 s; v := v + 0.4 m/s");
  for (int i = 1; i <= 1000; ++i) {
    Simulation& simulation = chopped.simulation();
    while (simulation.time() < 1 + i / 50.0) REQUIRE(simulation.advance(1 + i / 50.0));
    static_cast<void>(simulation.properties());
    if (i % 100 == 0) simulation = Simulation(simulation);
  }
  for (Bench* bench : {&plain, &watched}) {
    while (bench->time() < 21) REQUIRE(bench->simulation().advance(21));
  }
  CHECK(watched["x"] == plain["x"]);
  CHECK(watched.simulation().statistics().steps == plain.simulation().statistics().steps);
  const Result<Simulation> again = watched.simulation().rewound(21);
  REQUIRE(again);
  for (const Simulation* other : {&std::as_const(chopped.simulation()), &*again}) {
    for (const int i : {0, 1}) {
      CHECK(other->properties()[i].margin == watched.simulation().properties()[i].margin);
      CHECK(other->properties()[i].time == watched.simulation().properties()[i].time);
    }
  }
  CHECK(watched.simulation().properties()[1].state == State::kViolated);
}

TEST_CASE("a statement in time averts a violation that the monitor had seen coming") {
  Bench bench("input done = false\n property p: eventually[0..5 s] done");
  CHECK(bench.simulation().horizon() == Approx(5));
  REQUIRE(bench.simulation().advance(4.9));
  bench.run("done := true; wait 1 s");
  CHECK(outcome_text(bench.simulation().properties()[0]) == "held, margin 0.1 s");
}

TEST_CASE("a monitor's memory does not grow with the run") {
  Bench bench(std::string(kSpring) +
              "property p: always (x > 0.5 m implies eventually[0..9 s] (v > 0 until x > 0.7 m))");
  const auto size_of_fork = [&] {
    const std::size_t before = mallinfo2().uordblks;
    const Simulation fork = bench.simulation();
    return mallinfo2().uordblks - before;
  };
  bench.run("wait 50 s");
  const std::size_t early = size_of_fork();
  bench.run("wait 1000 s");
  CHECK(size_of_fork() <= 3 * early);
  CHECK(bench.simulation().properties()[0].margin.value_or(0) == Approx(0.3).epsilon(1e-3));
}

TEST_CASE("a role hears only of the properties that it sees") {
  Bench bench("property a: false\n property b: false\n role one { sees a }\n role all { sees properties }");
  const auto heard = [&](const char* role) {
    return as_seen_by(*find_role(*bench.simulation().program(), role), bench.simulation(), bench.events()).size();
  };
  CHECK(heard("operator") == 0);
  CHECK(heard("one") == 1);
  CHECK(heard("all") == 2);
}

TEST_CASE("mistakes in properties are named") {
  const auto says = [](const std::string& body, const std::string& words) {
    CAPTURE(mistake_in(body));
    CHECK(mistake_in(body).find(words) != std::string::npos);
  };
  says("property p: always 1 m", "a condition is needed");
  says("property p: always[0..5 m] true", "a duration");
  says("property p: always[5..1 s] true", "ends before it begins");
  says("property p: always[-1..1 s] true", "into the past");
  says("input u = 1 s\n property p: always[0..u] true", "a window cannot");
  says("property p: (always true) == true", "cannot stand inside a value");
  says("property p: true\n property p: true", "already declared");
  says("mode M { property p: true }", "cannot stand in a mode");
  CHECK(mistake_in("input always = true; input until = true\n property p: always always and until").empty());
}

TEST_CASE("always takes all that follows it, and until is looser than implies") {
  const std::string model = "input a = true; input b = false; input c = false";
  CHECK(is_violated(model, "always a and not b", "wait 1 s; b := true"));
  CHECK(!is_violated(model, "(always a) and not b", "wait 1 s; b := true"));
  CHECK(is_violated(model, "b implies c until not a", "wait 1 s; b := true"));
  CHECK(!is_violated(model, "b implies (c until not a)", "wait 1 s; b := true"));
}

}  // namespace
}  // namespace isqs
