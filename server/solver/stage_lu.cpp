#include "solver/stage_lu.hpp"

#include <cmath>
#include <limits>

#include "solver/wide.hpp"

namespace isqs {
namespace {

// KLU takes a pivot that is a thousandth of the largest entry in its column. It is kept down to a tenth of that.
constexpr double kLargestMultiplier = 1e4;

template <class Number>
[[gnu::always_inline]] inline Number& at(Number* x, std::size_t offset) {
  return *reinterpret_cast<Number*>(reinterpret_cast<char*>(x) + offset * (sizeof(Number) / SolvePlan::kOffsetStep));
}

template <class Number, class Add>
[[gnu::always_inline]] inline void substitute(const SolvePlan& plan, const Quad* factors, Number* x, Add add) {
  const unsigned* const targets = plan.targets.data();
  const unsigned* const sources = plan.sources.data();
  each(plan.targets.size(), [&](std::size_t i) { add(factors[i], at(x, sources[i]), at(x, targets[i])); });
}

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
  factors_.resize(plan.targets.size());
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

    Quad* const inverses = inverses_.data();
    Quad* const factors = factors_.data();
    double largest = 0;
    Quad undefined{};
    for (const int pivot : plan.order) {
      const SolvePlan::Column column = plan.columns[pivot];
      for (int i = starts[pivot]; i < starts[pivot + 1]; ++i) {
        work[plan.column_of_row[rows[i]]] = Quad{1, 0, 1, 0} * a[i] + shift * b[i];
      }
      for (int i = column.first_above; i < column.end_above; ++i) {
        const auto [row, update] = plan.above[i];
        const Quad factor = -pairs::product(inverses[row], work[row]);
        factors[update] = factor;
        work[row] = Quad{};
        if (i >= column.first_outside) continue;
        const int end = plan.columns[row].end_below;
        for (int j = plan.columns[row].first_below; j < end; ++j) {
          work[plan.below[j].row] += pairs::product(factor, below[j]);
        }
      }
      const Quad inverse = pairs::reciprocal(work[pivot]);
      inverses[pivot] = inverse;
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
      factors[plan.below[i].update] = -pairs::product(inverses[plan.below[i].row], below[i]);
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
  const auto add = [](const Quad& factor, double source, double& target) { target += std::fabs(factor[0] * source); };
  substitute(*plan_, factors_.data(), x.data(), add);
  return x;
}

void StageLu::solve(const Quads& sides, const Mixer& mixer, Quads& x) const {
  x.resize(inverses_.size());
  widely([&] {
    const Mixer mix = mixer;
    const int* const rows = plan_->row_of_column.data();
    const Quad* const inverses = inverses_.data();
    const Quad* const in = sides.data();
    Quad* const out = x.data();
    each(x.size(), [&](std::size_t i) { out[i] = pairs::product(inverses[i], mix(in[rows[i]], in[rows[i]][3])); });
    substitute(*plan_, factors_.data(), x.data(),
               [](const Quad& factor, const Quad& source, Quad& target) { target += pairs::product(factor, source); });
  });
}

void StageLu::solve(const std::vector<Duo>& sides, std::vector<Duo>& x) const {
  x.resize(inverses_.size());
  widely([&] {
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = inverses_[i][0] * sides[plan_->row_of_column[i]];
    substitute(*plan_, factors_.data(), x.data(),
               [](const Quad& factor, const Duo& source, Duo& target) { target += factor[0] * source; });
  });
}

}  // namespace isqs
