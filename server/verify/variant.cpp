#include "verify/variant.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cognition/phrases.hpp"
#include "world/choices.hpp"

namespace isqs::verifying {

Settings settings_of(const Variant& variant) {
  Settings settings = variant.settings;
  for (const Injection& fault : variant.faults) {
    if (fault.onset == 0) settings.emplace_back(fault.path, fault.value);
  }
  return settings;
}

bool has_own_script(const Variant& variant) {
  return variant.statements || std::ranges::any_of(variant.faults, [](const Injection& one) { return one.onset > 0; });
}

std::string script_of(const Variant& variant, const std::vector<std::string>& usual) {
  const std::vector<std::string>& statements = variant.statements ? *variant.statements : usual;
  std::vector<std::string> branches;
  for (const Injection& fault : variant.faults) {
    if (fault.onset > 0) branches.push_back(fmt::format("wait {} s; {} := {}", fault.onset, fault.path, fault.value));
  }
  if (branches.empty()) return statements.empty() ? "" : fmt::format("{}\n", fmt::join(statements, "\n"));
  if (statements.empty() && branches.size() == 1) return branches.front() + "\n";
  const std::string rest =
      statements.empty() ? "" : fmt::format("  {{\n    {}\n  }}\n", fmt::join(statements, "\n    "));
  return fmt::format("together {{\n  {{ {} }}\n{}}}\n", fmt::join(branches, " }\n  { "), rest);
}

std::string settings_phrase(const Settings& settings) {
  constexpr std::size_t kLongestList = 60;
  std::vector<std::string> phrases;
  phrases.reserve(settings.size());
  for (const auto& [name, value] : settings) {
    const std::size_t cut = names_choice(name) ? value.find(',', kLongestList) : std::string::npos;
    phrases.push_back(fmt::format("{} = {}{}", name, value.substr(0, cut), cut == std::string::npos ? "" : ",..."));
  }
  return fmt::to_string(fmt::join(phrases, ", "));
}

std::string variant_phrase(const Variant& variant) {
  Settings settings = settings_of(variant);
  std::erase_if(settings, [](const auto& setting) { return names_choice(setting.first); });
  for (const Injection& fault : variant.faults) {
    if (fault.onset > 0) settings.emplace_back(fault.path, fault.value + " from " + time_phrase(fault.onset));
  }
  return settings_phrase(settings);
}

}  // namespace isqs::verifying
