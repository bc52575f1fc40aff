#include "solver/extension.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace isqs {
namespace {

/// A family of peers that is neither a caller's nor that of any rates.
constexpr int kFrozen = -kHighestOrder - 1;

/// A kernel of nothing but the terms that `make` builds in its graph.
template <class Make>
std::shared_ptr<const Kernel> compile(KernelCache& kernels, int unknowns, int knowns, Make make) {
  Fragment fragment{.unknowns = std::vector(unknowns, UnknownKind::kKept), .knowns = knowns};
  fragment.terms = make(fragment.graph);
  return kernels.compile(std::move(fragment));
}

/// For each of a system's rows and its mark for no row, the number that it gets from `first` on.
std::vector<int> lasting_rows(const System& system, int& first) {
  std::vector<int> numbers(system.rows + 1, Extension::kNoRow);
  for (int row = 0; row < system.rows; ++row) {
    if (!std::ranges::binary_search(system.initial_rows, row)) numbers[row] = first++;
  }
  return numbers;
}

/// Calls `visit` with each derivative that a batch's lasting rows hold.
template <class Lasts, class Visit>
void for_each_derivative(const Batch& batch, Lasts lasts, Visit visit) {
  for (const Kernel::Entry& entry : batch.kernel->layer(0).entries) {
    for (int lane = 0; entry.order > 0 && lane < batch.count; ++lane) {
      if (lasts(batch.rows[entry.row * batch.count + lane])) visit(entry, lane);
    }
  }
}

bool is_row(int row) { return row != Extension::kNoRow; }

}  // namespace

Extension::Extension(Island::Start start, KernelCache& kernels)
    : start_(std::move(start)), system_(*start_.system), kernels_(kernels) {
  system_.rows = 0;
  system_.initial_rows.clear();
  const std::vector<int> rows = lasting_rows(*start_.system, system_.rows);
  for (Batch& batch : system_.equations) {
    for (int& row : batch.rows) row = rows[row];
  }
  for (const Unknown& unknown : start_.unknowns) groups_ = std::max(groups_, unknown.peers + 1);
}

std::vector<int> Extension::orders_of(const System& system) {
  std::vector<int> orders(system.columns);
  const auto lasts = [&](int row) {
    return row < system.rows && !std::ranges::binary_search(system.initial_rows, row);
  };
  for (const Batch& batch : system.equations) {
    for_each_derivative(batch, lasts, [&](const Kernel::Entry& entry, int lane) {
      int& order = orders[batch.columns[entry.column * batch.count + lane]];
      order = std::max(order, entry.order);
    });
  }
  return orders;
}

int Extension::add_column(Unknown unknown, int family) {
  const auto [group, is_new] = peers_.try_emplace({family, unknown.peers}, groups_);
  groups_ += is_new ? 1 : 0;
  unknown.peers = group->second;
  start_.unknowns.push_back(unknown);
  return system_.columns++;
}

Extension::Rate Extension::rate(Derivative derivative) {
  if (const auto found = rates_.find(derivative); found != rates_.end()) return found->second;
  const Unknown& original = unknown(derivative.column);
  const double guess = derivative.order < kHighestOrder ? original.values[derivative.order] : 0;
  // A rate that is zero but for rounding must not be taken for a tiny one that is to be followed.
  const double size = std::max({original.scale, original.nominal, std::fabs(original.values[0])});
  const double nominal = std::max(std::fabs(guess), size / std::pow(1 + start_.time, derivative.order));
  const Rate made{add_column({.values = {guess}, .nominal = nominal, .peers = original.peers}, -derivative.order),
                  add_row()};
  add_term(made.row, 1, derivative);
  add_term(made.row, -1, {made.column, 0});
  return rates_[derivative] = made;
}

// The kernel gets a column for each derivative of each of its own.
void Extension::substitute_in(Batch& batch, const Substitute& substitute) {
  const Kernel& kernel = *batch.kernel;
  const int orders = kernel.highest_order() + 1;
  std::vector<int> columns;
  for (int order = 0; order < orders; ++order) {
    for (const int column : batch.columns) columns.push_back(substitute({column, 0}));
  }
  for_each_derivative(batch, is_row, [&](const Kernel::Entry& entry, int lane) {
    const int index = entry.column * batch.count + lane;
    columns[entry.order * batch.columns.size() + index] = substitute({batch.columns[index], entry.order});
  });
  batch.columns = std::move(columns);
  if (orders == 1) return;
  batch.kernel = compile(kernels_, orders * kernel.columns(), kernel.knowns(), [&](Graph& graph) {
    return graph.copy(kernel.graph(), kernel.layer(0).rows, [&](const Node& leaf) {
      return leaf.op == Op::kKnown ? graph.known(leaf.a) : graph.unknown(leaf.b * kernel.columns() + leaf.a);
    });
  });
}

void Extension::read_rates(Batch& batch) {
  substitute_in(batch, [this](Derivative leaf) { return leaf.order == 0 ? leaf.column : rate(leaf).column; });
}

