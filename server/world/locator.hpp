#pragma once

#include <optional>
#include <vector>

#include "world/grid.hpp"
#include "world/world.hpp"

// The spatial index behind `within`. It follows positions as statements change them.
namespace isqs {

struct Ball {
  Point3 centre{};
  double radius = 0;
  bool moves = false;
};

struct Nearby {
  std::vector<double> instances;  ///< Oldest first.
  bool changes = false;           ///< As time passes.
};

/// The instances that may be in a ball: all that are, those that are all but, and those with no position. Empty if it
/// cannot tell.
std::optional<Nearby> find_nearby(const World& world, const Iteration& iteration, const Ball& ball, double time);

void note_moved(Locators& locators, int cell);
void forget_what_moves(Locators& locators);

}  // namespace isqs
