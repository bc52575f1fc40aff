#pragma once

#include <vector>

#include "schematic/scene.hpp"
#include "schematic/sitter.hpp"

// Expressions as sums that a client can follow. Each function throws a `Failure` for what the sitter's role does not
// see, and for what has no value.
namespace isqs::schematic {

/// One for each element. The checker has found the expression to be linear.
std::vector<Measure> measures_of(const Expression& expression, const Sitter& sitter);

/// Above 0 exactly while the test holds.
Measure margin_of(const Test& test, const Sitter& sitter);

}  // namespace isqs::schematic
