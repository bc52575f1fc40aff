#include "language/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>

#include "language/diagnostics.hpp"

namespace isqs::language {
namespace {

constexpr Dimension kLength = {1};
constexpr Dimension kMass = {0, 1};
constexpr Dimension kTemperature = {0, 0, 0, 0, 1};
constexpr Dimension kVolume = {3};
constexpr Dimension kVolumeFlow = {3, 0, -1};
constexpr Dimension kRate = {0, 0, -1};
constexpr Dimension kForce = {1, 1, -2};
constexpr Dimension kPressure = {-1, 1, -2};
constexpr Dimension kEnergy = {2, 1, -2};
constexpr Dimension kPower = {2, 1, -3};
constexpr Dimension kCurrent = {0, 0, 0, 1};
constexpr Dimension kCharge = {0, 0, 1, 1};
constexpr Dimension kVoltage = {2, 1, -3, -1};
constexpr Dimension kCapacitance = {-2, -1, 4, 2};
constexpr Dimension kResistance = {2, 1, -3, -2};
constexpr Dimension kConductance = {-2, -1, 3, 2};
constexpr Dimension kMagneticFlux = {2, 1, -2, -1};
constexpr Dimension kFluxDensity = {0, 1, -2, -1};
constexpr Dimension kInductance = {2, 1, -2, -2};
constexpr Dimension kAmount = {0, 0, 0, 0, 0, 1};
constexpr Dimension kLuminosity = {0, 0, 0, 0, 0, 0, 1};

constexpr double kAtmosphere = 101325;
constexpr double kInch = 0.0254;
constexpr double kFoot = 0.3048;
constexpr double kPound = 0.45359237;
constexpr double kPoundForce = 4.4482216152605;
constexpr double kGallon = 0.003785411784;
constexpr Scale kCelsius = {kTemperature, 0, 1, 1, 273.15};
constexpr Scale kFahrenheit = {kTemperature, 0, 5, 9, 459.67 * 5 / 9};
constexpr Scale kDegree = {{}, 0, std::numbers::pi, 180};

struct NamedUnit {
  std::string_view symbol;
  Scale scale;
};

// clang-format off
constexpr auto kPrefixedUnits = std::to_array<NamedUnit>({
    {"m", {kLength}}, {"g", {kMass, -3}}, {"s", {kTime}}, {"A", {kCurrent}}, {"K", {kTemperature}},
    {"mol", {kAmount}}, {"cd", {kLuminosity}}, {"rad", {}}, {"sr", {}}, {"Hz", {kRate}}, {"N", {kForce}},
    {"Pa", {kPressure}}, {"J", {kEnergy}}, {"W", {kPower}}, {"C", {kCharge}}, {"V", {kVoltage}},
    {"F", {kCapacitance}}, {"ohm", {kResistance}}, {"\u03A9", {kResistance}}, {"\u2126", {kResistance}},
    {"S", {kConductance}}, {"Wb", {kMagneticFlux}}, {"T", {kFluxDensity}}, {"H", {kInductance}},
    {"lm", {kLuminosity}}, {"lx", {{-2, 0, 0, 0, 0, 0, 1}}}, {"Bq", {kRate}}, {"Gy", {{2, 0, -2}}},
    {"Sv", {{2, 0, -2}}}, {"kat", {{0, 0, -1, 0, 0, 1}}}, {"L", {kVolume, -3}}, {"bar", {kPressure, 5}},
});

constexpr auto kPlainUnits = std::to_array<NamedUnit>({
    {"%", {{}, -2}}, {"min", {kTime, 0, 60}}, {"h", {kTime, 0, 3600}}, {"day", {kTime, 0, 86400}},
    {"t", {kMass, 3}}, {"atm", {kPressure, 0, kAtmosphere}}, {"psi", {kPressure, 0, kPoundForce, kInch * kInch}},
    {"inch", {kLength, 0, kInch}}, {"ft", {kLength, 0, kFoot}}, {"gal", {kVolume, 0, kGallon}},
    {"gpm", {kVolumeFlow, 0, kGallon, 60}}, {"lbm", {kMass, 0, kPound}}, {"lbf", {kForce, 0, kPoundForce}},
    {"hp", {kPower, 0, 550 * kFoot * kPoundForce}}, {"rpm", {kRate, 0, std::numbers::pi, 30}},
    {"deg", kDegree}, {"°", kDegree}, {"degC", kCelsius}, {"°C", kCelsius}, {"degF", kFahrenheit},
    {"°F", kFahrenheit}, {"barg", {kPressure, 5, 1, 1, kAtmosphere}},
    {"psig", {kPressure, 0, kPoundForce, kInch * kInch, kAtmosphere}},
});

constexpr auto kPrefixes = std::to_array<std::pair<std::string_view, int>>({
    {"k", 3}, {"m", -3}, {"u", -6}, {"\u00B5", -6}, {"\u03BC", -6}, {"c", -2}, {"M", 6}, {"n", -9}, {"p", -12},
    {"G", 9}, {"h", 2}, {"da", 1}, {"d", -1}, {"f", -15}, {"a", -18}, {"z", -21}, {"y", -24}, {"T", 12},
    {"P", 15}, {"E", 18}, {"Z", 21}, {"Y", 24},
});

constexpr auto kOtherSpellings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"sec", "s"}, {"secs", "s"}, {"second", "s"}, {"seconds", "s"}, {"minute", "min"}, {"minutes", "min"},
    {"hr", "h"}, {"hour", "h"}, {"hours", "h"}, {"d", "day"}, {"days", "day"}, {"l", "L"}, {"ml", "mL"},
    {"lb", "lbm"}, {"Wh", "W*h"}, {"kWh", "kW*h"}, {"Ah", "A*h"}, {"mAh", "mA*h"}, {"Nm", "N*m"},
    {"m2", "m^2"}, {"m3", "m^3"}, {"cm2", "cm^2"}, {"mm2", "mm^2"}, {"Kg", "kg"}, {"KW", "kW"}, {"KPa", "kPa"},
    {"kpa", "kPa"}, {"kw", "kW"}, {"kOhm", "kohm"}, {"feet", "ft"}, {"percent", "%"},
});

