#include "solver/equations.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

namespace isqs {
namespace {

template <class T>
std::vector<T> select_lanes(const T* items, int per_lane, int count, const std::vector<int>& lanes) {
  std::vector<T> selected;
  selected.reserve(per_lane * lanes.size());
  for (int item = 0; item < per_lane; ++item) {
    for (const int lane : lanes) selected.push_back(items[item * count + lane]);
  }
  return selected;
}

bool has_cancelled(const Row& row, int column, int order) {
  if (!row.cancelled) return false;
  const auto found = std::ranges::lower_bound(row.remains, Derivative{column, 0});
  return found == row.remains.end() || found->column != column || found->order < order;
}

}  // namespace

Equations::Equations(std::shared_ptr<const System> system, std::shared_ptr<const std::vector<double>> knowns,
                     std::vector<Pin> pins, const std::vector<Row>& rows, const std::vector<int>& orders,
                     const std::vector<int>& extra_rows)
    : system_(std::move(system)),
      knowns_(std::move(knowns)),
      pins_(std::move(pins)),
      needed_(system_->rows + 1 + pins_.size(), -1),
      first_derivative_(rows.size()) {
  const int count = static_cast<int>(rows.size());
  for (int i = 0; i < count; ++i) add_output(i, rows[i], 0);
  for (int i = 0; i < std::ssize(orders); ++i) {
    first_derivative_[i] = outputs();
    for (int order = 1; order <= orders[i]; ++order) add_output(i, rows[i], order);
  }
  first_extra_ = outputs();
  for (const int row : extra_rows) add_output(-1, {.plain = row}, 0);

  as_written_ = outputs() == system_->rows && std::ssize(sources_) == outputs();
  for (int i = 0; as_written_ && i < outputs(); ++i) as_written_ = sources_[i].index == i && sources_[i].weight == 1;

  depth_ = highest_needed_ + 2;
  for (const Batch& batch : system_->equations) add_layers(batch);
  collect_entries(rows);
}

void Equations::add_output(int index, const Row& row, int order) {
  const auto add = [&](const Row::Term& term) {
    needed_[term.row] = std::max(needed_[term.row], term.order + order);
    highest_needed_ = std::max(highest_needed_, term.order + order);
    sources_.push_back({(term.order + order) * stride() + term.row, term.weight});
  };
  if (row.sum.empty()) add({.row = row.plain});
  std::ranges::for_each(row.sum, add);
  source_starts_.push_back(static_cast<int>(sources_.size()));
  row_of_output_.push_back(index);
}

void Equations::add_layers(const Batch& batch) {
  const Kernel& kernel = *batch.kernel;
  const Lanes all = batch.lanes(*knowns_);
  layers_.push_back({&kernel.layer(0), 0, all, batch.rows.data()});
  depth_ = std::max(depth_, kernel.highest_order() + 1);
  for (int order = 1; order <= highest_needed_; ++order) {
    std::vector<int> lanes;
    for (int lane = 0; lane < batch.count; ++lane) {
      bool needed = false;
      for (int row = 0; row < kernel.rows(); ++row) needed |= needed_[batch.rows[row * batch.count + lane]] >= order;
      if (needed) lanes.push_back(lane);
    }
    if (lanes.empty()) return;
    const auto& selection = selections_.emplace_back(
        std::make_unique<Selection>(Selection{select_lanes(all.columns, kernel.columns(), all.count, lanes),
                                              select_lanes(batch.rows.data(), kernel.rows(), all.count, lanes),
                                              select_lanes(all.knowns, kernel.knowns(), all.count, lanes)}));
    const Lanes some{static_cast<int>(lanes.size()), selection->columns.data(), selection->knowns.data()};
    layers_.push_back({&kernel.layer(order), order, some, selection->rows.data()});
    depth_ = std::max(depth_, kernel.highest_order() + order + 1);
  }
}

void Equations::collect_entries(const std::vector<Row>& rows) {
  // Turn the sources round: which outputs does each derivative of each row go into?
  std::vector<int> starts(static_cast<std::size_t>(highest_needed_ + 1) * stride() + 2);
  for (const Source& source : sources_) ++starts[source.index + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Source> users(sources_.size());
  for (int output = 0; output < outputs(); ++output) {
    for (int i = source_starts_[output]; i < source_starts_[output + 1]; ++i) {
      users[starts[sources_[i].index + 1]++] = {output, sources_[i].weight};
    }
  }
  const bool any_sums = std::ranges::any_of(rows, &Row::cancelled);
  const auto add = [&](int raw_row, Entry entry, Source source) {
    for (int i = starts[raw_row]; i < starts[raw_row + 1]; ++i) {
      entry.output = users[i].index;
      const int row = row_of(entry.output);
      if (any_sums && row >= 0 && has_cancelled(rows[row], entry.column, entry.order - order_of(entry.output)))
        continue;
      entries_.push_back(entry);
      entry_sources_.push_back({source.index, source.weight * users[i].weight});
    }
  };

  for (const Layer& layer : layers_) raw_entries_ += layer.code->entries.size() * layer.lanes.count;
  entries_.reserve(raw_entries_);
  entry_sources_.reserve(raw_entries_);
  int raw = 0;
  for (const Layer& layer : layers_) {
    const int count = layer.lanes.count;
    for (const Kernel::Entry& entry : layer.code->entries) {
      for (int lane = 0; lane < count; ++lane) {
        add(layer.order * stride() + layer.rows[entry.row * count + lane],
            {0, layer.lanes.columns[entry.column * count + lane], entry.order, entry.constant, entry.nonlinear},
            {raw++, 1});
      }
    }
  }
  for (int row = system_->rows + 1; row < stride(); ++row) {
    for (int order = 0; order <= needed_[row]; ++order) {
      for (const auto& [column, weight] : pins_[row - system_->rows - 1].weights) {
        add(order * stride() + row, {0, column, order, true, false}, {raw, weight});
      }
    }
  }
  ++raw_entries_;
}

int Equations::order_of(int output) const {
  const int row = row_of(output);
  return row < 0 || row == output ? 0 : output - first_derivative_[row] + 1;
}

std::vector<int> Equations::sources(int output) const {
  std::vector<int> rows;
  for (int i = source_starts_[output]; i < source_starts_[output + 1]; ++i) {
    if (const int row = sources_[i].index % stride(); row < system_->rows) rows.push_back(row);
  }
  return rows;
}

template <class At, class Numbers>
void Equations::evaluate(const At& at, Numbers& scratch, typename Numbers::value_type* out) const {
  using Number = typename Numbers::value_type;
  const std::size_t size = as_written_ ? outputs() : static_cast<std::size_t>(highest_needed_ + 1) * stride();
  if (!as_written_ && scratch.size() < size) scratch.resize(size);
  Number* const sums = as_written_ ? out : scratch.data();
  if (size > 0) std::memset(sums, 0, size * sizeof(Number));
  for (const Layer& layer : layers_) {
    layer.code->residuals.accumulate(layer.lanes, at, layer.rows, system_->rows, sums + layer.order * stride());
  }
  if (as_written_) return;
  for (int row = system_->rows + 1; row < stride(); ++row) {
    const Pin& pin = pins_[row - system_->rows - 1];
    for (int order = 0; order <= needed_[row]; ++order) {
      Number& sum = sums[order * stride() + row];
      for (const auto& [column, weight] : pin.weights) sum += weight * at.values[order * at.stride + column];
      if (order == 0) sum -= pin.target;
    }
  }
  if (std::ssize(sources_) == outputs()) {
    for (const Source& source : sources_) *out++ = source.weight * sums[source.index];
    return;
  }
  for (int output = 0; output < outputs(); ++output) {
    Number sum{};
    for (int i = source_starts_[output]; i < source_starts_[output + 1]; ++i) {
      sum += sources_[i].weight * sums[sources_[i].index];
    }
    out[output] = sum;
  }
}

void Equations::residuals(double time, const std::vector<double>& point, std::vector<double>& scratch,
                          double* out) const {
  evaluate(Point{time, point.data(), columns()}, scratch, out);
}

void Equations::residuals(const Points& points, Quads& scratch, Quad* out) const { evaluate(points, scratch, out); }

void Equations::jacobian(double time, const std::vector<double>& point, std::vector<double>& scratch,
                         std::vector<double>& out) const {
  if (scratch.size() < raw_entries_) scratch.resize(raw_entries_);
  double* next = scratch.data();
  for (const Layer& layer : layers_) {
    layer.code->jacobian.store(layer.lanes, {time, point.data(), columns()}, next);
    next += layer.code->entries.size() * layer.lanes.count;
  }
  *next = 1;
  out.resize(entries_.size());
  std::ranges::transform(entry_sources_, out.begin(),
                         [&](const Source& source) { return source.weight * scratch[source.index]; });
}

std::vector<double> Equations::sensitivity(const std::vector<double>& jacobian,
                                           const std::vector<double>& amounts) const {
  std::vector<double> sums(outputs());
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const double change = std::fabs(jacobian[i] * amounts[place(entries_[i])]);
    if (std::isfinite(change)) sums[entries_[i].output] += change;
  }
  return sums;
}

}  // namespace isqs
