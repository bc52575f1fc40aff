#pragma once

#include <cstdint>

#include "solver/instant.hpp"
#include "solver/subsystem.hpp"

namespace isqs {

enum class Convergence : std::uint8_t {
  kSolved,
  kSolvedAtSingularity,  ///< The rows hold, but their Jacobian there is singular.
  kSingular,             ///< The iteration keeps coming back to a singular point, and is left there.
  kFailed,
};

/// Solves a square block for its places by damped Newton steps from the instant's point, and sets their floors.
Convergence solve(Instant& instant, const Equations& equations, Subsystem& block);

/// After a failure: the rows that have no value, or else those that are furthest from holding.
Fault diagnose(Instant& instant, const Equations& equations, const Subsystem& block);

}  // namespace isqs