struct Quantity {
  Dimension dimension;
  std::string_view unit;
  std::string_view name;
};

constexpr auto kQuantities = std::to_array<Quantity>({
    {kLength, "m", "a length"}, {kMass, "kg", "a mass"}, {kTime, "s", "a time"}, {kCurrent, "A", "a current"},
    {kTemperature, "K", "a temperature"}, {kPressure, "Pa", "a pressure"}, {kVolumeFlow, "m^3/s", "a volume flow"},
    {kVoltage, "V", "a voltage"}, {kForce, "N", "a force"}, {kEnergy, "J", "an energy or torque"},
    {kPower, "W", "a power"}, {kRate, "s^-1", "a rate"}, {{2}, "m^2", "an area"}, {kVolume, "m^3", "a volume"},
    {{1, 0, -1}, "m/s", "a speed"}, {{1, 0, -2}, "m/s^2", "an acceleration"}, {{-3, 1}, "kg/m^3", "a density"},
    {{0, 1, -1}, "kg/s", "a mass flow"}, {{1, 1, -1}, "kg*m/s", "a momentum"}, {{0, 1, -2}, "N/m", "a stiffness"},
    {{2, 1}, "kg*m^2", "a moment of inertia"}, {{-1, 1, -1}, "Pa*s", "a viscosity"}, {kCharge, "C", "a charge"},
    {kResistance, "ohm", "a resistance"}, {kConductance, "S", "a conductance"}, {kCapacitance, "F", "a capacitance"},
    {kInductance, "H", "an inductance"}, {kMagneticFlux, "Wb", "a magnetic flux"},
    {kFluxDensity, "T", "a magnetic flux density"}, {{2, 1, -2, 0, -1}, "J/K", "a heat capacity"},
    {{2, 1, -3, 0, -1}, "W/K", "a thermal conductance"}, {{-1, 1, -3}, "Pa/s", "a rate of pressure"},
    {{2, 1, -4, -1}, "V/s", "a rate of voltage"}, {kAmount, "mol", "an amount of substance"},
});
// clang-format on

const Quantity* find_quantity(const Dimension& dimension) {
  for (const Quantity& quantity : kQuantities) {
    if (same_dimension(quantity.dimension, dimension)) return &quantity;
  }
  return nullptr;
}

