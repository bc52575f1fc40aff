#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "solver/sparse_lu.hpp"

namespace isqs {

using SparseVector = std::map<int, double>;

/// Gaussian elimination that reveals rank, which KLU does not: it skips a column that has no pivot.
///
/// No threshold on size can tell zero from small when units span twenty decades. So each number carries its
/// response to two relative changes of the input, and is zero when rounding alone could have made it.
class Elimination {
 public:
  struct Options {
    /// For each column. Those of lower rank are eliminated first, and so are the last to be skipped.
    std::vector<int> ranks;
    /// Take the largest pivot rather than the one that keeps the factors sparse.
    bool largest_pivot = false;
    /// An elimination of a matrix with the same pattern, whose pivots are to be used again.
    const Elimination* like = nullptr;
    /// Also call zero what rounding would leave with only a few digits.
    bool coarse = false;
  };

  /// `values` has one number for each position. The pattern is square; the matrix is its top left corner.
  Elimination(const Pattern& pattern, const std::vector<double>& values, int rows, int columns, const Options& options);

  int rank() const { return static_cast<int>(pivots_.size()); }
  /// In the order taken.
  const std::vector<Position>& pivots() const { return pivots_; }
  /// One for each row without a pivot: weights with which the rows sum to zero.
  std::vector<SparseVector> left_null_vectors() const;
  /// One for each column without a pivot: a direction in which no row changes.
  std::vector<SparseVector> right_null_vectors() const;

 private:
  struct Number {
    double value = 0;
    double first = 0;
    double second = 0;

    bool significant(double rounding) const;
    Number over(const Number& divisor) const;
    void subtract_product(const Number& a, const Number& b, std::uint64_t& draws);
  };
  struct Item {
    int index = 0;
    Number number;
  };
  /// Sparse vectors, stored one after another.
  struct Columns {
    std::vector<int> starts{0};
    std::vector<Item> items;

    std::span<const Item> operator[](int i) const { return {items.data() + starts[i], items.data() + starts[i + 1]}; }
    void close() { starts.push_back(static_cast<int>(items.size())); }
  };
  class Substitution;

  std::vector<Number> scaled_entries(const Pattern& pattern, const std::vector<double>& values, bool scale_rows);
  void eliminate(int column, int preferred_row, double preference, Substitution& work);

  std::vector<double> row_scales_;
  std::vector<int> step_of_row_;
  std::vector<Position> pivots_;
  std::vector<Number> diagonal_;
  Columns lower_;  ///< By step, indexed by row.
  Columns upper_;  ///< By step, indexed by step.
  std::vector<int> skipped_columns_;
  Columns skipped_;  ///< Like `upper_`, for the columns without a pivot.
  int rows_;
  double rounding_;
};

}  // namespace isqs
