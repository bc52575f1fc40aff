#include "kernels/derivative.hpp"

#include <algorithm>
#include <unordered_map>

namespace isqs {
namespace {

/// The derivative of a node, from those of its operands.
NodeId chain_rule(Graph& graph, NodeId id, NodeId da, NodeId db, NodeId dc) {
  const Node node = graph[id];
  const NodeId a = node.a;
  const NodeId b = node.b;
  const NodeId one = graph.constant(1);
  const auto times = [&](NodeId x, NodeId y) { return graph.apply(Op::kChain, x, y); };
  const auto plus = [&](NodeId x, NodeId y) { return graph.apply(Op::kAdd, x, y); };
  const auto minus = [&](NodeId x, NodeId y) { return graph.apply(Op::kSubtract, x, y); };
  const auto square = [&](NodeId x) { return graph.apply(Op::kMultiply, x, x); };
  const auto over = [&](NodeId x, NodeId y) { return times(x, graph.apply(Op::kDivide, one, y)); };
  switch (node.op) {
    case Op::kNegate:
      return graph.apply(Op::kNegate, da);
    case Op::kSqrt:
      return times(da, graph.apply(Op::kDivide, graph.constant(0.5), id));
    case Op::kExp:
      return times(da, id);
    case Op::kLog:
      return over(da, a);
    case Op::kSin:
      return times(da, graph.apply(Op::kCos, a));
    case Op::kCos:
      return graph.apply(Op::kNegate, times(da, graph.apply(Op::kSin, a)));
    case Op::kTan:
      return times(da, plus(one, square(id)));
    case Op::kAsin:
      return over(da, graph.apply(Op::kSqrt, minus(one, square(a))));
    case Op::kAcos:
      return graph.apply(Op::kNegate, over(da, graph.apply(Op::kSqrt, minus(one, square(a)))));
    case Op::kAtan:
      return over(da, plus(one, square(a)));
    case Op::kTanh:
      return times(da, minus(one, square(id)));
    case Op::kAbs:
      return times(da, graph.apply(Op::kSign, a));
    case Op::kAdd:
      return plus(da, db);
    case Op::kSubtract:
      return minus(da, db);
    case Op::kMultiply:
    case Op::kChain:
      return plus(times(da, b), times(a, db));
    case Op::kDivide:
      return over(minus(da, times(id, db)), b);
    case Op::kPower:
      return plus(times(da, times(b, graph.apply(Op::kPower, a, minus(b, one)))),
                  times(db, times(id, graph.apply(Op::kLog, a))));
    case Op::kAtan2:
      return over(minus(times(da, b), times(a, db)), plus(square(a), square(b)));
    case Op::kMin:
      return graph.apply(Op::kSelect, graph.apply(Op::kLess, b, a), db, da);
    case Op::kMax:
      return graph.apply(Op::kSelect, graph.apply(Op::kLess, a, b), db, da);
    case Op::kSelect:
      return graph.apply(Op::kSelect, a, db, dc);
    default:
      return graph.constant(0);
  }
}

}  // namespace

std::vector<NodeId> time_derivatives(Graph& graph, std::span<const NodeId> roots) {
  std::unordered_map<NodeId, NodeId> rates;
  for (const NodeId id : graph.reachable(roots)) {
    const Node node = graph[id];
    if (!node.varies) {
      rates[id] = graph.constant(0);
    } else if (node.op == Op::kTime) {
      rates[id] = graph.constant(1);
    } else if (node.op == Op::kUnknown) {
      rates[id] = graph.unknown(node.a, node.b + 1);
    } else {
      rates[id] = chain_rule(graph, id, rates[node.a], rates[node.b], rates[node.c]);
    }
  }
  std::vector<NodeId> result(roots.size());
  std::transform(roots.begin(), roots.end(), result.begin(), [&](NodeId root) { return rates[root]; });
  return result;
}

NodeId time_derivative(Graph& graph, NodeId root) { return time_derivatives(graph, std::span(&root, 1)).front(); }

std::vector<std::vector<Partial>> gradients(Graph& graph, std::span<const NodeId> roots) {
  std::vector<std::vector<Partial>> of_node(graph.nodes().size());
  const NodeId zero = graph.constant(0);
  const auto partial = [&](NodeId id, NodeId leaf) {
    const std::vector<Partial>& all = of_node[id];
    const auto found = std::partition_point(all.begin(), all.end(), [&](Partial p) { return p.leaf < leaf; });
    return found != all.end() && found->leaf == leaf ? found->value : zero;
  };
  std::vector<NodeId> leaves;
  for (const NodeId id : graph.reachable(roots)) {
    const Node node = graph[id];
    if (node.op == Op::kUnknown) of_node[id] = {{id, graph.constant(1)}};
    if (arity(node.op) == 0) continue;
    leaves.clear();
    for (const NodeId operand : {node.a, node.b, node.c}) {
      for (const Partial& p : of_node[operand]) leaves.push_back(p.leaf);
    }
    std::sort(leaves.begin(), leaves.end());
    leaves.erase(std::unique(leaves.begin(), leaves.end()), leaves.end());
    for (const NodeId leaf : leaves) {
      const NodeId value = chain_rule(graph, id, partial(node.a, leaf), partial(node.b, leaf), partial(node.c, leaf));
      if (value != zero) of_node[id].push_back({leaf, value});
    }
  }
  std::vector<std::vector<Partial>> result(roots.size());
  std::transform(roots.begin(), roots.end(), result.begin(), [&](NodeId root) { return of_node[root]; });
  return result;
}

}  // namespace isqs
