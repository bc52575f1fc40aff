// The scenarios whose people act by themselves.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "bench.hpp"

namespace isqs {
namespace {

using doctest::Approx;

/// A bundled scenario with members added, and with the reason for its finish at hand.
struct Scene : Bench {
  Scene(const std::string& file, const std::string& name, const std::string& members = "", std::uint64_t seed = 0)
      : Bench(fmt::format("import {}\nscenario Scene extends {} {{\ndiscrete over = false\n"
                          "on finish {{ over := true }}\n{}\n}}",
                          file, name, members),
              {.seed = seed}) {}

  void run_to_finish() { run("wait until over within 10 min"); }
  void demonstrate() { simulation().start_demonstration("script"); }
  bool passed() const { return count(EventKind::kFinish, "passed") == 1; }
  double time_of(EventKind kind, const std::string& name) const {
    const std::vector<Event> found = events(kind, name);
    REQUIRE_MESSAGE(!found.empty(), name);
    return found.front().time;
  }
};

/// Counts the instants at which a valve turns with no hand on its wheel.
const std::string kUntouched = R"(
  discrete untouched = 0
  discrete turning = 0
  every 0.25 s {
    for site in ValveSite {
      if site.valve.opening > 0 and site.valve.opening < 1 {
        turning := turning + 1
        if all(norm(arm.hand - site.centre) > 1 mm for arm in Arm) { untouched := untouched + 1 }
      }
    }
  })";

TEST_CASE("seal_crew: two virtual technicians change the seal, with their own hands") {
  Scene scene{"seal_crew", "SealCrew", kUntouched};
  scene.run("order ann { electrical_side() }");
  scene.run_to_finish();
  CHECK(scene.passed());
  CHECK(scene["score"] == 100);
  CHECK(scene["seal.drip"] == 0);
  CHECK(scene.count(EventKind::kDone, "hang_lock") == 6);
  CHECK(scene.count(EventKind::kFailed) == 0);
  // Four valves go one way and back, in 3 s each.
  CHECK(scene["turning"] == 8 * 3 / 0.25);
  CHECK(scene["untouched"] == 0);
}

TEST_CASE("seal_crew: Bob does not open the pump without Ann's locks") {
  Scene scene{"seal_crew", "SealCrew"};
  scene.run(R"(as ann {
    announce_shutdown(pump); press_start(standby_contactor); press_stop(contactor); throw_off(breaker)
  }
  wait 10 min)");
  CHECK(scene["breaker.locks + suction.locks + discharge.locks"] == 3);
  CHECK(scene["drain.opening"] == 0);
  CHECK(scene["pump.opened"] == 0);
}

TEST_CASE("seal_crew: Bob learns of a shut valve only by seeing it, and opens it again") {
  Scene scene{"seal_crew", "SealCrew"};
  scene.run("order ann { electrical_side() }");
  std::string valve;
  std::string moment;
  SUBCASE("the drain") { std::tie(valve, moment) = std::pair("drain", "counts_on(bob, drain)"); }
  SUBCASE("the vent") { std::tie(valve, moment) = std::pair("vent", "counts_on(bob, vent)"); }
  SUBCASE("the suction valve") { std::tie(valve, moment) = std::pair("suction", "counts_on(bob, suction)"); }
  SUBCASE("the discharge valve") { std::tie(valve, moment) = std::pair("discharge", "counts_on(bob, discharge)"); }
  scene.run(fmt::format("wait until {0} and not in_view(bob, {1}) within 5 min; {1}.opening := 0", moment, valve));
  const double shut = scene.time();
  scene.run(fmt::format("wait until in_view(bob, {}) within 1 min", valve));
  const double seen = scene.time();
  scene.run_to_finish();
  CHECK(seen > shut);
  CHECK(scene.time_of(EventKind::kEmit, "found_shut") == Approx(seen));
  CHECK(scene.passed());
  CHECK(scene["score"] == 100);
}

TEST_CASE("seal_crew: the job is done whenever an open valve is shut") {
  for (const char* valve : {"drain", "vent", "suction", "discharge"}) {
    for (const double delay : {0.5, 4.0, 9.0, 15.0}) {
      INFO(std::string(valve), " after ", delay, " s");
      Scene scene{"seal_crew", "SealCrew"};
      scene.run("order ann { electrical_side() }");
      scene.run(fmt::format("wait until counts_on(bob, {0}); wait {1} s; {0}.opening := 0", valve, delay));
      scene.run_to_finish();
      CHECK(scene.passed());
    }
  }
}

