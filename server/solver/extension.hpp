#pragma once

#include <map>
#include <span>
#include <vector>

#include "solver/island.hpp"

namespace isqs {

/// Adds rows, columns and watches to what an island restarts with. Those that it had keep their numbers, except that
/// initial rows are dropped.
class Extension {
 public:
  static constexpr int kNoRow = -1;

  /// A derivative as an unknown of its own, and the row `derivative - unknown = 0` that ties the two.
  struct Rate {
    int column = 0;
    int row = 0;
  };
  /// Gives the column that is to stand for a derivative of a column.
  using Substitute = std::function<int(Derivative)>;

  Extension(Island::Start start, KernelCache& kernels);

  /// For each column of a system, the highest derivative in its rows.
  static std::vector<int> orders_of(const System& system);

  const Unknown& unknown(int column) const { return start_.unknowns[column]; }
  /// A column whose only peers are those of the same `family` that had the same peers before.
  int add_column(Unknown unknown, int family);
  int add_row() { return system_.rows++; }

  /// Has the rows read the derivatives of these columns through `rate`.
  void detach_rates(const std::vector<bool>& columns);
  Rate rate(Derivative derivative);

  /// Adds the rows of another system.
  void add_equations(const Island::Start& other, const Substitute& substitute);
  /// Adds its watches, which read derivatives as they are.
  void add_watches(const Island::Start& other, const std::vector<int>& columns);

  /// Adds `factor` times a derivative to a row.
  void add_term(int row, double factor, Derivative derivative);
  /// Adds `share * (to - from)` to a row.
  void add_blend(int row, int share, int from, int to);
  /// Adds a row that holds a watched value at zero. It reads derivatives through `rate`.
  /// Where it has other columns too, it takes those for which `is_faint` holds to stay as they are now.
  void hold_at_zero(int watch, const std::function<bool(int)>& is_faint = nullptr);
  /// Watches `factor * column + offset`.
  void add_watch(double factor, int column, double offset, Watch watch);

  Island::Start finish() &&;

 private:
  Batch lane_of(std::shared_ptr<const Kernel> kernel, std::vector<int> columns, std::span<const double> knowns);
  void substitute_in(Batch& batch, const Substitute& substitute);
  void read_rates(Batch& batch);

  Island::Start start_;
  System system_;
  KernelCache& kernels_;
  std::map<Derivative, Rate> rates_;
  std::map<std::pair<int, int>, int> peers_;
  int groups_ = 0;
};

}  // namespace isqs
