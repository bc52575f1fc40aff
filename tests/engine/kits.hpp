#pragma once

#include <string>
#include <vector>

namespace isqs {

/// Parts of one type for random networks. `#` in any text stands for the part's number, from 1.
struct Supply {
  std::string name;
  int count = 1;
  std::string type;
  std::vector<std::string> settings;  ///< Statements on its members.
  /// What it holds of each conserved quantity, or has taken out of the network. `@` stands for the part.
  std::string charge;
  std::string mass;
  std::string momentum;
  double least = 0.01;  ///< The size below which its states count as small.
};

struct Kit {
  std::string definitions;
  std::vector<Supply> supplies;
  double span = 1;          ///< A wait, in seconds, in which things happen.
  bool has_memory = false;  ///< Its modes do not all follow from its states.
};

/// Lossless stores, switches and one-way parts, alike in three domains but for their sizes.
inline const char* const kIdealParts = R"(
  connector Pin { potential p: Real; flow f: Real }
  connector Duct { potential p: Real; flow f: Real }
  connector Axle { potential p: Real; flow f: Real }
  part Motor { port a: Pin; port b: Pin; port rotor: Axle; port stator: Axle
    a.f + b.f = 0; rotor.f + stator.f = 0; a.p - b.p = 0.1 * (rotor.p - stator.p); rotor.f = -0.1 * a.f }
  part Pump { port a: Duct; port b: Duct; port rotor: Axle; port stator: Axle
    a.f + b.f = 0; rotor.f + stator.f = 0; a.f = 1e-5 * (rotor.p - stator.p); rotor.f = 1e-5 * (b.p - a.p) }
  part Orifice { port a: Duct; port b: Duct; input opening = 1
    a.f + b.f = 0; opening^2 * (a.p - b.p) = 1e11 * a.f * abs(a.f) + 1e6 * a.f }
  part Clutch { port a: Axle; port b: Axle; a.f + b.f = 0
    mode Stuck { a.p = b.p; when a.f > 0.3 -> Ahead; when a.f < -0.3 -> Behind }
    mode Ahead { a.f = 0.3; when a.p < b.p -> Stuck }
    mode Behind { a.f = -0.3; when a.p > b.p -> Stuck } }
)";

/// `$` stands for the connector, `P` and `F` for its usual potential and flow.
inline const char* const kAnalogousParts = R"(
  part $Link { port a: $; port b: $; a.f + b.f = 0 }
  part $Store { parameter size = 1; port a: $; var level: Real = 0; var held: Real
    level = a.p; held = size * {F} / {P} * level; size * {F} / {P} * der(level) = a.f }
  part $Sink { port a: $; input level = 0; var held: Real = 0; a.p = level * {P}; der(held) = a.f }
  part $Feed { port a: $; input rate = 0; var held: Real = 0; a.f = rate * {F}; der(held) = a.f }
  part $Loss extends $Link { parameter size = 1; a.p - b.p = size * {P} / {F} * a.f }
  part $Coil extends $Link { parameter size = 1; var f: Real = 0; f = a.f; size * {P} / {F} * der(f) = a.p - b.p }
  part $Cell extends $Link { parameter size = 1; var p: Real = 0; p = a.p - b.p; size * {F} / {P} * der(p) = a.f }
  part $Source extends $Link { input level = 1; a.p - b.p = level * {P} }
  part $Switch extends $Link { input closed = false; if closed { a.p = b.p } else { a.f = 0 } }
  part $Diode extends $Link { parameter drop = 0
    mode Blocking { a.f = 0; when a.p - b.p > drop * {P} -> Passing }
    mode Passing { a.p - b.p = drop * {P}; when a.f < 0 -> Blocking } }
)";

inline std::string replaced(std::string text, const std::string& mark, const std::string& with) {
  for (std::size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at + with.size())) {
    text.replace(at, mark.size(), with);
  }
  return text;
}

struct Domain {
  std::string connector;
  std::string potential;
  std::string flow;
  std::string Supply::* conserved = nullptr;
};

inline const Domain kElectrical{"Pin", "10", "1", &Supply::charge};
inline const Domain kFluid{"Duct", "1e5", "1e-3", &Supply::mass};
inline const Domain kMechanical{"Axle", "100", "0.5", &Supply::momentum};

