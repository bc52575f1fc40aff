#pragma once

#include "cli/playback.hpp"

namespace isqs {

/// `isqs draw`: runs to a time, writes the schematic there as SVG, and returns the exit status.
int draw(PlaybackOptions options);

}  // namespace isqs
