#pragma once

#include <functional>
#include <optional>

#include "solver/structure.hpp"

namespace isqs {

/// Meets as many constraints as it can by moving only the places, below their highest order, for which `is_free`
/// holds. What is left is for a jump.
void give_way(Instant& instant, const Structure& structure, const std::function<bool(int)>& is_free);

/// Two unrelated changes, by place and of the size of the tolerance, under which all rows still hold. None where the
/// rows are singular.
std::vector<std::vector<double>> find_tangents(Instant& instant, const Structure& structure);

/// Solves the initial rows together with the rest. States that were given no start value give way first, then
/// those that the initial rows name, then the others.
std::optional<Fault> meet_initial_rows(Instant& instant, const Structure& structure);

}  // namespace isqs
