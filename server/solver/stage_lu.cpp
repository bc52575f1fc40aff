#include "solver/stage_lu.hpp"

#include <cmath>
#include <limits>

#include "solver/wide.hpp"

namespace isqs {
namespace {

// KLU takes a pivot that is a thousandth of the largest entry in its column. It is kept down to a tenth of that.
constexpr double kLargestMultiplier = 1e4;

}  // namespace

void StageLu::take_pivots(const StageLu& other) {
  if (other.pattern_ == pattern_) plan_ = other.plan_;
}

bool StageLu::factor(const std::vector<double>& a, const std::vector<double>& b, double real_shift,
                     Shift complex_shift) {
  const Quad shifts{real_shift, 0, complex_shift.real, complex_shift.imaginary};
  if (plan_ && eliminate(a, b, shifts) <= kLargestMultiplier) return true;
  SparseLu real(pattern_);
  for (std::size_t i = 0; i < a.size(); ++i) real.values()[i] = a[i] + real_shift * b[i];
  if (!real.factor()) return false;
  plan_ = std::make_shared<const SolvePlan>(*pattern_, real.pivots());
  return std::isfinite(eliminate(a, b, shifts));
}

// It gives the largest multiplier of the real matrix, with rows scaled as KLU scales them; infinity for a zero pivot.
double StageLu::eliminate(const std::vector<double>& a, const std::vector<double>& b, const Quad& shifts) {
  const SolvePlan& plan = *plan_;
  const std::vector<int>& starts = pattern_->column_starts();
  const std::vector<int>& rows = pattern_->rows();
  inverses_.resize(plan.order.size());
  factors_.resize(plan.updates.size());
  room_.column.resize(plan.order.size());
  room_.below.resize(plan.below.size());
  room_.row_scales.assign(plan.order.size(), std::numeric_limits<double>::min());
  return widely([&] {
    const Quad shift = shifts;
    Quad* const work = room_.column.data();
    Quad* const below = room_.below.data();
    double* const scales = room_.row_scales.data();
    for (std::size_t i = 0; i < a.size(); ++i) {
      double& scale = scales[plan.column_of_row[rows[i]]];
      scale = larger(scale, std::fabs(a[i] + shift[0] * b[i]));
    }
    for (std::size_t i = 0; i < plan.order.size(); ++i) scales[i] = 1 / scales[i];

    double largest = 0;
    Quad undefined{};
    for (const int pivot : plan.order) {
      const SolvePlan::Column column = plan.columns[pivot];
      for (int i = starts[pivot]; i < starts[pivot + 1]; ++i) {
        work[plan.column_of_row[rows[i]]] = Quad{1, 0, 1, 0} * a[i] + shift * b[i];
      }
      for (int i = column.first_above; i < column.end_above; ++i) {
        const auto [row, update] = plan.above[i];
        const Quad factor = pairs::product(inverses_[row], work[row]);
        factors_[update] = factor;
        work[row] = Quad{};
        if (i >= column.first_outside) continue;
        const int end = plan.columns[row].end_below;
        for (int j = plan.columns[row].first_below; j < end; ++j) {
          work[plan.below[j].row] -= pairs::product(factor, below[j]);
        }
      }
      const Quad inverse = pairs::reciprocal(work[pivot]);
      inverses_[pivot] = inverse;
      undefined += inverse * 0;
      work[pivot] = Quad{};
      double rival = 0;
      for (int i = column.first_below; i < column.end_below; ++i) {
        const int row = plan.below[i].row;
        below[i] = work[row];
        rival = larger(rival, std::fabs(work[row][0]) * scales[row]);
        work[row] = Quad{};
      }
      largest = larger(largest, rival * std::fabs(inverse[0]) / scales[pivot]);
    }
    for (std::size_t i = 0; i < plan.below.size(); ++i) {
      factors_[plan.below[i].update] = pairs::product(inverses_[plan.below[i].row], below[i]);
    }
    return std::isnan(undefined[0] + undefined[2]) ? std::numeric_limits<double>::infinity() : largest;
  });
}

std::vector<double> StageLu::terms(const std::vector<double>& right_side) const {
  std::vector<double> x(right_side.size());
  for (std::size_t row = 0; row < x.size(); ++row) {
    const int column = plan_->column_of_row[row];
    x[column] = std::fabs(inverses_[column][0] * right_side[row]);
  }
  const Quad* factor = factors_.data();
  for (const auto [target, source] : plan_->updates) x[target] += std::fabs((*factor++)[0] * x[source]);
  return x;
}

void StageLu::substitute(Quads& x) const {
  widely([&] {
    for (std::size_t i = 0; i < inverses_.size(); ++i) x[i] = pairs::product(inverses_[i], x[i]);
    const Quad* factor = factors_.data();
    for (const auto [target, source] : plan_->updates) x[target] -= pairs::product(*factor++, x[source]);
  });
}

}  // namespace isqs
