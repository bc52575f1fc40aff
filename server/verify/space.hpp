#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cognition/suspect.hpp"
#include "verify/verify.hpp"

// The values that a verification ranges over.
namespace isqs::verifying {

/// A parameter, input, fault or start value that is varied.
struct Range {
  std::string name;
  Type type;  ///< With the unit in which its ends were written.
  double low = 0;
  double high = 0;
  std::string low_text;
  std::string high_text;
  std::optional<double> usual;  ///< What it is if it is not set.

  bool is_whole() const { return type.kind != Type::Kind::kNumber; }
  /// For a share from 0 to 1.
  double at(double share) const;
  /// As a setting gives it, to so many digits.
  std::string text_of(double value, int digits) const;
};

/// A fault that may come about.
struct PossibleFault {
  Suspect suspect;
  std::string only;  ///< The one value that is to be tried, if there is one.

  /// For a share from 0 to 1. None for the sound value.
  std::optional<std::string> text_at(double share) const;
};

/// Reads `NAME=LO..HI`, or a name alone. `start` is the world with none of them set.
Result<Range> read_range(const Simulation& start, const std::string& text, const Role* role);
/// Reads `Verification::faults`. Those that `start` has already are left out.
Result<std::vector<PossibleFault>> read_faults(const Simulation& start, const std::vector<std::string>& wanted);

/// Where the `=` of `NAME=VALUE` is. An index in quotes may hold that sign too.
std::size_t find_sign(std::string_view text);
/// In SI, if it is a value for that name.
std::optional<double> value_of_setting(const std::shared_ptr<const Program>& program, const std::string& name,
                                       const std::string& text);
/// To so many significant digits.
double rounded(double value, int digits);

}  // namespace isqs::verifying
