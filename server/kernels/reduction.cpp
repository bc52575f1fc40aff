#include "kernels/reduction.hpp"

#include <algorithm>
#include <map>

namespace isqs {
namespace {

// These bounds keep a long chain of explicit equations from costing the square of its length.
constexpr std::size_t kLargestDefinition = 256;
constexpr int kDeepestSubstitution = 12;

class Reducer {
 public:
  Reducer(const Fragment& fragment, Graph& graph)
      : fragment_(fragment),
        graph_(graph),
        depth_(fragment.unknowns.size()),
        used_(fragment.equations.size()),
        result_{.definitions = std::vector<NodeId>(fragment.unknowns.size(), -1),
                .orders = std::vector<int>(fragment.unknowns.size())} {}

  Reduction run() {
    find_orders();
    for (const UnknownKind kind : {UnknownKind::kFlow, UnknownKind::kVariable}) {
      for (std::size_t i = 0; i < used_.size(); ++i) {
        used_[i] = used_[i] || eliminate(substituted(fragment_.equations[i]), kind);
      }
    }
    for (std::size_t i = 0; i < used_.size(); ++i) {
      if (used_[i]) continue;
      result_.kept_equations.push_back(static_cast<int>(i));
      result_.rows.push_back(substituted(fragment_.equations[i]));
    }
    for (const NodeId term : fragment_.terms) result_.rows.push_back(substituted(term));
    for (NodeId& definition : result_.definitions) {
      if (definition >= 0) definition = substituted(definition);
    }
    return std::move(result_);
  }

 private:
  void find_orders() {
    for (const auto* roots : {&fragment_.equations, &fragment_.terms}) {
      for (const NodeId id : graph_.reachable(*roots)) {
        const Node& node = graph_[id];
        if (node.op == Op::kUnknown) result_.orders[node.a] = std::max(result_.orders[node.a], node.b);
      }
    }
  }

  NodeId same_leaf(const Node& leaf) {
    return leaf.op == Op::kKnown ? graph_.known(leaf.a) : graph_.unknown(leaf.a, leaf.b);
  }

  NodeId substituted(NodeId root) {
    return graph_.copy(graph_, root, [this](const Node& leaf) {
      if (leaf.op == Op::kKnown || result_.definitions[leaf.a] < 0) return same_leaf(leaf);
      const NodeId current = substituted(result_.definitions[leaf.a]);
      return result_.definitions[leaf.a] = current;
    });
  }

  /// Splits a residual into unknowns with constant coefficients, and the rest.
  void split(NodeId id, double factor, std::map<int, double>& linear, std::vector<NodeId>& rest, int& budget) const {
    const Node& node = graph_[id];
    const bool may_open = budget-- > 0;
    if (node.op == Op::kUnknown && node.b == 0) {
      linear[node.a] += factor;
    } else if (may_open && (node.op == Op::kAdd || node.op == Op::kSubtract)) {
      split(node.a, factor, linear, rest, budget);
      split(node.b, node.op == Op::kAdd ? factor : -factor, linear, rest, budget);
    } else if (may_open && node.op == Op::kNegate) {
      split(node.a, -factor, linear, rest, budget);
    } else if (may_open && node.op == Op::kMultiply && graph_.is_constant(node.a)) {
      split(node.b, factor * graph_[node.a].value, linear, rest, budget);
    } else if (may_open && node.op == Op::kMultiply && graph_.is_constant(node.b)) {
      split(node.a, factor * graph_[node.b].value, linear, rest, budget);
    } else {
      rest.push_back(id);
    }
  }

  // A declared variable that holds a derivative stays under error control, and one that may leave a function's
  // domain stays where the solver sees it. A flow is seen anyway, in its junction's sum.
  bool needs_the_solver(const Node& node) const {
    switch (node.op) {
      case Op::kUnknown:
        return node.b > 0;
      case Op::kDivide:
        return !graph_.is_constant(node.b);
      case Op::kSqrt:
      case Op::kExp:
      case Op::kLog:
      case Op::kTan:
      case Op::kAsin:
      case Op::kAcos:
      case Op::kPower:
        return true;
      default:
        return false;
    }
  }

  bool eliminate(NodeId residual, UnknownKind kind) {
    const std::vector<NodeId> nodes = graph_.reachable(residual);
    if (nodes.size() > kLargestDefinition) return false;
    if (kind != UnknownKind::kFlow &&
        std::ranges::any_of(nodes, [&](NodeId id) { return needs_the_solver(graph_[id]); })) {
      return false;
    }
    std::map<int, double> linear;
    std::vector<NodeId> rest;
    int budget = kLargestDefinition;
    split(residual, 1, linear, rest, budget);
    for (const NodeId id : graph_.reachable(rest)) {
      if (graph_[id].op == Op::kUnknown) linear.erase(graph_[id].a);
    }
    for (const auto& [unknown, coefficient] : linear) {
      if (fragment_.unknowns[unknown] != kind || coefficient == 0 || result_.orders[unknown] > 0 ||
          depth_[unknown] >= kDeepestSubstitution) {
        continue;
      }
      define(unknown, coefficient, residual);
      return true;
    }
    return false;
  }

  void define(int unknown, double coefficient, NodeId residual) {
    const NodeId others = graph_.copy(graph_, residual, [&](const Node& leaf) {
      if (leaf.op == Op::kKnown) return same_leaf(leaf);
      if (leaf.a == unknown) return graph_.constant(0);
      depth_[leaf.a] = std::max(depth_[leaf.a], depth_[unknown] + 1);
      return same_leaf(leaf);
    });
    result_.definitions[unknown] = graph_.apply(Op::kDivide, others, graph_.constant(-coefficient));
  }

  const Fragment& fragment_;
  Graph& graph_;
  std::vector<int> depth_;
  std::vector<bool> used_;
  Reduction result_;
};

}  // namespace

Reduction reduce(const Fragment& fragment, Graph& graph) { return Reducer(fragment, graph).run(); }

}  // namespace isqs
