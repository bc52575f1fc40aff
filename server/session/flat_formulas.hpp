#pragma once

#include <vector>

#include "world/gauge.hpp"

namespace isqs {

/// Formulas over a world's cells as one list of sums, which holds until the world's next event.
class FlatFormulas {
 public:
  /// Lists all that the roots need, and gives the values with the constants in place. Roots become places in those.
  std::vector<double> list(const World& world, const CellGraph& cells, const std::vector<int*>& roots);
  void work_out(Gauge& gauge, double now, std::vector<double>& values) const;

 private:
  struct Leaf {
    int node = 0;
    int cell = 0;
    int order = 0;
  };

  struct Step {
    Op op = Op::kConstant;
    int node = 0;
    int a = 0;
    int b = 0;
    int c = 0;
  };

  struct Flattener;

  int time_ = -1;
  std::vector<Leaf> leaves_;
  std::vector<Step> steps_;
};

}  // namespace isqs
