#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/epanet_reader.hpp"

namespace isqs::epanet {
namespace {

// Metres of water, as EPANET reckons them.
constexpr double kPsi = 0.703439;
constexpr double kKilopascal = 0.102022;
constexpr double kBar = 10.202452;
constexpr double kWaterViscosity = 1.02193e-6;
/// A viscosity up to this is the value itself, and a larger one is relative to water's.
constexpr double kLargestAbsoluteViscosity = 1e-3;
/// The least span of pressure over which a demand may be cut, in the file's unit.
constexpr double kLeastPressureSpan = 0.1;

struct FlowUnit {
  std::string_view keyword;
  bool metric;
  double size;
  ShownUnit shown;
};

constexpr double kCubicFoot = kFoot * kFoot * kFoot;
constexpr ShownUnit kGpm{"gpm", kGallon / 60};
constexpr ShownUnit kLitresPerSecond{"L/s", 1e-3};
constexpr std::array<FlowUnit, 12> kFlowUnits{{
    {"CFS", false, kCubicFoot, {"ft^3/s", kCubicFoot}},
    {"GPM", false, kGpm.size, kGpm},
    {"MGD", false, 1e6 * kGallon / kDay, kGpm},
    {"IMGD", false, 4546.09 / kDay, kGpm},
    {"AFD", false, 43560 * kCubicFoot / kDay, kGpm},
    {"LPS", true, 1e-3, kLitresPerSecond},
    {"SI", true, 1e-3, kLitresPerSecond},
    {"LPM", true, 1e-3 / 60, {"L/min", 1e-3 / 60}},
    {"MLD", true, 1e3 / kDay, kLitresPerSecond},
    {"CMS", true, 1, {"m^3/s", 1}},
    {"CMH", true, 1 / kHour, {"m^3/h", 1 / kHour}},
    {"CMD", true, 1 / kDay, {"m^3/day", 1 / kDay}},
}};

struct PressureUnit {
  std::string_view keyword;
  double size;
  bool is_head;
};

constexpr PressureUnit kPoundsPerSquareInch{"PSI", kPsi, false};
constexpr PressureUnit kMetres{"METER", 1, true};
constexpr std::array<PressureUnit, 5> kPressureUnits{
    {kPoundsPerSquareInch, kMetres, {"KPA", kKilopascal, false}, {"BAR", kBar, false}, {"FEET", kFoot, true}}};

/// Options whose meaning depends on others, which may come later.
struct Pending {
  bool version_2_3 = false;  ///< The file has something that older versions would refuse.
  std::optional<PressureUnit> pressure;
  double specific_gravity = 1;
  double viscosity = 1;
  double minimum_pressure = 0;
  double required_pressure = 0;
};

void read_flow_unit(const Line& line, Units& units) {
  const auto* unit = std::ranges::find_if(kFlowUnits, [&](const FlowUnit& u) { return line.is(1, u.keyword); });
  if (unit == kFlowUnits.end()) {
    throw line.unexpected(1, "a flow unit", "Use CFS, GPM, MGD, IMGD, AFD, LPS, LPM, MLD, CMS, CMH or CMD.");
  }
  units = {.metric = unit->metric, .flow = unit->size, .shown_flow = unit->shown};
}

void read_pressure_unit(const Line& line, Pending& pending) {
  const auto* unit = std::ranges::find_if(kPressureUnits, [&](const PressureUnit& u) { return line.is(1, u.keyword); });
  if (unit == kPressureUnits.end()) throw line.unexpected(1, "PSI, KPA, METERS, BAR or FEET");
  pending.pressure = *unit;
  pending.version_2_3 |= line.is_any(1, {"BAR", "FEET"});
}

Friction read_friction(const Line& line) {
  if (line.is(1, "H-W")) return Friction::kHazenWilliams;
  if (line.is(1, "D-W")) return Friction::kDarcyWeisbach;
  if (line.is(1, "C-M")) return Friction::kManning;
  throw line.unexpected(1, "H-W, D-W or C-M");
}

/// Water quality, reporting, and the tuning of EPANET's own solver.
bool is_beside_hydraulics(const Line& line) {
  return line.is_any(0, {"QUAL", "DIFF", "TOLER", "SEGM", "MAP", "VERI", "UNBA", "TRIAL", "ACCU", "HTOL", "QTOL",
                         "RQTOL", "CHECKFREQ", "MAXCHECK", "DAMPLIMIT", "HEADERROR", "FLOWCHANGE"}) ||
         (line.is(0, "HYDR") && !line.is(1, "USE"));
}

void read_option(const Line& line, Options& options, Pending& pending) {
  if (line.size() == 1 || is_beside_hydraulics(line)) return;
  if (line.is(0, "UNIT")) {
    read_flow_unit(line, options.units);
    pending.version_2_3 |= line.is(1, "CMS");
  } else if (line.is(0, "BACKFLOW")) {
    if (!line.is_any(2, {"YES", "NO"})) throw line.unexpected(2, "YES or NO");
    options.backflow = line.is(2, "YES");
    pending.version_2_3 = true;
  } else if (line.is(0, "HEADL")) {
    options.friction = read_friction(line);
  } else if (line.is(0, "PRES") && line.is(1, "EXP")) {
    options.pressure_exponent = line.positive(2, "the pressure exponent");
  } else if (line.is(0, "PRES")) {
    read_pressure_unit(line, pending);
  } else if (line.is(0, "SPEC")) {
    pending.specific_gravity = line.positive(2, "the specific gravity");
  } else if (line.is(0, "VISC")) {
    pending.viscosity = line.positive(1, "the viscosity");
  } else if (line.is(0, "PATT")) {
    options.default_pattern = line.word(1);
  } else if (line.is(0, "DEMA") && line.is(1, "MODEL")) {
    if (!line.is_any(2, {"DDA", "PDA"})) throw line.unexpected(2, "DDA or PDA");
    options.pressure_driven = line.is(2, "PDA");
  } else if (line.is(0, "DEMA")) {
    options.demand_multiplier = line.not_negative(2, "the demand multiplier");
  } else if (line.is(0, "EMIT")) {
    options.emitter_exponent = line.positive(2, "the emitter exponent");
  } else if (line.is(0, "MINI")) {
    pending.minimum_pressure = line.not_negative(2, "the minimum pressure");
  } else if (line.is(0, "REQ")) {
    pending.required_pressure = line.not_negative(2, "the required pressure");
  } else if (line.is(0, "HYDR")) {
    throw Mistake(line.at(1), "hydraulics saved in another file are not supported",
                  "Delete this line, and they are computed afresh.");
  } else {
    throw Mistake(line.at(0), fmt::format("'{}' is not an option of EPANET", line.word(0)),
                  "Correct it, or delete the line if it has no bearing on the hydraulics.");
  }
}

/// EPANET 2.2 knows kPa only beside metric flows, and scales even metres by the specific gravity. 2.3 takes any unit
/// at its word, except for emitters.
void resolve_pressure(const Pending& pending, Units& units) {
  const PressureUnit usual = units.metric ? kMetres : kPoundsPerSquareInch;
  const PressureUnit named = pending.pressure.value_or(usual);
  if (pending.version_2_3) {
    const auto head_of = [&](const PressureUnit& unit) {
      return unit.is_head ? unit.size : unit.size / pending.specific_gravity;
    };
    units.pressure = head_of(named);
    units.emitter_pressure = head_of(usual);
  } else {
    units.pressure = (units.metric && named.keyword == "KPA" ? named : usual).size / pending.specific_gravity;
    units.emitter_pressure = units.pressure;
  }
}

void resolve(const Pending& pending, Options& options) {
  Units& units = options.units;
  resolve_pressure(pending, units);
  options.minimum_pressure = pending.minimum_pressure * units.pressure;
  options.required_pressure =
      std::max(pending.required_pressure, pending.minimum_pressure + kLeastPressureSpan) * units.pressure;

  if (pending.viscosity <= kLargestAbsoluteViscosity) {
    options.viscosity = pending.viscosity * units.length().size * units.length().size;
  } else if (pending.viscosity != 1) {
    options.viscosity = pending.viscosity * kWaterViscosity;
  }
}

void read_time(const Line& line, Options& options) {
  // The other steps belong to EPANET's way of solving: here tanks and rules are followed continuously.
  if (line.is_any(0, {"HYDR", "QUAL", "RULE", "REPO", "STAT", "MINI"})) return;
  if (line.is(0, "DURA")) {
    options.duration = line.time(1, "the duration");
  } else if (line.is(0, "PATT") && line.is(1, "TIME")) {
    const double step = line.time(2, "the pattern step");
    options.pattern_step = step > 0 ? step : kHour;
  } else if (line.is(0, "PATT") && line.is(1, "STAR")) {
    options.pattern_start = line.time(2, "the pattern start");
  } else if (line.is(0, "STAR")) {
    options.start_clock = std::fmod(line.time(line.is_any(1, {"CLOCK", "TIME"}) ? 2 : 1, "the time of day"), kDay);
  } else {
    throw Mistake(line.at(0), fmt::format("'{}' is not one of the times of an EPANET file", line.text()));
  }
}

}  // namespace

Options read_options(Document& document) {
  Options options;
  Pending pending{.version_2_3 = document.has("LEAKAGE")};
  document.each("OPTIONS", [&](const Line& line) { read_option(line, options, pending); });
  resolve(pending, options);
  document.each("TIMES", [&](const Line& line) { read_time(line, options); });
  return options;
}

}  // namespace isqs::epanet
