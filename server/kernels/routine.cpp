#include "kernels/routine.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace isqs {
namespace {

// Enough lanes to hide the cost of dispatch, and few enough for the registers to stay in the first cache.
constexpr int kWidth = 64;
constexpr int kStackDoubles = 4096;
constexpr int kStackRegisters = 256;

using Loop = void (*)(int, const double*, const double*, const double*, double*);

template <Op kOp>
void loop(int count, const double* __restrict a, const double* __restrict b, const double* __restrict c,
          double* __restrict out) {
  for (int i = 0; i < count; ++i) out[i] = compute(kOp, a[i], b[i], c[i]);
}

using Loops = std::array<Loop, static_cast<std::size_t>(Op::kSelect) + 1>;

#ifdef __x86_64__
// The same operations on wider registers, and so the same bits.
template <Op kOp>
[[gnu::target("avx2")]] void wide_loop(int count, const double* __restrict a, const double* __restrict b,
                                       const double* __restrict c, double* __restrict out) {
  for (int i = 0; i < count; ++i) out[i] = compute(kOp, a[i], b[i], c[i]);
}
#endif

template <std::size_t... kOps>
Loops make_loops(std::index_sequence<kOps...> /*operations*/) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return {&wide_loop<static_cast<Op>(kOps)>...};
#endif
  return {&loop<static_cast<Op>(kOps)>...};
}

}  // namespace

Routine::Routine(const Graph& graph, std::span<const NodeId> outputs) {
  constexpr NodeId kForEver = std::numeric_limits<NodeId>::max();
  const std::vector<NodeId> order = graph.reachable(outputs);
  std::vector<NodeId> last_use(graph.nodes().size());
  std::vector<int> register_of(graph.nodes().size());
  for (const NodeId id : order) {
    const Node& node = graph[id];
    if (arity(node.op) > 0) last_use[node.a] = last_use[node.b] = last_use[node.c] = id;
  }
  for (const NodeId id : outputs) last_use[id] = kForEver;

  std::vector<int> free;
  for (const NodeId id : order) {
    Node node = graph[id];
    if (node.op == Op::kConstant || node.op == Op::kTime) {
      last_use[id] = kForEver;
      register_of[id] = registers_++;
      uniform_.push_back({node, register_of[id]});
      continue;
    }
    if (free.empty()) free.push_back(registers_++);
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
    code_.push_back({node, register_of[id]});
  }
  for (const NodeId id : outputs) outputs_.push_back(register_of[id]);
}

void Routine::run(const Lanes& lanes, const Point& point, const int* rows, int unwanted, double* out) const {
  static const Loops loops = make_loops(std::make_index_sequence<std::tuple_size_v<Loops>>());
  const std::ptrdiff_t total = lanes.count;
  const std::ptrdiff_t width = std::min(lanes.count, kWidth);
  alignas(64) std::array<double, kStackDoubles> stack;
  std::array<const double*, kStackRegisters> stack_sources;
  std::vector<double> heap;
  std::vector<const double*> heap_sources;
  if (registers_ * width > kStackDoubles) heap.resize(registers_ * width);
  if (registers_ > kStackRegisters) heap_sources.resize(registers_);
  double* const storage = heap.empty() ? stack.data() : heap.data();
  const double** const source = heap_sources.empty() ? stack_sources.data() : heap_sources.data();

  for (const auto& [node, target] : uniform_) {
    source[target] = storage + target * width;
    std::fill_n(storage + target * width, width, node.op == Op::kTime ? point.time : node.value);
  }
  for (std::ptrdiff_t first = 0; first < total; first += width) {
    const int count = static_cast<int>(std::min(width, total - first));
    for (const auto& [node, target] : code_) {
      double* const result = storage + target * width;
      if (node.op == Op::kKnown) {
        source[target] = lanes.knowns + node.a * total + first;
        continue;
      }
      if (node.op == Op::kUnknown) {
        const double* values = point.values + static_cast<std::ptrdiff_t>(node.b) * point.stride;
        const int* columns = lanes.columns + node.a * total + first;
        for (int i = 0; i < count; ++i) result[i] = values[columns[i]];
      } else {
        loops[static_cast<std::size_t>(node.op)](count, source[node.a], source[node.b], source[node.c], result);
      }
      source[target] = result;
    }
    std::ptrdiff_t place = first;
    for (const int output : outputs_) {
      const double* values = source[output];
      if (rows == nullptr) {
        std::copy_n(values, count, out + place);
      } else if (std::any_of(rows + place, rows + place + count, [&](int row) { return row != unwanted; })) {
        for (int i = 0; i < count; ++i) out[rows[place + i]] += values[i];
      }
      place += total;
    }
  }
}

}  // namespace isqs
