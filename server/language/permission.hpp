#pragma once

#include <optional>
#include <string>

#include "language/expression.hpp"

namespace isqs::language {

/// The full path of a part, port or variable, where the text alone tells it. An index that is computed is `[?]`.
/// `self` is the path of the part in whose body the expression stands.
std::optional<std::string> written_path(const Expression& expression, const std::optional<std::string>& self = "");

}  // namespace isqs::language
