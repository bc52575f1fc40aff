// The lockout library, and the two exercises that are built on it: the right procedure, and each kind of wrong one.

#include <doctest/doctest.h>

#include <cmath>
#include <set>
#include <string>

#include "bench.hpp"
#include "formats/model.hpp"

namespace isqs {
namespace {

using doctest::Approx;

constexpr double kAtmosphere = 101325;
constexpr double kBar = 1e5;

class Job : public Bench {
 public:
  explicit Job(std::string_view name, std::uint64_t seed = 0) : Bench(text_of(name), {.seed = seed}) {}

  void by(const std::string& body, const std::string& statements) { run("as " + body + " { " + statements + " }"); }
  std::string refusal(const std::string& body, const std::string& statements) {
    return attempt("as " + body + " { " + statements + " }").value_or(Error{}).open_message;
  }

  /// The hazards that have started and the reasons for which points were lost.
  std::set<std::string> mistakes() const {
    std::set<std::string> found;
    for (const Event& event : events()) {
      if ((event.kind == EventKind::kStart && event.hazard) || event.points < 0) found.insert(event.name);
    }
    return found;
  }
  std::string outcome() { return count(EventKind::kFinish) == 0 ? "" : events(EventKind::kFinish).front().name; }
  bool has_met(const std::string& goal) const { return count(EventKind::kGoal, goal) == 1; }

  void demonstrate() {
    simulation().start_demonstration("test");
    run("wait 2 min");
  }

 private:
  static std::string text_of(std::string_view name) {
    const Result<Model> model = load_bundled_model(name);
    REQUIRE_MESSAGE(static_cast<bool>(model), (model ? "" : model.error().message));
    return model->sources.main.text;
  }
};

using Mistakes = std::set<std::string>;

struct SealJob : Job {
  SealJob() : Job("pump_seal") { run("wait 5 s"); }

