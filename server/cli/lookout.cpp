#include "cli/lookout.hpp"

#include <algorithm>

namespace isqs {
namespace {

/// Thirty million years.
constexpr double kForever = 1e15;
constexpr int kSlices = 200;

}  // namespace

bool Lookout::never_ends(const Simulation& simulation, ActionId action, double horizon) {
  if (horizon < next_look_) return false;
  next_look_ = std::clamp(4 * horizon, 1e4, kForever);

  Simulation fork = simulation;
  for (int slice = 0; slice < kSlices; ++slice) {
    const auto info = fork.action(action);
    if (!info || info->state != ActionState::kRunning) return false;
    const double next = fork.horizon();
    if (next > kForever) return true;
    if (!fork.advance(next)) return false;
  }
  return false;
}

Error endless_wait() {
  return {Reason::kTimedOut, "this waits for something that never comes; `within` gives a wait a limit"};
}

}  // namespace isqs
