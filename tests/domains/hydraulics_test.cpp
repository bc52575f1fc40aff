#include <doctest/doctest.h>

#include <cmath>
#include <numbers>
#include <string>

#include "bench.hpp"

namespace isqs {
namespace {

constexpr double kAtmosphere = 101325;
constexpr double kBar = 1e5;
constexpr double kLitre = 1e-3;
constexpr double kWeight = 1000 * 9.80665;
/// Of the default pipe, which is 5 m long.
constexpr double kBore = std::numbers::pi * 0.05 * 0.05 / 4;

std::string plant(const std::string& body) { return "import hydraulics\nscenario Plant {\n" + body + "\n}"; }

/// `middle`, between a source 2 bar over the atmosphere and a sink.
std::string line(const std::string& middle) {
  return plant("source: Reservoir(pressure = 2 barg); sink: Reservoir\n" + middle);
}

/// The same with one part, `it`.
std::string across(const std::string& part) {
  return line("it: " + part + "\nconnect source.a, it.a; connect it.b, sink.a");
}

doctest::Approx near(double value, double share = 1e-3) { return doctest::Approx(value).epsilon(share).scale(0); }

TEST_CASE("a valve passes its rating times its opening times the root of the drop") {
  Bench bench{across("Valve(rated_flow = 4 L/s)")};
  CHECK(bench["it.q"] == near(4 * kLitre * std::sqrt(2)));
  bench.run("it.opening := 0.25");
  CHECK(bench["it.q"] == near(kLitre * std::sqrt(2)));
  bench.run("sink.pressure := 6 barg");
  CHECK(bench["it.q"] == near(-2 * kLitre));
  bench.run("close(it)");
  CHECK(std::abs(bench["it.q"]) < 1e-12);
}

TEST_CASE("a worn seat lets water by, a blockage holds it back, and a lock stops the handwheel") {
  Bench bench{across("Valve(rated_flow = 4 L/s, opening = 0, seat_wear = 0.1)")};
  CHECK(bench["it.q"] == near(0.4 * kLitre * std::sqrt(2)));
  bench.run("open(it); it.blockage := 0.5; it.locked := true");
  CHECK(bench["it.q"] == near(2 * kLitre * std::sqrt(2)));
  CHECK(bench.attempt("close(it)").value().reason == Reason::kLocked);
}

TEST_CASE("two valves in series shut together, and a gauge shows the water between them") {
  Bench bench{line(R"(first: Valve; second: Valve; gauge: Gauge; meter: FlowMeter(rated_flow = 10 m^3/s)
    connect source.a, first.a; connect first.b, second.a, gauge.a; connect second.b, meter.a; connect meter.b, sink.a)")};
  CHECK(bench["gauge.reading"] == near(kAtmosphere + kBar));
  CHECK(bench["meter.reading"] == near(5 * kLitre));
  bench.run("close(second); close(first); source.pressure := 9 bar; wait 1 min");
  CHECK(bench["gauge.reading"] == near(kAtmosphere + 2 * kBar));
  bench.run("gauge.stuck := true; open(second)");
  CHECK(bench["gauge.reading"] == near(kAtmosphere + 2 * kBar));
  bench.run("gauge.stuck := false; gauge.drift := 0.5 bar");
  CHECK(bench["gauge.reading"] == near(kAtmosphere + 0.5 * kBar));
}

TEST_CASE("a check valve passes water one way, past its cracking pressure") {
  Bench bench{across("CheckValve(rated_flow = 10 L/s, cracking_pressure = 1 bar)")};
  CHECK(bench["it.q"] == near(10 * kLitre));
  bench.run("sink.pressure := 6 barg");
  CHECK(bench["it.q"] == 0);
  bench.run("it.stuck_open := true");
  CHECK(bench["it.q"] == near(-20 * kLitre));
  bench.run("it.stuck_open := false; sink.pressure := 1 atm; it.stuck_shut := true");
  CHECK(bench["it.q"] == 0);
}

TEST_CASE("a relief valve lifts over its set pressure, and reseats") {
  Bench bench{across("ReliefValve(rated_flow = 10 L/s, set_pressure = 3 bar)")};
  CHECK(bench["it.q"] == 0);
  bench.run("ramp source.pressure to 3.25 barg over 1 s");
  CHECK(bench["it.q"] == near(5 * kLitre));
  bench.run("ramp source.pressure to 2 barg over 1 s");
  CHECK(bench["it.q"] == 0);
}

TEST_CASE("the water in a pipe gathers speed as a hyperbolic tangent, up to Darcy's flow") {
  Bench bench{across("Pipe(length = 20 m, wave_speed = 10 km/s)")};
  const double speed = std::sqrt(2 * 2 * kBar * 0.05 / (0.02 * 20 * 1000));
  const double acceleration = 2 * kBar / (1000 * 20);
  bench.run("wait 0.5 s");
  CHECK(bench["it.q"] == near(kBore * speed * std::tanh(0.5 * acceleration / speed), 3e-3));
  bench.run("wait 20 s");
  CHECK(bench["it.q"] == near(kBore * speed));
  CHECK(bench["it.p"] == near(kAtmosphere + kBar));
}

TEST_CASE("a riser that is capped stands at the hydrostatic pressure") {
  Bench bench{line(
      "it: Pipe(rise = 4 m); cap: Cap; connect source.a, it.a; connect it.b, cap.a; end: Cap; connect sink.a, end.a")};
  bench.run("wait 5 s");
  CHECK(bench["cap.a.p"] == near(kAtmosphere + 2 * kBar - 4 * kWeight));
  CHECK(bench.count(EventKind::kStart, "Leak") == 0);
}

TEST_CASE("a valve that slams meets Joukowsky's surge") {
  Bench bench{line(R"(pipe: Pipe; valve: Valve(rated_flow = 1 L/s)
    connect source.a, pipe.a; connect pipe.b, valve.a; connect valve.b, sink.a)")};
  bench.run("wait 10 s");
  const double speed = bench["pipe.q"] / kBore;
  const double before = bench["pipe.p"];
  bench.run("valve.opening := 0");
  CHECK(bench["valve.a.p"] - before == near(1000 * 1000 * speed));
  bench.run("wait 10 s");
  CHECK(bench["pipe.p"] == near(kAtmosphere + 2 * kBar));
}

TEST_CASE("behind a valve that slams the water parts, and does not go into tension") {
  Bench bench{
      line("pipe: Pipe; valve: Valve; connect source.a, valve.a; connect valve.b, pipe.a; connect pipe.b, sink.a")};
  bench.run("wait 10 s; valve.opening := 0; wait 20 ms; assert pipe is Cavitating");
  CHECK(bench["pipe.p"] == near(2300));
  CHECK(bench["valve.b.p"] > -1);
  bench.run("wait 1 min; assert pipe is Full");
  CHECK(bench["pipe.p"] == near(kAtmosphere));
}

TEST_CASE("a sloping pipe that is open at its foot gives its own volume and no more") {
  Bench bench{plant(R"(pipe: Pipe(rise = -2 m); bucket: Tank(area = 0.1 m^2); cap: Cap
    connect pipe.b, bucket.top; connect bucket.bottom, cap.a)")};
  bench.run("wait until pipe is Drained within 1 min; wait 10 s");
  CHECK(bench["bucket.volume"] == near(5 * kBore, 0.01));
}

TEST_CASE("a tank drains by Torricelli's law, and stays empty") {
  Bench bench{plant(
      R"(tank: Tank(level = 1 m, rated_flow = 100 m^3/s); valve: Valve(rated_flow = 20 L/s); drain: Drain(rated_flow = 100 m^3/s)
    connect tank.bottom, valve.a; connect valve.b, drain.a)")};
  const double rate = 20 * kLitre * std::sqrt(kWeight / kBar);
  bench.run("wait 100 s");
  CHECK(bench["tank.level"] == near(std::pow(1 - rate * 100 / 2, 2)));
  bench.run("wait until tank is Empty within 5 min; wait 1 h");
  CHECK(bench["tank.level"] == near(1e-4, 0.05));
  CHECK(std::abs(bench["valve.q"]) < 1e-7);
  CHECK(bench.count(EventKind::kStart, "Leak") == 0);
}

TEST_CASE("a full tank spills what it is fed") {
  Bench bench{plant(R"(source: Reservoir(pressure = 1 barg); valve: Valve; tank: Tank(level = 1.5 m); cap: Cap
    connect source.a, valve.a; connect valve.b, tank.top; connect tank.bottom, cap.a)")};
  bench.run("wait until active(Overflow) within 1 h");
  CHECK(bench["time"] == near(100));
  bench.run("wait 1 min");
  CHECK(bench["tank.level"] == near(2, 1e-5));
  CHECK(bench["tank.spill"] == near(5 * kLitre));
  bench.run("close(valve); assert not active(Overflow)");
}

TEST_CASE("two tanks that are joined find a common level") {
  Bench bench{plant(R"(wide: Tank(area = 3 m^2, level = 2 m); narrow: Tank; connect wide.bottom, narrow.bottom)")};
  bench.run("wait 5 min");
  CHECK(bench["wide.level"] == near(1.5));
  CHECK(bench["narrow.level"] == near(1.5));
}

TEST_CASE("a pressure tank fills to Boyle's level, and bursts out when it is opened") {
  Bench bench{
      plant(R"(source: Reservoir(pressure = 4 bar); valve: Valve; tank: PressureTank(area = 0.1 m^2, height = 1 m)
    connect source.a, valve.a; connect valve.b, tank.bottom)")};
  bench.run("wait 5 min; close(valve)");
  const double level = bench["tank.level"];
  CHECK(2 * kAtmosphere / (1 - level) + kWeight * level == near(4 * kBar));
  bench.run("disconnect tank; assert active(SuddenDecompression) and active(Leak(tank.bottom))");
  bench.run("wait 1 min; assert tank is Empty and not active(Leak)");
  CHECK(bench["tank.bottom.p"] == near(kAtmosphere));
}

TEST_CASE("a pump runs where its curve meets the system's, by the affinity laws") {
  Bench bench{plant(R"(well: Reservoir; pump: Pump(on = true); valve: Valve(rated_flow = 10 L/s); drain: Reservoir
    connect well.a, pump.a; connect pump.b, valve.a; connect valve.b, drain.a)")};
  // 3 (1 - x^2) = x^2, with x the flow over 10 L/s.
  bench.run("wait 30 s");
  CHECK(bench["pump.q"] == near(10 * kLitre * std::sqrt(0.75)));
  bench.run("pump.throttle := 0.5; wait 30 s");
  CHECK(bench["pump.q"] == near(5 * kLitre * std::sqrt(0.75)));
  bench.run("close(valve); pump.wear := 0.2");
  CHECK(bench["-pump.drop"] == near(0.8 * 0.25 * 3 * kBar));
  bench.run("pump.tripped := true; wait 1 s");
  CHECK(bench["pump.speed"] == near(0.5 * std::exp(-1)));
}

TEST_CASE("a pump moves only the water that there is") {
  Bench bench{plant(R"(from: Tank(level = 0.2 m); pump: Pump(on = true); into: Tank; cap: Cap
    connect from.bottom, pump.a; connect pump.b, into.top; connect into.bottom, cap.a)")};
  SUBCASE("from a tank that runs empty") {
    bench.run("wait 10 min; assert from is Empty and active(Cavitation)");
    CHECK(bench["into.level"] == near(0.2));
  }
  SUBCASE("from an open flange") {
    bench.run("disconnect pump.a; wait 10 min; assert active(Cavitation)");
    CHECK(bench["into.volume"] < kLitre);
  }
}

TEST_CASE("a flange that shares its junction with a gauge leaks, until it is capped") {
  Bench bench{line(R"(gauge: Gauge; valve: Valve(opening = 0); absent cap: Cap
    connect source.a, gauge.a, valve.a; connect valve.b, sink.a)")};
  bench.run("assert not active(Leak); remove valve; assert active(Leak)");
  // 1 bar (q / 20 L/s)^2 + 2 kPa q / (1 L/s) = 2 bar
  CHECK(bench["source.q"] == near((std::sqrt(816.0) - 4) * kLitre));
  bench.run("add cap; connect cap.a, gauge.a; assert not active(Leak)");
  CHECK(bench["source.q"] == 0);
}

}  // namespace
}  // namespace isqs
