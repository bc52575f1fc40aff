#pragma once

#include <cstddef>
#include <string_view>

namespace isqs::language {

/// Insertions, deletions, changes and swaps of neighbours that turn one word into the other. Case is free.
std::size_t edit_distance(std::string_view a, std::string_view b);

}  // namespace isqs::language
