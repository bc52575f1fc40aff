#pragma once

#include <string>

#include "world/world.hpp"

// The marks of an exercise. The first verdict stands, and the score stays as it was at the end of that instant.
namespace isqs {

void add_to_score(World& world, double points, std::string reason, Location location);
void finish_exercise(World& world, bool passed, const std::string& reason);

}  // namespace isqs
