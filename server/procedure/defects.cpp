#include "procedure/defects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cognition/suspect.hpp"
#include "cognition/trimmed.hpp"
#include "language/literal.hpp"
#include "procedure/names.hpp"

namespace isqs::procedure {
namespace {

std::string value_text(const Suspect& fault, double value) {
  if (fault.type.kind == Type::Kind::kBool) return value != 0 ? "true" : "false";
  return fault.type.kind == Type::Kind::kEnum ? fault.reading(value).text : literal(value, fault.type);
}

void add_sizes(const Suspect& fault, const VariableInfo* variable, std::vector<Severities>& defects) {
  const auto at = [&](double value) { return Defect{fault.path, value_text(fault, value)}; };
  if (!fault.marks.continuous) {
    for (const double value : fault.marks.values) defects.push_back({at(value)});
    return;
  }
  const bool is_bounded = variable != nullptr && variable->low && variable->high;
  // With no range, the fault's unit is all that tells of its scale.
  const double span = 10 * fault.type.unit.factor;
  for (const double end :
       {is_bounded ? *variable->high : fault.sound + span, is_bounded ? *variable->low : fault.sound - span}) {
    if (end == fault.sound) continue;
    Severities& sizes = defects.emplace_back(Severities{at(end)});
    for (const double share : {0.5, 0.1, 0.001}) sizes.push_back(at(fault.sound + share * (end - fault.sound)));
  }
}

bool lies_in(const std::string& path, std::string_view name) {
  return path.starts_with(name) && (path.size() == name.size() || path[name.size()] == '.' || path[name.size()] == '[');
}

Error no_such_fault(std::string_view name, const std::vector<Suspect>& faults) {
  constexpr std::size_t kMostListed = 12;
  std::vector<std::string> paths;
  for (std::size_t i = 0; i < std::min(faults.size(), kMostListed); ++i) paths.push_back(faults[i].path);
  if (faults.size() > kMostListed) paths.push_back(fmt::format("{} more", faults.size() - kMostListed));
  return {Reason::kUnknownName, fmt::format("`{}` is no fault, and no part that has one. The model has {}.", name,
                                            paths.empty() ? "none" : listed(paths))};
}

}  // namespace

Result<std::vector<Severities>> defects_of(const Simulation& start, const std::vector<std::string>& wanted) {
  std::vector<Severities> defects;
  if (wanted == std::vector<std::string>{"none"}) return defects;
  const Names names(start);
  const std::vector<Suspect> faults = suspects_in(start);
  std::set<std::string> chosen;
  for (const std::string& text : wanted) {
    const std::size_t sign = text.find('=');
    const std::string name(trimmed(std::string_view(text).substr(0, sign)));
    const auto is_meant = [&](const Suspect& fault) {
      return sign == std::string::npos ? lies_in(fault.path, name) : fault.path == name;
    };
    const auto first = std::ranges::find_if(faults, is_meant);
    if (first == faults.end()) return no_such_fault(name, faults);
    if (sign == std::string::npos) {
      chosen.insert(name);
      continue;
    }
    const auto setting = check_setting(start.program(), name, std::string_view(text).substr(sign + 1));
    if (!setting) return setting.error();
    const Script value{.program = start.program(), .expression = (*setting)->statements.front().operands[1]};
    const Result<Reading> reading = start.read(value, start.time());
    if (!reading) return reading.error();
    defects.push_back({{name, value_text(*first, reading->numbers.front())}});
  }
  for (const Suspect& fault : faults) {
    const bool is_wanted =
        wanted.empty() || std::ranges::any_of(chosen, [&](const auto& name) { return lies_in(fault.path, name); });
    const Reading now = start.read(fault.id, start.time());
    if (!is_wanted || fault.element >= std::ssize(now.numbers) || now.numbers[fault.element] != fault.sound) continue;
    const VariableInfo* variable = names.variable_at(fault.path);
    add_sizes(fault, variable != nullptr ? variable : names.variable_at(fault.path.substr(0, fault.path.rfind('['))),
              defects);
  }
  return defects;
}

}  // namespace isqs::procedure
