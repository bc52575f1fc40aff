#include "solver/reduced_system.hpp"

#include <algorithm>
#include <cmath>

namespace isqs {
namespace {

// Keeps two equally good choices from swapping at every step.
constexpr double kLoyalty = 2;
// What the author wrote as a state stays one unless that is plainly ill-conditioned.
constexpr double kPreferStates = 1e-3;

}  // namespace

std::vector<int> choose_dummies(const Structure& structure, const std::vector<double>& jacobian,
                                const std::vector<double>& scales, const std::vector<int>& orders,
                                const std::vector<int>& current) {
  const Equations& equations = *structure.equations;
  const Offsets& offsets = structure.offsets;
  std::vector<int> dummies(equations.columns());
  for (int level = 1; std::ranges::any_of(offsets.rows, [&](int offset) { return offset >= level; }); ++level) {
    // The transpose of the system Jacobian's rows that are still differentiated, so that pivoting picks columns.
    std::vector<int> rows(equations.columns(), -1);
    std::vector<int> index_of_column(equations.columns(), -1);
    std::vector<int> columns;
    int row_count = 0;
    std::vector<Position> positions;
    std::vector<double> values;
    for (std::size_t i = 0; i < jacobian.size(); ++i) {
      const auto& [output, column, order, constant, nonlinear] = equations.entries()[i];
      const int row = equations.row_of(output);
      if (row < 0 || offsets.rows[row] < level || output != equations.output(row, offsets.rows[row]) ||
          order != offsets.columns[column] || dummies[column] != level - 1) {
        continue;
      }
      if (rows[row] < 0) rows[row] = row_count++;
      if (index_of_column[column] < 0) {
        index_of_column[column] = static_cast<int>(columns.size());
        columns.push_back(column);
      }
      double weight = scales[column] > 0 ? scales[column] : 1;
      if (order - level < orders[column]) weight *= kPreferStates;
      if (!current.empty() && current[column] >= level) weight *= kLoyalty;
      positions.push_back({index_of_column[column], rows[row]});
      values.push_back(std::isfinite(jacobian[i]) ? jacobian[i] * weight : 0);
    }
    const int column_count = static_cast<int>(columns.size());
    const Pattern pattern(std::max(row_count, column_count), std::move(positions));
    const Elimination elimination(pattern, values, column_count, row_count, {.largest_pivot = true});
    for (const Position& pivot : elimination.pivots()) ++dummies[columns[pivot.row]];
  }
  return dummies;
}

ReducedSystem::ReducedSystem(std::shared_ptr<const Structure> structure, std::vector<int> dummies,
                             const std::shared_ptr<const Pattern>& reusable)
    : structure_(std::move(structure)), dummies_(std::move(dummies)) {
  assign_slots();
  const Equations& all = equations();
  std::vector<Position> positions;
  positions.reserve(all.entries().size());
  sources_.reserve(all.entries().size());
  // With the matched entries on the diagonal a network's pattern is symmetric, and its factors are a third the size.
  const Offsets& offsets = structure_->offsets;
  for (const bool matched : {true, false}) {
    for (int i = 0; i < std::ssize(all.entries()); ++i) {
      const Equations::Entry& entry = all.entries()[i];
      const Slot where = slots_[all.place(entry)];
      if (entry.output >= all.first_extra() || where.index < 0) continue;
      if ((offsets.column_of_row[all.row_of(entry.output)] == entry.column) != matched) continue;
      positions.push_back({entry.output, where.index});
      sources_.push_back({i, where.is_rate});
      curved_ = curved_ || (!entry.constant && entry.output >= all.columns());
    }
  }
  int row = all.first_extra();
  for (const Link& link : links_) {
    positions.push_back({row, link.state});
    positions.push_back({row++, link.below});
  }
  pattern_ = make_pattern(std::max(size(), row), std::move(positions), reusable);
  find_masses();
}

void ReducedSystem::find_masses() {
  states_.resize(pattern_->size());
  std::vector<bool> seen(pattern_->entries());
  for (std::size_t i = 0; i < pattern_->positions().size(); ++i) {
    const bool is_rate = i < sources_.size() ? sources_[i].is_rate : (i - sources_.size()) % 2 == 1;
    const int entry = pattern_->entry_of_position()[i];
    if (!is_rate || seen[entry]) continue;
    seen[entry] = true;
    states_[pattern_->positions()[i].column] = 1;
    masses_.push_back({entry, pattern_->positions()[i].row, pattern_->positions()[i].column});
  }
}

void ReducedSystem::assign_slots() {
  const Equations& all = equations();
  slots_.resize(all.point_size());
  for (int column = 0; column < all.columns(); ++column) {
    components_.push_back({column, 0});
    slots_[column] = {column, false};
    slots_[all.place(column, 1)] = {column, true};
  }
  for (int column = 0; column < all.columns(); ++column) {
    const int highest = structure_->offsets.columns[column];
    const int states = highest - dummies_[column];
    for (int order = states == 1 ? 2 : 1; order <= highest; ++order) {
      const int place = all.place(column, order);
      const int below = slots_[all.place(column, order - 1)].index;
      slots_[place] = order == states ? Slot{below, true} : Slot{size(), false};
      scattered_.push_back(place);
      if (order < states) links_.push_back({size(), below});
      if (order != states) components_.push_back({column, order});
    }
  }
}

bool ReducedSystem::is_dummy(int component) const {
  const auto [column, order] = components_[component];
  return order > structure_->offsets.columns[column] - dummies_[column];
}

ReducedSystem::Slot ReducedSystem::slot(int column, int order) const {
  const std::size_t place = equations().place(column, order);
  return place < slots_.size() ? slots_[place] : Slot{};
}

void ReducedSystem::to_point(const double* y, const double* rates, std::vector<double>& point) const {
  const int columns = equations().columns();
  if (point.size() < slots_.size()) point.resize(slots_.size());
  std::copy_n(y, columns, point.begin());
  std::copy_n(rates, columns, point.begin() + columns);
  for (const int place : scattered_) point[place] = (slots_[place].is_rate ? rates : y)[slots_[place].index];
}

void ReducedSystem::from_point(const std::vector<double>& point, std::vector<double>& y,
                               std::vector<double>& rates) const {
  y.assign(size(), 0);
  rates.assign(size(), 0);
  for (int i = 0; i < size(); ++i) {
    const auto [column, order] = components_[i];
    y[i] = point[equations().place(column, order)];
    if (order < structure_->offsets.columns[column]) rates[i] = point[equations().place(column, order + 1)];
  }
}

void ReducedSystem::residuals(const std::array<double, 4>& times, const Quads& values, Workspace& work,
                              Quads& out) const {
  const Equations& all = equations();
  const int columns = all.columns();
  const Quad* const y = values.data();
  const Quad* const rates = y + pattern_->size();
  Points points{times, y, pattern_->size()};
  if (!scattered_.empty() || std::ssize(slots_) > 2 * columns) {
    work.points.resize(slots_.size());
    std::copy_n(y, columns, work.points.begin());
    std::copy_n(rates, columns, work.points.begin() + columns);
    for (const int place : scattered_) work.points[place] = (slots_[place].is_rate ? rates : y)[slots_[place].index];
    points = {times, work.points.data(), columns};
  }
  out.resize(std::max(all.outputs(), pattern_->size()));
  all.residuals(points, work.sums, out.data());
  int row = all.first_extra();
  for (const Link& link : links_) out[row++] = y[link.state] - rates[link.below];
}

bool ReducedSystem::jacobians(double time, const double* y, const double* rates, Workspace& work,
                              std::vector<double>& by_value, std::vector<double>& by_rate) const {
  to_point(y, rates, work.point);
  equations().jacobian(time, work.point, work.scratch, work.entries);
  by_value.assign(pattern_->entries(), 0);
  by_rate.assign(pattern_->entries(), 0);
  bool finite = true;
  auto target = pattern_->entry_of_position().begin();
  for (const Source& source : sources_) {
    const double value = work.entries[source.entry];
    finite = finite && std::isfinite(value);
    (source.is_rate ? by_rate : by_value)[*target++] += std::isfinite(value) ? value : 0;
  }
  for (std::size_t link = 0; link < links_.size(); ++link) {
    by_value[*target++] = 1;
    by_rate[*target++] = -1;
  }
  return finite;
}

}  // namespace isqs
