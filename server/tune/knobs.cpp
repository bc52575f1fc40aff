#include "tune/knobs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cognition/trimmed.hpp"

namespace isqs::tuning {
namespace {

using verifying::Range;

// A coordinate rests at an end for this long before it turns back, so that the end itself can be found.
constexpr double kDwell = 0.02;
// A range whose ends are in this ratio is swept by factors.
constexpr double kWide = 100;
constexpr int kDigits = 5;
constexpr std::size_t kMostKnobs = 200;

bool is_wide(const Range& range) { return !range.is_whole() && range.low > 0 && range.high >= kWide * range.low; }

double levels_of(const Range& range) { return range.high - range.low + 1; }

/// A narrow range that is far from 0 needs more.
int digits_for(const Range& range) {
  const double size = std::max(std::fabs(range.low), std::fabs(range.high));
  return std::clamp(kDigits + static_cast<int>(std::log10(size / (range.high - range.low))), kDigits, 17);
}

/// A part stands for its parameters that have a range.
Result<std::vector<std::string>> spelt_out(const std::vector<PartInfo>& parts, const std::string& text) {
  const auto part = std::ranges::find(parts, trimmed(text), &PartInfo::path);
  if (part == parts.end() || part->path.empty()) return std::vector{text};
  std::vector<std::string> names;
  for (const VariableInfo& variable : part->variables) {
    const Member& declaration = *variable.declaration;
    const bool has_range = (variable.low && variable.high) || declaration.type.kind == Type::Kind::kEnum;
    if (declaration.kind == Member::Kind::kParameter && declaration.type.size == 0 && has_range)
      names.push_back(variable.path);
  }
  if (!names.empty()) return names;
  return Error{.message = fmt::format("cannot vary `{0}`: none of its parameters has a declared range, so write "
                                      "{0}.NAME=LO..HI",
                                      part->path)};
}

Result<void> add_knob(const Simulation& start, const std::string& text, std::vector<Knob>& knobs) {
  Result<Range> range = verifying::read_range(start, text, nullptr);
  if (!range) return range.error();
  if (!(range->low < range->high && std::isfinite(range->high - range->low)))
    return Error{.message = fmt::format("cannot vary `{}`: the range must have two different, finite ends", text)};
  if (std::ranges::any_of(knobs, [&](const Knob& knob) { return knob.range.name == range->name; }))
    return Error{.message = fmt::format("`{}` is varied twice", range->name)};
  if (knobs.size() == kMostKnobs) return Error{.message = fmt::format("at most {} values can be varied", kMostKnobs)};
  knobs.push_back({std::move(*range)});
  return {};
}

}  // namespace

std::string Knob::text_at(double coordinate) const {
  const double swept = std::fabs(std::remainder(coordinate + kDwell, 2 + 4 * kDwell)) - kDwell;
  const double share = std::clamp(swept, 0.0, 1.0);
  const double value = is_wide(range) ? range.low * std::pow(range.high / range.low, share) : range.at(share);
  return range.text_of(value, digits_for(range));
}

double Knob::usual_coordinate() const {
  if (!range.usual) return 0.5;
  const double value = std::clamp(*range.usual, range.low, range.high);
  if (range.is_whole()) return (value - range.low + 0.5) / levels_of(range);
  if (is_wide(range)) return std::log(value / range.low) / std::log(range.high / range.low);
  return (value - range.low) / (range.high - range.low);
}

double Knob::least_spread() const { return range.is_whole() ? 0.3 / levels_of(range) : 0; }

Result<std::vector<Knob>> read_knobs(const Simulation& start, const std::vector<std::string>& varied) {
  const std::vector<PartInfo> parts = start.parts();
  std::vector<Knob> knobs;
  for (const std::string& text : varied) {
    const Result<std::vector<std::string>> names = spelt_out(parts, text);
    if (!names) return names.error();
    for (const std::string& name : *names) {
      if (const Result<void> added = add_knob(start, name, knobs); !added) return added.error();
    }
  }
  if (knobs.empty()) return Error{.message = "there is nothing to tune. Name a value, as in --vary gain=0..10."};
  return knobs;
}

}  // namespace isqs::tuning
