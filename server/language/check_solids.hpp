#pragma once

#include <vector>

#include "language/scope.hpp"
#include "language/solids_syntax.hpp"

namespace isqs::language {

/// The solids that stand in a body. It reports its mistakes and goes on.
std::vector<Solid> check_solids(Checker& checker, const Body& body, const std::vector<SolidSyntax>& solids);

}  // namespace isqs::language
