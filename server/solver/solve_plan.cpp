#include "solver/solve_plan.hpp"

#include <algorithm>
#include <numeric>

namespace isqs {
namespace {

// Enough independent updates to keep the processor busy. Looking further ahead for more would only spoil the cache.
constexpr int kLevelWidth = 64;

}  // namespace

SolvePlan::SolvePlan(const Pattern& pattern, const Pivots& pivots)
    : order(pivots.columns), column_of_row(order.size()), row_of_column(order.size()), columns(order.size()) {
  if (order.empty()) return;
  list_entries(pattern, pivots);
  schedule(pivots.block_starts);
}

void SolvePlan::list_entries(const Pattern& pattern, const Pivots& pivots) {
  std::vector<int> pivot_of_row(order.size());
  for (int pivot = 0; pivot < std::ssize(order); ++pivot) {
    pivot_of_row[pivots.rows[pivot]] = pivot;
    column_of_row[pivots.rows[pivot]] = order[pivot];
    row_of_column[order[pivot]] = pivots.rows[pivot];
  }
  above.reserve(pivots.upper.rows.size());
  below.reserve(pivots.lower.rows.size());
  const auto take = [&](const Pivots::Triangle& triangle, int pivot, std::vector<Entry>& entries) {
    for (int i = triangle.starts[pivot]; i < triangle.starts[pivot + 1]; ++i) {
      if (triangle.rows[i] != pivot) entries.push_back({order[triangle.rows[i]]});
    }
    return static_cast<int>(entries.size());
  };
  auto block = pivots.block_starts.begin();
  for (int pivot = 0; pivot < std::ssize(order); ++pivot) {
    if (pivot == block[1]) ++block;
    Column& column = columns[order[pivot]];
    column.first_above = static_cast<int>(above.size());
    column.first_outside = take(pivots.upper, pivot, above);
    for (int i = pattern.column_starts()[order[pivot]]; i < pattern.column_starts()[order[pivot] + 1]; ++i) {
      if (pivot_of_row[pattern.rows()[i]] < *block) above.push_back({column_of_row[pattern.rows()[i]]});
    }
    column.end_above = static_cast<int>(above.size());
    column.first_below = static_cast<int>(below.size());
    column.end_below = take(pivots.lower, pivot, below);
  }
}

// Each update gets the first level at which what it needs is ready, and the list is sorted by level.
void SolvePlan::schedule(const std::vector<int>& block_starts) {
  const auto for_each_update = [&](auto visit) {
    const auto sweep = [&](std::vector<Entry>& entries, int pivot, int Column::* first, int Column::* end) {
      const Column& column = columns[order[pivot]];
      for (int i = column.*first; i < column.*end; ++i) visit(entries[i], order[pivot]);
    };
    for (std::size_t block = block_starts.size() - 1; block > 0; --block) {
      const int first = block_starts[block - 1];
      const int end = block_starts[block];
      for (int pivot = first; pivot < end; ++pivot) sweep(below, pivot, &Column::first_below, &Column::end_below);
      for (int pivot = end - 1; pivot >= first; --pivot) sweep(above, pivot, &Column::first_above, &Column::end_above);
    }
  };

  std::vector<int> written(order.size());
  std::vector<int> read(order.size());
  std::vector<int> counts;
  int seen = 0;
  for_each_update([&](Entry& entry, int source) {
    const int level = std::max({seen++ / kLevelWidth, written[source], written[entry.row], read[entry.row]});
    written[entry.row] = level + 1;
    read[source] = std::max(read[source], level + 1);
    if (level >= std::ssize(counts)) counts.resize(level + 1);
    ++counts[level];
    entry.update = level;
  });
  std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), 0);
  targets.resize(above.size() + below.size());
  sources.resize(targets.size());
  for_each_update([&](Entry& entry, int source) {
    entry.update = counts[entry.update]++;
    targets[entry.update] = kOffsetStep * entry.row;
    sources[entry.update] = kOffsetStep * source;
  });
}

}  // namespace isqs
