#include "cognition/how_to.hpp"

#include "asking.hpp"

namespace isqs {
namespace {

using Ending = HowToAnswer::Verdict;

/// The plan, which is then carried out to see that it is safe.
std::string plan_for(Bench& bench, const std::string& goal, const Inquiry& inquiry = {}) {
  const HowToAnswer answer = answered(how_to(bench.simulation(), goal, inquiry));
  const std::string script = in_english(answer);
  REQUIRE_MESSAGE(answer.verdict == Ending::kFound, script);
  const auto hazards = [&] { return std::ranges::count(bench.events(EventKind::kStart), true, &Event::hazard); };
  const auto before = hazards();
  bench.run(script + "wait 1 min");
  CHECK(hazards() == before);
  return script;
}

const std::string kCooker = R"(
  part Cooker {
    input burning = true
    input venting = false
    input opened = false
    input pried = false
    var pressure = 3 bar
    der(pressure) = if venting and not burning then -0.01 bar/s else 0
    mode Whole { when pried -> Cracking }
    mode Cracking { after 20 s -> Cracked }
    mode Cracked { }
  }
  hazard Scalding(pot: Cooker) when pot.opened and not pot.pried and pot.pressure > 1.2 bar
  hazard Implosion(pot: Cooker) when not pot.opened and pot.pressure < 1.1 bar
  hazard Damage(pot: Cooker) when pot is Cracked
  scenario Kitchen {
    cooker: Cooker
    action pry() { cooker.pried := true; cooker.opened := true }
    action unbolt() { cooker.opened := true }
    action vent() { requires not cooker.burning; cooker.venting := true }
    action stop_burner() { cooker.burning := false }
    action stir() { while true { wait 1 min } }
    goal lid_off: present(cooker) and cooker.opened
    role child { does pry, unbolt; sees goals; asks how to }
  })";

TEST_CASE("the pipe comes out in a safe order") {
  Bench bench{bundled_scenario("pipeline")};
  bench.run("wait 1 min");
  const std::string on_three = in_english(answered(how_to(bench.simulation(), "pipe_disconnected", on_threads())));
  const std::string script = plan_for(bench, "pipe_disconnected");
  CHECK(script == on_three);
  CHECK(script.starts_with("close(inlet)\n"));
  CHECK(script.ends_with("disconnect pipe\n"));
  CHECK(bench.count(EventKind::kGoal) == 1);
  CHECK(answered(how_to(bench.simulation(), "pipe_disconnected", {})).steps.empty());
}

TEST_CASE("trapped pressure is let off before the pipe comes out") {
  Bench bench{bundled_scenario("pipeline")};
  bench.run("wait 1 min; close(outlet); close(inlet)");
  CHECK(plan_for(bench, "pipe_disconnected").starts_with("open(outlet)\n"));
  CHECK(bench.count(EventKind::kGoal) == 1);
}

TEST_CASE("the servo-valve comes out by its own action, and the demonstration is not waited for") {
  Bench bench{bundled_scenario("tank")};
  Simulation shown = bench.simulation();
  shown.start_demonstration("tutor");
  CHECK(in_english(answered(how_to(shown, "servo_removed", {}))) == "remove_servo_valve()\n");
  bench.run("wait 10 min");
  CHECK(plan_for(bench, "servo_removed") == "remove_servo_valve()\n");
  CHECK(bench.count(EventKind::kGoal) == 1);
}

TEST_CASE("a plan waits for a narrow window, and shuns a hazard that comes later") {
  Bench bench{kCooker};
  CHECK(plan_for(bench, "lid_off") == "stop_burner()\nvent()\nwait 181 s\nunbolt()\n");
}

TEST_CASE("a search that finds nothing says why") {
  Bench bench{kCooker};
  CHECK(answered(how_to(bench.simulation(), "lid_off", asked_by(bench, "child"))).verdict == Ending::kNoWay);
  const HowToAnswer stopped = answered(how_to(bench.simulation(), "lid_off", stopped_after(20)));
  CHECK((stopped.verdict == Ending::kStopped && stopped.steps.empty()));
  CHECK(mentions(how_to(bench.simulation(), "lid_of", {}).error().message, "`how to lid_off`"));
  CHECK(!how_to(bench.simulation(), "cooker.pressure < 2 bar", asked_by(bench, "child")));

  Bench endless{"discrete n: Int = 0; action add_one() { n := n + 1 }"};
  CHECK(answered(how_to(endless.simulation(), "n < 0", {})).verdict == Ending::kOutOfBudget);
}

TEST_CASE("arguments are tried, and goals are met in their order") {
  Bench bench{R"(
    enum Way { left, right }
    part Dial { discrete way: Way = left; discrete notch: Int = 0 }
    action turn(dial: Dial, way: Way, notch: Int = 1 in 0..3) { dial.way := way; dial.notch := notch }
    scenario Safe {
      a: Dial; b: Dial
      goal primed: b.way == right and b.notch == 1
      goal cracked after primed: a.notch == 3 and a.way == left
    })"};
  CHECK(plan_for(bench, "cracked") == "turn(b, right)\nturn(a, left, 3)\n");
}

TEST_CASE("an argument may have a reciprocal unit") {
  Bench bench{"discrete rate = 0 Hz; action tune(to: 1/s in 0..4 Hz) { rate := to }"};
  CHECK(plan_for(bench, "rate > 3.5 Hz") == "tune(4 s^-1)\n");
}

TEST_CASE("parts are put back and connected") {
  Bench bench{R"(
    connector Pin { potential v: V rests 0; flow i: A }
    part Socket { port a: Pin; a.v = 12 V }
    part Lamp { port a: Pin; a.v = 6 ohm * a.i }
    scenario Room { socket: Socket; absent lamp: Lamp })"};
  CHECK(plan_for(bench, "lamp.a.i > 1 A") == "add lamp\nconnect socket.a, lamp.a\n");
}

TEST_CASE("a hazard within an instant counts, and one that comes anyway does not") {
  Bench bench{R"(
    part Gate { input up = false; input forced = false; input oiled = false }
    hazard Squeal(gate: Gate) when gate.forced
    hazard Nightfall(gate: Gate) when time > 5 min
    scenario Yard {
      gate: Gate
      action force() { gate.forced := true; gate.up := true; gate.forced := false }
      action oil() { gate.oiled := true }
      action lift() { requires gate.oiled; gate.up := true }
    })"};
  CHECK(plan_for(bench, "gate.up") == "oil()\nlift()\n");
}

TEST_CASE("a long plan is found among many steps that lead nowhere") {
  Bench bench{R"(
    part Latch { input up = false }
    part Lamp { input on = false }
    action light(lamp: Lamp) { lamp.on := not lamp.on }
    scenario Vault {
      for i in 1..8 { latch[i]: Latch }
      for i in 1..10 { lamp[i]: Lamp }
      action lift(i: Int in 1..8) { requires i == 1 or latch[max(1, i - 1)].up; latch[i].up := true }
    })"};
  CHECK(std::ranges::count(plan_for(bench, "latch[8].up"), '\n') == 8);
}

}  // namespace
}  // namespace isqs