TEST_CASE("seal_crew: the demonstration passes") {
  Scene scene{"seal_crew", "SealCrew"};
  scene.demonstrate();
  scene.run_to_finish();
  CHECK(scene.count(EventKind::kEmit, "found_shut") == 1);
  CHECK(scene["score"] == 100);
}

TEST_CASE("lodge: the waiter keeps the glasses filled, and spills nothing") {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    Scene scene{"lodge", "Lodge", "", seed};
    scene.run("wait 10 min; wait until all(not p.hands for p in Person) within 5 min");
    // A draught is half a glass, and comes within a minute of the last while there is any.
    CHECK(scene["refills"] >= 16);
    CHECK(scene["min(guest.drunk for guest in Guest)"] >= 8 * 0.15e-3);
    CHECK(scene["sum(v.content for v in Vessel) + sum(g.drunk for g in Guest) - drawn"] / 2.2e-3 == Approx(1));
    CHECK(scene.count(EventKind::kStart, "Neglect") == 0);
    CHECK(scene.count(EventKind::kFailed) == 0);
  }
}

TEST_CASE("lodge: the waiter refills the glass that is empty, and no other") {
  Scene scene{"lodge", "Lodge"};
  scene.run("for guest in Guest { dismiss guest }; wait 1 min");
  CHECK(scene["refills"] == 0);
  scene.run("glass[3].content := 0; wait 1 min");
  CHECK(scene["refills"] == 1);
  CHECK(scene["glass[3].content / 1 L"] == Approx(0.3));
  CHECK(scene["jug.content / 1 L"] == Approx(0.7));
  CHECK(scene["norm(waiter.position - station.position)"] == Approx(0));
}

TEST_CASE("lodge: with the waiter sent away, every guest goes dry") {
  Scene scene{"lodge", "Lodge"};
  scene.run("dismiss waiter; wait 5 min");
  CHECK(scene["sum(guest.drunk for guest in Guest) / 1 L"] == Approx(4 * 0.3));
  CHECK(scene.count(EventKind::kStart, "Neglect") == 4);
}

TEST_CASE("lodge: in the demonstration a guest leaves her chair and comes back") {
  Scene scene{"lodge", "Lodge"};
  scene.demonstrate();
  scene.run("wait until beside(cleo, stove) within 1 min; wait until cleo.seated within 1 min; wait 4 min");
  CHECK(scene["norm(cleo.position - chair[3].position)"] == Approx(0));
  CHECK(scene.count(EventKind::kGoal, "round_served") == 1);
}

TEST_CASE("checkpoint: the standing orders decide the outcome") {
  Scene scene{"checkpoint", "Checkpoint"};
  const std::string cover = "order ann when stranger.armed { take_cover() }\n";
  const std::string alarm = "order bob when stranger.armed { raise_alarm() }\n";
  const auto check = [&](int wounded, const std::string& conduct, double score) {
    scene.run_to_finish();
    CHECK(scene["count(guard.wounded for guard in Guard)"] == wounded);
    CHECK(scene["stranger is " + conduct] == 1);
    CHECK(scene["score"] == score);
    CHECK(scene.passed() == (score == 100));
  };
  SUBCASE("none") { check(1, "Fleeing", -80); }
  SUBCASE("the alarm") {
    scene.run(alarm);
    check(1, "Fleeing", -80);
  }
  SUBCASE("cover") {
    scene.run(cover);
    check(0, "Fleeing", 20);
  }
  SUBCASE("both") {
    scene.run(cover + alarm);
    check(0, "Surrendered", 100);
  }
  SUBCASE("the demonstration") {
    scene.demonstrate();
    check(0, "Surrendered", 100);
  }
  SUBCASE("standing behind the sandbags is not enough") {
    scene.run(alarm + "order ann when stranger.armed { walk_to(cover, quickly) }");
    check(1, "Fleeing", -80);
  }
  SUBCASE("too slowly") {
    scene.run(alarm + "order ann when stranger.armed { walk_to(cover, slowly); crouch() }");
    check(1, "Fleeing", -80);
  }
}

}  // namespace
}  // namespace isqs
