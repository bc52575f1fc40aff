#pragma once

#include <span>
#include <vector>

#include "kernels/graph.hpp"

namespace isqs {

/// The total derivatives of the roots with respect to time.
std::vector<NodeId> time_derivatives(Graph& graph, std::span<const NodeId> roots);
NodeId time_derivative(Graph& graph, NodeId root);

struct Partial {
  NodeId leaf = 0;  ///< An unknown, at some order.
  NodeId value = 0;
};

/// For each root, its partial derivatives that are not identically zero.
std::vector<std::vector<Partial>> gradients(Graph& graph, std::span<const NodeId> roots);

}  // namespace isqs
