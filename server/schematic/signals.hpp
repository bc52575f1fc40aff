#pragma once

#include <vector>

#include "schematic/plant.hpp"

namespace isqs::schematic {

/// A net for each variable that the inputs of other pieces follow. It gives the pieces pins for them.
std::vector<Net> tap_signals(const World& world, std::vector<Piece>& pieces);

}  // namespace isqs::schematic
