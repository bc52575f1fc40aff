#include "verify/runner.hpp"

#include <algorithm>
#include <cmath>

#include "language/role.hpp"

namespace isqs::verifying {
namespace {

constexpr double kForever = 1e15;
// A run that has no end time may never end.
constexpr Effort kEndlessAllowance = 10'000'000;
constexpr Effort kNoLimit = std::numeric_limits<Effort>::max();
// What a slice of time costs each monitor, and what it costs to build a world, beside copying it.
constexpr Effort kMonitorCost = 10;
constexpr Effort kBuildCost = 500;

class Player {
 public:
  Player(Simulation simulation, const Runner& runner, std::optional<double> end, Runner::OnStretch on_stretch)
      : trial_(std::move(simulation), *runner.inquiry,
               runner.allowance.value_or(end && std::isfinite(*end) ? kNoLimit : kEndlessAllowance)),
        runner_(runner),
        end_(end),
        on_stretch_(std::move(on_stretch)) {}

  Run play(const std::shared_ptr<const Script>& script, std::optional<std::size_t> awaited) {
    Simulation& simulation = trial_.simulation();
    bool found = awaited && simulation.properties()[*awaited].state == PropertyStatus::State::kViolated;
    if (!found) start(script);
    while (!found) {
      for (const Event& event : simulation.take_events())
        found |= awaited && event.kind == EventKind::kViolation && event.name == runner_.properties[*awaited]->name;
      if (found || is_over() || !step()) break;
    }
    run_.statuses = simulation.properties();
    run_.draws = draws_of(simulation.world());
    run_.end = simulation.time();
    run_.effort = trial_.effort() + kBuildCost + 20 * fork_cost(simulation);
    if (found || on_stretch_) run_.last = std::make_shared<const Simulation>(std::move(simulation));
    return std::move(run_);
  }

 private:
  void start(const std::shared_ptr<const Script>& script) {
    Simulation& simulation = trial_.simulation();
    script_ = script ? simulation.start(script, runner_of(script->role))
                     : simulation.start_demonstration(std::string(kInstructor));
    // Of all that began earlier, only the setup is not a named action.
    for (ActionId id = 1; id <= script_; ++id) {
      if (const auto info = simulation.action(id); info && info->name.empty()) running_.push_back(id);
    }
  }

  bool end_with(Mishap::Kind kind, Error error) {
    run_.mishap = kind;
    run_.error = std::move(error);
    return true;
  }

  bool is_over() {
    Simulation& simulation = trial_.simulation();
    if (const std::optional<Error>& stop = simulation.stopped()) return end_with(Mishap::Kind::kWorldStopped, *stop);
    for (const ActionId id : std::exchange(running_, {})) {
      const std::optional<ActionInfo> info = simulation.action(id);
      if (info && info->state == ActionState::kFailed) return end_with(Mishap::Kind::kScriptFailed, info->error);
      if (info && info->state == ActionState::kRunning) running_.push_back(id);
    }
    const bool ended =
        simulation.verdict() || (end_ ? trial_.time() >= *end_ : std::ranges::count(running_, script_) == 0);
    return ended && simulation.horizon() > trial_.time();
  }

  bool step() {
    const double horizon = trial_.simulation().horizon();
    const double end = end_.value_or(HUGE_VAL);
    if (std::min(horizon, end) > kForever && !std::isfinite(end)) {
      return !end_with(Mishap::Kind::kScriptFailed, {Reason::kTimedOut, "it waits for something that never comes"});
    }
    trial_.charge(kMonitorCost * std::ssize(runner_.properties));
    // What is due within rounding of the end is part of the run.
    const double next = horizon <= end * (1 + 1e-12) ? horizon : end;
    if (on_stretch_) on_stretch_(trial_.simulation(), next);
    trial_.step(next);
    return !trial_.is_cut_short() || !end_with(Mishap::Kind::kTooLong, {});
  }

  TrialRun trial_;
  const Runner& runner_;
  std::optional<double> end_;
  Runner::OnStretch on_stretch_;
  ActionId script_ = 0;
  std::vector<ActionId> running_;
  Run run_;
};

Run refused(Error error) {
  return {.mishap = Mishap::Kind::kWorldStopped, .error = std::move(error), .effort = kBuildCost};
}

}  // namespace

Run Runner::play(const Variant& variant, std::optional<double> end, std::optional<std::size_t> awaited,
                 const OnStretch& on_stretch) const {
  SimulationOptions own = options;
  own.seed = variant.seed;
  own.record_draws = true;
  for (auto& setting : settings_of(variant)) own.settings.push_back(std::move(setting));
  Result<Simulation> simulation = Simulation::create(program, own);
  if (!simulation) return refused(simulation.error());
  if (properties != program->scenario->properties) {
    if (const Result<void> begun = simulation->monitor(properties); !begun) return refused(begun.error());
  }
  const auto checked = has_own_script(variant) ? simulation->check({"script", script_of(variant, statements)}) : script;
  if (!checked) return refused(checked.error());
  return Player(std::move(*simulation), *this, end, on_stretch).play(*checked, awaited);
}

}  // namespace isqs::verifying
