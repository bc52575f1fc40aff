#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "language/error.hpp"
#include "world/world.hpp"

namespace isqs {

/// Pulls an island back to the present and puts its values into their cells. It restarts when the world settles.
/// Like the next two, it does nothing for `kNone`.
void halt(World& world, int island);
/// Likewise, and its members are to be sorted into islands again.
void rewire(World& world, int island);
void leave_island(World& world, int reader);
/// Halts the island, if any, that solves for the cell.
void halt_at_cell(World& world, int cell);

/// Whether something is to be done about a surge before the island restarts. The drives name watches by their readers.
/// Without that, the island has a jump, or if it `must` yield, a contradiction.
using Yields = std::function<bool(const std::vector<Drive>& drives, bool must)>;

bool is_solved(const World& world);
/// Brings the bodies up to date and restarts the halted islands. One that has no solution stays halted, and the
/// error says why. Watches that change sides may halt islands again.
/// With `sides_cycle`, it looks for sides that agree with their own solution, for the next call to start from.
std::optional<Error> solve(World& world, bool sides_cycle, const Yields& yields);
/// Decides those watches of the halted islands that need nothing solved. True if any changed.
bool decide_from_states(World& world);

/// Times this close are one instant: 3 * 0.1 s is 0.3 s.
inline double just_after(double time) { return time + 8 * kEpsilon * time; }

/// Steps the islands that have not yet passed the present, and gives the time of the next thing that may happen.
double run_ahead(World& world);
/// Why an island can go no further, restart or not, if one cannot.
std::optional<Error> dead_end(const World& world);
/// Halts the islands that can go no further without a restart. True if there were any.
bool halt_interrupted(World& world);

}  // namespace isqs
