#pragma once

#include <memory>
#include <vector>

#include "solver/equations.hpp"
#include "solver/offsets.hpp"

namespace isqs {

/// Some outputs of a set of equations, taken against some places: a block of their Jacobian.
class Subsystem {
 public:
  Subsystem(const Equations& equations, std::vector<int> outputs, std::vector<int> places,
            const std::shared_ptr<const Pattern>& reusable = nullptr);

  /// Each row at its highest order against each column at its highest: the system Jacobian.
  static Subsystem highest(const Equations& equations, const Offsets& offsets,
                           const std::shared_ptr<const Pattern>& reusable);

  const std::vector<int>& outputs() const { return outputs_; }
  const std::vector<int>& places() const { return places_; }
  const std::shared_ptr<const Pattern>& pattern() const { return pattern_; }
  /// Whether the block is the same at every point.
  bool is_constant() const { return constant_; }

  /// For each position of the pattern.
  std::vector<double> values(const std::vector<double>& jacobian) const;
  /// Of a square block. False if it is singular or not finite.
  bool factor(const std::vector<double>& jacobian);
  /// The change of the places that takes `residuals`, which go by output, to zero.
  std::vector<double> correction(const std::vector<double>& residuals);
  void solve(std::vector<double>& right_side) { factors_.solve(right_side.data()); }

 private:
  std::vector<int> outputs_;
  std::vector<int> places_;
  std::vector<int> entry_of_position_;
  std::shared_ptr<const Pattern> pattern_;
  SparseLu factors_;
  bool constant_ = true;
};

}  // namespace isqs
