#pragma once

#include "world/world.hpp"

// What may happen but need not: a `may` transition, or a change of pace. It waits for a pause of its own, which begins
// when a settled world enables it.
namespace isqs {

bool is_optional(const World& world, int reader);

/// For a world with nothing else to do. It begins and ends pauses, and gives the reader to act on now, or `kNone`:
/// one whose pause is over, or else the first that is due of those that could save an invariant of their part.
int next_option(World& world);

}  // namespace isqs
