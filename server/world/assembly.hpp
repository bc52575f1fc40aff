#pragma once

#include "world/world.hpp"

namespace isqs {

/// Sorts the members of the islands that were rewired, and those that have no island, into islands again, and gives
/// each its index arrays. The islands that it makes are halted. Nothing symbolic happens here.
void reassemble(World& world);

}  // namespace isqs