inline Kit ideal_kit(const std::vector<Domain>& domains, int each, std::vector<Supply> more = {}) {
  Kit kit{.definitions = kIdealParts, .supplies = std::move(more), .span = 0.4};
  for (const Domain& domain : domains) {
    kit.definitions += replaced(replaced(replaced(kAnalogousParts, "$", domain.connector), "{P}", domain.potential),
                                "{F}", domain.flow);
    const auto add = [&](const std::string& type, int count, const std::string& arguments,
                         std::vector<std::string> settings, const char* held = "") {
      const std::string name = domain.connector + type;
      kit.supplies.push_back({"the" + name, count, name + arguments, std::move(settings)});
      kit.supplies.back().*domain.conserved = held;
      kit.supplies.back().least = 0.1 * std::stod(type == "Store" || type == "Cell" ? domain.potential : domain.flow);
    };
    add("Store", each, "(size = 0.9 * #, level = (5 - 3 * #) * " + domain.potential + ")", {}, "@.held");
    add("Sink", 1, "", {"level := 0", "level := 1.7"}, "@.held");
    add("Feed", 1, "", {"rate := 0", "rate := -0.6"}, "@.held");
    add("Loss", each, "(size = 0.7 * #)", {});
    add("Coil", each, "(size = 0.3 * #)", {});
    add("Cell", 1, "(p = " + domain.potential + ")", {});
    add("Source", 1, "", {"level := 1", "level := -2.3"});
    add("Switch", each, "", {"closed := true", "closed := false"});
    add("Diode", each + 1, "(drop = if # == 2 then 0.4 else 0)", {});
  }
  return kit;
}

inline Kit circuit_kit() { return ideal_kit({kElectrical}, 2); }
inline Kit piping_kit() {
  return ideal_kit({kFluid}, 2, {{"orifice", 2, "Orifice", {"opening := 0.5", "opening := 1"}}});
}
inline Kit drive_kit() { return ideal_kit({kMechanical}, 2, {{"clutch", 2, "Clutch"}}); }
inline Kit coupled_kit() {
  return ideal_kit({kElectrical, kFluid, kMechanical}, 1, {{"motor", 1, "Motor"}, {"pump", 1, "Pump"}});
}

/// Bundled parts. Those that take a conserved quantity out of the network count it.
inline Kit machinery_kit() {
  return {.definitions = R"(
            import electrical
            import mechanics
            part Earth extends Ground { var held = 0 C; der(held) = a.i }
            part Globe { port a: Pin; var v = 12 V; v = a.v; 10 mF * der(v) = a.i }
            part Frame extends Housing { var held = 0 N*m*s; der(held) = shaft.tau }
            part Drive extends SpeedSource(max_torque = 5 N*m) { var held = 0 N*m*s; der(held) = shaft.tau }
            part Engine extends DcMotor { var held = 0 N*m*s; der(held) = shaft.tau })",
          .supplies =
              {{.name = "earth", .type = "Earth", .charge = "@.held"},
               {.name = "globe", .count = 2, .type = "Globe(v = # * 7 V)", .charge = "10 mF * @.v"},
               {"supply", 1, "VoltageSource", {"voltage := 24 V", "voltage := -5 V"}},
               {"resistor", 1, "Resistor(resistance = 7 ohm)", {"shorted := true", "shorted := false"}},
               {"capacitor", 1, "Capacitor(voltage = 3 V)", {"broken := true", "broken := false"}},
               {"inductor", 1, "Inductor"},
               {"key", 2, "Switch", {"closed := true", "closed := false"}},
               {"diode", 1, "Diode"},
               {"ideal", 1, "IdealDiode"},
               {"zener", 1, "ZenerDiode"},
               {.name = "engine", .type = "Engine", .momentum = "@.held"},
               {.name = "frame", .type = "Frame", .momentum = "@.held"},
               {.name = "drive", .type = "Drive", .settings = {"speed := 0", "speed := 300 rpm"}, .momentum = "@.held"},
               {.name = "wheel",
                .count = 2,
                .type = "Inertia(inertia = # * 0.01 kg*m^2, speed = # * 100 rpm)",
                .momentum = "@.inertia * @.speed"},
               {"clutch", 1, "Clutch(max_torque = 2 N*m)", {"engagement := 1", "engagement := 0"}},
               {"freewheel", 1, "Freewheel"},
               {"spring", 1, "TorsionSpring(stiffness = 5 N*m/rad)"}},
          .span = 0.05,
          .has_memory = true};
}

/// Likewise. What runs out of open ends is counted by the floor.
inline Kit waterworks_kit() {
  return {.definitions = R"(
            import hydraulics
            part Main extends Reservoir { var held = 0 L; der(held) = a.q }
            part Floor { var held = 0 L; der(held) = sum(outflow.rate for outflow in Outflow) })",
          .supplies = {{.name = "floor", .type = "Floor", .mass = "@.held"},
                       {.name = "main",
                        .type = "Main(pressure = 3 bar)",
                        .settings = {"pressure := 1 atm", "pressure := 7 bar"},
                        .mass = "@.held"},
                       {.name = "vessel",
                        .count = 2,
                        .type = "PressureTank(level = # * 0.4 m, rated_flow = 10 L/s)",
                        .mass = "@.volume"},
                       {.name = "pipe", .type = "Pipe", .mass = "-@.void"},
                       {"valve", 2, "Valve", {"opening := 0", "opening := 0.3", "opening := 1"}},
                       {"check", 1, "CheckValve"},
                       {"relief", 1, "ReliefValve(set_pressure = 2 bar)"},
                       {"pump", 1, "Pump", {"on := true", "on := false"}}},
          .span = 0.3,
          .has_memory = true};
}

}  // namespace isqs
