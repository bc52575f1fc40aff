#pragma once

#include <string>
#include <vector>

#include "actions/simulation.hpp"

namespace isqs {

/// Values to try, in rising order.
struct Marks {
  std::vector<double> values;
  bool continuous = false;

  /// `place` counts the values from 0, and may lie between two.
  double at(double place) const;
};

/// A fault, or one element of a vector of them, that a diagnosis may blame.
struct Suspect {
  std::string path;
  VariableId id;
  int element = 0;
  Type type;
  double sound = 0;  ///< Its value in a sound plant.
  Marks marks;

  Reading reading(double value) const;
};

/// The faults of a sound plant that can be set.
std::vector<Suspect> suspects_in(const Simulation& sound);

}  // namespace isqs
