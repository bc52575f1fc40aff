#pragma once

#include <vector>

#include "cognition/equations.hpp"

namespace isqs {

/// What each junction in the plant demands, also one of a single port, and those that modes and processes have joined.
std::vector<EquationInForce> junction_equations(const World& world);

}  // namespace isqs
