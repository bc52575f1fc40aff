#pragma once

#include <optional>
#include <vector>

#include "schematic/arrangement.hpp"

// A plant whose places are geography. Parts with a place are its nodes, and those with two ports run between them.
namespace isqs::schematic {

/// None unless the scenario is a map, and something has a place on it.
std::optional<Arrangement> arrange_map(const std::vector<Piece>& pieces, const std::vector<Net>& nets);

/// On a map, `node["12"]` is captioned `12`.
std::string map_caption(const Piece& piece);

}  // namespace isqs::schematic
