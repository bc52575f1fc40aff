#include "solver/subsystem.hpp"

#include <algorithm>
#include <cmath>

namespace isqs {

Subsystem::Subsystem(const Equations& equations, std::vector<int> outputs, std::vector<int> places,
                     const std::shared_ptr<const Pattern>& reusable)
    : outputs_(std::move(outputs)), places_(std::move(places)) {
  std::vector<int> row_of(equations.outputs(), -1);
  std::vector<int> column_of(equations.point_size(), -1);
  for (int i = 0; i < std::ssize(outputs_); ++i) row_of[outputs_[i]] = i;
  for (int i = 0; i < std::ssize(places_); ++i) column_of[places_[i]] = i;

  std::vector<Position> positions;
  for (int i = 0; i < std::ssize(equations.entries()); ++i) {
    const Equations::Entry& entry = equations.entries()[i];
    const Position position{row_of[entry.output], column_of[equations.place(entry)]};
    if (position.row < 0 || position.column < 0) continue;
    positions.push_back(position);
    entry_of_position_.push_back(i);
    constant_ = constant_ && entry.constant;
  }
  pattern_ = make_pattern(static_cast<int>(std::max(outputs_.size(), places_.size())), std::move(positions), reusable);
  factors_ = SparseLu(pattern_);
}

Subsystem Subsystem::highest(const Equations& equations, const Offsets& offsets,
                             const std::shared_ptr<const Pattern>& reusable) {
  std::vector<int> outputs(offsets.rows.size());
  std::vector<int> places(offsets.columns.size());
  for (int i = 0; i < std::ssize(outputs); ++i) {
    outputs[i] = equations.output(i, offsets.rows[i]);
    places[i] = equations.place(i, offsets.columns[i]);
  }
  return {equations, std::move(outputs), std::move(places), reusable};
}

std::vector<double> Subsystem::values(const std::vector<double>& jacobian) const {
  std::vector<double> picked(entry_of_position_.size());
  std::ranges::transform(entry_of_position_, picked.begin(), [&](int entry) { return jacobian[entry]; });
  return picked;
}

bool Subsystem::factor(const std::vector<double>& jacobian) {
  std::vector<double>& matrix = factors_.values();
  std::ranges::fill(matrix, 0.0);
  for (std::size_t i = 0; i < entry_of_position_.size(); ++i) {
    const double value = jacobian[entry_of_position_[i]];
    if (!std::isfinite(value)) return false;
    matrix[pattern_->entry_of_position()[i]] += value;
  }
  return factors_.factor();
}

std::vector<double> Subsystem::correction(const std::vector<double>& residuals) {
  std::vector<double> change(outputs_.size());
  std::ranges::transform(outputs_, change.begin(), [&](int output) { return -residuals[output]; });
  solve(change);
  return change;
}

}  // namespace isqs