void Extension::detach_rates(const std::vector<bool>& columns) {
  for (std::size_t i = 0; i < start_.system->equations.size(); ++i) {
    Batch batch = system_.equations[i];
    bool wanted = false;
    for_each_derivative(batch, is_row, [&](const Kernel::Entry& entry, int lane) {
      wanted = wanted || columns[batch.columns[entry.column * batch.count + lane]];
    });
    if (!wanted) continue;
    read_rates(batch);
    system_.equations[i] = std::move(batch);
  }
}

void Extension::add_equations(const Island::Start& other, const Substitute& substitute) {
  const std::vector<int> rows = lasting_rows(*other.system, system_.rows);
  const int first_known = static_cast<int>(start_.knowns.size());
  start_.knowns.insert(start_.knowns.end(), other.knowns.begin(), other.knowns.end());
  for (Batch batch : other.system->equations) {
    batch.first_known += first_known;
    for (int& row : batch.rows) row = rows[row];
    substitute_in(batch, substitute);
    system_.equations.push_back(std::move(batch));
  }
}

void Extension::add_watches(const Island::Start& other, const std::vector<int>& columns) {
  for (Batch batch : other.system->watches) {
    const auto knowns = other.knowns.begin() + std::exchange(batch.first_known, static_cast<int>(start_.knowns.size()));
    start_.knowns.insert(start_.knowns.end(), knowns, knowns + std::ptrdiff_t{batch.count} * batch.kernel->knowns());
    for (int& column : batch.columns) column = columns[column];
    system_.watches.push_back(std::move(batch));
  }
  start_.watches.insert(start_.watches.end(), other.watches.begin(), other.watches.end());
}

Batch Extension::lane_of(std::shared_ptr<const Kernel> kernel, std::vector<int> columns,
                         std::span<const double> knowns) {
  const int first_known = static_cast<int>(start_.knowns.size());
  start_.knowns.insert(start_.knowns.end(), knowns.begin(), knowns.end());
  return {.kernel = std::move(kernel), .count = 1, .columns = std::move(columns), .first_known = first_known};
}

void Extension::add_term(int row, double factor, Derivative derivative) {
  const auto kernel = compile(kernels_, 1, 1, [&](Graph& graph) {
    const NodeId coefficient = graph.known(0);
    return std::vector{graph.apply(Op::kMultiply, coefficient, graph.unknown(0, derivative.order))};
  });
  system_.equations.emplace_back(lane_of(kernel, {derivative.column}, std::array{factor})).rows = {row};
}

void Extension::add_blend(int row, int share, int from, int to) {
  const double nominal = std::max({unknown(from).nominal, unknown(to).nominal, std::fabs(unknown(from).values[0])});
  start_.unknowns[from].nominal = start_.unknowns[to].nominal = nominal;
  const auto kernel = compile(kernels_, 3, 0, [](Graph& graph) {
    const std::array leaves{graph.unknown(0), graph.unknown(1), graph.unknown(2)};
    return std::vector{graph.apply(Op::kMultiply, leaves[0], graph.apply(Op::kSubtract, leaves[2], leaves[1]))};
  });
  system_.equations.emplace_back(lane_of(kernel, {share, from, to}, {})).rows = {row};
}

void Extension::hold_at_zero(int watch, const std::function<bool(int)>& is_faint) {
  auto batch = system_.watches.begin();
  for (; watch >= batch->count; ++batch) watch -= batch->count;
  std::vector<int> columns(batch->kernel->columns());
  std::vector<double> knowns(batch->kernel->knowns());
  for (int i = 0; i < std::ssize(columns); ++i) columns[i] = batch->columns[i * batch->count + watch];
  for (int i = 0; i < std::ssize(knowns); ++i) knowns[i] = start_.knowns[batch->first_known + i * batch->count + watch];
  if (is_faint && !std::ranges::all_of(columns, is_faint)) {
    for (int& column : columns) {
      if (!is_faint(column)) continue;
      column = add_column(unknown(column), kFrozen);
      add_term(add_row(), 1, {column, 1});
    }
  }
  Batch held = lane_of(batch->kernel, std::move(columns), knowns);
  held.rows = {add_row(), kNoRow};
  read_rates(held);
  system_.equations.push_back(std::move(held));
}

void Extension::add_watch(double factor, int column, double offset, Watch watch) {
  const auto kernel = compile(kernels_, 1, 2, [](Graph& graph) {
    const std::array leaves{graph.unknown(0), graph.known(0), graph.known(1)};
    const NodeId value = graph.apply(Op::kAdd, graph.apply(Op::kMultiply, leaves[1], leaves[0]), leaves[2]);
    return std::vector{value, graph.apply(Op::kAbs, value)};
  });
  system_.watches.push_back(lane_of(kernel, {column}, std::array{factor, offset}));
  start_.watches.push_back(watch);
}

Island::Start Extension::finish() && {
  for (Batch& batch : system_.equations) std::ranges::replace(batch.rows, kNoRow, system_.rows);
  start_.system = std::make_shared<const System>(std::move(system_));
  return std::move(start_);
}

}  // namespace isqs
