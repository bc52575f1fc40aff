#pragma once

#include <vector>

#include "language/scope.hpp"

namespace isqs::language {

/// Throws a `Mistake`.
Rule check_rule(Checker& checker, const Module& module, const RuleSyntax& syntax);

/// Gives each rule its stratum and sorts them by it. Reports a rule that negates what depends on it.
void stratify(Diagnostics& diagnostics, std::vector<Rule>& rules, std::size_t relations);

}  // namespace isqs::language
