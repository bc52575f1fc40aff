#pragma once

#include <vector>

#include "schematic/arrangement.hpp"

namespace isqs::schematic {

/// Adds the wires of these nets to a drawing that has a figure for each piece. As much as can be is as it was at the
/// start.
void add_wires(Drawing& drawing, const Arrangement& arrangement, const World& world, const Role* role,
               const std::vector<Piece>& pieces, const std::vector<Net>& nets);

/// Dashed arrows, for the signals between the parts that are present.
std::vector<Shape> signal_shapes(const Arrangement& arrangement, const World& world, const std::vector<Piece>& pieces);

}  // namespace isqs::schematic
