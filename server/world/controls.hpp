#pragma once

#include <vector>

#include "world/evaluator.hpp"

namespace isqs {

/// What a statement sets: a name, or one element of it.
struct Target {
  Place place;
  std::vector<int> cells;
  Location location;
  double actor = 0;  ///< Who sets it.
};

Target find_target(World& world, const Expression& target, Frame& frame);

/// A fault's value as it is declared.
double sound_value(const World& world, Place fault, int element);
/// Leaves a target with no cells if setting it from `frame` would harm an unharmed world. Parts can still break down
/// by their own laws, and anybody can repair them.
Target unless_harmful(const World& world, Target target, const Value& value, const Frame& frame);

// Each of these three checks that the target may be set to the value, and overrides any ramp or hold on it.

/// Within an atomic block, a variable that is no state now may be about to become one.
void assign(World& world, const Target& target, const Value& value, bool atomic);
/// These give the reader that drives the target, which is the caller's to `release`.
int start_ramp(World& world, const Target& target, const Value& value, double duration);
int start_hold(World& world, const Target& target, const Value& value);

/// Ends a ramp whose time has come.
void finish_ramp(World& world, int ramp);
/// Removes a wait, ramp or hold. A ramp stays where it is, and a hold puts back what it found.
void release(World& world, int reader);
/// Ends the ramps and holds on a part that is being removed, and keeps its following inputs where they are.
void freeze_controls(World& world, int part);

}  // namespace isqs
