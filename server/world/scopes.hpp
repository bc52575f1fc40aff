#pragma once

#include <functional>

#include "world/world.hpp"

namespace isqs {

/// Runs the block of a `when`, `every`, `on`, `entry`, `exit` or transition, at once and with no settling. It throws
/// a `Failure` if the block fails.
using BlockRunner = std::function<void(const Block&, Frame)>;

/// Puts a new entity's body in force, and its first modes.
void enter_body(World& world, int entity, const BlockRunner& run);
/// Whether a transition would leave nothing, since it leads to a mode that is in force already.
bool is_idle_transition(const World& world, int reader);
/// Takes the transition that a reader stands for.
void take_transition(World& world, int reader, const BlockRunner& run);
/// Puts in force the branch of an `if` that its reader's condition now picks.
void switch_branch(World& world, int reader);

/// The readers of the scopes that are in force, with the entity's bindings and body.
std::vector<int> readers_of(const World& world, int entity);
/// Makes live those of the entity's variables that are in force, or with `present` false, none.
void update_liveness(World& world, int entity, bool present);

}  // namespace isqs
