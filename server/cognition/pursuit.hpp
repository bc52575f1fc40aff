#pragma once

#include <vector>

#include "cognition/moves.hpp"
#include "cognition/rehearsal.hpp"

namespace isqs {

/// What a pursuit came to.
struct Route {
  std::vector<PlanStep> steps;  ///< If it has not arrived: the safe steps that came nearest, if any came nearer.
  bool arrived = false;
  bool fails = false;            ///< The exercise is failed as it arrives.
  bool shunned_penalty = false;  ///< Some step was ruled out for its cost in points.
  double safe_until = 0;
  int tried = 0;
};

/// Heads for the objective, always from where least is lacking and by the moves that bear on that. Where that is slow,
/// it also heads for how the demonstration leaves the plant. It finds long plans quickly, but not always the shortest.
Route pursue(const Simulation& start, const Objective& objective, Moves& moves, const Inquiry& inquiry,
             const Scruples& scruples, Effort budget);

}  // namespace isqs
