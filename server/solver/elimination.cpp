#include "solver/elimination.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

#include "solver/system.hpp"

namespace isqs {
namespace {

constexpr double kRounding = 4e-14;
constexpr double kCoarseRounding = 1e-8;
// The share of the largest candidate that the pivot which keeps the factors sparse must have.
constexpr double kSparsePreference = 1e-3;

}  // namespace

bool Elimination::Number::significant(double rounding) const {
  return std::fabs(value) > rounding * std::max(std::fabs(first), std::fabs(second));
}

Elimination::Number Elimination::Number::over(const Number& divisor) const {
  const double ratio = value / divisor.value;
  return {ratio, (first - ratio * divisor.first) / divisor.value, (second - ratio * divisor.second) / divisor.value};
}

// The product's own rounding is a change too. Without it, two routes to one value would cancel in their responses.
void Elimination::Number::subtract_product(const Number& a, const Number& b, std::uint64_t& draws) {
  const double product = a.value * b.value;
  value -= product;
  first -= a.first * b.value + a.value * b.first + product * generic(++draws);
  second -= a.second * b.value + a.value * b.second;
}

/// A sparse triangular solve: a dense work vector, whose entries are taken in the order of a key.
class Elimination::Substitution {
 public:
  Substitution(std::size_t size, double rounding) : rounding_(rounding), numbers_(size), seen_(size) {}

  /// An entry with a negative key is never taken, and is left for `rest`.
  Number& at(int index, int key) {
    if (seen_[index] == 0) {
      seen_[index] = 1;
      if (key < 0) {
        rest_.push_back(index);
      } else {
        waiting_.emplace(key, index);
      }
    }
    return numbers_[index];
  }
  void subtract(int index, int key, const Number& a, const Number& b) { at(index, key).subtract_product(a, b, draws_); }

  /// The significant entry of least key, or false if there is none.
  bool take(Item& item) {
    while (!waiting_.empty()) {
      item = remove(waiting_.top().second);
      waiting_.pop();
      if (item.number.significant(rounding_)) return true;
    }
    return false;
  }

  /// The significant entries that are left. It leaves the work vector empty.
  const std::vector<Item>& rest() {
    taken_.clear();
    for (const int index : rest_) {
      if (const Item item = remove(index); item.number.significant(rounding_)) taken_.push_back(item);
    }
    rest_.clear();
    return taken_;
  }

 private:
  Item remove(int index) {
    seen_[index] = 0;
    return {index, std::exchange(numbers_[index], {})};
  }

  double rounding_;
  std::vector<Number> numbers_;
  std::vector<char> seen_;
  std::priority_queue<std::pair<int, int>, std::vector<std::pair<int, int>>, std::greater<>> waiting_;
  std::vector<int> rest_;
  std::vector<Item> taken_;
  std::uint64_t draws_ = 1ULL << 40;
};

Elimination::Elimination(const Pattern& pattern, const std::vector<double>& values, int rows, int columns,
                         const Options& options)
    : step_of_row_(pattern.size(), -1), rows_(rows), rounding_(options.coarse ? kCoarseRounding : kRounding) {
  const std::vector<Number> entries = scaled_entries(pattern, values, !options.largest_pivot);
  std::vector<int> order(pattern.column_order().begin(), pattern.column_order().end());
  std::vector<int> preferred(pattern.size(), -1);
  if (options.like != nullptr) {
    for (const Position& pivot : options.like->pivots_) preferred[pivot.column] = pivot.row;
  } else if (!options.largest_pivot) {
    for (int i = 0; i < pattern.size(); ++i) preferred[order[i]] = pattern.row_order()[i];
  }
  std::erase_if(order, [&](int column) { return column >= columns; });
  if (!options.ranks.empty()) {
    std::vector<int> turn(pattern.size());
    for (int i = 0; i < std::ssize(order); ++i) turn[order[i]] = i;
    std::ranges::sort(order, {}, [&](int column) { return std::pair(options.ranks[column], turn[column]); });
  }

  Substitution work(pattern.size(), rounding_);
  for (const int column : order) {
    for (int i = pattern.column_starts()[column]; i < pattern.column_starts()[column + 1]; ++i) {
      const int row = pattern.rows()[i];
      work.at(row, step_of_row_[row]) = entries[i];
    }
    eliminate(column, preferred[column], options.like != nullptr ? 0 : kSparsePreference, work);
  }
}

std::vector<Elimination::Number> Elimination::scaled_entries(const Pattern& pattern, const std::vector<double>& values,
                                                             bool scale_rows) {
  row_scales_.assign(pattern.size(), scale_rows ? 0 : 1);
  for (std::size_t i = 0; scale_rows && i < values.size(); ++i) {
    double& largest = row_scales_[pattern.positions()[i].row];
    largest = std::max(largest, std::fabs(values[i]));
  }
  for (double& scale : row_scales_) scale = scale > 1e-300 ? 1 / scale : 1;

  std::vector<Number> entries(pattern.entries());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double value = values[i] * row_scales_[pattern.positions()[i].row];
    Number& entry = entries[pattern.entry_of_position()[i]];
    entry.value += value;
    entry.first += value * generic(2 * i);
    entry.second += value * generic(2 * i + 1);
  }
  return entries;
}

