#include "solver/sparse_lu.hpp"

#include <klu.h>

#include <new>
#include <numeric>

#include "solver/ordering.hpp"

namespace isqs {
namespace {

// A refactorisation whose smallest pivot has fallen by this much against the largest gets new pivots.
constexpr double kStalePivot = 1e-3;

// A plan costs about as much as this many solves, which a restart seldom reaches.
constexpr int kSolvesBeforePlan = 12;

constexpr int kOwnOrdering = 3;

klu_common settings() {
  klu_common common;
  klu_defaults(&common);
  return common;
}

// KLU's interface is not const-correct, but it only reads a pattern.
int* readable(const std::vector<int>& indices) { return const_cast<int*>(indices.data()); }

}  // namespace

Pattern::Pattern(int size, std::vector<Position> positions)
    : size_(size), positions_(std::move(positions)), entry_of_position_(positions_.size()), starts_(size + 1) {
  std::vector<int> next(size + 1);
  for (const Position& position : positions_) ++next[position.column + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<int> by_column(positions_.size());
  for (int i = 0; i < std::ssize(positions_); ++i) by_column[next[positions_[i].column]++] = i;

  std::vector<int> entry_of_row(size, -1);
  rows_.reserve(positions_.size() + 1);
  for (int column = 0, i = 0; column < size; ++column) {
    for (; i < next[column]; ++i) {
      const int row = positions_[by_column[i]].row;
      if (entry_of_row[row] < starts_[column]) {
        entry_of_row[row] = entries();
        rows_.push_back(row);
      }
      entry_of_position_[by_column[i]] = entry_of_row[row];
    }
    starts_[column + 1] = entries();
  }
  if (size == 0) return;
  klu_common common = settings();
  common.ordering = kOwnOrdering;
  common.user_order = [](int block, int* starts, int* rows, int* order, klu_common* /*common*/) {
    return order_block(block, starts, rows, order);
  };
  symbolic_ = klu_analyze(size, starts_.data(), rows_.data(), &common);
  if (symbolic_ == nullptr) throw std::bad_alloc();
}

Pattern::~Pattern() {
  klu_common common = settings();
  auto* symbolic = static_cast<klu_symbolic*>(symbolic_);
  klu_free_symbolic(&symbolic, &common);
}

std::span<const int> Pattern::column_order() const {
  if (size_ == 0) return {};
  return {static_cast<klu_symbolic*>(symbolic_)->Q, static_cast<std::size_t>(size_)};
}

std::span<const int> Pattern::row_order() const {
  if (size_ == 0) return {};
  return {static_cast<klu_symbolic*>(symbolic_)->P, static_cast<std::size_t>(size_)};
}

std::shared_ptr<const Pattern> make_pattern(int size, std::vector<Position> positions,
                                            const std::shared_ptr<const Pattern>& reusable) {
  if (reusable && reusable->size() == size && reusable->positions() == positions) return reusable;
  return std::make_shared<const Pattern>(size, std::move(positions));
}

void SparseLu::Numeric::reset(void* pointer) {
  klu_common common = settings();
  auto* numeric = static_cast<klu_numeric*>(pointer_);
  klu_free_numeric(&numeric, &common);
  pointer_ = pointer;
}

SparseLu::SparseLu(std::shared_ptr<const Pattern> pattern, bool complex)
    : pattern_(std::move(pattern)), complex_(complex), values_(pattern_->rows_.size() * (complex ? 2 : 1)) {}

bool SparseLu::pivot(std::vector<double>& values) {
  klu_common common = settings();
  numeric_.reset((complex_ ? klu_z_factor : klu_factor)(readable(pattern_->starts_), readable(pattern_->rows_),
                                                        values.data(), static_cast<klu_symbolic*>(pattern_->symbolic_),
                                                        &common));
  return numeric_.get() != nullptr;
}

bool SparseLu::refactor() {
  klu_common common = settings();
  return (complex_ ? klu_z_refactor : klu_refactor)(readable(pattern_->starts_), readable(pattern_->rows_),
                                                    values_.data(), static_cast<klu_symbolic*>(pattern_->symbolic_),
                                                    static_cast<klu_numeric*>(numeric_.get()), &common) != 0;
}

double SparseLu::reciprocal_condition() {
  klu_common common = settings();
  (complex_ ? klu_z_rcond : klu_rcond)(static_cast<klu_symbolic*>(pattern_->symbolic_),
                                       static_cast<klu_numeric*>(numeric_.get()), &common);
  return common.rcond;
}

Factors SparseLu::extract() {
  auto* symbolic = static_cast<klu_symbolic*>(pattern_->symbolic_);
  auto* numeric = static_cast<klu_numeric*>(numeric_.get());
  const int size = pattern_->size();
  // KLU skips a part whose arrays are null, as those of an empty vector would be.
  const auto part = [&](int entries) {
    return Factors::Part{std::vector<int>(size + 1), std::vector<int>(entries + 1), std::vector<double>(entries + 1),
                         std::vector<double>(complex_ ? entries + 1 : 0)};
  };
  Factors factors{part(numeric->lnz),
                  part(numeric->unz),
                  part(numeric->nzoff),
                  std::vector<int>(size),
                  std::vector<int>(size),
                  std::vector<double>(size),
                  std::vector<int>(symbolic->nblocks + 1)};
  auto& [l, u, f, rows, columns, scales, blocks] = factors;
  klu_common common = settings();
  if (complex_) {
    klu_z_extract(numeric, symbolic, l.starts.data(), l.rows.data(), l.real.data(), l.imaginary.data(), u.starts.data(),
                  u.rows.data(), u.real.data(), u.imaginary.data(), f.starts.data(), f.rows.data(), f.real.data(),
                  f.imaginary.data(), rows.data(), columns.data(), scales.data(), blocks.data(), &common);
  } else {
    klu_extract(numeric, symbolic, l.starts.data(), l.rows.data(), l.real.data(), u.starts.data(), u.rows.data(),
                u.real.data(), f.starts.data(), f.rows.data(), f.real.data(), rows.data(), columns.data(),
                scales.data(), blocks.data(), &common);
  }
  return factors;
}

bool SparseLu::factor() {
  if (pattern_->size() == 0) return true;
  plan_has_values_ = false;
  if (!pivoted_values_.empty() && (numeric_.get() != nullptr || pivot(pivoted_values_))) {
    // Refactoring reuses the old pivots, and can succeed with one that has become tiny.
    refactored_ = true;
    if (refactor() && reciprocal_condition() > kStalePivot * pivoted_condition_) return true;
  }
  forget_pivots();
  if (!pivot(values_)) return false;
  pivoted_condition_ = reciprocal_condition();
  if (!(pivoted_condition_ > 0)) return false;
  pivoted_values_ = values_;
  return true;
}

void SparseLu::forget_pivots() {
  pivoted_values_.clear();
  refactored_ = plan_has_pivots_ = plan_has_values_ = false;
  solves_ = 0;
}

void SparseLu::solve(double* right_side) {
  if (pattern_->size() == 0) return;
  if (plan_has_values_) return plan_.solve(right_side);
  if (numeric_.get() == nullptr && pivot(pivoted_values_) && refactored_) refactor();
  if (++solves_ > kSolvesBeforePlan) {
    plan_.load(extract(), plan_has_pivots_);
    plan_has_pivots_ = plan_has_values_ = true;
    return plan_.solve(right_side);
  }
  klu_common common = settings();
  (complex_ ? klu_z_solve : klu_solve)(static_cast<klu_symbolic*>(pattern_->symbolic_),
                                       static_cast<klu_numeric*>(numeric_.get()), pattern_->size(), 1, right_side,
                                       &common);
}

}  // namespace isqs
