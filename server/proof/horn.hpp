#pragma once

#include <functional>
#include <optional>
#include <string>

#include "proof/step.hpp"

namespace isqs::proof {

/// What Z3 prints for commands, or nothing if it has failed or been stopped.
using Solver = std::function<std::optional<std::string>(const std::string&)>;

/// Writes the steps as Horn clauses, with a predicate for each location, and guesses or asks Z3 for an invariant that
/// rules out every violation and trouble. True only if `checker`, a plain solver, has then confirmed each clause.
bool prove_by_horn_clauses(const Quest& quest, const Solver& seeker, const Solver& checker);

}  // namespace isqs::proof