void Elimination::eliminate(int column, int preferred_row, double preference, Substitution& work) {
  for (Item above; work.take(above);) {
    const int step = step_of_row_[above.index];
    upper_.items.push_back({step, above.number});
    for (const Item& below : lower_[step]) {
      work.subtract(below.index, step_of_row_[below.index], below.number, above.number);
    }
  }
  const std::vector<Item>& candidates = work.rest();
  if (candidates.empty()) {
    skipped_columns_.push_back(column);
    skipped_.items.insert(skipped_.items.end(), upper_.items.begin() + upper_.starts.back(), upper_.items.end());
    skipped_.close();
    upper_.items.resize(upper_.starts.back());
    return;
  }
  const auto size = [](const Item& item) { return std::fabs(item.number.value); };
  auto pivot = std::ranges::max_element(candidates, {}, size);
  const auto preferred = std::ranges::find(candidates, preferred_row, &Item::index);
  if (preferred != candidates.end() && size(*preferred) >= preference * size(*pivot)) pivot = preferred;

  for (const Item& item : candidates) {
    if (item.index != pivot->index) lower_.items.push_back({item.index, item.number.over(pivot->number)});
  }
  lower_.close();
  upper_.close();
  step_of_row_[pivot->index] = rank();
  pivots_.push_back({pivot->index, column});
  diagonal_.push_back(pivot->number);
}

std::vector<SparseVector> Elimination::left_null_vectors() const {
  std::vector<std::vector<Item>> lower_by_row(step_of_row_.size());
  for (int step = 0; step < rank(); ++step) {
    for (const Item& item : lower_[step]) lower_by_row[item.index].push_back({step, item.number});
  }
  std::vector<SparseVector> vectors;
  Substitution work(step_of_row_.size(), rounding_);
  for (int row = 0; row < rows_; ++row) {
    if (step_of_row_[row] >= 0) continue;
    SparseVector& vector = vectors.emplace_back();
    work.at(row, 0) = {.value = 1};
    for (Item weight; work.take(weight);) {
      vector[weight.index] = weight.number.value * row_scales_[weight.index] / row_scales_[row];
      for (const Item& item : lower_by_row[weight.index]) {
        work.subtract(pivots_[item.index].row, rank() - item.index, item.number, weight.number);
      }
    }
  }
  return vectors;
}

std::vector<SparseVector> Elimination::right_null_vectors() const {
  std::vector<SparseVector> vectors;
  Substitution work(pivots_.size(), rounding_);
  for (int i = 0; i < std::ssize(skipped_columns_); ++i) {
    SparseVector& vector = vectors.emplace_back();
    vector[skipped_columns_[i]] = -1;
    for (const Item& item : skipped_[i]) work.at(item.index, rank() - item.index) = item.number;
    for (Item sum; work.take(sum);) {
      const Number component = sum.number.over(diagonal_[sum.index]);
      vector[pivots_[sum.index].column] = component.value;
      for (const Item& item : upper_[sum.index]) work.subtract(item.index, rank() - item.index, item.number, component);
    }
  }
  return vectors;
}

}  // namespace isqs
