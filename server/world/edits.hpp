#pragma once

#include "world/scopes.hpp"

namespace isqs {

/// Whether a statement changes the structure of the plant.
bool is_structural(const Statement& statement);

/// Carries out a statement that takes no time and has no statements within it. The world is yet to be settled, and
/// after a failure to be rolled back. A `remove` stops its part at once.
void carry_out(World& world, const Statement& statement, Frame& frame, bool atomic, const BlockRunner& run);

/// The two halves of a `remove`, between which the world may settle. The first gives the part.
int loosen(World& world, const Statement& removal, Frame& frame);
void stop_part(World& world, int part);

}  // namespace isqs
