#pragma once

#include "world/builder.hpp"
#include "world/scopes.hpp"

namespace isqs {

/// Builds a program's scenario into an empty world, and brings it in. The world is yet to be settled.
void create_world(World& world, std::vector<Override> settings, const BlockRunner& run);

/// Puts a part or process that is new or was removed into the plant, with those of its sub-parts that belong there.
void bring_in(World& world, int entity, const BlockRunner& run);
/// Stops a part, which must be disconnected: its values freeze, and its timers pause.
void take_out(World& world, int entity);
/// Does away for good with one that has been taken out.
void destroy(World& world, int entity);

/// Starts or ends the process that a candidate stands for, as its condition says.
void start_process(World& world, int candidate, const BlockRunner& run);
void end_process(World& world, int candidate);

}  // namespace isqs
