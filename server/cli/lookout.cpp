#include "cli/lookout.hpp"

#include <algorithm>

namespace isqs {
namespace {

/// Thirty million years.
constexpr double kForever = 1e15;
/// The work of one look. Strides, of which there can be only so many before for ever, do not count.
constexpr int kSlices = 200;
constexpr double kStride = 1e11;

}  // namespace

bool Lookout::never_ends(const Simulation& simulation, ActionId action, double horizon) {
  if (horizon < next_look_) return false;
  next_look_ = std::clamp(4 * horizon, 1e4, kForever);

  Simulation fork = simulation;
  for (int slice = 0; slice < kSlices;) {
    const auto info = fork.action(action);
    if (!info || info->state != ActionState::kRunning) return false;
    const double next = fork.horizon();
    if (next > kForever) return true;
    if (next - fork.time() < kStride) ++slice;
    if (!fork.advance(next)) return false;
  }
  return false;
}

Error endless_wait() {
  return {Reason::kTimedOut, "this waits for something that never comes; `within` gives a wait a limit"};
}

}  // namespace isqs