/// Moves the decimal point of the number as it was written, where multiplying would round twice.
double shift_decimal(double number, double decades) {
  if (decades == 0 || number == 0) return number;
  if (decades == std::round(decades) && std::abs(decades) < 300) {
    const std::string digits = fmt::format("{}", number);
    const std::size_t mark = digits.find('e');
    const int exponent = mark == std::string::npos ? 0 : std::stoi(digits.substr(mark + 1));
    const std::string text = fmt::format("{}e{}", digits.substr(0, mark), exponent + static_cast<int>(decades));
    double shifted = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), shifted).ec == std::errc()) return shifted;
  }
  return number * std::pow(10, decades);
}

}  // namespace

std::optional<Scale> find_unit(std::string_view symbol) {
  for (const NamedUnit& unit : kPlainUnits) {
    if (unit.symbol == symbol) return unit.scale;
  }
  for (const NamedUnit& unit : kPrefixedUnits) {
    if (unit.symbol == symbol) return unit.scale;
  }
  for (const auto& [prefix, decade] : kPrefixes) {
    if (!symbol.starts_with(prefix)) continue;
    for (const NamedUnit& unit : kPrefixedUnits) {
      if (unit.symbol != symbol.substr(prefix.size())) continue;
      Scale scale = unit.scale;
      scale.decade += decade;
      return scale;
    }
  }
  return std::nullopt;
}

std::string unit_advice(std::string_view word) {
  for (const auto& [spelling, symbol] : kOtherSpellings) {
    if (spelling == word) return fmt::format("Did you mean `{}`?", symbol);
  }
  Spelling spelling(word);
  for (const NamedUnit& unit : kPlainUnits) spelling.offer(unit.symbol);
  for (const NamedUnit& unit : kPrefixedUnits) spelling.offer(unit.symbol);
  return spelling.advice();
}

Dimension product(const Dimension& a, const Dimension& b, double power) {
  Dimension result{};
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = a[i] + (b[i] * power);
  return result;
}

Scale product(const Scale& a, const Scale& b, double power) {
  const double above = std::pow(power < 0 ? b.denominator : b.numerator, std::abs(power));
  const double below = std::pow(power < 0 ? b.numerator : b.denominator, std::abs(power));
  return {product(a.dimension, b.dimension, power), a.decade + (b.decade * power), a.numerator * above,
          a.denominator * below};
}

double to_si(double number, const Scale& scale) {
  return (shift_decimal(number, scale.decade) * scale.numerator / scale.denominator) + scale.offset;
}

bool same_dimension(const Dimension& a, const Dimension& b) {
  // Exponents such as 1/3 and 1.852 are rounded on the way.
  return std::ranges::equal(a, b, [](double x, double y) { return std::abs(x - y) < 1e-9; });
}

bool is_dimensionless(const Dimension& dimension) { return same_dimension(dimension, {}); }

std::string si_unit(const Dimension& dimension) {
  if (is_dimensionless(dimension)) return {};
  if (const Quantity* quantity = find_quantity(dimension)) return std::string(quantity->unit);
  constexpr auto kBases = std::to_array<std::pair<std::string_view, std::size_t>>(
      {{"kg", 1}, {"m", 0}, {"s", 2}, {"A", 3}, {"K", 4}, {"mol", 5}, {"cd", 6}});
  const bool has_numerator = std::ranges::any_of(dimension, [](double exponent) { return exponent > 1e-9; });
  std::string above;
  std::string below;
  for (const auto& [symbol, place] : kBases) {
    if (std::abs(dimension[place]) < 1e-9) continue;
    const bool divides = has_numerator && dimension[place] < 0;
    const double exponent = divides ? -dimension[place] : dimension[place];
    std::string& side = divides ? below : above;
    if (divides || !side.empty()) side += divides ? '/' : '*';
    side += symbol;
    if (std::abs(exponent - 1) > 1e-9) side += fmt::format("^{:.10g}", exponent);
  }
  return above + below;
}

std::string describe(const Dimension& dimension) {
  if (is_dimensionless(dimension)) return "a pure number";
  if (const Quantity* quantity = find_quantity(dimension))
    return fmt::format("{} ({})", quantity->name, quantity->unit);
  return fmt::format("a quantity in {}", si_unit(dimension));
}

}  // namespace isqs::language
