#pragma once

#include <vector>

#include "world/world.hpp"

namespace isqs {

// A grip is a reader that keeps a watch alive while guards come and go, for a slide or a rest on its boundary. It
// removes itself when something that it reads changes its nature, as when a part is removed or a ramp starts.

int add_grip(World& world, int watch);
/// Has the grip halt its watch's island when any of these cells changes, in place of those that it had.
void read_too(World& world, int grip, std::vector<int> cells);
/// Makes the grip the one that decides its watch's side. Like the next two, it halts the island.
void close_grip(World& world, int grip, Grip how, double side);
/// Leaves the watch to its heading again, if this grip decided it.
void open_grip(World& world, int grip);
void remove_grip(World& world, int grip);

inline int watch_of(const World& world, int grip) { return world.readers[grip].watches.front(); }
inline bool is_grip(const World& world, int reader) { return world.readers[reader].kind == Reader::Kind::kGrip; }
/// Whether the watch compares values, and was found at its boundary at this instant.
bool is_at_boundary(const World& world, int watch);

}  // namespace isqs
