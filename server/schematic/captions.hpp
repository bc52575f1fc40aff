#pragma once

#include "schematic/floor.hpp"
#include "schematic/plant.hpp"

namespace isqs::schematic {

/// What its caption covers, if it has one: where its author wants it, or else on a side that no wire leaves by.
Box usual_caption_box(const Piece& piece, const Pose& pose);

/// Likewise, but on another side or at a corner if less is in the way there.
Box clear_caption_box(const Piece& piece, const Floor& taken);

}  // namespace isqs::schematic
