#include "procedure/readings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cognition/state.hpp"

namespace isqs::procedure {
namespace {

constexpr std::size_t kMostInOverview = 14;
constexpr std::size_t kMostChanges = 6;
/// Of its size, the least stretch that an instrument is taken to move over.
constexpr double kLeastSweep = 0.1;

constexpr double kNoticeable = 0.03;

bool is_measure(const Type& type) { return type.kind == Type::Kind::kNumber && type.size == 0; }

double in_own_unit(const Reading& reading, const Type& type) {
  return (reading.numbers.front() - type.unit.offset) / type.unit.factor;
}

}  // namespace

Instruments::Instruments(const Names& names) : names_(names) {
  for (const bool states : {false, true}) {
    for (const PartInfo& part : names.parts()) {
      for (const VariableInfo& variable : part.variables) {
        if (states ? variable.state : variable.declaration->kind == Member::Kind::kSensor)
          instruments_.push_back({&variable});
      }
    }
    if (!instruments_.empty()) break;
  }
}

Panel Instruments::read(const Simulation& plant) const {
  Panel panel;
  for (const Instrument& instrument : instruments_) {
    const VariableInfo& variable = *instrument.variable;
    Reading reading = plant.read(variable.id, plant.time());
    if (reading.numbers.empty() && reading.text.empty()) continue;
    if (is_measure(variable.declaration->type)) {
      if (const std::optional<LandmarkValue> at = plant.qualitative(variable.id).at) reading.numbers = {at->value};
    }
    panel[variable.path] = std::move(reading);
  }
  return panel;
}

void Instruments::calibrate(const Panel& panel) {
  for (Instrument& instrument : instruments_) {
    const auto found = panel.find(instrument.variable->path);
    if (found == panel.end()) continue;
    if (!instrument.first) instrument.first = found->second;
    const Type& type = instrument.variable->declaration->type;
    if (is_measure(type)) {
      instrument.low = std::min(instrument.low, in_own_unit(found->second, type));
      instrument.high = std::max(instrument.high, in_own_unit(found->second, type));
    }
    instrument.moves =
        instrument.moves || difference(instrument, {{found->first, *instrument.first}}, {*found}) > kNoticeable;
  }
}

double Instruments::difference(const Instrument& instrument, const Panel& a, const Panel& b) {
  const auto one = a.find(instrument.variable->path);
  const auto other = b.find(instrument.variable->path);
  if (one == a.end() || other == b.end() || one->second == other->second) return 0;
  const Type& type = instrument.variable->declaration->type;
  if (!is_measure(type)) return 1;
  return std::abs(in_own_unit(one->second, type) - in_own_unit(other->second, type)) /
         std::max(instrument.high - instrument.low, kLeastSweep * instrument.scale());
}

std::string Instruments::shown(const Instrument& instrument, const Reading& reading) const {
  const Type& type = instrument.variable->declaration->type;
  std::string value = type.kind == Type::Kind::kBool && type.size == 0 ? (reading.numbers.front() != 0 ? "yes" : "no")
                                                                       : format_reading(reading, type);
  if (is_measure(type) && instrument.scale() > 0) {
    const double notch = std::pow(10.0, std::floor(std::log10(instrument.scale() * 0.5)) - 2);
    value = rounded(std::round(in_own_unit(reading, type) / notch) * notch, 3) +
            (type.unit.text.empty() ? "" : " " + type.unit.text);
  }
  return fmt::format("{}: {}", names_.caption(instrument.variable->path), value);
}

std::vector<std::string> Instruments::overview(const Panel& panel) const {
  std::vector<std::string> lines;
  for (const Instrument& instrument : instruments_) {
    const auto found = panel.find(instrument.variable->path);
    if (found == panel.end()) continue;
    const bool is_idle = std::ranges::all_of(found->second.numbers, [](double number) { return number == 0; });
    const bool is_told = instruments_.size() <= kMostChanges ||
                         (instrument.moves && (!is_idle || instruments_.size() <= kMostInOverview));
    if (is_told && lines.size() < kMostInOverview) lines.push_back(shown(instrument, found->second));
  }
  return lines;
}

std::vector<std::string> Instruments::changes(Panel& told, const Panel& after, const Panel& soon) const {
  std::vector<const Instrument*> changed;
  for (const Instrument& instrument : instruments_) {
    if (difference(instrument, told, after) > kNoticeable) changed.push_back(&instrument);
  }
  const std::vector<const Instrument*> all = changed;
  if (changed.size() > kMostChanges) {
    std::ranges::stable_sort(changed, std::greater(),
                             [&](const Instrument* one) { return difference(*one, told, after); });
    changed.resize(kMostChanges);
    std::ranges::sort(changed);
  }
  std::vector<std::string> lines;
  for (const Instrument* instrument : changed) {
    const std::string& path = instrument->variable->path;
    lines.push_back(shown(*instrument, after.at(path)));
    if (is_measure(instrument->variable->declaration->type) && difference(*instrument, after, soon) > kNoticeable)
      lines.back() += soon.at(path).numbers > after.at(path).numbers ? " and rising" : " and falling";
  }
  for (const Instrument* instrument : all) told[instrument->variable->path] = after.at(instrument->variable->path);
  return lines;
}

}  // namespace isqs::procedure
