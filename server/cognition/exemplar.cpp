#include "cognition/exemplar.hpp"

#include <algorithm>

namespace isqs {

std::optional<Exemplar> Exemplar::of(const Simulation& session, const Objective& objective, const Inquiry& inquiry,
                                     Effort allowance) {
  if (session.program()->scenario->script.empty()) return std::nullopt;
  Result<Simulation> sound = session.unharmed({});
  if (!sound) return std::nullopt;
  TrialRun trial(std::move(*sound), inquiry, allowance);
  Simulation& shown = trial.simulation();
  const ActionId script = shown.start_demonstration("exemplar");
  while (!objective.is_met(shown)) {
    const std::optional<ActionInfo> running = shown.action(script);
    if (!running || running->state != ActionState::kRunning || !trial.step(shown.horizon())) return std::nullopt;
  }
  Exemplar exemplar;
  exemplar.features_ = situation_of(shown, 0).features;
  std::ranges::sort(exemplar.features_);
  return exemplar;
}

int Exemplar::distance(const Situation& situation) const {
  const auto is_shared = [&](std::uint64_t feature) { return std::ranges::binary_search(features_, feature); };
  const auto shared = std::ranges::count_if(situation.features, is_shared);
  return static_cast<int>(std::ssize(features_) + std::ssize(situation.features) - 2 * shared);
}

}  // namespace isqs
