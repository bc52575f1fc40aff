#pragma once

#include <string>
#include <vector>

#include "cognition/how_to.hpp"

namespace isqs {

/// A step as one would say it, from its action's `says` and its parts' labels: `close the inlet valve`.
std::string instruction_for(const PlanStep& step, const Simulation& simulation);

/// The action's first phrase, with a name for each of its parameters.
std::string phrase_with(const Action& action, const std::vector<std::string>& names);
/// `disconnect the pipe`, from a structural statement's kind and the names of its operands.
std::string structural_phrase(Statement::Kind kind, const std::vector<std::string>& names);

/// `the inlet valve`, `Ann`; or the path, if the part has no label of its own.
std::string spoken_name(const std::string& path, const Simulation& simulation);

}  // namespace isqs
