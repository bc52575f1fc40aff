#pragma once

#include "world/world.hpp"

namespace isqs {

/// `tell` or `retract` of the `kFact` given.
void set_fact(World& world, const Expression& fact, Frame& frame, bool holds);

/// Derives every fact anew from those that were told, so that no fact can be its own support.
void apply_rules(World& world, int reader);

}  // namespace isqs
