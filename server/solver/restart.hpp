#pragma once

#include <variant>
#include <vector>

#include "solver/jump.hpp"
#include "solver/structure.hpp"

namespace isqs {

/// How far beyond what the tolerance explains a row that was set aside may stray.
constexpr double kSetAsideMargin = 10;

struct Restart {
  Structure structure;
  std::vector<StateJump> jumps;
};

/// Makes the instant's point a solution of its rows and of all their derivatives that matter, whatever their rank
/// and index. `reusable` is the pattern of an earlier restart, or null. `surge` is set to that of a jump or of a
/// contradiction.
std::variant<Restart, Fault> restart(Instant& instant, const std::shared_ptr<const Pattern>& reusable, Surge& surge);

}  // namespace isqs
