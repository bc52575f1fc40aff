#pragma once

#include <functional>
#include <limits>
#include <set>
#include <vector>

namespace isqs {

/// One thing to vary. Its places run from 0 to `marks - 1`.
struct Axis {
  int marks = 1;
  bool continuous = false;  ///< It may also stand between two marks.
};

/// A place on each axis, and how far off it is.
struct Fit {
  std::vector<double> places;
  std::vector<double> misfits;                            ///< In margins. Empty if there is no prediction.
  double cost = std::numeric_limits<double>::infinity();  ///< Their mean square.

  bool is_good() const;
};

/// Empty where nothing can be predicted.
using Misfits = std::function<std::vector<double>(const std::vector<double>& places)>;

Fit fit_at(std::vector<double> places, const Misfits& misfits);

using Starts = std::set<std::vector<double>>;

/// Every combination of marks, or an even sample of them.
Starts grid_of(const std::vector<Axis>& axes);

/// Tries each start, and goes on from the best few by Levenberg and Marquardt's method.
Fit best_fit(const std::vector<Axis>& axes, const Starts& grid, const Misfits& misfits);

}  // namespace isqs
