#pragma once

#include "schematic/floor.hpp"
#include "schematic/plant.hpp"

namespace isqs::schematic {

/// What the caption covers on one side of a figure's box. It is empty if there is no caption.
Box caption_box(const std::string& caption, const Box& figure, CaptionSide side);

/// Where its author wants it, or else on the first side that none of its wires leaves by.
Box usual_caption_box(const Piece& piece, const Pose& pose);

/// Likewise, but on another side or at a corner if less is in the way there.
Box clear_caption_box(const Piece& piece, const Floor& taken);

}  // namespace isqs::schematic
