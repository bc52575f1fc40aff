#include <doctest/doctest.h>

#include <cmath>
#include <string>

#include "bench.hpp"

namespace isqs {
namespace {

using doctest::Approx;

/// A `source` that feeds a `load` of 4 ohm through a closed `switch` of 1 ohm.
std::string circuit(const std::string& source) {
  return "import electrical\nscenario Circuit {\nsource: " + source + R"(
    switch: Switch(closed = true, resistance = 1 ohm); load: Resistor(resistance = 4 ohm); ground: Ground
    connect source.a, switch.a; connect switch.b, load.a; connect load.b, source.b, ground.a
  })";
}

/// A controller that sees a level of the test's choosing, wired to a positioner that idles at 0.1.
constexpr const char* kLoop = R"(import control
  scenario Loop {
    controller: LevelController(gain = 2, reset_time = 10 s, level = 1.1 m)
    damper: Positioner(input_resistance = 1000 Mohm, idle_travel = 0.1); ground: Ground
    connect controller.plus, damper.plus; connect controller.minus, damper.minus, ground.a
  })";

TEST_CASE("a source drives Ohm's current through a switch and a resistor") {
  Bench bench{circuit("VoltageSource(voltage = 10 V)")};
  CHECK(bench["load.i"] == Approx(2));
  CHECK(bench["load.power"] == Approx(16));
  bench.run("switch.closed := false");
  CHECK(bench["load.v"] == Approx(0));
  bench.run("switch.welded := true");
  CHECK(bench["load.i"] == Approx(2));
  bench.run("load.burnt_out := true");
  CHECK(bench["load.v"] == Approx(10));
  bench.run("switch.burnt_out := true");
  CHECK(bench["load.a.v"] == Approx(0));
}

TEST_CASE("a battery sags under load, and runs flat") {
  Bench bench{circuit("Battery(voltage = 12 V, resistance = 1 ohm, capacity = 200 A*s)")};
  CHECK(bench["source.terminal_voltage"] == Approx(10));
  // 200 charge' = -2 (0.9 + 0.1 charge)
  bench.run("wait 50 s");
  CHECK(bench["source.charge"] == Approx(10 * std::exp(-0.05) - 9));
  bench.run("wait 10 min");
  CHECK(bench["load.i"] == Approx(0));
}

TEST_CASE("a controller's command ramps under a steady deviation") {
  Bench bench{kLoop};
  bench.run("wait 20 s");
  CHECK(bench["controller.command"] == Approx(2 * 0.05 * (1 + 20.0 / 10)));
  CHECK(bench["damper.signal"] == Approx(2 + 8 * 0.3));
}

TEST_CASE("a controller leaves its limit as soon as the deviation turns") {
  Bench bench{kLoop};
  bench.run("wait 1 h; controller.drift := -0.2 m");
  CHECK(bench["controller.command"] == Approx(0.9));
}

TEST_CASE("a positioner lags its signal, and idles when it has none") {
  Bench bench{kLoop};
  bench.run("controller.level := 2 m; wait 2 s");
  CHECK(bench["damper.travel"] == Approx(1 - std::exp(-2)));
  SUBCASE("switched off") { bench.run("controller.on := false"); }
  SUBCASE("dead") { bench.run("controller.dead := true"); }
  SUBCASE("with a wire cut") { bench.run("disconnect damper.minus"); }
  bench.run("wait 1 min; assert damper is Manual");
  CHECK(bench["damper.travel"] == Approx(0.1));
}

TEST_CASE("a seized positioner stays where it is") {
  Bench bench{kLoop};
  bench.run("controller.level := 2 m; wait 1 s; damper.seized := true; wait 1 min");
  CHECK(bench["damper.travel"] == Approx(1 - std::exp(-1)));
}

}  // namespace
}  // namespace isqs
