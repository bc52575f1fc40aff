#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "solver/jump.hpp"
#include "solver/radau.hpp"
#include "solver/watches.hpp"

namespace isqs {

/// Unknowns that are tied together, integrated with a step of their own from one restart to the next.
///
/// It runs ahead of the clock, a step at a time, and is read by interpolation. Its steps depend on nothing but what
/// it was restarted with, so nobody who reads it can change a result. A copy goes on bit for bit.
class Island {
 public:
  struct Start {
    std::shared_ptr<const System> system;
    std::vector<double> knowns;
    std::vector<Unknown> unknowns;
    std::vector<Watch> watches;
    double time = 0;
    double tolerance = 1e-6;
    const Island* previous = nullptr;          ///< The one that it takes over from, if any.
    std::function<std::vector<Port>()> ports;  ///< In the order of their batches. Called only for a contradiction.
  };
  /// What it took to restart.
  struct Upheaval {
    std::vector<StateJump> jumps;
    std::vector<Drive> drives;  ///< By the impulses of the jumps, or by the unbounded flows of a contradiction.
  };

  /// Finds consistent values and the side of each watch.
  static std::variant<Island, Fault> restart(Start start, Upheaval& upheaval, Counters& counters);

  int columns() const { return static_cast<int>(orders_->size()); }
  /// Whether it had to set rows aside or pin directions.
  bool is_singular() const { return !structure_->set_aside.empty(); }
  /// The time up to which it can be read.
  double end() const { return end_; }
  /// Whether it has to restart at `end()`: a watch leaves its side, the rank changes, or no step can be taken.
  bool is_interrupted() const { return interrupted_; }
  /// Set if restarting has been tried, and has not helped it on.
  const std::optional<Fault>& dead_end() const { return dead_end_; }
  /// Takes the next step. A first step goes no further than `next_change`, when a restart is likely anyway.
  void step(double next_change, Counters& counters);
  /// A copy that is as accurate at `time` as at the end of a step, where an interpolant is less so.
  std::optional<Island> stepped_to(double time, Counters& counters) const;

  /// Whether it has a step to take slopes from.
  bool has_step() const { return radau_.length() > 0; }
  double step_start() const { return radau_.start(); }
  double step_length() const { return radau_.length(); }
  double value(int column, int order, double time) const { return radau_.value(column, order, snapped(time)); }
  /// All values at once, as `Point::values` with the columns for stride.
  std::vector<double> point_at(double time) const;
  double allowance(int column, double time) const { return radau_.scales().allowance(column, value(column, 0, time)); }
  double largest(int column) const { return radau_.scales().largest(column); }
  /// How many of the column's derivatives the equations hold: 0 unless it is a state.
  int order(int column) const { return (*orders_)[column]; }
  const std::vector<double>& knowns() const { return *knowns_; }
  /// The watches at `time`, which shows a crossing only if it is `end()`.
  std::vector<Watch> watches_at(double time) const;

 private:
  enum class Progress : std::uint8_t { kStepped, kAtBoundary, kAdrift, kCollapsed };

  double snapped(double time) const;
  void look_ahead(Counters& counters);
  Progress find_step(double length, Counters& counters);
  void give_up(Progress progress, Counters& counters);
  bool has_blown_up() const;
  void move_on(Counters& counters);
  void find_interruption(Counters& counters);
  SparseVector misses_at(double time) const;
  Surge find_parting(Instant& instant) const;
  std::optional<double> rank_change() const;
  double shortest_step() const;

  std::shared_ptr<const std::vector<double>> knowns_;
  std::shared_ptr<const Structure> structure_;
  std::shared_ptr<const std::vector<int>> orders_;
  Radau radau_;
  Watches watches_;

  double began_ = 0;
  double end_ = 0;
  double next_length_ = 0;
  bool searched_ = false;  ///< The step that it holds has been searched for interruptions.
  bool interrupted_ = false;
  bool coarse_ = false;  ///< It restarted because rounding had swamped a value.
  bool follows_coarse_ = false;
  std::optional<Watches::Crossing> crossing_;
  double last_crossing_ = -kInfinity;  ///< Of those that it took over from.
  std::optional<Progress> stuck_;
  int collapses_ = 0;  ///< In close succession, over restarts.
  double last_collapse_ = -kInfinity;
  std::vector<double> calm_sizes_;  ///< The largest sizes before the steps became very short, if they are.
  std::optional<Fault> dead_end_;
};

}  // namespace isqs
