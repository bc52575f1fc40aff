#include "kernels/tape.hpp"

#include <limits>

namespace isqs {

Tape record(const Graph& graph, std::span<const NodeId> outputs) {
  constexpr NodeId kForEver = std::numeric_limits<NodeId>::max();
  const std::vector<NodeId> order = graph.reachable(outputs);
  std::vector<NodeId> last_use(graph.nodes().size());
  std::vector<int> register_of(graph.nodes().size());
  for (const NodeId id : order) {
    const Node& node = graph[id];
    if (arity(node.op) > 0) last_use[node.a] = last_use[node.b] = last_use[node.c] = id;
  }
  for (const NodeId id : outputs) last_use[id] = kForEver;

  Tape tape;
  std::vector<int> free;
  for (const NodeId id : order) {
    Node node = graph[id];
    if (node.op == Op::kConstant || node.op == Op::kTime) {
      last_use[id] = kForEver;
      register_of[id] = tape.registers++;
      tape.uniform.push_back({node, register_of[id]});
      continue;
    }
    if (free.empty()) free.push_back(tape.registers++);
    register_of[id] = free.back();
    free.pop_back();
    if (arity(node.op) > 0) {
      for (int* operand : {&node.a, &node.b, &node.c}) {
        if (last_use[*operand] == id) {
          free.push_back(register_of[*operand]);
          last_use[*operand] = kForEver;
        }
        *operand = register_of[*operand];
      }
    }
    tape.code.push_back({node, register_of[id]});
  }
  for (const NodeId id : outputs) tape.outputs.push_back(register_of[id]);
  return tape;
}

}  // namespace isqs
