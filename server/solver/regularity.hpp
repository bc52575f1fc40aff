#pragma once

#include <vector>

#include "solver/instant.hpp"

namespace isqs {

/// A row that others imply or contradict. It is not solved, only watched.
struct SetAside {
  int row = 0;
  std::vector<int> company;  ///< The rows that it depends on, and itself.
};

/// What makes a singular system regular.
struct Regularisation {
  std::vector<SetAside> set_aside;
  std::vector<Pin> pins;
};

/// Sets aside a row for each dependency among the instant's rows, and pins each direction that they leave free as
/// near its last value as least squares allows. `jacobian` is that of `instant.plain`.
Regularisation regularise(const Instant& instant, const std::vector<double>& jacobian);

/// Of dF/dx + s dF/dx' + …, at an `s` that shows its rank.
struct NullVectors {
  double s = 0;
  std::vector<SparseVector> left;  ///< By the outputs of `instant.plain`.
  std::vector<SparseVector> right;
  std::vector<SparseVector> doubled_left;  ///< The same at twice `s`, where that can be told.
  std::vector<SparseVector> doubled_right;
};

NullVectors find_null_vectors(const Instant& instant, const std::vector<double>& jacobian);

}  // namespace isqs
