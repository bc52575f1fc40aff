#include <cmath>
#include <complex>
#include <string>

#include "rig.hpp"

namespace isqs {
namespace {

/// `it` across a grounded `source`, with any other members.
Rig across(const std::string& source, const std::string& part, const std::string& more = "") {
  const std::string wiring = "; ground: Ground; connect source.a, it.a; connect it.b, source.b, ground.a; ";
  return {"electrical", "source: " + source + "; it: " + part + wiring + more};
}

/// A `source`, `it` and a `load` in one grounded loop.
Rig in_series(const std::string& source, const std::string& part, const std::string& load,
              const std::string& more = "") {
  const std::string wiring =
      "; ground: Ground; connect source.a, it.a; connect it.b, load.a; connect load.b, source.b, ground.a; ";
  return {"electrical", "source: " + source + "; it: " + part + "; load: " + load + wiring + more};
}

/// The first pole of `it` between 240 V and a `load`.
Rig switched(const std::string& gear, const std::string& load, const std::string& more = "") {
  const std::string wiring = R"(; source: VoltageSource(voltage = 240 V); ground: Ground
    connect source.a, it.line[1]; connect it.load[1], load.a; connect load.b, source.b, ground.a; )";
  return {"electrical", "it: " + gear + "; load: " + load + wiring + more};
}

// Sources and wiring

TEST_CASE("an AC source gives its RMS values to meters, and its energy to a load") {
  Rig rig = in_series("AcSource(resistance = 1 ohm)", "Ammeter", "Resistor(resistance = 21.999 ohm)",
                      R"(volts: Voltmeter; meter: EnergyMeter; lamp: Lamp(rated_voltage = 230 V, rated_power = 1 mW)
    connect volts.a, load.a; connect volts.b, ground.a, meter.neutral, lamp.b; connect meter.a, source.a
    connect meter.b, lamp.a)");
  rig.run("wait 1.005 s");
  rig.expect("it.reading", 10 * std::sqrt(2));
  rig.expect("it.rms", 10, 1e-3);
  rig.expect("volts.rms", 220, 1e-3);
  rig.expect("meter.reading", 1e-3 * std::pow(220.0 / 230, 2) * 1.005);
  rig.run("volts.gain_error := 0.1; it.dead := true");
  rig.expect("volts.rms", 242, 1e-3);
  rig.expect("it.rms", 0);
}

TEST_CASE("three balanced phases need no neutral, until one is lost") {
  Rig rig{"electrical", R"(source: ThreePhaseSource(resistance = 0)
    for k in 1..3 { load[k]: Resistor; connect source.line[k], load[k].a; connect load[k].b, source.neutral })"};
  rig.run("wait 5 ms");
  rig.expect("load[1].v", 400 * std::sqrt(2.0 / 3));
  rig.expect("source.neutral.i", 0, 1e-6);
  rig.run("source.lost[1] := true");
  rig.expect("source.neutral.i", -0.4 * std::sqrt(2.0 / 3));
}

TEST_CASE("a current source drives its current as far as its voltage reaches") {
  Rig rig = across("CurrentSource", "Resistor");
  rig.expect("it.v", 20);
  rig.run("it.resistance := 2 kohm");
  rig.expect("it.i", 0.012);
  rig.run("source.current := -1 mA");
  rig.expect("it.v", -2);
  rig.run("disconnect it.a");
  rig.expect("source.v", -24);
}

TEST_CASE("controlled sources follow a potentiometer") {
  Rig rig = across("VoltageSource(voltage = 8 V)", "Potentiometer(position = 0.25)", R"(
    amplifier: ControlledVoltageSource(gain = 3); driver: ControlledCurrentSource; load: Resistor(resistance = 2 kohm)
    connect it.wiper, amplifier.sense_a, driver.sense_a; connect driver.a, load.a
    connect ground.a, amplifier.sense_b, driver.sense_b, driver.b, load.b)");
  rig.expect("amplifier.v", 18);
  rig.expect("load.v", 12);
  rig.run("it.lifted := true");
  rig.expect("amplifier.v", 0);
}

TEST_CASE("a battery charges until it gasses, the sooner if it has aged") {
  Rig rig = across("CurrentSource(current = 2 A)", "Battery(capacity = 400 A*s, charge = 0.5, capacity_loss = 0.5)");
  rig.run("wait until it is Gassing within 1 h");
  rig.expect("time", 50);
  rig.run("it.corrosion := 1; wait 1 min");
  rig.expect("it.charge", 1);
  rig.expect("it.terminal_voltage", 12.6 + 2 * 1.01);
}

TEST_CASE("a cable drops voltage, parts, and shorts its source to ground") {
  Rig rig = in_series("VoltageSource(voltage = 230 V)", "Cable(length = 25 m)", "Resistor(resistance = 10 ohm)");
  rig.expect("load.i", 230 / 10.172);
  rig.run("it.broken := true");
  rig.expect("load.v", 0);
  rig.raised("ShortCircuit", 0);
  rig.run("it.ground_fault := 100 S; assert active(ShortCircuit(source))");
  rig.expect("it.i", 230 / 0.096);
  rig.run("it.ground_fault := 0; wait 1 s; assert not active(ShortCircuit)");
}

TEST_CASE("a bare terminal shocks while it is live, once for all the cycles") {
  Rig rig = in_series("AcSource", "Switch", "Resistor", "cover: Shroud");
  rig.run("wait 0.1 s; disconnect load.a; wait 0.1 s");
  rig.raised("Shock", 0);
  rig.run("it.closed := true; wait 0.2 s; assert active(Shock(it.b))");
  rig.raised("Shock", 1);
  SUBCASE("covered") { rig.run("connect cover.a, it.b"); }
  SUBCASE("switched off") { rig.run("it.closed := false; wait 0.1 s"); }
  rig.holds("not active(Shock)");
}

TEST_CASE("a wire arcs only if it is pulled under load from a live terminal") {
  Rig rig = across("VoltageSource(voltage = 24 V)", "Resistor(resistance = 10 ohm)");
  rig.run("wait 1 s; disconnect it.a; wait 1 s; source.voltage := 230 V; it.resistance := 1 kohm; reconnect it.a");
  rig.run("wait 1 s; disconnect it.a; wait 1 s; reconnect it.a");
  rig.raised("Arc", 0);
  rig.run("it.resistance := 10 ohm; wait 1 s; disconnect it.a; assert active(Arc(it.a)); wait 1 s");
  rig.holds("not active(Arc)");
  rig.run("reconnect it.a; disconnect it.b; assert active(Arc(it.b)); wait 1 s; reconnect it.b; wait 1 s");
  rig.run("source.voltage := 0; disconnect it; assert not active(Arc)");
}

// Passive parts

TEST_CASE("a capacitor charges, keeps a dangerous charge, and is discharged") {
  Rig rig =
      in_series("VoltageSource(voltage = 200 V)", "Resistor", "Capacitor(capacitance = 2 mF, capacitance_loss = 0.5)");
  rig.run("wait 1 s; disconnect load; wait 1 min; assert active(StoredCharge(load))");
  const double held = 200 * (1 - std::exp(-1));
  rig.expect("load.v", held);
  SUBCASE("by its own leakage") {
    rig.run("load.leakage := 1 mS; wait 2 s");
    rig.expect("load.v", held * std::exp(-2));
  }
  SUBCASE("by a breakdown") {
    rig.run("load.shorted := true; wait 10 us");
    rig.expect("load.v", held * std::exp(-1));
  }
  SUBCASE("by hand") {
    rig.run("discharge(load); assert not active(StoredCharge)");
    rig.expect("time - 61 s", 0.5 * std::log(held));
  }
  SUBCASE("but not through a broken lead") {
    rig.run("load.broken := true; discharge(load)");
    rig.expect("load.voltage", held);
  }
}

TEST_CASE("a coil and a capacitor ring") {
  Rig rig = across("Capacitor(voltage = 10 V)", "Inductor");
  rig.run("wait 10 ms");
  rig.expect("it.i", std::sin(1));
  rig.run("it.burnt_out := true; wait 1 s");
  rig.expect("source.v", 10 * std::cos(1));
}

TEST_CASE("a shorted resistor is all but a wire") {
  Rig rig = across("VoltageSource(voltage = 1 V)", "Resistor(shorted = true)");
  rig.expect("it.i", 100.001);
}

TEST_CASE("transformers divide the voltage by their ratio, and a real one sags") {
  Rig rig{"electrical", R"(mains: AcSource(resistance = 0, phase = 90 deg); ideal: IdealTransformer; real: Transformer
    load: Resistor(resistance = 5.76 ohm); other: Resistor(resistance = 23 ohm)
    connect mains.a, ideal.primary_a, real.primary_a; connect mains.b, ideal.primary_b, real.primary_b
    connect real.secondary_a, load.a; connect real.secondary_b, load.b
    connect ideal.secondary_a, other.a; connect ideal.secondary_b, other.b)"};
  rig.run("wait 40 ms");
  rig.expect("ideal.primary_a.i", 0.1 * std::sqrt(2));
  // In shares of the rating, each winding has a resistance of 0.025, and the core a conductance of 0.02.
  rig.expect("load.v", 24 * std::sqrt(2) / (1.05 + 0.025 * 1.025 * 0.02));
  rig.run("real.burnt_out := true; wait 40 ms");
  rig.expect("load.v", 0, 0.1);
}

TEST_CASE("a lamp lights, and burns out on too high a voltage") {
  Rig rig = across("VoltageSource", "Lamp");
  rig.expect("it.power", 5);
  rig.run("wait until it.lit within 1 s");
  rig.expect("time", 0.05 * std::log(4.0 / 3));
  rig.run("wait 1 s; source.voltage := 48 V; wait 1 s; assert it.burnt_out and not it.lit");
  rig.expect("it.i", 0);
}

TEST_CASE("a heater warms water until its thermostat opens, and burns out when dry") {
  Rig rig = in_series("VoltageSource(voltage = 230 V)", "TemperatureSwitch(setpoint = 49 degC, resistance = 1 uohm)",
                      "Heater", "water: HeatCapacity; connect water.a, load.surface, it.bulb");
  rig.run("wait until not it.closed within 1 h");
  // The element, of 200 J/K, leads the water by what it takes to pass the water's share of the power.
  rig.expect("time", (30 * 4386 + 200 * 50 * 4186.0 / 4386) / 2000);
  rig.run("disconnect load.surface; it.welded := true; wait until load.burnt_out within 1 h");
  rig.expect("load.temperature", 1073.15);
  rig.holds("active(Burn(load.surface))");
}

TEST_CASE("scale makes a heater's element run hotter") {
  Rig rig = across("VoltageSource(voltage = 230 V)", "Heater(fouling = 0.75)",
                   "bath: TemperatureSource; connect bath.a, it.surface");
  rig.run("wait 1 h");
  rig.expect("it.temperature", kRoom + 200);
}

// Diodes

TEST_CASE("a diode conducts one way, unless it has failed") {
  Rig rig = in_series("VoltageSource(voltage = 10 V)", "Diode", "Resistor(resistance = 0.99 ohm)");
  rig.expect("it.i", 9.3);
  rig.run("source.voltage := -10 V");
  rig.expect("it.i", 0);
  rig.run("it.shorted := true");
  rig.expect("it.i", -10);
  rig.run("it.shorted := false; it.burnt_out := true; source.voltage := 10 V");
  rig.expect("it.i", 0);
}

TEST_CASE("an ideal diode takes over the current of a coil that is switched off") {
  Rig rig = in_series("VoltageSource", "Switch(closed = true)", "Inductor(resistance = 1.999 ohm)",
                      "diode: IdealDiode; connect diode.a, load.b; connect diode.b, load.a");
  rig.run("wait 1 s; it.closed := false; wait 50 ms");
  rig.expect("diode.i", 12 * std::exp(-0.9995));
}

TEST_CASE("a Zener diode clamps both ways") {
  Rig rig = in_series("VoltageSource(voltage = -15.1 V)", "Resistor(resistance = 99 ohm)", "ZenerDiode");
  rig.expect("load.v", -5.2);
  rig.run("source.voltage := -4 V");
  rig.expect("load.v", -4);
  rig.run("source.voltage := 10.7 V");
  rig.expect("load.v", 0.8);
}

TEST_CASE("a bridge rectifies both half waves, or one if a diode has burnt out") {
  Rig rig{"electrical", R"(mains: AcSource(voltage = 10 V, resistance = 0); bridge: BridgeRectifier; load: Resistor
    connect mains.a, bridge.a; connect mains.b, bridge.b; connect bridge.plus, load.a; connect bridge.minus, load.b)"};
  const double crest = 10 * std::sqrt(2) - 1.4;
  rig.run("wait 5 ms");
  rig.expect("load.v", crest);
  rig.run("wait 10 ms");
  rig.expect("load.v", crest);
  rig.run("bridge.diode[2].burnt_out := true; wait 20 ms");
  rig.expect("load.v", 0);
  rig.run("add store: Capacitor(capacitance = 10 uF); connect store.a, load.a; connect store.b, load.b");
  rig.run("remove load; wait 100 ms");
  rig.expect("store.v", crest);
}

// Switchgear

TEST_CASE("a fuse carries a small overload, and blows on a large one") {
  Rig rig = in_series("VoltageSource(voltage = 14 V)", "Fuse", "Resistor(resistance = 0.99 ohm)");
  rig.run("wait 1 h; assert not it.blown; replace_fuse(it); source.voltage := 30 V; wait until it.blown within 1 min");
  rig.expect("time - 1 h", 400.0 / 225 * std::log(4.0 / 3));
  rig.expect("load.i", 0);
  rig.run("source.voltage := 10 V; replace_fuse(it)");
  rig.expect("load.i", 10);
}

TEST_CASE("a breaker trips in its rated time on six times its rating, and resets once it has cooled") {
  Rig rig = switched("Breaker(rating = 10 A)", "Resistor(resistance = 3.999 ohm)");
  rig.run("wait until it is Open within 1 min");
  rig.expect("time", 3.01);
  rig.refuses("reset(it)", "too hot");
  rig.run("load.resistance := 23.999 ohm; wait 1 min; reset(it); wait 1 h");
  rig.expect("load.i", 10);
}

TEST_CASE("a breaker clears a short circuit at once, unless it has jammed") {
  Rig rig = switched("Breaker", "Resistor");
  rig.run("source.resistance := 0.1 ohm; wait 1 s; load.shorted := true; wait until it is Open within 1 s");
  rig.expect("time", 1.01);
  rig.raised("ShortCircuit", 1);
  rig.raised("Flashover", 0);
  rig.run("it.jammed := true; wait 1 min; reset(it); wait 1 s");
  rig.expect("load.i", 240 / 0.111);
}

TEST_CASE("an isolator flashes over under load, and can be locked off") {
  Rig rig = switched("Isolator", "Resistor");
  rig.run("lock_off(it)");
  rig.raised("Flashover", 0);
  rig.refuses("switch_on(it)", "locked");
  rig.run("unlock(it); load.resistance := 10 ohm; switch_on(it); switch_off(it)");
  rig.raised("Flashover", 1);
}

TEST_CASE("proving dead finds a welded pole and a broken tester") {
  Rig rig = switched("Isolator", "Resistor", "tester: VoltageTester; discrete found = 0 V");
  rig.run("found := measure(tester, load.a, load.b)");
  rig.expect("found", 240);
  rig.run("lock_off(it); prove_dead(tester, load.a, source.a); it.welded[1] := true");
  rig.refuses("prove_dead(tester, load.a, source.a)", "it is live");
  rig.run("tester.dead := true");
  rig.refuses("prove_dead(tester, load.a, source.a)", "shows nothing");
}

TEST_CASE("a relay pulls in and drops out late, and changes its contacts over") {
  Rig rig = switched("Relay(break_contacts = 1)", "Resistor", R"(coil: VoltageSource; idle: Resistor
    connect coil.a, it.coil_a; connect ground.a, coil.b, it.coil_b, idle.b
    connect source.a, it.break_a[1]; connect it.break_b[1], idle.a)");
  rig.expect("idle.v", 240);
  rig.run("wait until it.pulled_in within 1 s");
  rig.expect("time", -0.02 * std::log(1 - 0.75 * 0.75));
  rig.expect("load.v - idle.v", 240);
  rig.run(
      "wait 1 s - time; coil.voltage := 12 V; wait 1 s; it.coil_burnt_out := true; wait until it is Open within 1 s");
  rig.expect("time - 2 s", 0.02 * std::log(0.25 / 0.09) + 0.01);
  rig.run("it.welded[1] := true");
  rig.expect("load.v - idle.v", 240);
  rig.run("it.burnt_out[1] := true");
  rig.expect("load.v", 0);
}

TEST_CASE("a contactor on AC holds itself in, until the stop button or the overload relay breaks its coil") {
  Rig rig{"electrical", R"(mains: AcSource(resistance = 0); go: PushButton; stop: PushButton(normally_closed = true)
    k: Contactor(poles = 2); overload: OverloadRelay(rating = 1 A, trip_time = 0.5 s); load: Resistor
    connect mains.a, stop.a, k.line[1]; connect stop.b, go.a, k.line[2]; connect go.b, k.load[2], overload.contact_a
    connect overload.contact_b, k.coil_a; connect k.load[1], overload.line[1]; connect overload.load[1], load.a
    connect mains.b, k.coil_b, load.b)"};
  rig.run("press(go, 0.1 s); wait 0.1 s; assert k is Closed; press(stop, 0.1 s); wait 0.1 s; assert k is Open");
  rig.run("press(go, 0.1 s); load.resistance := 230 V / 6 A; wait until overload.tripped within 1 s");
  rig.expect("time - 0.5 s", 0.5, 5e-3);
  rig.run("wait 0.1 s; assert k is Open");
}

TEST_CASE("a jammed relay stays where it is") {
  Rig rig{"electrical",
          "coil: VoltageSource; it: Relay(jammed = true); connect coil.a, it.coil_a; connect coil.b, it.coil_b"};
  rig.run("wait 1 s; assert it is Open; it.jammed := false; it.jammed := true; coil.voltage := 0; wait 1 s");
  rig.holds("it is Closed");
}

// Motors

TEST_CASE("a DC motor meets its nameplate, and generates when driven") {
  Rig rig = across("VoltageSource", "DcMotor(damping = 0)",
                   "load: TorqueSource(torque = -it.rated_torque); connect load.shaft, it.shaft");
  rig.run("wait 1 s");
  rig.expect("it.tachometer", 3000 * kRpm);
  rig.expect("it.power", 200 / 0.85);
  rig.run("load.torque := it.rated_torque; wait 1 s");
  rig.expect("it.speed", 3000 * kRpm * 1.15 / 0.85);
  rig.expect("it.power", -200 / 0.85);
}

TEST_CASE("a seized motor overheats, and then burns out") {
  Rig rig = across("VoltageSource", "DcMotor(seized = true, fouling = 0.5)");
  const double final_rise = 80 / (0.15 * 0.15) / 0.5;
  rig.run("wait until active(Overheating(it)) within 1 h");
  // The current takes one and a half of its time constants to start heating.
  rig.expect("time", 0.003 - 1200 * std::log(1 - 135 / final_rise));
  rig.run("wait until it.burnt_out within 1 h");
  rig.expect("time", 0.003 - 1200 * std::log(1 - 235 / final_rise));
  rig.expect("it.i", 0);
}

/// The phase current of the default motor, from its equivalent circuit.
double induction_current(double slip) {
  using namespace std::complex_literals;
  const auto circuit = [](double at) { return 0.04 + 0.13i + 1.0 / (at / 0.04 + 1.0 / 2i); };
  const double power_factor = std::cos(std::arg(circuit(0.04)));
  const double input_power = 4000 / 0.96 * 0.84 / 0.8;
  return input_power / (std::sqrt(3) * 400 * power_factor) * std::abs(circuit(0.04) / circuit(slip));
}

TEST_CASE("an induction motor meets its nameplate, and draws its starting current when seized") {
  Rig rig = across("VoltageSource(voltage = 400 V)", "InductionMotor(damping = 0)",
                   "fan: Fan(rated_power = 4 kW); connect fan.shaft, it.shaft");
  rig.expect("it.i", induction_current(1));
  rig.run("wait 2 h");
  rig.expect("it.speed", 1440 * kRpm);
  rig.expect("it.i", induction_current(0.04));
  rig.expect("it.temperature", kRoom + 80);
  rig.run("it.reversed := true; wait 10 s");
  rig.expect("it.speed", -1440 * kRpm);
  rig.run("fan.seized := true");
  rig.expect("it.i", induction_current(1));
}

TEST_CASE("a three-phase motor meets its nameplate, reverses on swapped wires, and does not start on two") {
  Rig rig{"electrical", R"(mains: ThreePhaseSource(resistance = 0); it: ThreePhaseMotor(damping = 0)
    fan: Fan(rated_power = 4 kW, inertia = 0.01 kg*m^2); connect fan.shaft, it.shaft
    for k in 1..3 { connect mains.line[k], it.line[k] })"};
  double direction = 1;
  SUBCASE("as wired") {}
  SUBCASE("swapped") {
    rig.run("disconnect it.line[1]; disconnect it.line[2]");
    rig.run("atomic { connect mains.line[1], it.line[2]; connect mains.line[2], it.line[1] }");
    direction = -1;
  }
  SUBCASE("with a phase lost") {
    rig.run("mains.lost[1] := true");
    direction = 0;
  }
  rig.run("wait 0.6 s");
  rig.expect("it.speed", direction * 1440 * kRpm);
  if (direction != 0) rig.expect("norm(it.current)", std::sqrt(2) * induction_current(0.04), 1e-3);
}

}  // namespace
}  // namespace isqs
