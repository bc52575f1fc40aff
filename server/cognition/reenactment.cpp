#include "cognition/reenactment.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "actions/commands.hpp"

namespace isqs {
namespace {

constexpr Effort kCommandCost = 30;
// In forks.
constexpr Effort kBuildCost = 3;

std::string setting_of(const Supposition& fault) {
  if (fault.suspect->type.kind == Type::Kind::kBool) return fault.value != 0 ? "true" : "false";
  const std::string name = fault.suspect->reading(fault.value).text;
  return name.empty() ? fmt::format("{}", fault.value) : name;
}

}  // namespace

Result<Reenactment> Reenactment::of(const Simulation& session, const Inquiry& inquiry, Effort allowance,
                                    Effort& spent) {
  const Error too_long{Reason::kCancelled, "the session is too long to go through again"};
  if (!session.commands().reach(session.time())) return too_long;
  Result<Simulation> start = session.unharmed({});
  if (!start) return start.error();
  Reenactment made(session, inquiry);
  TrialRun trial(std::move(*start), inquiry, allowance);
  std::size_t obeyed = 0;
  for (const double age : {1.0, 0.75, 0.5, 0.25, 0.1, 0.03, 0.005, 0.0}) {
    const double time = session.time() * (1 - age);
    if (!made.snapshots_.empty() && time == made.onsets_.values.back()) continue;
    made.play(trial, obeyed, time);
    if (trial.is_cut_short()) return too_long;
    made.onsets_.values.push_back(time);
    made.snapshots_.push_back({trial.simulation(), obeyed});
  }
  spent += trial.effort();
  return made;
}

std::vector<const Simulation*> Reenactment::sound() const {
  std::vector<const Simulation*> simulations;
  simulations.reserve(snapshots_.size());
  for (const Snapshot& snapshot : snapshots_) simulations.push_back(&snapshot.simulation);
  return simulations;
}

void Reenactment::play(TrialRun& trial, std::size_t& obeyed, double until) const {
  const Commands& commands = session_->commands();
  for (; obeyed < commands.size() && commands[obeyed].time <= until; ++obeyed) {
    // A command may repair a world that has stopped at its time, and none that stopped before.
    if (!trial.run_to(commands[obeyed].time) && trial.time() < commands[obeyed].time) return;
    // With other faults, the action that it cancels may have ended.
    static_cast<void>(trial.simulation().obey(commands[obeyed]));
    trial.charge(kCommandCost);
  }
  trial.run_to(until);
}

std::optional<Reenactment::Snapshot> Reenactment::built_with(std::span<const Supposition> faults) const {
  std::vector<std::pair<std::string, std::string>> settings;
  for (const Supposition& fault : faults) settings.emplace_back(fault.suspect->path, setting_of(fault));
  Result<Simulation> built = session_->unharmed(settings);
  return built ? std::optional(Snapshot{std::move(*built)}) : std::nullopt;
}

std::optional<Simulation> Reenactment::with(std::span<const Supposition> faults, std::optional<double> onset,
                                            Effort allowance, Effort& spent) const {
  if (spent > allowance || inquiry_->should_stop()) return std::nullopt;
  const auto later = std::ranges::upper_bound(onsets_.values, onset.value_or(0));
  std::optional<Snapshot> start = onset ? snapshots_[later - onsets_.values.begin() - 1] : built_with(faults);
  if (!onset) spent += kBuildCost * fork_cost(*session_);
  if (!start) return std::nullopt;
  TrialRun trial(std::move(start->simulation), *inquiry_, allowance - spent);
  bool possible = true;
  if (onset) {
    play(trial, start->obeyed, *onset);
    for (const Supposition& fault : faults)
      possible = possible && trial.simulation().suppose(fault.suspect->id, fault.suspect->element, fault.value);
  }
  if (possible) play(trial, start->obeyed, session_->time());
  spent += trial.effort();
  if (!possible || trial.is_cut_short() || trial.time() < session_->time()) return std::nullopt;
  if (trial.simulation().stopped() && !session_->stopped()) return std::nullopt;
  return std::move(trial.simulation());
}

}  // namespace isqs
