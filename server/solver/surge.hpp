#pragma once

#include <vector>

#include "solver/instant.hpp"
#include "solver/watch.hpp"

namespace isqs {

/// What has no finite size at an instant: the impulses of a jump, or the flows of a contradiction.
struct Surge {
  /// Order -1 is the strength of an impulse, and -2 that of its derivative. Order 0 and up are jumps of states.
  int lowest_order = 0;
  std::vector<double> strengths;  ///< By place, counted from the lowest order. Empty if nothing is infinite.
  std::vector<double> noise;      ///< Likewise: what the tolerance could have caused.
};

/// The watches that a surge from `point` carries off, in the order in which it takes them to their boundaries.
std::vector<Drive> find_drives(const Instant& instant, const std::vector<double>& point, const Surge& surge);

/// Which way things run off where rows contradict each other, if each port had a small loss and a small leak.
/// `jacobian` is that of `instant.plain`, and `misses` has the residuals of the rows that do not hold.
Surge find_runaway(const Instant& instant, const std::vector<double>& jacobian, const SparseVector& misses);

}  // namespace isqs
