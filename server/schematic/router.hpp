#pragma once

#include <vector>

#include "schematic/tree.hpp"

namespace isqs::schematic {

/// A net to be wired.
struct Routing {
  std::vector<Pin> pins;
  Tree tree;  ///< What is there already stays.
};

/// What wires keep clear of.
struct Obstacles {
  std::vector<Box> figures;
  std::vector<Box> captions;  ///< Worth only a short way round.
  std::vector<Pin> pins;      ///< Those with no wire.
};

/// Joins the pins of each net by upright and level lines, with few bends and crossings. No two nets share a line unless
/// there is no other way. Its work is bounded: in a vast drawing, the last wires take the plainest course.
void route(std::vector<Routing>& nets, const Obstacles& obstacles);

}  // namespace isqs::schematic
