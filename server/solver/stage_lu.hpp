#pragma once

#include <memory>
#include <vector>

#include "kernels/quad.hpp"
#include "solver/scratch.hpp"
#include "solver/solve_plan.hpp"

namespace isqs {

class Mixer;

/// Two numbers that are computed side by side.
using Duo [[gnu::vector_size(16)]] = double;

/// The factors of A + s B for a real and a complex shift s, side by side, with KLU's pivots for the real one.
/// It is a plain value: a copy gives the same bits.
class StageLu {
 public:
  struct Shift {
    double real = 0;
    double imaginary = 0;
  };

  StageLu() = default;
  explicit StageLu(std::shared_ptr<const Pattern> pattern) : pattern_(std::move(pattern)) {}

  /// Starts from the pivots of another, if its pattern is the same.
  void take_pivots(const StageLu& other);
  /// `a` and `b` go by the pattern's entries. False if a matrix is singular.
  bool factor(const std::vector<double>& a, const std::vector<double>& b, double real_shift, Shift complex_shift);

  /// `mixer` makes of each side two real ones for the first matrix, and a complex one for the second.
  void solve(const Quads& sides, const Mixer& mixer, Quads& x) const;
  /// With the real matrix alone.
  void solve(const std::vector<Duo>& sides, std::vector<Duo>& x) const;
  /// What the real matrix's solution would come to if nothing in it cancelled. Along a chain that is far too much.
  std::vector<double> terms(const std::vector<double>& right_side) const;

 private:
  struct Room {
    Quads column;
    Quads below;
    std::vector<double> row_scales;
  };

  double eliminate(const std::vector<double>& a, const std::vector<double>& b, const Quad& shifts);

  std::shared_ptr<const Pattern> pattern_;
  std::shared_ptr<const SolvePlan> plan_;
  Quads inverses_;  ///< Of the pivots.
  /// For each update, negated. Every row is divided by its pivot beforehand, so that no division is left.
  Quads factors_;
  Scratch<Room> room_;
};

}  // namespace isqs
