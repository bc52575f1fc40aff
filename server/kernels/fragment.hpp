#pragma once

#include <cstdint>
#include <vector>

#include "kernels/graph.hpp"

namespace isqs {

/// What the compiler may do with an unknown.
enum class UnknownKind : std::uint8_t {
  kKept,       ///< Somebody else's, or needed outside.
  kPotential,  ///< Shared with the other ports of a junction.
  kOwn,        ///< The fragment's own, and kept. It may stand in for a potential that it equals.
  kVariable,   ///< Eliminated if an equation gives it explicitly.
  kFlow,       ///< Likewise, and first.
};

/// The equations of one part in one mode, over numbered unknowns and knowns. It says nothing of how the part is
/// connected, so all parts of a type that are in the same mode give equal fragments.
struct Fragment {
  Graph graph;
  std::vector<UnknownKind> unknowns;
  int knowns = 0;
  std::vector<NodeId> equations;  ///< Residuals, each a row of its own.
  std::vector<NodeId> terms;      ///< What it adds to rows that it shares: junctions' sums and totals.
  std::vector<NodeId> formulas;   ///< Other nodes that the caller wants to evaluate, left as they are.

  bool operator==(const Fragment& other) const {
    return graph.nodes() == other.graph.nodes() && unknowns == other.unknowns && knowns == other.knowns &&
           equations == other.equations && terms == other.terms && formulas == other.formulas;
  }
};

}  // namespace isqs
