#pragma once

#include <vector>

#include "verify/runner.hpp"
#include "verify/space.hpp"

namespace isqs::verifying {

/// Cuts a run that violates a property by `end` down to what matters, and explains it. Fills in the report's result,
/// status and counterexample. False, and nothing is filled in, if the run does not violate it.
///
/// Faults, settings and open choices are dropped or rounded while the property is still violated, at any time. A
/// statement is dropped only if the violation stays just where it was, and is still the doing of what was varied.
bool report_violation(const Runner& runner, const std::vector<Range>& ranges, std::size_t property, Variant variant,
                      double end, PropertyReport& report);

}  // namespace isqs::verifying
