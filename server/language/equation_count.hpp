#pragma once

#include <vector>

#include "language/scope.hpp"

namespace isqs::language {

/// Walks these instances and their sub-parts, and reports each type that contains itself, or that does not bring
/// one equation for each of its unknowns in every mode. Types with other mistakes are passed over.
void count_equations(const Namespaces& names, const std::vector<Instantiation>& roots, Diagnostics& diagnostics);

}  // namespace isqs::language
