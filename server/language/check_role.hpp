#pragma once

#include "language/scope.hpp"

namespace isqs::language {

/// Checks the roles of every scenario, and gives the program those of its own and the built-in ones.
void check_roles(Checker& checker, Program& program);

}  // namespace isqs::language
