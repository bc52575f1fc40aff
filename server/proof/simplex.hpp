#pragma once

#include <optional>
#include <vector>

#include "proof/form.hpp"

namespace isqs::proof {

/// A point that meets all the inequalities, strict ones too, if there is one.
std::optional<Point> find_point(const std::vector<Constraint>& inequalities);

}  // namespace isqs::proof
