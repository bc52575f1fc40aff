#include "cognition/hint.hpp"

#include <map>

#include "asking.hpp"
#include "cognition/how_to.hpp"

namespace isqs {
namespace {

using Lines = std::vector<std::string>;

constexpr int kMostHints = 60;

HintAnswer hint_for(Bench& bench, const std::string& body = "", const std::string& role = "trainee") {
  return answered(hint(bench.simulation(), {.role = answered(find_role(*bench.simulation().program(), role, body))}));
}

int harms(const Bench& bench) {
  return static_cast<int>(std::ranges::count_if(bench.events(), [](const Event& event) {
    return (event.kind == EventKind::kStart && event.hazard) || event.points < 0;
  }));
}

/// Does as it is told, with a pause for thought after each step, until there is no more to be told.
Lines follow_hints(Bench& bench, const std::string& body = "") {
  Lines steps;
  const int before = harms(bench);
  for (HintAnswer next = hint_for(bench, body); !next.statement.empty(); next = hint_for(bench, body)) {
    INFO(in_english(next));
    REQUIRE(std::ssize(steps) < kMostHints);
    const std::string actor = next.body.empty() ? body : next.body;
    const Role* role = answered(find_role(*bench.simulation().program(), "trainee", actor));
    REQUIRE(check_statements(bench.simulation().program(), {"hint", next.statement}, {}, role));
    bench.run((actor.empty() ? next.statement : "as " + actor + " { " + next.statement + " }") + "; wait 1 s");
    REQUIRE(harms(bench) == before);
    steps.push_back(next.statement);
  }
  CHECK(std::ranges::all_of(bench.simulation().goals(), &GoalInfo::met));
  return steps;
}

bool has_passed(Bench& bench) { return bench.simulation().verdict().value_or(Verdict{}).passed; }

TEST_CASE("hints alone do the paper's tasks") {
  Bench pipeline{bundled_scenario("pipeline")};
  CHECK(mentions(hint_for(pipeline).advice, "Close the inlet valve. To disconnect the pipe without that"));
  CHECK(follow_hints(pipeline) == Lines{"close(inlet)", "close(outlet)", "disconnect pipe"});
  Bench tank{bundled_scenario("tank")};
  CHECK(follow_hints(tank) == Lines{"remove_servo_valve()"});
  Bench car{bundled_scenario("ignition")};
  car.run("disconnect battery");
  CHECK(follow_hints(car) == Lines{"reconnect battery", "start_engine()"});
}

TEST_CASE("a hint sees to a leak first, and says what caused it") {
  Bench bench{bundled_scenario("pipeline")};
  bench.run("wait 10 s; disconnect pipe.a; wait 5 s");
  const HintAnswer answer = hint_for(bench);
  CHECK(answer.statement == "close(inlet)");
  CHECK(mentions(answer.advice, "ends the hazard Leak"));
  std::map<std::string, bool> active;
  for (const ExplainedHazard& hazard : answer.hazards) {
    active[hazard.process.definition->name] |= hazard.active;
    CHECK(hazard.process.since == doctest::Approx(10).epsilon(0.01));
  }
  CHECK(active == std::map<std::string, bool>{{"Leak", true}, {"SuddenDecompression", false}});
  CHECK(mentions(in_english(answer), "did `disconnect pipe.a` at 10 s"));
  follow_hints(bench);
}

TEST_CASE("a hint lets trapped pressure off, and waits for an action that is under way") {
  Bench bench{bundled_scenario("pipeline")};
  bench.run("wait 10 s; close(outlet); start close(inlet); wait 1 s");
  CHECK(hint_for(bench).statement == "wait 2 s");
  CHECK(follow_hints(bench) == Lines{"wait 2 s", "open(outlet)", "close(outlet)", "disconnect pipe"});
}

TEST_CASE("hints alone change the seal") {
  Bench bench{bundled_scenario("pump_seal")};
  const std::string isolate =
      "announce_shutdown(pump); start_motor(standby_contactor); stop_motor(contactor); switch_off(breaker); "
      "close(discharge); close(suction); ";
  double lost = 0;
  SUBCASE("from the start") {}
  SUBCASE("with a passing valve and a stuck gauge") { bench.run("suction.seat_wear := 0.001; gauge.stuck := true"); }
  SUBCASE("part of the way, and out of order") { bench.run(isolate + "open(vent); as bob { hang_lock(breaker) }"); }
  SUBCASE("with the pump about to overheat") {
    bench.run("close(discharge); wait 10 s");
    lost = 15;
  }
  SUBCASE("with the standby pump locked out") {
    bench.run("switch_off(standby_breaker); close(standby_suction)");
    bench.run("as bob { hang_lock(standby_breaker); hang_lock(standby_suction) }");
  }
  SUBCASE("with the pump opened too soon") {
    bench.run(isolate + "open(drain); open(vent); wait 20 s; as ann { remove_seal(pump) }");
    lost = 55;
  }
  follow_hints(bench, "ann");
  CHECK(bench.simulation().score() == 100 - lost);
  CHECK(has_passed(bench) == (lost <= 30));
  CHECK(hint_for(bench, "ann").advice.starts_with("The exercise is"));
}

TEST_CASE("a hint is for the asker's body, or says whose step it is") {
  Bench bench{bundled_scenario("pump_seal")};
  bench.run("announce_shutdown(pump); start_motor(standby_contactor); switch_off(breaker)");
  bench.run(
      "close(discharge); close(suction); as ann { hang_lock(breaker); hang_lock(discharge); hang_lock(suction) }");
  const HintAnswer own = hint_for(bench, "bob");
  CHECK((own.statement.starts_with("hang_lock(") && own.body.empty()));
  const HintAnswer other = hint_for(bench, "ann");
  CHECK((other.statement == own.statement && other.body == "bob" && other.advice.starts_with("Tell Bob")));
  CHECK(answered(hint(bench.simulation(), on_threads())).statement == "as bob { " + own.statement + " }");
}

TEST_CASE("hints find the hidden fault by tests, and are the same until a test has shown it") {
  std::map<std::string, std::string> second_hints;
  std::set<std::string> first_hints;
  std::set<std::string> repairs;
  for (const std::uint64_t seed : {0, 1, 3, 4, 6, 11}) {
    Bench bench{bundled_scenario("pump_fault"), {.seed = seed}};
    first_hints.insert(in_english(hint_for(bench, "ann")));
    // A blown fuse and a burnt coil both leave the contactor out.
    if (bench["fuse.blown or contactor.coil_burnt_out"] == 1) {
      bench.run("as ann { start_motor(contactor) }");
      second_hints[bench["fuse.blown"] == 1 ? "fuse" : "coil"] = in_english(hint_for(bench, "ann"));
    }
    for (const std::string& step : follow_hints(bench, "ann")) {
      if (step.starts_with("replace_") || step.starts_with("clean_")) repairs.insert(step);
    }
    CHECK((has_passed(bench) && bench.simulation().score() == 100));
  }
  CHECK(repairs.size() == 6);
  CHECK(first_hints.size() == 1);
  CHECK(second_hints.at("fuse") == second_hints.at("coil"));
  CHECK(mentions(second_hints.at("fuse"), "read_voltage(fuse.b)"));
}

TEST_CASE("a hint names no hazard or goal that the role does not see, and says when it has none to give") {
  Bench bench{R"(
    part Vat { input open = false; input cooled = false }
    /// It is full of acid.
    hazard Fumes(vat: Vat) when vat.open and not vat.cooled
    scenario Shop {
      vat: Vat
      action cool() { vat.cooled := true }
      action lift() { vat.open := true }
      goal secret: vat.cooled
      goal lid_off: vat.open
      role trainee { does cool, lift; sees lid_off; asks hint }
      role hasty { does lift; sees lid_off; asks hint }
    })"};
  const HintAnswer answer = hint_for(bench);
  CHECK(answer.statement == "cool()");
  for (const char* word : {"Fumes", "acid", "secret"}) CHECK(!mentions(in_english(answer), word));
  CHECK(hint_for(bench, "", "hasty").advice == "No safe step was found from here.");
  bench.run("lift()");
  CHECK(hint_for(bench).hazards.empty());
}

TEST_CASE("how to plans a procedure that is too long for its broad search") {
  Bench bench{R"(
    part Bolt { input tight = true }
    action loosen(bolt: Bolt) { bolt.tight := false }
    scenario Flange {
      for i in 1..30 { bolt[i]: Bolt }
      role fitter { does loosen; sees goals; asks how to }
      goal undone: all(not bolt.tight for bolt in Bolt)
    })"};
  const HowToAnswer answer = answered(how_to(bench.simulation(), "undone", asked_by(bench, "fitter")));
  CHECK(answer.steps.size() == 30);
  bench.run(in_english(answer));
  CHECK(bench.count(EventKind::kGoal) == 1);
}

}  // namespace
}  // namespace isqs
