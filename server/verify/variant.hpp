#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "verify/verify.hpp"

namespace isqs::verifying {

/// A fault that comes about in a run.
struct Injection {
  std::string path;
  std::string value;
  double onset = 0;

  bool operator==(const Injection&) const = default;
};

/// What sets one run apart from the others of a verification.
struct Variant {
  Settings settings;
  std::uint64_t seed = 0;
  std::vector<Injection> faults;
  std::optional<std::vector<std::string>> statements;  ///< In place of the script's.

  bool operator==(const Variant&) const = default;
};

/// With the faults that are there from the start.
Settings settings_of(const Variant& variant);
/// Whether its script differs from that of the other runs, whose statements are `usual`; and its text.
bool has_own_script(const Variant& variant);
std::string script_of(const Variant& variant, const std::vector<std::string>& usual);

/// `a = 1, b = true`, with long lists cut short.
std::string settings_phrase(const Settings& settings);
/// Its settings and faults, but not its open choices.
std::string variant_phrase(const Variant& variant);

}  // namespace isqs::verifying
