#pragma once

#include <string>
#include <vector>

#include "actions/simulation.hpp"

namespace isqs {

// What an agent is offered if it names nothing itself. Each is text that the role may send.

/// Doing nothing; each call of an action; each input at the ends and middle of its range; and the edits of whole parts.
std::vector<std::string> usual_moves(const Simulation& start, const Role* role);
/// The variables but for parameters; the modes; what is present and loose; the processes; and the goals.
std::vector<std::string> usual_observations(const Simulation& start, const Role* role);

}  // namespace isqs
