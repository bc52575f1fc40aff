#pragma once

#include "language/scope.hpp"

namespace isqs::language {

/// A condition that may have temporal operators in it. Throws a `Mistake`.
ExpressionPtr check_formula(Scope& scope, const Term& term);

/// Gives each scenario its properties, with those that it inherits.
void check_properties(Checker& checker, Namespaces& names);

}  // namespace isqs::language
