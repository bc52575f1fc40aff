#pragma once

#include <vector>

#include "schematic/tree.hpp"

namespace isqs::schematic {

/// A net to be wired.
struct Routing {
  std::vector<Pin> pins;
  Tree tree;  ///< What is there already stays.
};

/// Joins the pins of each net by upright and level lines, around the obstacles, with few bends and crossings. No two
/// nets share a line unless there is no other way. `spare` pins are kept clear. Its work is bounded: in a vast drawing,
/// the last wires take the plainest course.
void route(std::vector<Routing>& nets, const std::vector<Box>& obstacles, const std::vector<Pin>& spare);

}  // namespace isqs::schematic
