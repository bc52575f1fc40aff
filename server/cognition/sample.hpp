#pragma once

#include <optional>
#include <vector>

#include "actions/simulation.hpp"

namespace isqs {

struct Role;

/// A number as the solver knows it at one time.
struct Sample {
  double value = 0;
  double band = 0;  ///< How far it may be off.
  double rate = 0;
  int trend = 0;  ///< The sign of the rate, or 0 if the tolerance cannot tell it.

  int sign() const { return (value > band ? 1 : 0) - (value < -band ? 1 : 0); }
};

/// Of a scalar that exists, at a time up to the horizon.
std::optional<Sample> sample_of(const Simulation& simulation, VariableId variable, double time);

/// How far any element of a value may be off now.
double band_of(const Simulation& simulation, VariableId variable);

/// The variables that a role sees, without those of ports: sensors, then states, then the rest.
std::vector<VariableInfo> variables_seen_by(const Role* role, const Simulation& simulation);

}  // namespace isqs
