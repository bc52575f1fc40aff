#pragma once

#include <cstdint>
#include <vector>

#include "actions/simulation.hpp"
#include "cognition/inquiry.hpp"

namespace isqs {

/// Roughly microseconds. It is counted, not timed, so that a search ends at the same place on any machine.
using Effort = std::int64_t;

/// A copy of a world that a question runs on, and what that has cost.
class TrialRun {
 public:
  /// Events that were yet to be taken from `simulation` are dropped.
  TrialRun(Simulation simulation, const Inquiry& inquiry, Effort allowance);

  Simulation& simulation() { return simulation_; }
  const Simulation& simulation() const { return simulation_; }
  double time() const { return simulation_.time(); }

  /// One slice of time towards `until`. False if the world has stopped, or the trial is cut short.
  bool step(double until);
  /// Also does what is due at `until`. Events are dropped.
  bool run_to(double until);
  /// Whether `until` is reached, with nothing left to do there.
  bool has_reached(double until);

  /// Whether a step was refused because the allowance was spent, or the question was stopped.
  bool is_cut_short() const { return cut_short_; }
  Effort effort() const;
  Effort allowance() const { return allowance_; }
  /// For what the caller does between steps.
  void charge(Effort effort) { charged_ += effort; }

 private:
  Effort world_effort() const;

  Simulation simulation_;
  const Inquiry* inquiry_;
  Effort allowance_;
  Effort step_cost_;
  Effort charged_ = 0;
  bool cut_short_ = false;
};

/// What it takes to copy a world.
Effort fork_cost(const Simulation& simulation);

}  // namespace isqs
