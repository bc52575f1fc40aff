#pragma once

#include "actions/simulation.hpp"

namespace isqs {

/// Finds out that an action waits for something that never comes, before the world has run off to the end of time.
///
/// In a world that comes to rest the solver's steps grow so fast that a short run of a fork gets there. One that
/// keeps moving cannot be judged, and runs until it is interrupted.
class Lookout {
 public:
  explicit Lookout(double first_look) : next_look_(first_look) {}

  /// Call it before each advance. It looks ahead only each time that the horizon has grown several times over.
  bool never_ends(const Simulation& simulation, ActionId action, double horizon);

 private:
  double next_look_;
};

/// What to tell the user then.
Error endless_wait();

}  // namespace isqs
