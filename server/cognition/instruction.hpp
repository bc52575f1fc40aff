#pragma once

#include <string>

#include "cognition/how_to.hpp"

namespace isqs {

/// A step as one would say it, from its action's `says` and its parts' labels: `close the inlet valve`.
std::string instruction_for(const PlanStep& step, const Simulation& simulation);

/// `the inlet valve`, `Ann`; or the path, if the part has no label of its own.
std::string spoken_name(const std::string& path, const Simulation& simulation);

}  // namespace isqs
