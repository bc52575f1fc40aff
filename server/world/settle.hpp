#pragma once

#include "world/scopes.hpp"

namespace isqs {

/// The work, as `World::work` counts it, after which what goes round and round within one instant is stopped.
constexpr std::int64_t kEndlessWork = 300'000;

/// Brings the world to rest at the present instant, with all that is due at it. It throws a `Failure` if that
/// cannot be done, and the caller's transaction then puts the world back.
void settle(World& world, const BlockRunner& run);

/// Whether something is due at the present time, or could be, without any statement.
bool needs_settling(const World& world);

}  // namespace isqs
