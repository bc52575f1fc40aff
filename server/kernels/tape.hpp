#pragma once

#include <span>
#include <vector>

#include "kernels/graph.hpp"

namespace isqs {

/// Straight-line code over numbered registers. No instruction writes a register that it reads.
struct Tape {
  struct Instruction {
    Node node;  ///< Its operands are registers.
    int target = 0;
  };

  std::vector<Instruction> uniform;  ///< Constants and time, which all instances share. Each has a register for good.
  std::vector<Instruction> code;
  std::vector<int> outputs;
  int registers = 0;
};

Tape record(const Graph& graph, std::span<const NodeId> outputs);

}  // namespace isqs
