#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "kernels/operation.hpp"

namespace isqs {

using NodeId = int;

struct Node {
  Op op = Op::kConstant;
  bool varies = false;  ///< It depends on time or on an unknown.
  int a = 0;            ///< The first operand, or the number of a known or unknown.
  int b = 0;            ///< The second operand, or the order of an unknown's derivative.
  int c = 0;
  double value = 0;  ///< Of a constant.

  bool operator==(const Node&) const = default;
};

/// Scalar expressions that share their equal parts. Operands always come before the nodes that use them.
class Graph {
 public:
  NodeId constant(double value);
  NodeId time();
  NodeId known(int number);
  NodeId unknown(int number, int order = 0);
  /// Folds constants and drops what changes nothing.
  NodeId apply(Op op, NodeId a, NodeId b = 0, NodeId c = 0);
  /// A balanced sum, so that its depth and its gradient stay small.
  NodeId sum(std::span<const NodeId> terms);

  const Node& operator[](NodeId id) const { return nodes_[id]; }
  const std::vector<Node>& nodes() const { return nodes_; }
  bool is_constant(NodeId id) const { return nodes_[id].op == Op::kConstant; }
  bool equals(NodeId id, double value) const { return is_constant(id) && nodes_[id].value == value; }

  /// The nodes that the roots need, themselves included, operands first.
  std::vector<NodeId> reachable(std::span<const NodeId> roots) const;
  std::vector<NodeId> reachable(NodeId root) const { return reachable(std::span(&root, 1)); }

  /// Copies nodes of `source`, which may be this graph. `leaf` gives what stands for each known and unknown.
  std::vector<NodeId> copy(const Graph& source, std::span<const NodeId> roots,
                           const std::function<NodeId(const Node&)>& leaf);
  NodeId copy(const Graph& source, NodeId root, const std::function<NodeId(const Node&)>& leaf) {
    return copy(source, std::span(&root, 1), leaf).front();
  }

  /// `leaf` gives the value of time and of each known and unknown.
  double evaluate(NodeId root, const std::function<double(const Node&)>& leaf) const;

 private:
  NodeId intern(const Node& node);
  NodeId simplified(Op op, NodeId a, NodeId b, NodeId c);
  NodeId power(NodeId base, double exponent);

  std::vector<Node> nodes_;
  std::vector<NodeId> buckets_;  ///< Open addressing; -1 is free.
};

std::uint64_t hash(const Node& node);

}  // namespace isqs
