#pragma once

#include <vector>

#include "cognition/hint.hpp"

namespace isqs {

/// The latest few that the asker sees, oldest first, each with the answer to `why`.
std::vector<ExplainedHazard> past_hazards(const Simulation& simulation, const Inquiry& inquiry);

}  // namespace isqs
