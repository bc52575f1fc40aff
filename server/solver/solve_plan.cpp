#include "solver/solve_plan.hpp"

#include <algorithm>
#include <numeric>
#include <type_traits>

namespace isqs {
namespace {

struct Complex {
  double real = 0;
  double imaginary = 0;
};

Complex operator*(Complex a, Complex b) {
  return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
}
Complex operator*(Complex a, double b) { return {a.real * b, a.imaginary * b}; }

double inverse(double a) { return 1 / a; }
Complex inverse(Complex a) {
  // Scaled first, since the square of a pivot may be out of range.
  const double scale = 1 / std::max({a.real, -a.real, a.imaginary, -a.imaginary});
  const Complex unit = a * scale;
  return Complex{unit.real, -unit.imaginary} * (scale / (unit.real * unit.real + unit.imaginary * unit.imaginary));
}

void put(std::vector<double>& numbers, std::size_t index, double value) { numbers[index] = value; }
void put(std::vector<double>& numbers, std::size_t index, Complex value) {
  numbers[2 * index] = value.real;
  numbers[2 * index + 1] = value.imaginary;
}

/// Visits the entries off the diagonal in an order in which they may be applied.
template <class Visit>
void for_each_update(const Factors& factors, Visit visit) {
  const auto column_of = [&](const Factors::Part& part, int column) {
    for (int i = part.starts[column]; i < part.starts[column + 1]; ++i) {
      if (part.rows[i] != column) visit(part, i, column);
    }
  };
  for (std::size_t block = factors.block_starts.size() - 1; block > 0; --block) {
    const int first = factors.block_starts[block - 1];
    const int last = factors.block_starts[block];
    for (int column = first; column < last; ++column) column_of(factors.lower, column);
    for (int column = last - 1; column >= first; --column) column_of(factors.upper, column);
    for (int column = first; column < last; ++column) column_of(factors.off_blocks, column);
  }
}

}  // namespace

void SolvePlan::load(const Factors& factors, bool same_pivots) {
  if (!same_pivots || !schedule_) make_schedule(factors);
  complex_ = !factors.upper.imaginary.empty();
  if (complex_) {
    load_values<Complex>(factors);
  } else {
    load_values<double>(factors);
  }
}

void SolvePlan::make_schedule(const Factors& factors) {
  Schedule schedule{.row_order = factors.row_order, .column_order = factors.column_order};
  std::vector<Update> updates;
  std::vector<int> written(factors.row_order.size());
  std::vector<int> read(factors.row_order.size());
  std::vector<int> counts;
  for_each_update(factors, [&](const Factors::Part& part, int entry, int source) {
    const int target = part.rows[entry];
    const int level = std::max({written[source], written[target], read[target]});
    written[target] = level + 1;
    read[source] = std::max(read[source], level + 1);
    if (level >= std::ssize(counts)) counts.resize(level + 1);
    ++counts[level];
    updates.push_back({target, source});
    schedule.places.push_back(level);
  });
  std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), 0);
  schedule.updates.resize(updates.size());
  for (std::size_t i = 0; i < updates.size(); ++i) {
    schedule.places[i] = counts[schedule.places[i]]++;
    schedule.updates[schedule.places[i]] = updates[i];
  }
  schedule_ = std::make_shared<const Schedule>(std::move(schedule));
}

// Every row is divided by its pivot beforehand, so that no division is left in the list.
template <class Number>
void SolvePlan::load_values(const Factors& factors) {
  const auto number = [](const Factors::Part& part, int entry) {
    if constexpr (std::is_same_v<Number, Complex>) {
      return Complex{part.real[entry], part.imaginary[entry]};
    } else {
      return part.real[entry];
    }
  };
  const std::size_t size = factors.row_order.size();
  const std::size_t width = complex_ ? 2 : 1;
  std::vector<Number> pivots(size);
  std::vector<Number> inverses(size);
  scales_.resize(width * size);
  work_.resize(width * size);
  factors_.resize(width * schedule_->updates.size());
  for (std::size_t i = 0; i < size; ++i) {
    // The diagonal is the last entry of each column of U.
    pivots[i] = number(factors.upper, factors.upper.starts[i + 1] - 1);
    inverses[i] = inverse(pivots[i]);
    put(scales_, i, inverses[i] * (1 / factors.row_scales[i]));
  }
  auto place = schedule_->places.begin();
  for_each_update(factors, [&](const Factors::Part& part, int entry, int source) {
    const Number value = number(part, entry) * inverses[part.rows[entry]];
    put(factors_, *place++, &part == &factors.lower ? value * pivots[source] : value);
  });
}

void SolvePlan::solve(double* right_side) {
  const std::size_t size = schedule_->row_order.size();
  const int* rows = schedule_->row_order.data();
  const int* columns = schedule_->column_order.data();
  const double* scale = scales_.data();
  const double* factor = factors_.data();
  double* x = work_.data();
  if (!complex_) {
    for (std::size_t i = 0; i < size; ++i) x[i] = scale[i] * right_side[rows[i]];
    for (const auto [target, source] : schedule_->updates) x[target] -= *factor++ * x[source];
    for (std::size_t i = 0; i < size; ++i) right_side[columns[i]] = x[i];
    return;
  }
  const auto at = [](const double* numbers, std::size_t i) { return Complex{numbers[2 * i], numbers[2 * i + 1]}; };
  for (std::size_t i = 0; i < size; ++i) put(work_, i, at(scale, i) * at(right_side, rows[i]));
  for (const auto [target, source] : schedule_->updates) {
    const Complex change = at(factor, 0) * at(x, source);
    x[2 * target] -= change.real;
    x[2 * target + 1] -= change.imaginary;
    factor += 2;
  }
  for (std::size_t i = 0; i < size; ++i) std::copy_n(x + 2 * i, 2, right_side + 2 * columns[i]);
}

}  // namespace isqs
