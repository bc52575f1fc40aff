#pragma once

#include <optional>
#include <vector>

#include "solver/structure.hpp"
#include "solver/subsystem.hpp"
#include "solver/surge.hpp"

namespace isqs {

struct StateJump {
  int column = 0;
  int order = 0;
  double before = 0;
  double after = 0;
};

/// Moves the states onto the constraints as a very stiff coupling would: only the constraints' own flows carry an
/// impulse, so what those cannot change is conserved. `highest` is the system Jacobian's block. It lists the states
/// that moved by more than the tolerance can explain, and if there are any, gives the impulses that set them off.
std::optional<Fault> jump(Instant& instant, const Structure& structure, Subsystem& highest,
                          std::vector<StateJump>& jumps, Surge& surge);

}  // namespace isqs
