// Bundled parts have an answer however they are taken apart.

#include <map>
#include <set>
#include <sstream>
#include <string>

#include "formats/bundle.hpp"
#include "rig.hpp"

namespace isqs {
namespace {

/// The parts that are meant to be used as they are, which are those with a label.
void add_labelled_parts(std::string_view text, std::set<std::string>& parts) {
  std::istringstream lines{std::string(text)};
  std::string part;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("part ")) part = line.substr(5, line.find(' ', 5) - 5);
    if (line.starts_with("  label ")) parts.insert(part);
  }
}

/// The ports in `connect` statements.
std::set<std::string> ports_in(const std::string& wiring) {
  std::set<std::string> ports;
  std::istringstream words(wiring);
  for (std::string word; words >> word;) {
    if (word != "connect") ports.insert(word.substr(0, word.find_first_of(",;")));
  }
  return ports;
}

struct Plant {
  std::string parts;
  std::string wiring;
  /// Brings it from any state to its working point, where `gauge` is `value`.
  std::string start;
  std::string gauge;
  double value = 0;
  /// How long it runs while a piece is missing.
  std::string pause = "1 s";
};

/// Pulls each port, and removes each part, of the running plant. Put together again, it must work as before.
void take_apart(const Plant& plant) {
  Rig rig{"fluid_power", plant.parts + "\n" + plant.wiring};
  const auto interrupt = [&](const std::string& undo, const std::string& redo) {
    INFO(undo);
    rig.run(undo + "; wait " + plant.pause);
    rig.run(redo);
    rig.run(plant.start);
    rig.expect(plant.gauge, plant.value, 1e-3);
  };
  rig.run(plant.start);
  std::set<std::string> parts;
  for (const std::string& port : ports_in(plant.wiring)) {
    interrupt("disconnect " + port, "reconnect " + port);
    parts.insert(port.substr(0, port.find('.')));
  }
  for (const std::string& part : parts) interrupt("remove " + part, "add " + part + "\n" + plant.wiring);
}

TEST_CASE("every part can be added loose, run, removed and put back") {
  std::map<std::string, std::set<std::string>> domains;
  for (const auto files : {bundled_domains(), bundled_domain_sections()}) {
    for (const BundledFile& file : files)
      add_labelled_parts(file.text, domains[std::string(file.name.substr(0, file.name.find('/')))]);
  }
  domains.erase("water_network");
  domains["control"].erase("TableSignal");  // It has no default table.
  int count = 0;
  for (const auto& [domain, parts] : domains) {
    Rig rig{domain, ""};
    for (const std::string& part : parts) {
      rig.run("add it: " + part + "; wait 50 ms; remove it; wait 50 ms; add it; wait 50 ms; remove it");
      ++count;
    }
  }
  CHECK(count > 100);
}

TEST_CASE("a DC drive survives being taken apart") {
  take_apart({.parts = R"(supply: VoltageSource(resistance = 1 uohm); key: Switch(closed = true, resistance = 1 uohm)
      diode: Diode; store: Capacitor; motor: DcMotor(damping = 0); gear: Gear(ratio = 10); ground: Ground
      clutch: Clutch(engagement = 1); load: Brake(engagement = 1, max_torque = 10 * motor.rated_torque))",
              .wiring = R"(connect supply.a, key.a; connect key.b, diode.b, store.a, motor.a
      connect supply.b, diode.a, store.b, motor.b, ground.a; connect motor.shaft, gear.a; connect gear.b, clutch.a
      connect clutch.b, load.shaft)",
              .start = "wait 1 s",
              .gauge = "load.shaft.w",
              .value = 300 * kRpm});
}

TEST_CASE("a power supply survives being taken apart") {
  take_apart(
      {.parts = R"(mains: AcSource; fuse: Fuse; transformer: Transformer; bridge: BridgeRectifier
      store: Capacitor(capacitance = 100 uF); dropper: Resistor; zener: ZenerDiode(resistance = 1 mohm))",
       .wiring =
           R"(connect mains.a, fuse.a; connect fuse.b, transformer.primary_a; connect mains.b, transformer.primary_b
      connect transformer.secondary_a, bridge.a; connect transformer.secondary_b, bridge.b
      connect bridge.plus, store.a, dropper.a; connect dropper.b, zener.b; connect bridge.minus, store.b, zener.a)",
       .start = "wait 23 ms",
       .gauge = "zener.v",
       .value = -5.1,
       .pause = "24 ms"});
}

TEST_CASE("a three-phase drive survives being taken apart") {
  take_apart({.parts = R"(mains: ThreePhaseSource(resistance = 1 mohm); isolator: Isolator(poles = 3)
      motor: ThreePhaseMotor(damping = 0); fan: Fan(rated_power = 4 kW, inertia = 0.01 kg*m^2))",
              .wiring = R"(connect mains.line[1], isolator.line[1]; connect isolator.load[1], motor.line[1]
      connect mains.line[2], isolator.line[2]; connect isolator.load[2], motor.line[2]
      connect mains.line[3], isolator.line[3]; connect isolator.load[3], motor.line[3]
      connect motor.shaft, fan.shaft)",
              .start = "wait 0.3 s",
              .gauge = "fan.speed",
              .value = 1440 * kRpm,
              .pause = "33 ms"});
}

TEST_CASE("a conveyor survives being taken apart") {
  take_apart(
      {.parts = R"(drive: SpeedSource(speed = 10 rad/s); pawl: Freewheel; gap: Backlash; drum: Drum
      shaft: TorsionSpring(damping = 1 N*m*s); rope: Rope; sledge: Mass(mass = 10 kg); rub: Friction)",
       .wiring =
           R"(connect drive.shaft, pawl.a; connect pawl.b, gap.a; connect gap.b, shaft.a; connect shaft.b, drum.shaft
      connect drum.flange, rope.b; connect rope.a, sledge.flange, rub.flange)",
       .start = "wait 10 s",
       .gauge = "rope.tension",
       .value = 30});
}

TEST_CASE("a hydraulic press survives being taken apart") {
  take_apart(
      {.parts = R"(drive: SpeedSource(speed = 1200 rpm); pump: DisplacementPump; sump: Reservoir; check: CheckValve
      relief: ReliefValve(set_pressure = 100 bar); store: Accumulator(volume = 1 L)
      valve: DirectionalValve(command = 1)
      ram: Cylinder; work: Spring(stiffness = 100 kN/m); frame: Anchor)",
       .wiring =
           R"(connect drive.shaft, pump.shaft; connect sump.a, pump.a, relief.b, valve.tank
      connect pump.b, relief.a, check.a
      connect check.b, store.a, valve.supply; connect valve.a, ram.a; connect valve.b, ram.b; connect ram.flange, work.a
      connect work.b, frame.flange)",
       .start = "wait 20 s",
       .gauge = "pump.drop",
       .value = -100e5});
}

TEST_CASE("a water heater survives being taken apart") {
  take_apart({.parts = R"(flame: HeatSource; pot: HeatCapacity; wall: Wall; air: Convection; room: TemperatureSource
      glow: Radiation; meter: Thermometer(response_time = 1 s))",
              .wiring =
                  R"(connect flame.a, pot.a, wall.a, meter.bulb; connect wall.b, air.a, glow.a
      connect air.b, glow.b, room.a)",
              .start = "wait 5 day",
              .gauge = "room.heat",
              .value = -100});
}

}  // namespace
}  // namespace isqs
