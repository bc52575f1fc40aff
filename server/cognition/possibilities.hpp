#pragma once

#include <optional>
#include <vector>

#include "cognition/moves.hpp"
#include "cognition/rehearsal.hpp"

namespace isqs {

/// The session as it would be now with each set of faults that a `choose` in its `setup` may have planted, if the asker
/// would have seen the same all along. Empty unless that leaves several.
std::vector<Simulation> possibilities_of(const Simulation& session, const Inquiry& inquiry);

/// The step that tells most of them apart for the asker, does harm in none, and repairs nothing.
std::optional<PlanStep> telling_step(const std::vector<Simulation>& possibilities, const Objective& objective,
                                     Moves& moves, const Inquiry& inquiry);

}  // namespace isqs
