#include <cmath>

#include "rig.hpp"

namespace isqs {
namespace {

// Rotation

TEST_CASE("a torque spins a flywheel up against its bearings, and into overspeed") {
  Rig rig{"mechanics", R"(drive: TorqueSource(torque = 100 N*m); meter: Tachometer(gain_error = 0.1)
    wheel: Inertia(inertia = 2 kg*m^2, damping = 1 N*m*s, rated_speed = 100 rad/s, max_speed = 150 rad/s)
    connect drive.shaft, wheel.shaft, meter.shaft)"};
  rig.run("wait 2 s");
  rig.expect("wheel.speed", 100 * (1 - std::exp(-1)));
  rig.expect("meter.angle", 1.1 * 200 * std::exp(-1));
  rig.run("wheel.bearing_drag := 300 N*m; wait 1 min");
  rig.expect("meter.reading", 1.1 * 25);
  rig.raised("Overspeed", 0);
  rig.run("drive.torque := 800 N*m; wait 1 min; assert active(Overspeed(wheel)); wheel.seized := true");
  rig.holds("meter.reading == 0 and not active(Overspeed)");
}

TEST_CASE("sources of torque and speed stop at their limits") {
  Rig rig{"mechanics", R"(free: TorqueSource(torque = -1 N*m, max_speed = 7 rad/s); wheel: Inertia; frame: Housing
    drive: SpeedSource(max_torque = 10 N*m); connect drive.shaft, wheel.shaft)"};
  rig.expect("free.shaft.w", -7);
  rig.run("drive.speed := 20 rad/s; wait 1 s");
  rig.expect("wheel.speed", 10);
  rig.run("wait 2 s");
  rig.expect("wheel.speed", 20);
  rig.run("connect frame.shaft, drive.shaft");
  rig.expect("drive.torque", 10);
}

TEST_CASE("a fan coasts down as one over time, and entangles while it is unguarded") {
  Rig rig{"mechanics", R"(guard: ShaftGuard; connect guard.shaft, fan.shaft
    fan: Fan(inertia = 1 kg*m^2, rated_speed = 100 rad/s, rated_power = 10 kW, speed = 100 rad/s))"};
  rig.run("wait 3 s");
  rig.expect("fan.speed", 25);
  rig.raised("Entanglement", 0);
  rig.run("remove guard; assert active(Entanglement(fan.shaft)); wait until not active(Entanglement) within 1 h");
  rig.expect("time", 100 / (5 * kRpm) - 1);
}

TEST_CASE("a flywheel swings on a torsion spring, and flies on when that snaps") {
  Rig rig{"mechanics", R"(wheel: Inertia(speed = 1 rad/s); spring: TorsionSpring(stiffness = 8 N*m, fatigue = 0.5)
    frame: Housing; connect wheel.shaft, spring.a; connect spring.b, frame.shaft)"};
  rig.run("wait 0.5 s");
  rig.expect("spring.twist", std::sin(1) / 2);
  rig.run("spring.broken := true; wait 1 s");
  rig.expect("wheel.speed", std::cos(1));
}

TEST_CASE("a damper's torque shows on a meter, and shears a pin") {
  Rig rig{"mechanics", R"(drive: SpeedSource; pin: Coupling(shear_torque = 10 N*m); meter: TorqueMeter(drift = 1 N*m)
    damper: RotaryDamper(damping = 4 N*m*s, oil_loss = 0.5); frame: Housing
    connect drive.shaft, pin.a; connect pin.b, meter.a; connect meter.b, damper.a; connect damper.b, frame.shaft)"};
  rig.run("drive.speed := 4 rad/s");
  rig.expect("meter.reading", 9);
  rig.run("race { ramp drive.speed to 6 rad/s over 2 s; wait until pin.broken }");
  rig.expect("time", 1);
  rig.expect("meter.reading", 1);
  rig.run("drive.speed := 1 rad/s; pin.broken := false");
  rig.expect("meter.reading", 3);
}

TEST_CASE("a clutch slips until the speeds meet, and slips again when it is overloaded") {
  Rig rig{"mechanics", R"(engine: Inertia(speed = 90 rad/s); load: Inertia(inertia = 2 kg*m^2); drive: TorqueSource
    clutch: Clutch(max_torque = 40 N*m, wear = 0.5, breakaway = 1.5)
    connect engine.shaft, clutch.a, drive.shaft; connect clutch.b, load.shaft)"};
  rig.run("clutch.engagement := 1");
  rig.expect("clutch.loss", 1800);
  rig.run("wait until clutch is Stuck within 1 min");
  rig.expect("time", 3);
  rig.expect("load.speed", 30);
  rig.run("drive.torque := -42 N*m; wait 1 s; assert clutch is Stuck; drive.torque := -48 N*m; wait 1 s");
  rig.expect("load.speed", 30 - 14 - 10);
  rig.run("release(clutch); wait 1 s");
  rig.expect("load.speed", 6);
}

TEST_CASE("a brake stops a flywheel and holds it, and drags if it binds") {
  Rig rig{"mechanics", R"(wheel: Inertia(speed = -150 rad/s); brake: Brake; drive: TorqueSource
    connect wheel.shaft, brake.shaft, drive.shaft)"};
  rig.run("engage(brake); wait until brake is Stuck within 1 min");
  rig.expect("time", 2);
  rig.run("drive.torque := 30 N*m; wait 1 min");
  rig.expect("wheel.speed", 0);
  rig.run("brake.binding := 0.1; release(brake); wait 1 s");
  rig.expect("wheel.speed", 20);
}

TEST_CASE("backlash is taken up before the load moves, and a freewheel lets it run on") {
  Rig rig{"mechanics", R"(first: Inertia(speed = 2 rad/s); second: Inertia; third: Inertia(inertia = 2 kg*m^2)
    gap: Backlash(play = 1 rad, wear = 1 rad); pawl: Freewheel
    connect first.shaft, gap.a; connect gap.b, second.shaft, pawl.a; connect pawl.b, third.shaft)"};
  rig.run("wait 0.49 s");
  rig.expect("third.speed", 0);
  rig.run("wait 0.02 s");
  rig.expect("third.speed", 0.5);
  rig.run("first.seized := true; wait 1 min");
  rig.expect("gap.twist", -1);
  rig.expect("third.speed", 0.5);
  rig.run("pawl.seized := true");
  rig.expect("third.speed", 0);
}

TEST_CASE("a gear reflects inertia by the square of its ratio, and loses its share") {
  Rig rig{"mechanics", R"(drive: TorqueSource(torque = 10 N*m); rotor: Inertia(speed = 30 rad/s); gear: Gear(ratio = 3)
    load: Inertia(inertia = 9 kg*m^2); connect drive.shaft, rotor.shaft, gear.a; connect gear.b, load.shaft)"};
  rig.run("wait 3 s");
  rig.expect("load.speed", 15);
  rig.run("gear.oil_loss := 0.5; wait 3 s");
  rig.expect("rotor.speed", 55);
  rig.run("gear.broken := true; wait 1 s");
  rig.expect("rotor.speed - 3 * load.speed", 10);
  rig.run("gear.seized := true");
  rig.expect("load.speed", 0);
}

TEST_CASE("a planetary gear with its ring held obeys Willis's equation") {
  Rig rig{"mechanics",
          R"(drive: SpeedSource(speed = 8 rad/s); gear: PlanetaryGear; frame: Housing; load: Brake(engagement = 1)
    connect drive.shaft, gear.sun; connect gear.ring, frame.shaft; connect gear.carrier, load.shaft)"};
  rig.expect("load.shaft.w", 2);
  rig.expect("drive.torque", 25);
  rig.run("gear.broken := true");
  rig.expect("drive.torque", 0);
}

// Translation

TEST_CASE("a mass on a spring and a damper swings and decays") {
  Rig rig{"mechanics", R"(mass: Mass(speed = 4 m/s); spring: Spring(stiffness = 25 N/m); frame: Anchor
    damper: Damper(damping = 12 N*s/m, oil_loss = 0.5); ruler: PositionSensor(drift = 1 m)
    connect frame.flange, spring.a, damper.a; connect spring.b, damper.b, mass.flange, ruler.flange)"};
  rig.run("wait 0.25 s");
  rig.expect("mass.position", std::exp(-0.75) * std::sin(1));
  rig.run("damper.seized := true; wait 1 s");
  rig.expect("ruler.reading - 1 m", std::exp(-0.75) * std::sin(1));
}

TEST_CASE("a block sticks on a slope, slides when pushed, and stops again") {
  Rig rig{"mechanics", R"(block: Mass(mass = 2 kg, slope = -30 deg); push: ForceSource
    rub: Friction(coefficient = 0.2, breakaway = 2); connect block.flange, rub.flange, push.flange)"};
  rig.run("push.force := 30 N; wait 1 s");
  rig.expect("block.position", 0);
  rig.run("push.force := 32 N; wait 1 s; push.force := 0; rub.galling := 0.1; wait until rub is Stuck within 1 min");
  rig.expect("time - 2 s", (12 + kGravity) / (30 - kGravity));
}

TEST_CASE("a carriage falls onto its stop, stays there, and lifts off") {
  Rig rig{"mechanics", R"(car: Carriage(slope = 90 deg, position = 0.5 m); lift: VelocitySource(max_force = 50 N))"};
  rig.run("wait until active(Impact(car)) within 1 s");
  rig.expect("time", std::sqrt(1 / kGravity));
  rig.run("wait 2 s; connect lift.flange, car.flange; ramp lift.speed to 0.2 m/s over 1 s; wait 1 s");
  rig.expect("car.scale", 0.3);
  rig.expect("lift.force", kGravity);
  rig.run("wait 1 min");
  rig.expect("car.scale", 1);
  rig.expect("lift.force", 50);
  rig.raised("Impact", 1);
}

TEST_CASE("a bumper throws a mass back after half a swing") {
  Rig rig{"mechanics", R"(mass: Mass(speed = -1 m/s); bumper: Bumper(stiffness = 100 N/m, stretch = 1 m); frame: Anchor
    connect frame.flange, bumper.a; connect bumper.b, mass.flange)"};
  rig.run("wait 3 s");
  rig.expect("mass.position", -1 + (2 - kPi / 10));
}

TEST_CASE("a winch lifts a load on a rope, and drops it") {
  Rig rig{"mechanics", R"(drive: SpeedSource(speed = 5 rad/s); drum: Drum; cell: LoadCell; rope: Rope
    load: Mass(mass = 100 kg, slope = 90 deg); connect drive.shaft, drum.shaft; connect drum.flange, cell.b
    connect cell.a, rope.b; connect rope.a, load.flange)"};
  rig.run("wait 2 s");
  rig.expect("load.position", 1 - 100 * kGravity / 1e6);
  rig.expect("cell.reading", 100 * kGravity);
  rig.expect("drive.torque", 10 * kGravity);
  SUBCASE("unhooked") { rig.run("disconnect load; assert active(SuddenRelease(load.flange))"); }
  SUBCASE("frayed") { rig.run("rope.fraying := 0.99; assert rope.broken"); }
  SUBCASE("with the drum sheared") { rig.run("drum.broken := true"); }
  rig.run("wait 1 s");
  rig.expect("load.speed", 0.5 - kGravity, 1e-3);
}

TEST_CASE("a screw and a lever trade speed for force") {
  Rig rig{"mechanics", R"(drive: SpeedSource(speed = 600 rpm); screw: LeadScrew; lever: Lever(ratio = 5); spring: Spring
    frame: Anchor; connect drive.shaft, screw.shaft; connect screw.flange, lever.a; connect lever.b, spring.b
    connect spring.a, frame.flange)"};
  rig.run("wait 1 s");
  rig.expect("spring.tension", 10);
  rig.expect("drive.torque", 2 * 0.005 / (2 * kPi));
  rig.run("lever.broken := true");
  rig.expect("spring.stretch", 0);
}

TEST_CASE("a crank trades energy between its flywheel and its slider") {
  Rig rig{"mechanics", R"(wheel: Inertia(speed = 10 rad/s); crank: Crank; slider: Mass(mass = 300 kg)
    connect wheel.shaft, crank.shaft; connect crank.flange, slider.flange)"};
  rig.run("wait until crank.angle >= 450 deg within 9 s");
  rig.expect("wheel.speed", 5);
  rig.expect("slider.position", 0.1);
}

TEST_CASE("a tired spring sags further, and a mass that is held or seized stays put") {
  Rig rig{"mechanics", R"(mass: Mass(slope = 90 deg, held = true); spring: Spring(fatigue = 0.5, damping = 50 N*s/m)
    cell: LoadCell(drift = 1 N); frame: Anchor
    connect mass.flange, spring.a; connect spring.b, cell.a; connect cell.b, frame.flange)"};
  rig.run("wait 1 s");
  rig.expect("cell.reading", 1);
  rig.run("mass.held := false; wait 5 s; mass.seized := true; spring.broken := true; wait 1 s");
  rig.expect("mass.position", -kGravity / 500);
  rig.expect("spring.tension", 0);
}

TEST_CASE("a worn freewheel drives nothing, and sensors that have come adrift see nothing") {
  Rig rig{"mechanics", R"(drive: SpeedSource(speed = 10 rad/s); pawl: Freewheel(worn_out = true); wheel: Inertia
    drum: Drum; meter: Tachometer; ruler: PositionSensor
    connect drive.shaft, pawl.a, drum.shaft, meter.shaft; connect pawl.b, wheel.shaft
    connect drum.flange, ruler.flange)"};
  rig.run("wait 2 s; meter.dead := true; ruler.dead := true; wait 1 s");
  rig.expect("wheel.speed", 0);
  rig.expect("meter.angle", 20);
  rig.expect("ruler.reading", 2);
}

}  // namespace
}  // namespace isqs
