#pragma once

#include <memory>
#include <vector>

#include "solver/island.hpp"
#include "world/world.hpp"

namespace isqs {

// Values on their way from the cells to an island's solver, and back.

/// What a halted island restarts with. The side cells that are `undecided` follow the unknowns, as under `noEvent`.
Island::Start start_of(const World& world, int island, const std::vector<int>& undecided = {});

/// A restart that the world has yet to take over.
struct Restarted {
  Restarted(World& world, Island::Start start);

  std::shared_ptr<Island> solver;  ///< Null if there is a fault.
  Fault fault;
  Island::Upheaval upheaval;
};

void announce_jumps(World& world, const Assembly& assembly, const std::vector<StateJump>& jumps);
/// Has a halted island run with a new solver. Sides that change may halt it again.
void resume(World& world, int island, const std::shared_ptr<Island>& solver);

void keep_values(World& world, const Assembly& assembly, const Island& solver);
void keep_sides(World& world, const Assembly& assembly, const std::vector<Watch>& watches);

}  // namespace isqs
