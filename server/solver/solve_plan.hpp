#pragma once

#include <vector>

#include "solver/sparse_lu.hpp"

namespace isqs {

/// How to factor and solve with one choice of pivots. A row goes by the number of its pivot's column.
///
/// A solve is one flat list of `x[target] -= factor * x[source]`, sorted so that neighbours do not wait for each
/// other. KLU's own loops, a few entries long each, spend most of their time on mispredicted branches.
struct SolvePlan {
  /// Updates hold their rows times this, which spares their loops a shift at every turn.
  static constexpr unsigned kOffsetStep = 4;

  /// Of the factors, off the diagonal.
  struct Entry {
    int row = 0;
    int update = 0;
  };
  /// Its entries are `above[first_above, end_above)` and `below[first_below, end_below)`.
  struct Column {
    int first_above = 0;
    int first_outside = 0;  ///< From here on they are in earlier blocks, and eliminate nothing.
    int end_above = 0;
    int first_below = 0;
    int end_below = 0;
  };

  SolvePlan(const Pattern& pattern, const Pivots& pivots);

  std::vector<int> order;  ///< The columns, as they are eliminated.
  std::vector<int> column_of_row;
  std::vector<int> row_of_column;
  std::vector<Column> columns;
  std::vector<Entry> above;
  std::vector<Entry> below;
  std::vector<unsigned> targets;
  std::vector<unsigned> sources;

 private:
  void list_entries(const Pattern& pattern, const Pivots& pivots);
  void schedule(const std::vector<int>& block_starts);
};

}  // namespace isqs
