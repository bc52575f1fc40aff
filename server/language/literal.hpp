#pragma once

#include <string>

#include "language/expression.hpp"

namespace isqs {

/// An SI value as a statement would give it: in the type's own unit, to twelve digits.
std::string literal(double number, const Type& type);
/// Likewise, but in SI and with all its digits where that would not read back exactly.
std::string exact_literal(double number, const Type& type);

}  // namespace isqs
