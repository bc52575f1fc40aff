#pragma once

#include <memory>

#include "language/scope.hpp"

namespace isqs::language {

/// Gives every definition its symbol and its solids, once all members are checked. It reports its mistakes and goes on.
void check_artwork(Checker& checker, Namespaces& names);

/// Null if the instance has none. Only that of a statement may vary. Throws a `Mistake`.
std::shared_ptr<const Placement> check_placement(Scope& scope, const InstanceSyntax& instance, bool statement);

}  // namespace isqs::language
