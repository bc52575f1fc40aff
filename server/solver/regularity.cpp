#include "solver/regularity.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>

#include "solver/null_space.hpp"

namespace isqs {
namespace {

// A dense row would make the sparse factors dense, so least squares looks at no more unknowns than this.
constexpr std::size_t kWidestPin = 64;

/// dF/dx + s dF/dx' + s² dF/dx'' + …, which is singular for every s just when the system is.
struct Pencil {
  std::vector<double> at(double s) const {
    std::vector<double> values = jacobian;
    for (std::size_t i = 0; i < values.size(); ++i) {
      for (int order = 0; order < equations.entries()[i].order; ++order) values[i] *= s;
    }
    return values;
  }

  const Equations& equations;
  const std::vector<double>& jacobian;
};

// Of a rigid link and a clutch side by side, the link implies the clutch and not the reverse. So the row that goes
// is the one that stands least differentiated, and by preference not one that integrates.
std::vector<SetAside> set_rows_aside(const Instant& instant, const std::vector<double>& values,
                                     NullSpace dependencies) {
  std::vector<double> largest(instant.rows.size());
  std::vector<bool> integrates(instant.rows.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Equations::Entry& entry = instant.plain->entries()[i];
    largest[entry.output] = std::max(largest[entry.output], std::fabs(values[i]));
    if (entry.order > 0) integrates[entry.output] = true;
  }
  const auto cost = [&](int vector, int row) {
    return std::tuple(dependencies.power(vector, row), static_cast<bool>(integrates[row]),
                      -std::fabs(dependencies[vector].at(row)) * largest[row]);
  };
  const std::vector<int> chosen =
      dependencies.separate([&](int vector, int row, int best) { return cost(vector, row) < cost(vector, best); });

  std::vector<SetAside> result;
  for (int vector = 0; vector < dependencies.size(); ++vector) {
    if (chosen[vector] < 0) continue;
    SetAside& aside = result.emplace_back(SetAside{.row = instant.rows[chosen[vector]]});
    for (const auto& [row, weight] : dependencies[vector]) aside.company.push_back(instant.rows[row]);
  }
  return result;
}

// A potential that rests decides alone, or a gauge would pull a dead wire halfway back. And a free force is held
// rather than the motion that it causes, so only the most differentiated components count.
std::vector<Pin> pin_directions(const Instant& instant, NullSpace directions) {
  const auto standing = [&](int vector, int column) {
    return std::pair(instant.unknowns[column].rests, directions.power(vector, column));
  };
  const auto merit = [&](int vector, int column) {
    return std::pair(standing(vector, column), std::fabs(directions[vector].at(column)));
  };
  const std::vector<int> chosen = directions.separate(
      [&](int vector, int column, int best) { return merit(vector, column) > merit(vector, best); });

  std::vector<Pin> pins;
  for (int vector = 0; vector < directions.size(); ++vector) {
    const int leader = chosen[vector];
    if (leader < 0) continue;
    std::vector<int> columns;
    for (const auto& [column, component] : directions[vector]) {
      if (standing(vector, column) == standing(vector, leader)) columns.push_back(column);
    }
    const std::size_t stride = (columns.size() + kWidestPin - 1) / kWidestPin;
    Pin& pin = pins.emplace_back();
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (i % stride != 0 && columns[i] != leader) continue;
      const Unknown& unknown = instant.unknowns[columns[i]];
      const double weight = directions[vector].at(columns[i]) / directions[vector].at(leader);
      pin.weights[columns[i]] = weight;
      pin.target += weight * (unknown.rests ? unknown.rest : unknown.values[0]);
    }
  }
  return pins;
}

}  // namespace

NullVectors find_null_vectors(const Instant& instant, const std::vector<double>& jacobian) {
  const int rows = static_cast<int>(instant.rows.size());
  const int columns = instant.columns();
  std::vector<Position> positions;
  for (const Equations::Entry& entry : instant.plain->entries()) positions.push_back({entry.output, entry.column});
  const Pattern pattern(std::max(rows, columns), std::move(positions));
  const Pencil pencil{*instant.plain, jacobian};
  const bool has_states = std::ranges::any_of(instant.orders, [](int order) { return order > 0; });

  // Far from the system's own rates, rounding hides either the stores or the conductances. It never adds rank.
  std::optional<Elimination> best;
  double best_s = 0;
  for (const double s : {1.37, 1.37e6, 1.37e-6}) {
    Elimination trial(pattern, pencil.at(s), rows, columns, {.coarse = instant.coarse});
    if (trial.rank() == rows && rows == columns) return {};
    if (!best || trial.rank() > best->rank()) {
      best = std::move(trial);
      best_s = s;
    }
    if (!has_states) break;
  }

  NullVectors null{.s = best_s, .left = best->left_null_vectors(), .right = best->right_null_vectors()};
  if (has_states) {
    const Elimination doubled(pattern, pencil.at(2 * best_s), rows, columns,
                              {.like = &*best, .coarse = instant.coarse});
    if (doubled.pivots() == best->pivots()) {
      null.doubled_left = doubled.left_null_vectors();
      null.doubled_right = doubled.right_null_vectors();
    }
  }
  return null;
}

Regularisation regularise(const Instant& instant, const std::vector<double>& jacobian) {
  NullVectors null = find_null_vectors(instant, jacobian);
  return {set_rows_aside(instant, Pencil{*instant.plain, jacobian}.at(null.s),
                         NullSpace(std::move(null.left), std::move(null.doubled_left))),
          pin_directions(instant, NullSpace(std::move(null.right), std::move(null.doubled_right)))};
}

}  // namespace isqs
