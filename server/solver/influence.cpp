#include "solver/influence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "solver/regularity.hpp"

namespace isqs {
namespace {

// A row whose weighted terms are this small beside the largest has only rounding for a weight.
constexpr double kNegligible = 1e-11;

/// The transposed pencil, with pins in place of the rows that were set aside.
struct Adjoint {
  std::vector<Position> positions;
  std::vector<double> values;
  std::vector<int> rows;  ///< For each of its columns, the system's row, or -1 - n for the nth pin.
};

Adjoint transpose(const Instant& instant, const std::vector<double>& jacobian, const Regularisation& regular,
                  double s) {
  Adjoint adjoint;
  std::vector<int> numbers(instant.system->rows);
  for (const SetAside& aside : regular.set_aside) numbers[aside.row] = -1;
  for (const int row : instant.rows) {
    if (numbers[row] < 0) continue;
    numbers[row] = static_cast<int>(adjoint.rows.size());
    adjoint.rows.push_back(row);
  }
  for (std::size_t i = 0; i < jacobian.size(); ++i) {
    const Equations::Entry& entry = instant.plain->entries()[i];
    const int number = numbers[instant.rows[entry.output]];
    if (number < 0 || jacobian[i] == 0) continue;
    adjoint.positions.push_back({entry.column, number});
    adjoint.values.push_back(entry.order == 0 ? jacobian[i] : jacobian[i] * std::pow(s, entry.order));
  }
  for (int pin = 0; pin < std::ssize(regular.pins); ++pin) {
    for (const auto& [column, weight] : regular.pins[pin].weights) {
      adjoint.positions.push_back({column, static_cast<int>(adjoint.rows.size())});
      adjoint.values.push_back(weight);
    }
    adjoint.rows.push_back(-1 - pin);
  }
  return adjoint;
}

/// Which of the adjoint's columns, that is, which rows, the gradient's unknowns reach by way of the rows' own unknowns.
std::vector<bool> downstream(const Pattern& pattern, const SparseVector& gradient) {
  std::vector<int> decided(pattern.size());
  for (int i = 0; i < pattern.size(); ++i) decided[pattern.column_order()[i]] = pattern.row_order()[i];
  std::vector<int> starts(pattern.size() + 2);
  for (const Position& position : pattern.positions()) ++starts[position.row + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<int> users(pattern.positions().size());
  for (const Position& position : pattern.positions()) users[starts[position.row + 1]++] = position.column;

  std::vector<bool> reached(pattern.size());
  std::vector<int> waiting;
  for (const auto& [column, slope] : gradient) waiting.push_back(column);
  while (!waiting.empty()) {
    const int column = waiting.back();
    waiting.pop_back();
    for (int i = starts[column]; i < starts[column + 1]; ++i) {
      if (reached[users[i]]) continue;
      reached[users[i]] = true;
      waiting.push_back(decided[users[i]]);
    }
  }
  return reached;
}

void drop_rounding(const Instant& instant, const Adjoint& adjoint, std::vector<double>& weights) {
  std::vector<double> sizes(weights.size());
  for (std::size_t i = 0; i < adjoint.values.size(); ++i) {
    const auto [column, row] = adjoint.positions[i];
    sizes[row] +=
        std::fabs(weights[row] * adjoint.values[i]) * std::max(instant.sizes[column], std::fabs(instant.point[column]));
  }
  const double largest = std::ranges::max(sizes);
  for (std::size_t row = 0; row < weights.size(); ++row) {
    if (sizes[row] > 0 && sizes[row] < kNegligible * largest) weights[row] = 0;
  }
}

std::optional<Influence> solve(const Instant& instant, const std::vector<double>& jacobian,
                               const Regularisation& regular, const SparseVector& gradient, double s) {
  const Adjoint adjoint = transpose(instant, jacobian, regular, s);
  if (std::ssize(adjoint.rows) != instant.columns() || adjoint.positions.empty()) return std::nullopt;
  const std::shared_ptr<const Pattern> pattern = make_pattern(instant.columns(), adjoint.positions);
  SparseLu factors(pattern);
  std::ranges::fill(factors.values(), 0.0);
  for (std::size_t i = 0; i < adjoint.values.size(); ++i)
    factors.values()[pattern->entry_of_position()[i]] += adjoint.values[i];
  if (!factors.factor()) return std::nullopt;
  std::vector<double> weights(instant.columns());
  for (const auto& [column, slope] : gradient) weights[column] = slope;
  factors.solve(weights.data());
  if (!std::ranges::all_of(weights, [](double weight) { return std::isfinite(weight); })) return std::nullopt;
  drop_rounding(instant, adjoint, weights);

  const std::size_t rows = instant.system->rows + 1;
  Influence influence{std::vector<double>(rows), std::vector<double>(instant.columns()), std::vector<bool>(rows)};
  const std::vector<bool> reached = downstream(*pattern, gradient);
  for (int i = 0; i < instant.columns(); ++i) {
    if (const int row = adjoint.rows[i]; row >= 0) {
      influence.weights[row] = weights[i];
      influence.in_loop[row] = reached[i] && weights[i] != 0;
      continue;
    }
    for (const auto& [column, weight] : regular.pins[-1 - adjoint.rows[i]].weights) {
      if (!instant.unknowns[column].rests) influence.memory[column] += weights[i] * weight;
    }
  }
  for (std::size_t i = 0; i < jacobian.size(); ++i) {
    const Equations::Entry& entry = instant.plain->entries()[i];
    if (entry.order == 0) continue;
    influence.memory[entry.column] +=
        influence.weights[instant.rows[entry.output]] * jacobian[i] * std::pow(s, entry.order);
  }
  return influence;
}

std::vector<double> residuals_of(const Instant& instant, const Batch& batch, const Lanes& lanes) {
  std::vector<double> residuals(batch.rows.size());
  batch.kernel->layer(0).residuals.store(lanes, {instant.time, instant.point.data(), instant.columns()},
                                         residuals.data());
  return residuals;
}

void add_if_finite(double& sum, double term) {
  if (std::isfinite(term)) sum += term;
}

}  // namespace

std::optional<Influence> find_influence(Instant& instant, bool is_singular, const SparseVector& gradient, double s) {
  std::vector<double> jacobian = instant.jacobian(*instant.plain);
  if (!is_singular && std::ranges::all_of(jacobian, [](double value) { return std::isfinite(value); })) {
    if (auto influence = solve(instant, jacobian, {}, gradient, s)) return influence;
  }
  jacobian = instant.nearby_jacobian(*instant.plain, false);
  return solve(instant, jacobian, regularise(instant, jacobian), gradient, s);
}

std::vector<Contribution> contributions(const Instant& instant, const Batch& batch, const Influence& influence) {
  const Kernel::Layer& layer = batch.kernel->layer(0);
  const Lanes lanes = batch.lanes(*instant.knowns);
  const std::vector<double> residuals = residuals_of(instant, batch, lanes);
  std::vector<double> slopes(layer.entries.size() * batch.count);
  layer.jacobian.store(lanes, {instant.time, instant.point.data(), instant.columns()}, slopes.data());

  std::vector<Contribution> found(batch.count);
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    const double weight = influence.weights[batch.rows[i]];
    Contribution& lane = found[i % batch.count];
    lane.touches = lane.touches || weight != 0;
    add_if_finite(lane.injection, -weight * residuals[i]);
    add_if_finite(lane.activity, std::fabs(weight * residuals[i]));
  }
  for (std::size_t e = 0; e < layer.entries.size(); ++e) {
    const Kernel::Entry& entry = layer.entries[e];
    for (int lane = 0; lane < batch.count; ++lane) {
      const double value =
          instant.point[entry.order * instant.columns() + batch.columns[entry.column * batch.count + lane]];
      const double term =
          influence.weights[batch.rows[entry.row * batch.count + lane]] * slopes[e * batch.count + lane] * value;
      add_if_finite(found[lane].injection, term);
      add_if_finite(found[lane].activity, std::fabs(term));
    }
  }
  return found;
}

std::vector<double> effects(const Instant& instant, const Batch& batch, const Influence& influence, int known,
                            const std::vector<double>& others) {
  const Lanes lanes = batch.lanes(*instant.knowns);
  std::vector<double> knowns(lanes.knowns, lanes.knowns + std::ptrdiff_t{batch.count} * batch.kernel->knowns());
  std::ranges::copy(others, knowns.begin() + std::ptrdiff_t{known} * batch.count);
  const std::vector<double> now = residuals_of(instant, batch, lanes);
  const std::vector<double> then = residuals_of(instant, batch, {batch.count, lanes.columns, knowns.data()});
  std::vector<double> found(batch.count);
  for (std::size_t i = 0; i < now.size(); ++i) {
    add_if_finite(found[i % batch.count], influence.weights[batch.rows[i]] * (now[i] - then[i]));
  }
  return found;
}

}  // namespace isqs
