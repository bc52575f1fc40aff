#include <doctest/doctest.h>
#include <fmt/core.h>

#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "bench.hpp"
#include "formats/model.hpp"

namespace isqs {
namespace {

using doctest::Approx;

constexpr double kAtmosphere = 101325;

std::string bundled(std::string_view name) {
  const Result<Model> model = load_bundled_model(name);
  REQUIRE_MESSAGE(static_cast<bool>(model), (model ? "" : model.error().message));
  return model->sources.main.text;
}

int hazards(Bench& bench) {
  return bench.count(EventKind::kStart, "Leak") + bench.count(EventKind::kStart, "SuddenDecompression") +
         bench.count(EventKind::kStart, "Overflow");
}

TEST_CASE("pipeline: with the inlet shut first, the pipe comes out safely and goes back") {
  Bench bench{bundled("pipeline")};
  // Two valves of 5 L/s and a pipe of 19.63 L/s share 2 atm.
  const double flow = 1e-3 * std::sqrt(2 * 1.01325 / (2 / 25.0 + 1 / (19.635 * 19.635)));
  bench.run("wait 10 s");
  CHECK(bench["pipe.q"] / flow == Approx(1).epsilon(1e-3));
  bench.run("close(inlet); close(outlet)");
  CHECK(bench["pipe.p"] == Approx(kAtmosphere));
  SUBCASE("disconnected") { bench.run("disconnect pipe; wait 1 min; reconnect pipe"); }
  SUBCASE("one end at a time") { bench.run("disconnect pipe.b; wait 1 s; disconnect pipe.a; reconnect pipe"); }
  SUBCASE("removed") {
    bench.run("remove pipe; wait 1 min; add pipe; connect inlet.b, pipe.a; connect pipe.b, outlet.a");
  }
  bench.run("open(inlet); open(outlet); wait 10 s");
  CHECK(bench["pipe.q"] / flow == Approx(1).epsilon(1e-3));
  CHECK(bench.count(EventKind::kGoal, "pipe_disconnected") == 1);
  CHECK(hazards(bench) == 0);
}

TEST_CASE("pipeline: with the outlet shut first, the trapped pressure escapes once") {
  Bench bench{bundled("pipeline")};
  bench.run("wait 10 s; close(outlet); close(inlet); wait 1 h");
  CHECK(bench["pipe.p"] == Approx(3 * kAtmosphere));
  SUBCASE("disconnected") { bench.run("disconnect pipe; assert active(SuddenDecompression)"); }
  SUBCASE("at one end") { bench.run("disconnect pipe.b; assert active(SuddenDecompression)"); }
  SUBCASE("removed") { bench.run("remove pipe; wait 1 min; add pipe"); }
  bench.run("wait 5 s; assert not active(SuddenDecompression)");
  CHECK(bench["pipe.p"] == Approx(kAtmosphere));
  CHECK(bench.count(EventKind::kStart, "SuddenDecompression") == 1);
}

TEST_CASE("pipeline: trapped pressure can be let off through the outlet") {
  Bench bench{bundled("pipeline")};
  bench.run("wait 10 s; close(outlet); close(inlet); open(outlet); close(outlet); disconnect pipe; wait 1 s");
  CHECK(hazards(bench) == 0);
}

TEST_CASE("pipeline: an open joint leaks for as long as the inlet is open") {
  Bench bench{bundled("pipeline")};
  SUBCASE("both ends") { bench.run("wait 10 s; disconnect pipe"); }
  SUBCASE("the inlet end") { bench.run("wait 10 s; disconnect pipe.a"); }
  SUBCASE("the outlet end") { bench.run("wait 10 s; disconnect pipe.b"); }
  bench.run("wait 1 min; assert active(Leak); close(inlet); wait 5 s; assert not active(Leak)");
  bench.run("open(inlet); assert active(Leak); reconnect pipe; wait 1 min; assert not active(Leak)");
  CHECK(bench["pipe.p"] == Approx(2 * kAtmosphere));
}

TEST_CASE("tank: the level goes from any setpoint to any other in ten minutes") {
  Bench bench{bundled("tank")};
  CHECK(bench["tank.level"] == Approx(0.5));
  for (const double setpoint : {1.0, 1.5, 0.5, 1.5, 1.2, 0.7}) {
    bench.run(fmt::format("controller.setpoint := {} m; wait 10 min", setpoint));
    CHECK(std::abs(bench["tank.level"] / setpoint - 1) < 0.02);
  }
  CHECK(hazards(bench) == 0);
}

TEST_CASE("tank: the servo-valve comes out of a drained tank, and works when it is back") {
  Bench bench{bundled("tank")};
  bench.run("wait 10 min");
  SUBCASE("drained on the way") { bench.run("remove_servo_valve(); wait 1 min; reconnect servo"); }
  SUBCASE("drained before") { bench.run("drain_tank(); wait 1 min; remove_servo_valve(); refit_servo_valve()"); }
  SUBCASE("removed by hand") { bench.run("drain_tank(); remove servo; wait 1 min; refit_servo_valve()"); }
  CHECK(bench["tank.level"] < 0.01);
  CHECK(bench["time"] < 1200);
  bench.run("refill_tank(); wait 10 min");
  CHECK(bench["tank.level"] == Approx(1).epsilon(1e-3));
  CHECK(bench.count(EventKind::kAction, "drain_tank") == 1);
  CHECK(bench.count(EventKind::kGoal, "servo_removed") == 1);
  CHECK(hazards(bench) == 0);
}

TEST_CASE("tank: taking the servo-valve out under water leaks until the tank is dry") {
  Bench bench{bundled("tank")};
  bench.run("wait 10 min; disconnect servo; assert active(Leak(tank.bottom))");
  bench.run("close(inflow); wait until not active(Leak) within 30 min");
  CHECK(bench["tank.level"] < 1e-3);
  CHECK(bench.count(EventKind::kStart, "Leak") == 1);
}

TEST_CASE("tank: with the controller off, it overflows") {
  Bench bench{bundled("tank")};
  bench.run("controller.on := false; wait until active(Overflow) within 1 h");
  CHECK(bench["time"] == Approx(0.5 * 1.5 / (2e-3 * std::sqrt(2 * 1.01325))).epsilon(1e-3));
}

TEST_CASE("ignition: the key is held until the engine has made five turns") {
  Bench bench{bundled("ignition")};
  bench.run("start_engine()");
  // The speed rises to 28 rad/s with a lag of 0.39 s.
  CHECK(bench["time"] == Approx(10 * 3.1416 / 28 + 0.39).epsilon(0.02));
  CHECK(bench["key.position"] == 1);
  bench.run("wait 20 s");
  CHECK(bench["engine.speed / 1 rpm"] == Approx(800));
  CHECK(bench.attempt("start_engine()").value().reason == Reason::kActionFailed);
  bench.run("stop_engine(); start_engine()");
  CHECK(bench.count(EventKind::kStart, "StarterGrinding") == 0);
}

TEST_CASE("ignition: a fault keeps the engine from starting, and the key springs back") {
  for (const char* fault : {"engine.no_fuel := true", "starter.worn_out := true", "battery.corrosion := 1",
                            "coil.burnt_out := true", "disconnect battery.a", "remove starter"}) {
    CAPTURE(fault);
    Bench bench{bundled("ignition")};
    bench.run(fault);
    CHECK(bench.attempt("start_engine()").value().reason == Reason::kTimedOut);
    CHECK(bench["key.position"] == 1);
  }
}

TEST_CASE("ignition: holding the key too long grinds the starter") {
  Bench bench{bundled("ignition")};
  bench.run("key.position := 2; wait 5 s");
  CHECK(bench.count(EventKind::kStart, "StarterGrinding") == 1);
}

/// Statements that put back every part, and make every joint of the model that is open.
std::string reassembly(const std::string& model, const std::vector<std::string>& parts) {
  std::string statements;
  for (const std::string& part : parts) statements += fmt::format("if not present({0}) {{ add {0} }}; ", part);
  statements += "atomic { ";
  const std::size_t end = model.find("goal ");
  for (std::size_t at = model.find("connect ", model.rfind("scenario ")); at < end;
       at = model.find("connect ", at + 1)) {
    statements += model.substr(at, model.find('\n', at) - at) + "; ";
  }
  return statements + "}";
}

/// Does random things to the parts, at random times. No statement may fail, and `sane` must hold after each.
void meddle(const std::string& model, const std::vector<std::string>& parts, const std::vector<std::string>& operations,
            const std::string& sane) {
  std::vector<std::string> statements = operations;
  for (const std::string& part : parts) {
    statements.push_back(fmt::format("if present({0}) {{ disconnect {0} }}", part));
    statements.push_back(fmt::format("if present({0}) {{ disconnect {0}.a }}", part));
    statements.push_back(fmt::format("if present({0}) {{ remove {0} }}", part));
    statements.insert(statements.end(), 2, reassembly(model, parts));
  }
  const std::vector<double> waits{0, 0.003, 0.4, 2, 30, 200};
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    Bench bench{model};
    std::string history;
    for (int count = 0; count < 40; ++count) {
      const std::string& statement = statements[random() % statements.size()];
      const std::string step = fmt::format("{}; wait {} s\n", statement, waits[random() % waits.size()]);
      history += step;
      INFO(history);
      bench.run(step);
      REQUIRE(bench[sane] == 1);
    }
  }
}

std::vector<std::string> handling(const std::vector<std::string>& valves) {
  std::vector<std::string> operations;
  for (const std::string& valve : valves) {
    for (const char* form :
         {"start open({})", "start close({})", "{}.opening := 0", "{}.opening := 1", "{}.opening := 0.05"}) {
      operations.push_back(fmt::format("if present({}) {{ {} }}", valve, fmt::format(fmt::runtime(form), valve)));
    }
  }
  return operations;
}

TEST_CASE("no meddling stops the pipeline") {
  meddle(bundled("pipeline"), {"pipe", "inlet", "outlet"}, handling({"inlet", "outlet"}),
         "pipe.p > 0 and pipe.void > -1 mL and pipe.void < 1.01 * pipe.volume");
}

TEST_CASE("no meddling stops the tank") {
  std::vector<std::string> operations = handling({"inflow", "servo"});
  operations.insert(operations.end(),
                    {"controller.on := true", "controller.on := false", "disconnect controller", "reconnect controller",
                     "controller.setpoint := 0", "controller.setpoint := 2 m"});
  meddle(bundled("tank"), {"servo", "inflow", "drain"}, operations, "tank.level >= 0 and tank.level < 2.001 m");
}

TEST_CASE("no meddling stops the ignition") {
  meddle(bundled("ignition"), {"battery", "coil", "starter"},
         {"key.position := 0", "key.position := 1", "key.position := 2", "key.position := 2", "engine.no_fuel := true",
          "engine.no_fuel := false"},
         "engine.speed > -1 rpm and engine.speed < 1000 rpm");
}

TEST_CASE("no meddling stops a pumped loop, or makes water") {
  std::vector<std::string> operations = handling({"valve"});
  operations.insert(operations.end(),
                    {"if present(pump) { pump.on := true }", "if present(pump) { pump.on := false }"});
  meddle(R"(import hydraulics
    scenario Loop {
      tank: Tank(level = 1 m); pump: Pump(on = true); check: CheckValve; relief: ReliefValve(set_pressure = 2.5 bar)
      vessel: PressureTank(area = 0.1 m^2); pipe: Pipe(rise = 2 m); valve: Valve; drain: Drain
      connect tank.bottom, pump.a
      connect pump.b, check.a
      connect check.b, vessel.bottom, relief.a, pipe.a
      connect pipe.b, valve.a
      connect valve.b, tank.top
      connect relief.b, drain.a
    })",
         {"pump", "check", "pipe", "valve"}, operations,
         "tank.level >= 0 and tank.volume + vessel.volume - pipe.void < 1001 L + 3 mL/s * time");
}

}  // namespace
}  // namespace isqs
