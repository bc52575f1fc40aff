#pragma once

#include <string>
#include <vector>

#include "actions/simulation.hpp"

namespace isqs::procedure {

/// A fault at one of its values.
struct Defect {
  std::string path;
  std::string value;  ///< As a statement gives it.

  std::string setting() const { return path + "=" + value; }
  std::string statement() const { return path + " := " + value + "\n"; }
};

/// The sizes of one fault that are tried, from the worst to the mildest.
using Severities = std::vector<Defect>;

/// The faults that `wanted` names, each by its path or that of its part, or as `PATH=VALUE`. With no names, these are
/// all that the plant does not have already; `none` stands for none.
Result<std::vector<Severities>> defects_of(const Simulation& start, const std::vector<std::string>& wanted);

}  // namespace isqs::procedure
