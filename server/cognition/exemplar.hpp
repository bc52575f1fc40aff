#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cognition/objective.hpp"
#include "cognition/situation.hpp"
#include "cognition/trial_run.hpp"

namespace isqs {

/// How a sound plant stands when the scenario's demonstration meets an objective. What somebody has done differently
/// is the first thing to suspect when a goal will not come.
class Exemplar {
 public:
  /// None if the demonstration does not get there.
  static std::optional<Exemplar> of(const Simulation& session, const Objective& objective, const Inquiry& inquiry,
                                    Effort allowance);

  /// The number of features that only one of the two has.
  int distance(const Situation& situation) const;

 private:
  std::vector<std::uint64_t> features_;  ///< Sorted.
};

}  // namespace isqs
