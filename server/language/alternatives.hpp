#pragma once

#include "language/artwork.hpp"

// What in a symbol a client can follow from frames alone. Each function throws a `Mistake`.
namespace isqs::language {

/// Whether it names one variable, with nothing computed.
bool is_plain_variable(const Expression& expression);
/// Whether it is `self is Mode`.
bool is_own_mode(const Expression& expression);

/// The condition, or its opposite, as alternatives of simple tests.
Alternatives alternatives_of(const ExpressionPtr& condition, bool negated);

}  // namespace isqs::language
