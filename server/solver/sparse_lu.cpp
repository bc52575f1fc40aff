#include "solver/sparse_lu.hpp"

#include <klu.h>

#include <algorithm>
#include <new>
#include <numeric>

#include "solver/ordering.hpp"

namespace isqs {
namespace {

// A refactorisation whose smallest pivot has fallen by this much against the largest gets new pivots.
constexpr double kStalePivot = 1e-3;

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

void SparseLu::Release::operator()(void* numeric) const {
  klu_common common = settings();
  auto* factors = static_cast<klu_numeric*>(numeric);
  klu_free_numeric(&factors, &common);
}

SparseLu::SparseLu(std::shared_ptr<const Pattern> pattern)
    : pattern_(std::move(pattern)), values_(pattern_->rows_.size()) {}

double SparseLu::reciprocal_condition() const {
  klu_common common = settings();
  klu_rcond(static_cast<klu_symbolic*>(pattern_->symbolic_), static_cast<klu_numeric*>(numeric_.get()), &common);
  return common.rcond;
}

bool SparseLu::factor() {
  if (pattern_->size() == 0) return true;
  klu_common common = settings();
  int* const starts = readable(pattern_->starts_);
  int* const rows = readable(pattern_->rows_);
  auto* const symbolic = static_cast<klu_symbolic*>(pattern_->symbolic_);
  // Refactoring reuses the old pivots, and can succeed with one that has become tiny.
  if (pivoted_condition_ > 0 &&
      klu_refactor(starts, rows, values_.data(), symbolic, static_cast<klu_numeric*>(numeric_.get()), &common) != 0 &&
      reciprocal_condition() > kStalePivot * pivoted_condition_) {
    return true;
  }
  numeric_.reset(klu_factor(starts, rows, values_.data(), symbolic, &common));
  pivoted_condition_ = numeric_ ? reciprocal_condition() : 0;
  return pivoted_condition_ > 0;
}

void SparseLu::solve(double* right_side) {
  if (pattern_->size() == 0) return;
  klu_common common = settings();
  klu_solve(static_cast<klu_symbolic*>(pattern_->symbolic_), static_cast<klu_numeric*>(numeric_.get()),
            pattern_->size(), 1, right_side, &common);
}

Pivots SparseLu::pivots() const {
  const int size = pattern_->size();
  if (size == 0) return {};
  auto* symbolic = static_cast<klu_symbolic*>(pattern_->symbolic_);
  auto* numeric = static_cast<klu_numeric*>(numeric_.get());
  using Indices = std::vector<int>;
  Pivots pivots{.rows = Indices(size),
                .columns = Indices(size),
                .block_starts = Indices(symbolic->nblocks + 1),
                .lower = {Indices(size + 1), Indices(numeric->lnz)},
                .upper = {Indices(size + 1), Indices(numeric->unz)}};
  // KLU gives a factor's pattern only with its values.
  std::vector<double> unwanted(std::max(numeric->lnz, numeric->unz));
  klu_common common = settings();
  klu_extract(numeric, symbolic, pivots.lower.starts.data(), pivots.lower.rows.data(), unwanted.data(),
              pivots.upper.starts.data(), pivots.upper.rows.data(), unwanted.data(), nullptr, nullptr, nullptr,
              pivots.rows.data(), pivots.columns.data(), nullptr, pivots.block_starts.data(), &common);
  return pivots;
}

}  // namespace isqs
