#pragma once

#include <string>
#include <vector>

#include "verify/space.hpp"

namespace isqs::tuning {

/// A varied value, as the search sees it: a coordinate that sweeps its range from 0 to 1, and is mirrored at the ends.
struct Knob {
  verifying::Range range;

  /// As a setting gives it. A run uses just these digits, so that it can be replayed.
  std::string text_at(double coordinate) const;
  /// That of the value that it has if it is not set, or the nearest to it.
  double usual_coordinate() const;
  /// Less would never get from one whole value to the next.
  double least_spread() const;
};

/// Reads `Tuning::varied`. `start` is the world with none of them varied.
Result<std::vector<Knob>> read_knobs(const Simulation& start, const std::vector<std::string>& varied);

}  // namespace isqs::tuning
