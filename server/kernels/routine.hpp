#pragma once

#include <array>
#include <memory>
#include <span>

#include "kernels/graph.hpp"
#include "kernels/quad.hpp"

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

/// Four points side by side, so that an instance reads each of its unknowns at all of them in one load.
struct Points {
  std::array<double, 4> times{};
  const Quad* values = nullptr;
  int stride = 0;
};

/// Computes some nodes of a graph for many instances at once. It is interpreted until it has run enough to repay
/// its translation to machine code, which gives the same bits. Threads may share it.
class Routine {
 public:
  Routine() = default;
  Routine(const Graph& graph, std::span<const NodeId> outputs);

  /// Writes output `o` of instance `i` to `out[o * count + i]`.
  void store(const Lanes& lanes, const Point& point, double* out) const;
  /// Adds it to `out[rows[o * count + i]]`, unless that row is `unwanted`.
  void accumulate(const Lanes& lanes, const Point& point, const int* rows, int unwanted, double* out) const;
  void accumulate(const Lanes& lanes, const Points& points, const int* rows, int unwanted, Quad* out) const;

 private:
  struct Code;

  std::shared_ptr<Code> code_;
};

}  // namespace isqs
