#pragma once

#include <vector>

#include "solver/island.hpp"

namespace isqs {

// Motion along the boundary of a watch, as an ordinary system for an island to restart with. The rows, columns and
// watches of the original come first, with their numbers.

/// How far a share may stray from 0..1 before the slide ends, in tolerances. By then the way off is beyond doubt.
constexpr double kShareMargin = 10;

/// The equations in force on the other side of a watch's boundary.
struct FarSide {
  struct Piece {
    Island::Start start;
    std::vector<int> counterparts;  ///< For each column, the near side's for the same variable, or -1.
  };

  int watch = 0;
  bool grazes = false;  ///< Neither side moves the watch at once: they differ in how they bend its path.
  std::vector<Piece> pieces;
};

/// Filippov's sliding motion. Each far side gets copies of the algebraic unknowns, and a share in the states' rates
/// that keeps its watch at zero. The shares are the first new columns.
Island::Start sliding(Island::Start near, const std::vector<FarSide>& sides, KernelCache& kernels);

/// A watch that is kept at zero by pushing some states.
struct Rest {
  int watch = 0;
  SparseVector direction;  ///< By column.
  double sense = 0;        ///< The sign that the push must keep; 0 while it is yet to be found.
};

/// Adds a push to the rates of the states for each rest. The last watches follow the pushes, in order.
Island::Start resting(Island::Start start, const std::vector<Rest>& rests, KernelCache& kernels);

}  // namespace isqs
