#include <cmath>
#include <string>

#include "rig.hpp"

namespace isqs {
namespace {

constexpr double kAtmosphere = 101325;
constexpr double kBar = 1e5;
/// Of the default cylinder.
constexpr double kBore = kPi * 0.05 * 0.05 / 4;
constexpr double kAnnulus = kBore - kPi * 0.028 * 0.028 / 4;

/// A pump of 0.2 L/s with hardly any leakage, relieved at 100 bar, that works a `ram` through a `valve`.
Rig press(const std::string& valve, const std::string& ram) {
  return {"fluid_power", "valve: " + valve + "; ram: " + ram + R"(
    drive: SpeedSource(speed = 1200 rpm); pump: DisplacementPump(leakage = 1e-5, speed = 1200 rpm); sump: Reservoir
    relief: ReliefValve(set_pressure = 100 bar, rated_flow = 0.2 L/s)
    connect drive.shaft, pump.shaft; connect sump.a, pump.a, relief.b, valve.tank
    connect pump.b, relief.a, valve.supply
    connect valve.a, ram.a; connect valve.b, ram.b)"};
}

TEST_CASE("a cylinder moves at the flow over its area, and stalls at the relief valve's pressure") {
  Rig rig = press("DirectionalValve", "Cylinder");
  rig.expect("-pump.drop", 101 * kBar);
  rig.run("valve.command := 1; wait 2 s");
  // The oil gives by a ten-thousandth for each bar.
  rig.expect("ram.speed", 2e-4 / kBore, 1e-3);
  rig.run("wait 5 s");
  rig.expect("ram.scale", 0.5);
  rig.expect("ram.p_a", kAtmosphere + 101 * kBar);
  rig.run("valve.command := -1; wait 2 s");
  rig.expect("ram.speed", -2e-4 / kAnnulus, 1e-3);
  rig.run("valve.seized := true; valve.command := 0; wait 5 s; assert ram is AtStart");
  rig.raised("Overpressure", 0);
  rig.run("relief.stuck_shut := true; wait 1 s; assert active(Overpressure(pump))");
}

TEST_CASE("a tandem centre unloads the pump, and a float centre frees the load") {
  Rig tandem = press("DirectionalValve(centre = tandem_centre, rated_flow = 0.1 L/s)", "Cylinder");
  tandem.expect("-pump.drop", 4 * kBar);
  Rig floating = press("DirectionalValve(centre = float_centre, rated_flow = 9 L/s)",
                       "Cylinder(position = 0.4 m, slope = 90 deg, rated_flow = 9 L/s)");
  floating.run("wait 1 s");
  floating.expect("ram.speed", -5 * kGravity / 2000, 1e-3);
}

TEST_CASE("shut-in oil holds a load as a spring, lets it creep past a worn seal, and bursts out of a joint") {
  Rig rig{"fluid_power", R"(ram: Cylinder(position = 0.25 m, mass = 100 kg, slope = 90 deg, damping = 20 kN*s/m)
    cap: Cap; sump: Reservoir; connect ram.a, cap.a; connect ram.b, sump.a)"};
  const double pressure = 100 * kGravity / kBore;
  rig.run("wait 1 s");
  rig.expect("ram.p_a - 1 atm", pressure);
  rig.expect("0.25 m - ram.position", 0.3 * pressure / (1e9 + pressure), 1e-3);
  rig.run("ram.seal_leakage := 0.1 mL/s/bar; wait 1 s");
  rig.expect("ram.speed", -1e-12 * pressure / kBore, 1e-2);
  rig.run("disconnect cap; assert active(SuddenDecompression(ram)); wait 0.1 s; assert active(Leak(ram.a))");
  rig.run("wait 1 min; assert ram is AtStart and not active(Leak)");
}

TEST_CASE("an accumulator fills by the gas law, and holds more oil when it has lost gas") {
  Rig rig{"fluid_power", "line: Reservoir(pressure = 40 bar); it: Accumulator; connect line.a, it.a"};
  rig.run("wait 1 s; assert it is Empty; line.pressure := 100 bar; wait 1 min");
  rig.expect("it.oil", 0.01 * (1 - std::pow(0.5, 1 / 1.4)));
  rig.run("it.gas_loss := 0.5; wait 1 min");
  rig.expect("it.oil", 0.01 * (1 - std::pow(0.25, 1 / 1.4)));
  rig.run("disconnect it; assert active(SuddenDecompression(it)) and active(Leak(it.a)); wait 1 min");
  rig.holds("it is Empty");
  rig.expect("it.gas_pressure", 25 * kBar);
}

TEST_CASE("a pump drives a motor by the ratio of their displacements, less what slips") {
  Rig rig{"fluid_power", R"(drive: SpeedSource(speed = 1440 rpm); pump: DisplacementPump(damping = 0); sump: Reservoir
    motor: HydraulicMotor(damping = 0, leakage = 0.01); load: TorqueSource(torque = -100 bar * 50 mL / (2 * pi))
    connect drive.shaft, pump.shaft; connect sump.a, pump.a, motor.b; connect pump.b, motor.a
    connect motor.shaft, load.shaft)"};
  rig.run("wait 2 s");
  rig.expect("motor.drop", 100 * kBar);
  rig.expect("drive.torque", 100 / (2 * kPi));
  rig.expect("motor.speed", 1440 * kRpm * (0.975 / 5 - 0.005));
  rig.run("pump.wear := 0.15; pump.swash := 0.5; wait 2 s");
  rig.expect("motor.speed", 1440 * kRpm * (0.4 / 5 - 0.005));
}

TEST_CASE("a displacement pump with a shut inlet cavitates") {
  Rig rig{"fluid_power", R"(drive: SpeedSource(speed = 1200 rpm); pump: DisplacementPump; sump: Reservoir; inlet: Valve
    connect drive.shaft, pump.shaft; connect sump.a, inlet.a, pump.b; connect inlet.b, pump.a)"};
  rig.run("wait 1 s");
  rig.expect("pump.q", 2e-4);
  rig.raised("Cavitation", 0);
  rig.run("close(inlet); assert active(Cavitation(pump))");
  rig.expect("pump.q", 0, 1e-12);
}

TEST_CASE("a pilot opens a check valve against its ratio") {
  Rig rig{"fluid_power", R"(it: PilotCheckValve; load: Reservoir(pressure = 81 barg); sump: Reservoir; pilot: Reservoir
    connect it.a, sump.a; connect it.b, load.a; connect it.pilot, pilot.a)"};
  rig.run("pilot.pressure := 26 barg");
  rig.expect("it.q", 0, 1e-12);
  rig.run("pilot.pressure := 28 barg");
  rig.expect("it.q", -9 * 0.3e-3);
}

TEST_CASE("a centrifugal pump on a shaft follows the affinity laws, and gives half its pressure backwards") {
  Rig rig{"hydraulics", R"(drive: SpeedSource(speed = 1440 rpm); pump: CentrifugalPump; well: Reservoir
    main: Reservoir(pressure = 2 barg); valve: Valve(rated_flow = 9 m^3/s)
    connect drive.shaft, pump.shaft; connect well.a, pump.a; connect pump.b, valve.a; connect valve.b, main.a)"};
  rig.run("wait 1 s");
  const double power = 2 * kBar * 0.01 / std::sqrt(3) / 0.7;
  rig.expect("drive.torque * drive.speed", power);
  rig.run("drive.speed := 720 rpm; close(valve)");
  rig.expect("-pump.drop", 3 * kBar / 4);
  rig.expect("drive.torque * drive.speed", power / 16);
  rig.run("drive.speed := -720 rpm; wait 1 s");
  rig.expect("-pump.drop", 3 * kBar / 8);
}

TEST_CASE("a spool throttles beyond its overlap, lets by when worn, and can be locked") {
  Rig rig{"fluid_power", R"(it: DirectionalValve; line: Reservoir(pressure = 4 barg); sump: Reservoir; cap: Cap
    connect line.a, it.supply; connect sump.a, it.tank, it.a; connect it.b, cap.a)"};
  rig.run("it.command := 0.55; wait 1 s");
  rig.expect("it.a.q", -0.5 * 0.6e-3);
  rig.run("it.command := 0; it.spool_wear := 0.01; it.locked := true; wait 1 s");
  rig.expect("it.a.q", -0.01 * 0.6e-3);
  rig.refuses("it.command := 1", "locked");
}

}  // namespace
}  // namespace isqs
