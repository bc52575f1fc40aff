#pragma once

#include <vector>

#include "kernels/fragment.hpp"

namespace isqs {

/// A fragment with its aliases and explicit variables substituted. It still has the fragment's numbering.
struct Reduction {
  std::vector<int> kept_equations;
  std::vector<NodeId> rows;         ///< The kept equations, then the terms.
  std::vector<NodeId> definitions;  ///< For each unknown: its value in those that are left, or -1 if it is left.
  std::vector<int> orders;          ///< For each unknown: its highest derivative.
};

/// Adds the nodes that it needs to `graph`, a copy of the fragment's.
Reduction reduce(const Fragment& fragment, Graph& graph);

}  // namespace isqs
