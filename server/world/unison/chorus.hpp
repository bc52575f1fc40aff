#pragma once

#include <functional>
#include <span>

#include "world/world.hpp"

namespace isqs::unison {

/// Whether a block goes over so many instances that it is worth running like that for one part.
bool surveys_crowd(const World& world, const Block& block);

/// Runs the block of an `every` for those of some parts, given oldest first, that are present. The result is that of
/// running it for one after another, each with a stream of random numbers of its own. `alone` does that for the part
/// at a place in the list, and is called wherever they cannot go side by side.
void run(World& world, const Member& every, std::span<const double> parts,
         const std::function<void(std::size_t)>& alone);

}  // namespace isqs::unison
