#include "kernels/graph.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <queue>

namespace isqs {
namespace {

constexpr NodeId kUnchanged = -1;

std::size_t place_of(const std::vector<NodeId>& sorted, NodeId id) {
  return std::lower_bound(sorted.begin(), sorted.end(), id) - sorted.begin();
}

constexpr int kWordBits = 64;
constexpr NodeId kSmallGraph = 16 * kWordBits;

/// Most graphs fit on the stack, with a bit for each node that is needed.
double evaluate_small(std::span<const Node> nodes, NodeId root, const std::function<double(const Node&)>& leaf) {
  std::array<std::uint64_t, kSmallGraph / kWordBits> needed{};
  const auto need = [&](NodeId id) { needed[id / kWordBits] |= std::uint64_t{1} << (id % kWordBits); };
  std::array<NodeId, kSmallGraph> order;
  int count = 0;
  need(root);
  for (int word = root / kWordBits; word >= 0; --word) {
    while (needed[word] != 0) {
      const int bit = kWordBits - 1 - std::countl_zero(needed[word]);
      needed[word] ^= std::uint64_t{1} << bit;
      order[count] = word * kWordBits + bit;
      const Node& node = nodes[order[count++]];
      const std::array operands{node.a, node.b, node.c};
      for (int i = 0; i < arity(node.op); ++i) need(operands[i]);
    }
  }
  std::array<double, kSmallGraph> values;
  double value = 0;
  while (count > 0) {
    const NodeId id = order[--count];
    const Node& node = nodes[id];
    const int operands = arity(node.op);
    if (operands == 0) {
      value = node.op == Op::kConstant ? node.value : leaf(node);
    } else {
      value = compute(node.op, values[node.a], operands > 1 ? values[node.b] : 0, operands > 2 ? values[node.c] : 0);
    }
    values[id] = value;
  }
  return value;
}

}  // namespace

std::uint64_t hash(const Node& node) {
  std::uint64_t mixed = std::bit_cast<std::uint64_t>(node.value);
  for (const int part : {static_cast<int>(node.op), node.a, node.b, node.c}) {
    mixed = (mixed ^ (mixed >> 31) ^ static_cast<std::uint64_t>(part)) * 0x9e3779b97f4a7c15;
  }
  return mixed ^ (mixed >> 32);
}

NodeId Graph::intern(const Node& node) {
  const auto bucket_for = [this](const Node& wanted) -> NodeId& {
    const std::size_t mask = buckets_.size() - 1;
    std::size_t bucket = hash(wanted) & mask;
    while (buckets_[bucket] >= 0 && nodes_[buckets_[bucket]] != wanted) bucket = (bucket + 1) & mask;
    return buckets_[bucket];
  };
  if (2 * nodes_.size() >= buckets_.size()) {
    buckets_.assign(std::max<std::size_t>(64, 4 * buckets_.size()), -1);
    nodes_.reserve(buckets_.size() / 2);
    for (NodeId id = 0; id < std::ssize(nodes_); ++id) bucket_for(nodes_[id]) = id;
  }
  NodeId& bucket = bucket_for(node);
  if (bucket < 0) {
    bucket = static_cast<NodeId>(nodes_.size());
    nodes_.push_back(node);
  }
  return bucket;
}

NodeId Graph::constant(double value) { return intern({.value = value == 0 ? 0.0 : value}); }
NodeId Graph::time() { return intern({.op = Op::kTime, .varies = true}); }
NodeId Graph::known(int number) { return intern({.op = Op::kKnown, .a = number}); }
NodeId Graph::unknown(int number, int order) {
  return intern({.op = Op::kUnknown, .varies = true, .a = number, .b = order});
}

NodeId Graph::apply(Op op, NodeId a, NodeId b, NodeId c) {
  if (arity(op) < 2) b = a;
  if (arity(op) < 3) c = a;
  if (is_constant(a) && is_constant(b) && is_constant(c)) {
    return constant(compute(op, nodes_[a].value, nodes_[b].value, nodes_[c].value));
  }
  if (const NodeId simpler = simplified(op, a, b, c); simpler != kUnchanged) return simpler;
  const bool varies = op != Op::kSide && (nodes_[a].varies || nodes_[b].varies || nodes_[c].varies);
  return intern({.op = op, .varies = varies, .a = a, .b = b, .c = c});
}

NodeId Graph::simplified(Op op, NodeId a, NodeId b, NodeId c) {
  switch (op) {
    case Op::kNegate:
      return nodes_[a].op == Op::kNegate ? nodes_[a].a : kUnchanged;
    case Op::kAdd:
      if (equals(a, 0)) return b;
      if (equals(b, 0)) return a;
      if (nodes_[b].op == Op::kNegate) return apply(Op::kSubtract, a, nodes_[b].a);
      return nodes_[a].op == Op::kNegate ? apply(Op::kSubtract, b, nodes_[a].a) : kUnchanged;
    case Op::kSubtract:
      if (a == b) return constant(0);
      if (equals(b, 0)) return a;
      if (equals(a, 0)) return apply(Op::kNegate, b);
      return nodes_[b].op == Op::kNegate ? apply(Op::kAdd, a, nodes_[b].a) : kUnchanged;
    case Op::kChain:
      if (is_constant(a) || is_constant(b)) return apply(Op::kMultiply, a, b);
      return kUnchanged;
    case Op::kMultiply:
      if (is_constant(b)) std::swap(a, b);
      if (equals(a, 0)) return a;
      if (equals(a, 1)) return b;
      return equals(a, -1) ? apply(Op::kNegate, b) : kUnchanged;
    case Op::kDivide:
      if (equals(b, 1)) return a;
      return equals(b, -1) ? apply(Op::kNegate, a) : kUnchanged;
    case Op::kPower:
      return is_constant(b) ? power(a, nodes_[b].value) : kUnchanged;
    case Op::kSelect:
      if (is_constant(a)) return nodes_[a].value != 0 ? b : c;
      return b == c ? b : kUnchanged;
    default:
      return kUnchanged;
  }
}

// Products and square roots are several times quicker than `pow`, and vectorise.
NodeId Graph::power(NodeId base, double exponent) {
  if (exponent == 0) return constant(1);
  if (exponent == 1) return base;
  if (std::fabs(exponent) > 8 || std::floor(4 * exponent) != 4 * exponent) return kUnchanged;
  if (exponent < 0) return apply(Op::kDivide, constant(1), power(base, -exponent));
  const double whole = std::floor(exponent);
  if (whole != exponent) {
    return apply(Op::kMultiply, power(base, whole), power(apply(Op::kSqrt, base), 2 * (exponent - whole)));
  }
  const double half = std::floor(exponent / 2);
  return apply(Op::kMultiply, power(base, half), power(base, exponent - half));
}

NodeId Graph::sum(std::span<const NodeId> terms) {
  if (terms.size() < 2) return terms.empty() ? constant(0) : terms.front();
  const std::size_t half = (terms.size() + 1) / 2;
  const NodeId left = sum(terms.first(half));
  return apply(Op::kAdd, left, sum(terms.subspan(half)));
}

// Taking the newest node first makes repeats adjacent, so the cost follows the result and not the graph.
std::vector<NodeId> Graph::reachable(std::span<const NodeId> roots) const {
  std::priority_queue<NodeId> waiting(roots.begin(), roots.end());
  std::vector<NodeId> found;
  while (!waiting.empty()) {
    const NodeId id = waiting.top();
    waiting.pop();
    if (!found.empty() && found.back() == id) continue;
    found.push_back(id);
    const Node& node = nodes_[id];
    const std::array operands{node.a, node.b, node.c};
    for (int i = 0; i < arity(node.op); ++i) waiting.push(operands[i]);
  }
  std::reverse(found.begin(), found.end());
  return found;
}

std::vector<NodeId> Graph::copy(const Graph& source, std::span<const NodeId> roots,
                                const std::function<NodeId(const Node&)>& leaf) {
  const std::vector<NodeId> order = source.reachable(roots);
  std::vector<NodeId> copies;
  copies.reserve(order.size());
  const auto copy_of = [&](NodeId id) { return copies[place_of(order, id)]; };
  for (const NodeId id : order) {
    const Node node = source[id];
    if (node.op == Op::kKnown || node.op == Op::kUnknown) {
      copies.push_back(leaf(node));
    } else if (arity(node.op) == 0) {
      copies.push_back(intern(node));
    } else {
      copies.push_back(apply(node.op, copy_of(node.a), copy_of(node.b), copy_of(node.c)));
    }
  }
  std::vector<NodeId> result(roots.size());
  std::transform(roots.begin(), roots.end(), result.begin(), copy_of);
  return result;
}

double Graph::evaluate(NodeId root, const std::function<double(const Node&)>& leaf) const {
  if (arity(nodes_[root].op) == 0) return is_constant(root) ? nodes_[root].value : leaf(nodes_[root]);
  if (root < kSmallGraph) return evaluate_small(nodes_, root, leaf);
  const std::vector<NodeId> order = reachable(root);
  std::vector<double> values;
  values.reserve(order.size());
  const auto value_of = [&](NodeId id) { return values[place_of(order, id)]; };
  for (const NodeId id : order) {
    const Node& node = nodes_[id];
    if (arity(node.op) == 0) {
      values.push_back(is_constant(id) ? node.value : leaf(node));
    } else {
      values.push_back(compute(node.op, value_of(node.a), value_of(node.b), value_of(node.c)));
    }
  }
  return values.back();
}

}  // namespace isqs
