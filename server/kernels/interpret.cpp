#include "kernels/interpret.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace isqs {
namespace {

// Enough values to hide the cost of dispatch, and few enough for the registers to stay in the first cache.
constexpr int kWidth = 64;
constexpr int kStackDoubles = 4096;

template <Op kOp>
void loop(int count, const double* __restrict a, const double* __restrict b, const double* __restrict c,
          double* __restrict out) {
  for (int i = 0; i < count; ++i) out[i] = compute(kOp, a[i], b[i], c[i]);
}

using Loops = std::array<OperationLoop, static_cast<std::size_t>(Op::kSelect) + 1>;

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
  if (has_avx2()) return {&wide_loop<static_cast<Op>(kOps)>...};
#endif
  return {&loop<static_cast<Op>(kOps)>...};
}

const Loops& loops() {
  static const Loops all = make_loops(std::make_index_sequence<std::tuple_size_v<Loops>>());
  return all;
}

/// Some instances for which the tape has run. Each has `kPoints` values in a register.
struct Block {
  std::ptrdiff_t first = 0;
  std::ptrdiff_t count = 0;
  const double* registers = nullptr;
  std::ptrdiff_t width = 0;

  const double* operator[](int target) const { return registers + target * width; }
};

template <int kPoints, class Take>
void run(const Tape& tape, const Lanes& lanes, const double* times, const double* values, std::ptrdiff_t stride,
         Take take) {
  const Loops& operations = loops();
  const std::ptrdiff_t total = lanes.count;
  const std::ptrdiff_t most = std::min(lanes.count, kWidth / kPoints);
  const std::ptrdiff_t width = most * kPoints;
  alignas(64) std::array<double, kStackDoubles> stack;
  std::vector<double> heap(tape.registers * width > kStackDoubles ? tape.registers * width : 0);
  double* const storage = heap.empty() ? stack.data() : heap.data();
  const auto at = [&](int target) { return storage + target * width; };
  const auto fill = [&](int target, std::ptrdiff_t count, auto value) {
    double* __restrict result = at(target);
    for (std::ptrdiff_t i = 0; i < count; ++i) {
      for (int point = 0; point < kPoints; ++point) result[i * kPoints + point] = value(i, point);
    }
  };

  for (const Tape::Instruction& uniform : tape.uniform) {
    const Node& node = uniform.node;
    fill(uniform.target, most, [&](auto, int point) { return node.op == Op::kTime ? times[point] : node.value; });
  }
  for (std::ptrdiff_t first = 0; first < total; first += most) {
    const std::ptrdiff_t count = std::min(most, total - first);
    for (const auto& [node, target] : tape.code) {
      if (node.op == Op::kKnown) {
        const double* knowns = lanes.knowns + node.a * total + first;
        fill(target, count, [&](std::ptrdiff_t i, int) { return knowns[i]; });
      } else if (node.op == Op::kUnknown) {
        const double* order = values + node.b * stride * kPoints;
        const int* columns = lanes.columns + node.a * total + first;
        fill(target, count, [&](std::ptrdiff_t i, int point) { return order[columns[i] * kPoints + point]; });
      } else {
        operations[static_cast<std::size_t>(node.op)](count * kPoints, at(node.a), at(node.b), at(node.c), at(target));
      }
    }
    take(Block{first, count, storage, width});
  }
}

template <int kPoints>
auto adding_to(double* out, const Tape& tape, const Lanes& lanes, const int* rows, int unwanted) {
  return [=, &tape, &lanes](const Block& block) {
    for (std::ptrdiff_t i = 0; i < block.count; ++i) {
      std::ptrdiff_t place = block.first + i;
      for (const int output : tape.outputs) {
        const std::ptrdiff_t row = rows[place];
        place += lanes.count;
        if (row == unwanted) continue;
        for (int point = 0; point < kPoints; ++point) out[row * kPoints + point] += block[output][i * kPoints + point];
      }
    }
  };
}

}  // namespace

OperationLoop loop_for(Op op) { return loops()[static_cast<std::size_t>(op)]; }

void interpret(const Tape& tape, const Lanes& lanes, const Point& point, double* out) {
  run<1>(tape, lanes, &point.time, point.values, point.stride, [&](const Block& block) {
    std::ptrdiff_t place = block.first;
    for (const int output : tape.outputs) {
      std::copy_n(block[output], block.count, out + place);
      place += lanes.count;
    }
  });
}

void interpret(const Tape& tape, const Lanes& lanes, const Point& point, const int* rows, int unwanted, double* out) {
  run<1>(tape, lanes, &point.time, point.values, point.stride, adding_to<1>(out, tape, lanes, rows, unwanted));
}

void interpret(const Tape& tape, const Lanes& lanes, const Points& points, const int* rows, int unwanted, Quad* out) {
  run<4>(tape, lanes, points.times.data(), reinterpret_cast<const double*>(points.values), points.stride,
         adding_to<4>(reinterpret_cast<double*>(out), tape, lanes, rows, unwanted));
}

}  // namespace isqs
