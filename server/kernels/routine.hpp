#pragma once

#include <span>
#include <vector>

#include "kernels/graph.hpp"

namespace isqs {

/// Where the instances of a batch find their inputs. Each array holds one item for all instances, then the next.
struct Lanes {
  int count = 0;
  const int* columns = nullptr;    ///< For each unknown.
  const double* knowns = nullptr;  ///< For each known.
};

/// The time and the unknowns: derivative `k` of column `j` is `values[k * stride + j]`.
struct Point {
  double time = 0;
  const double* values = nullptr;
  int stride = 0;
};

/// Straight-line code that computes some nodes of a graph for many instances at once.
class Routine {
 public:
  Routine() = default;
  Routine(const Graph& graph, std::span<const NodeId> outputs);

  /// Writes output `o` of instance `i` to `out[o * count + i]`.
  void store(const Lanes& lanes, const Point& point, double* out) const { run(lanes, point, nullptr, 0, out); }
  /// Adds it to `out[rows[o * count + i]]`. The row `unwanted` is left with any value.
  void accumulate(const Lanes& lanes, const Point& point, const int* rows, int unwanted, double* out) const {
    run(lanes, point, rows, unwanted, out);
  }

 private:
  struct Instruction {
    Node node;  ///< Its operands are registers.
    int target = 0;
  };

  void run(const Lanes& lanes, const Point& point, const int* rows, int unwanted, double* out) const;

  std::vector<Instruction> uniform_;  ///< Constants and time, which are the same in every lane.
  std::vector<Instruction> code_;
  std::vector<int> outputs_;
  int registers_ = 0;
};

}  // namespace isqs
