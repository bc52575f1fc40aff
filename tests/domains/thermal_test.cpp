#include <cmath>

#include "rig.hpp"

namespace isqs {
namespace {

TEST_CASE("a body cools through a conductor as Newton says, and faster through wet insulation") {
  Rig rig{"thermal", R"(body: HeatCapacity(capacity = 1 kJ/K, temperature = 80 degC); room: TemperatureSource
    path: ThermalConductor(conductance = 10 W/K); meter: HeatMeter(drift = 1 W)
    connect body.a, path.a; connect path.b, meter.a; connect meter.b, room.a)"};
  rig.expect("meter.reading", 601);
  rig.expect("room.heat", -600);
  rig.run("wait 100 s");
  rig.expect("path.drop", 60 * std::exp(-1));
  rig.run("path.fouling := 0.5; wait 100 s");
  rig.expect("path.drop", 60 * std::exp(-1.5));
  rig.run("path.bridging := 15 W/K; wait 100 s");
  rig.expect("path.drop", 60 * std::exp(-3.5));
}

TEST_CASE("bodies that touch share their heat") {
  Rig rig{"thermal", "hot: HeatCapacity(temperature = 50 degC); cold: HeatCapacity(mass = 2 kg)"};
  rig.run("connect hot.a, cold.a");
  rig.expect("cold.temperature - room_temperature", 10);
}

TEST_CASE("ice stays at its melting point until it has had its latent heat") {
  Rig rig{"thermal",
          R"(ice: MeltingBody(initial_temperature = -10 degC); flame: HeatSource(power = 2 kW, derating = 0.5)
    connect ice.a, flame.a)"};
  rig.run("wait 21 s + 167 s");
  rig.expect("ice.melted", 0.5);
  rig.expect("ice.temperature", 273.15);
  rig.run("wait 167 s + 41.86 s");
  rig.expect("ice.temperature - 0 degC", 10);
}

TEST_CASE("convection goes with the difference, and radiation with the fourth powers") {
  Rig rig{"thermal", R"(hot: TemperatureSource(temperature = 600 K); cold: TemperatureSource(temperature = 300 K)
    air: Convection(area = 2 m^2, fouling = 0.25); glow: Radiation(emissivity = 0.5)
    connect hot.a, air.a, glow.a; connect cold.a, air.b, glow.b)"};
  rig.expect("air.heat", 4500);
  rig.expect("glow.heat", 0.5 * 5.670374e-8 * (std::pow(600, 4) - std::pow(300, 4)));
}

TEST_CASE("a wall warms as Fourier's series says, and then conducts steadily") {
  Rig rig{"thermal", R"(wall: Wall(layers = 21); hot: TemperatureSource(temperature = 30 degC); cold: TemperatureSource
    connect hot.a, wall.a; connect wall.b, cold.a)"};
  const double decay = kPi * kPi * 0.8 / (1800 * 840 * 0.01) * 3600;
  rig.run("wait 1 h");
  rig.expect("wall.temperature[11] - room_temperature", 5 - 20 / kPi * std::exp(-decay), 2e-3);
  rig.run("wait 2 day");
  rig.expect("hot.heat", 80);
}

TEST_CASE("a thermometer lags, drifts and sticks") {
  Rig rig{"thermal", "bath: TemperatureSource; meter: Thermometer(response_time = 10 s); connect bath.a, meter.bulb"};
  rig.run("bath.temperature := 30 degC; wait 10 s");
  rig.expect("meter.reading - room_temperature", 10 * (1 - std::exp(-1)));
  rig.run("wait 5 min; meter.drift := 2 K; meter.stuck := true; bath.temperature := 0 degC; wait 1 min");
  rig.expect("meter.reading - room_temperature", 12);
}

TEST_CASE("a thermostat cycles across its differential, unless it sticks") {
  Rig rig{"thermal", R"(body: HeatCapacity(capacity = 100 J/K); stat: Thermostat(setpoint = 30 degC)
    flame: HeatSource(power = if stat.calling then 100 W else -50 W); connect body.a, stat.bulb, flame.a)"};
  rig.run("wait until not stat.calling within 1 min; wait until stat.calling within 1 min");
  rig.expect("time", 11 + 4);
  rig.run("stat.stuck_on := true; wait 10 s");
  rig.expect("body.temperature - room_temperature", 19);
  rig.run("stat.stuck_off := true; wait 30 s");
  rig.expect("body.temperature - room_temperature", 4);
}

TEST_CASE("a hot body burns from when its lagging comes off until it has cooled") {
  Rig rig{"thermal", R"(body: HeatCapacity(capacity = 100 J/K, temperature = 98 degC); cover: Lagging
    connect body.a, cover.a)"};
  rig.run("wait 1 min");
  rig.raised("Burn", 0);
  rig.run("disconnect cover; assert active(Burn(body.a)); wait until not active(Burn) within 1 h");
  rig.expect("time", 60 + 100 * std::log(2));
}

TEST_CASE("a cooling thermostat calls from above its setpoint") {
  Rig rig{"thermal", "air: TemperatureSource; stat: Thermostat(cooling = true); connect air.a, stat.bulb"};
  rig.run("race { ramp air.temperature to 30 degC over 10 s; wait until stat.calling }");
  rig.expect("time", 1);
}

}  // namespace
}  // namespace isqs