  void change_over() { by("ann", "announce_shutdown(pump); start_motor(standby_contactor); stop_motor(contactor)"); }
  void isolate() {
    change_over();
    by("ann", "switch_off(breaker); close(discharge); close(suction)");
  }
  void lock(const std::string& body) { by(body, "hang_lock(breaker); hang_lock(discharge); hang_lock(suction)"); }
  void unlock(const std::string& body) {
    by(body, "remove_lock(breaker); remove_lock(discharge); remove_lock(suction)");
  }
  void lock_out() {
    isolate();
    lock("ann");
    lock("bob");
  }
  void drain() { by("bob", "open(drain); open(vent); wait 20 s"); }
  void verify() { by("ann", "try_start(contactor); test_dead(breaker)"); }
  void change_seal() {
    lock_out();
    drain();
    verify();
    by("bob", "remove_seal(pump); fit_seal(pump)");
  }
  void hand_back() {
    by("ann", "inspect(pump)");
    unlock("ann");
    unlock("bob");
  }
  void prime() { by("bob", "close(drain); open(suction); close(vent)"); }
};

TEST_CASE_FIXTURE(SealJob, "seal: left alone, the duty pump feeds the process and drips") {
  run("wait 1 h");
  // The pump's 3 bar at its speed, less the 1.5 bar between the tanks, drives the flow through it and three valves.
  const double lift = 3 * std::pow((*this)["pump.relative_speed"], 2) - 1.5 - 0.02;
  CHECK((*this)["consumer.flow"] * 1e3 == Approx(std::sqrt(lift / (3 / 100.0 + 2 / 100.0 + 1 / 400.0))).epsilon(0.01));
  CHECK((*this)["seal.drip"] > 1e-6);
  CHECK(mistakes().empty());
}

TEST_CASE_FIXTURE(SealJob, "seal: the demonstration meets every goal in order, and scores 100") {
  demonstrate();
  const std::vector<GoalInfo> goals = simulation().goals();
  CHECK(std::ranges::equal(events(EventKind::kGoal), goals, {}, &Event::name, &GoalInfo::name));
  CHECK(mistakes().empty());
  CHECK(outcome() == "passed");
  CHECK(simulation().score() == 100);
  CHECK((*this)["seal.drip"] == 0);
}

TEST_CASE_FIXTURE(SealJob, "seal: a lock holds its handle, and comes off only by its owner") {
  CHECK(refusal("ann", "hang_lock(breaker)").starts_with("the hasp closes only"));
  lock_out();
  CHECK(refusal("ann", "hang_lock(breaker)") == "your lock is on it already");
  unlock("ann");
  CHECK(refusal("ann", "remove_lock(breaker)").starts_with("that is not your lock"));
  CHECK(refusal("ann", "switch_on(breaker)") == "it is locked");
  CHECK(refusal("ann", "open(suction)") == "the valve is locked");
  CHECK(refusal("ann", "announce_restart(pump)") == "there are still locks on it");
  CHECK(attempt("breaker.closed := true"));
  unlock("bob");
  by("ann", "switch_on(breaker); open(suction)");
}

TEST_CASE_FIXTURE(SealJob, "seal: isolation traps pressure, and opening on it fails the exercise") {
  lock_out();
  verify();
  CHECK((*this)["gauge.reading"] > kAtmosphere + kBar);
  by("bob", "remove_seal(pump)");
  CHECK(mistakes().contains("SuddenDecompression"));
  CHECK(outcome() == "failed");
}

TEST_CASE_FIXTURE(SealJob, "seal: draining is no leak, and needs the vent") {
  lock_out();
  by("bob", "open(drain); wait 20 s");
  CHECK((*this)["accumulator is Empty"] == 1);
  CHECK((*this)["pump.fill"] > 0.9);
  CHECK(!has_met("drained"));
  SUBCASE("vented") {
    drain();
    CHECK((*this)["pump.fill"] < 0.01);
    CHECK(has_met("drained"));
    CHECK(mistakes().empty());
  }
  SUBCASE("opened while full") {
    verify();
    by("bob", "remove_seal(pump)");
    CHECK(mistakes() == Mistakes{"Leak", "spilt water from an open joint"});
  }
}

TEST_CASE_FIXTURE(SealJob, "seal: a passing valve builds the pressure up again, and a stuck gauge hides that") {
  run("suction.seat_wear := 0.001");
  lock_out();
  drain();
  verify();
  SUBCASE("with the drain left open") {
    by("bob", "wait 1 h; remove_seal(pump)");
    CHECK(has_met("seal_out"));
    CHECK(mistakes().empty());
  }
  SUBCASE("with the drain shut again") {
    run("gauge.stuck := true");
    by("bob", "close(drain); close(vent); wait 1 h");
    // The seat passes 10 mL/s at 1 bar, and has only the old seal's 2 mL/s to make up.
    CHECK((*this)["pump.a.p"] == Approx(kAtmosphere + (2 - 0.2 * 0.2) * kBar).epsilon(1e-3));
    CHECK((*this)["gauge.reading"] == Approx(kAtmosphere).epsilon(0.01));
    by("bob", "remove_seal(pump)");
    CHECK(mistakes().contains("SuddenDecompression"));
    CHECK(outcome() == "failed");
  }
}

TEST_CASE_FIXTURE(SealJob, "seal: one technician's locks do not protect the other") {
  isolate();
  lock("ann");
  drain();
  verify();
  by("bob", "remove_seal(pump)");
  CHECK(!has_met("locked"));
  CHECK(mistakes().contains("UnprotectedWork"));
}

TEST_CASE_FIXTURE(SealJob, "seal: the stop button isolates nothing") {
  change_over();
  by("ann", "close(discharge); close(suction)");
  drain();
  SUBCASE("the meter shows it") { CHECK(refusal("ann", "test_dead(breaker)") == "it is live"); }
  SUBCASE("the shaft turns under somebody's hands") {
    by("bob", "remove_seal(pump)");
    by("ann", "start_motor(contactor)");
    CHECK(mistakes().contains("Entanglement"));
    CHECK(outcome() == "failed");
  }
}

TEST_CASE_FIXTURE(SealJob, "seal: verifying finds a welded breaker and a dead meter, and skipping it costs") {
  lock_out();
  drain();
  SUBCASE("welded") {
    run("breaker.welded[1] := true");
    CHECK(refusal("ann", "test_dead(breaker)") == "it is live");
  }
  SUBCASE("dead meter") {
    run("meter.dead := true");
    CHECK(refusal("ann", "test_dead(breaker)") == "the tester shows nothing on a live terminal");
  }
  SUBCASE("skipped") {
    by("bob", "remove_seal(pump)");
    CHECK(mistakes() == Mistakes{"opened the pump without verifying the isolation"});
  }
  CHECK(!has_met("verified"));
}

TEST_CASE_FIXTURE(SealJob, "seal: a careless shutdown costs points") {
  SUBCASE("the standby pump is not started") {
    by("ann", "announce_shutdown(pump); stop_motor(contactor)");
    CHECK(mistakes() == Mistakes{"LossOfSupply", "the process lost its water"});
  }
  SUBCASE("the operators are not told, and start the pump again") {
    by("ann", "start_motor(standby_contactor); stop_motor(contactor); wait 20 s");
    CHECK((*this)["pump.turning"] == 1);
    CHECK(count(EventKind::kGoal) == 0);
  }
  SUBCASE("the valve is shut on a running pump") {
    by("ann", "start_motor(standby_contactor); close(discharge); wait 30 s");
    CHECK(mistakes() == Mistakes{"DeadHeading", "ran the pump against a shut valve"});
  }
  SUBCASE("the drain is opened on the live line") {
    change_over();
    by("ann", "open(drain)");
    CHECK(mistakes() == Mistakes{"the drain was open while the pump was not isolated"});
  }
}

TEST_CASE_FIXTURE(SealJob, "seal: a careless return to service costs points, or the new seal") {
  change_seal();
  SUBCASE("not inspected") {
    by("ann", "remove_lock(breaker)");
    CHECK(mistakes() == Mistakes{"took a lock off before inspecting the pump"});
  }
  SUBCASE("not primed") {
    hand_back();
    by("ann", "switch_on(breaker); announce_restart(pump); start_motor(contactor)");
    CHECK(mistakes().contains("DryRunning"));
    CHECK(outcome() == "failed");
  }
  SUBCASE("not announced") {
    hand_back();
    prime();
    by("ann", "open(discharge); switch_on(breaker); start_motor(contactor)");
    CHECK(mistakes() == Mistakes{"started the pump without telling the operators"});
  }
  SUBCASE("with too many mistakes") {
    unlock("ann");
    unlock("bob");
    by("ann", "open(suction); inspect(pump)");
    prime();
    by("ann", "open(discharge); switch_on(breaker); announce_restart(pump); start_motor(contactor)");
    by("ann", "stop_motor(standby_contactor)");
    CHECK(simulation().score() == 100 - 6 * 5 - 5);
    CHECK(outcome() == "failed");
  }
}

TEST_CASE("fault: the seeds give six faults, and the instruments tell which") {
  std::set<std::string> repairs;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Job job("pump_fault", seed);
    job.demonstrate();
    CHECK(job.outcome() == "passed");
    CHECK(job.simulation().score() == 100);
    for (const Event& done : job.events(EventKind::kDone)) {
      if (done.name.starts_with("replace_") || done.name == "clean_strainer") repairs.insert(done.name);
    }
  }
  CHECK(repairs.size() == 6);
}

TEST_CASE("fault: guessing costs points, and live work gives a shock") {
  Job job("pump_fault");
  const std::string sound = job["fuse.blown"] == 1 ? "replace_motor(motor)" : "replace_fuse(fuse)";
  job.by("ann", "start_motor(contactor); stop_motor(contactor)");
  SUBCASE("a sound part") {
    job.by("ann", "switch_off(breaker); close(suction); close(discharge); for it in Lockable { hang_lock(it) }");
    job.by("ann", sound);
    CHECK(job.mistakes() == Mistakes{"replaced a sound part"});
    CHECK(!job.has_met("repaired"));
  }
  SUBCASE("live") {
    job.by("ann", "replace_fuse(fuse)");
    CHECK(job.mistakes().contains("Shock"));
    CHECK(job.outcome() == "failed");
  }
  SUBCASE("with the valves open") {
    job.by("ann", "switch_off(breaker); hang_lock(breaker); clean_strainer(strainer)");
    CHECK(job.mistakes().contains("Leak"));
    CHECK(job.mistakes().contains("worked without locking out"));
  }
}

TEST_CASE("the paper's scenarios score their demonstrations 100, and hazards less") {
  for (const char* name : {"pipeline", "tank", "ignition"}) {
    Job job(name);
    job.demonstrate();
    job.run("wait 20 min");
    CHECK(job.simulation().score() == 100);
  }
  Job job("pipeline");
  job.run("wait 10 s; close(outlet); close(inlet); disconnect pipe");
  CHECK(job.simulation().score() == 50);
}

}  // namespace
}  // namespace isqs
