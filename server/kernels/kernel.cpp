#include "kernels/kernel.hpp"

#include <algorithm>

#include "kernels/derivative.hpp"
#include "kernels/reduction.hpp"

namespace isqs {

Kernel::Kernel(Fragment fragment) : fragment_(std::move(fragment)) {
  Graph working = fragment_.graph;
  Reduction reduction = reduce(fragment_, working);
  equation_of_row_ = std::move(reduction.kept_equations);

  std::vector<int> column_of(fragment_.unknowns.size());
  for (int unknown = 0; unknown < std::ssize(column_of); ++unknown) {
    highest_order_ = std::max(highest_order_, reduction.orders[unknown]);
    if (reduction.definitions[unknown] < 0) {
      column_of[unknown] = columns();
      unknown_of_column_.push_back(unknown);
    } else {
      eliminated_.push_back(unknown);
      definitions_.push_back(reduction.definitions[unknown]);
    }
  }
  const auto renumbered = [&](const Node& leaf) {
    return leaf.op == Op::kKnown ? graph_.known(leaf.a) : graph_.unknown(column_of[leaf.a], leaf.b);
  };
  definitions_ = graph_.copy(working, definitions_, renumbered);
  eliminated_values_ = Routine(graph_, definitions_);

  std::vector<NodeId> rows = graph_.copy(working, reduction.rows, renumbered);
  find_aliases(rows);
  layer_graph_ = graph_;
  layers_.push_back(compile_layer(std::move(rows)));
}

void Kernel::find_aliases(const std::vector<NodeId>& rows) {
  const auto is = [this](NodeId id, UnknownKind kind) {
    const Node& node = graph_[id];
    if (node.op != Op::kUnknown || node.b != 0) return false;
    const UnknownKind actual = fragment_.unknowns[unknown_of_column_[node.a]];
    return actual == kind || (kind == UnknownKind::kOwn && actual == UnknownKind::kVariable);
  };
  for (int row = 0; row < std::ssize(equation_of_row_); ++row) {
    Node node = graph_[rows[row]];
    if (node.op != Op::kSubtract) continue;
    if (is(node.a, UnknownKind::kPotential)) std::swap(node.a, node.b);
    if (is(node.a, UnknownKind::kOwn) && is(node.b, UnknownKind::kPotential)) {
      aliases_.push_back({.row = row, .variable = graph_[node.a].a, .potential = graph_[node.b].a});
    }
  }
}

Kernel::Layer Kernel::compile_layer(std::vector<NodeId> rows) const {
  Layer layer;
  std::vector<NodeId> values;
  int row = 0;
  for (const std::vector<Partial>& gradient : gradients(layer_graph_, rows)) {
    for (const Partial& partial : gradient) {
      const Node& leaf = layer_graph_[partial.leaf];
      const std::vector<NodeId> parts = layer_graph_.reachable(partial.value);
      const bool moves = layer_graph_[partial.value].varies;
      const bool varies =
          moves || std::ranges::any_of(parts, [this](NodeId id) { return layer_graph_[id].op == Op::kSide; });
      const bool nonlinear = moves && std::ranges::binary_search(parts, partial.leaf);
      layer.entries.push_back(
          {.row = row, .column = leaf.a, .order = leaf.b, .constant = !varies, .nonlinear = nonlinear});
      values.push_back(partial.value);
    }
    ++row;
  }
  layer.residuals = Routine(layer_graph_, rows);
  layer.jacobian = Routine(layer_graph_, values);
  layer.rows = std::move(rows);
  return layer;
}

const Kernel::Layer& Kernel::layer(int order) const {
  const std::lock_guard lock(mutex_);
  while (std::ssize(layers_) <= order) {
    layers_.push_back(compile_layer(time_derivatives(layer_graph_, layers_.back().rows)));
  }
  return layers_[order];
}

std::shared_ptr<const Kernel> KernelCache::compile(Fragment fragment) {
  std::uint64_t key = 0;
  for (const Node& node : fragment.graph.nodes()) key = key * 31 + hash(node);

  const std::lock_guard lock(mutex_);
  const auto [first, last] = kernels_.equal_range(key);
  for (auto candidate = first; candidate != last; ++candidate) {
    if (candidate->second->fragment() == fragment) return candidate->second;
  }
  // Statements bring new constants for as long as a session lasts, so forget what nobody uses.
  if (kernels_.size() >= sweep_at_) {
    std::erase_if(kernels_, [](const auto& entry) { return entry.second.use_count() == 1; });
    sweep_at_ = 2 * kernels_.size() + 1024;
  }
  return kernels_.emplace(key, std::make_shared<const Kernel>(std::move(fragment)))->second;
}

int KernelCache::size() const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(kernels_.size());
}

}  // namespace isqs
