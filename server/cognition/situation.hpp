#pragma once

#include <cstdint>
#include <vector>

#include "actions/simulation.hpp"

namespace isqs {

/// A world's state in brief, by which a search knows where it has been.
struct Situation {
  std::vector<std::uint64_t> features;  ///< A hash of each mode, setting, connection, process, goal and fact.
  std::uint64_t outline = 0;            ///< Of all the features.
  std::uint64_t detail = 0;             ///< Also of every state and stored number, to three digits.
};

/// `thresholds` counts as one more feature.
Situation situation_of(const Simulation& simulation, std::uint32_t thresholds);

}  // namespace isqs
