#pragma once

#include <functional>
#include <vector>

#include "solver/reduced_system.hpp"

namespace isqs {

/// The error that each component of a reduced system may have. It follows from the largest size that the component
/// has had or is about to have, from its peers, and from rounding, and never from a fixed floor.
class Scales {
 public:
  Scales() = default;
  Scales(const ReducedSystem& system, const std::vector<Unknown>& unknowns, const std::vector<double>& y,
         double tolerance);

  /// Carries what is known over to another choice of dummies.
  Scales carried_to(const ReducedSystem& system, const std::vector<double>& y) const;

  /// Counts in a trial step, by its increments. True if some component is far larger than it has been.
  bool consider(const std::vector<double>& y, const Quads& stages);
  /// Keeps the last trial's sizes for the shorter ones that follow it. Otherwise something that grows from nothing
  /// as a high power of time would look as bad at every length of step.
  /// A trial whose `error` is far larger than its values says nothing of their sizes.
  void remember_trial(double error);
  /// Keeps the last trial's sizes, for the components that `errors` failed it on, over the steps up to its end.
  /// Something that starts from nothing at a kink would otherwise be approached for ever, and never reached.
  void expect(const std::vector<double>& errors);
  void forget_expected() { expected_.clear(); }
  void forget_trials();
  /// After a step to `y`, whose estimated errors were `errors`.
  void accept(const std::vector<double>& y, const std::vector<double>& errors);
  /// `response` is that of each component to rounding in the rows.
  void raise_floors(const std::vector<double>& response);
  /// Likewise, for the rounding of that response. It is too faint to tell that anything is adrift.
  void overlook(const std::vector<double>& traces);

  /// Whether rounding has come to swamp a component that used to be well determined.
  bool is_adrift() const { return adrift_; }
  /// Whether rounding leaves some component with few digits, or none.
  bool is_swamped() const;

  /// The largest of the changes, each over what its component may have.
  double norm(const std::vector<double>& changes) const;
  /// Likewise, over the first three lanes.
  double norm(const Quads& changes) const;
  /// The component whose change is largest by that measure.
  int worst(const std::function<double(int)>& change_of) const;

  double largest(int component) const { return largest_[component]; }
  const std::vector<double>& all_largest() const { return largest_; }
  double floor(int component) const { return floors_[component]; }
  /// What a component may have while it is at `value`, whatever it goes on to later in the step.
  double allowance(int component, double value) const;
  /// What it was allowed in the last trial step.
  double trial_allowance(int component) const { return inverse_[component] > 0 ? 1 / inverse_[component] : 0; }

 private:
  void extend(const ReducedSystem& system, const std::vector<double>& y);
  void update_base();
  void update_peers();
  void weigh();

  double tolerance_ = 0;
  int columns_ = 0;
  std::vector<int> peers_;       ///< By column.
  std::vector<double> nominal_;  ///< By column; 0 for none.
  std::vector<double> largest_;
  std::vector<double> base_;  ///< The size before the trial counts.
  std::vector<double> trial_;
  std::vector<double> rejected_;
  std::vector<double> expected_;  ///< Empty if there are none.
  std::vector<double> floors_;    ///< Infinite for a dummy derivative, which matters only through what it drives.
  std::vector<double> inverse_;
  std::vector<double> peer_sizes_;
  std::vector<double> largest_peers_;  ///< The same, by column.
  bool has_rejected_ = false;
  bool adrift_ = false;
};

}  // namespace isqs
