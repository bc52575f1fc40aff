#pragma once

#include <string>

#include "language/error.hpp"
#include "world/world.hpp"

namespace isqs {

/// Puts the solver's fault into the user's words: the parts, and their equations at their lines.
Error explain(const World& world, const Assembly& assembly, const Fault& fault);

std::string name_of_column(const World& world, const Assembly::Column& column);

/// `a`, `a and b`, `a, b and c`.
std::string in_words(const std::vector<std::string>& names);

}  // namespace isqs
