#include "environment/rollout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "session/messages.hpp"

namespace isqs {
namespace {

/// Steps that add up to the time limit must reach it, whatever their rounding.
constexpr double kNearlyAll = 1 - 1e-9;
constexpr int kAdvancesBetweenLooks = 256;

}  // namespace

Rollout::Rollout(const Exercise& exercise, Simulation simulation)
    : exercise_(&exercise),
      simulation_(std::move(simulation)),
      sight_(exercise.role, simulation_.program()),
      goals_(simulation_.goals()),
      dials_(exercise) {}

Result<void> Rollout::store_in(const Store& store, const std::string& id, std::uint64_t seed) {
  SessionSetup setup = exercise_->blueprint.setup;
  setup.seed = seed;
  Result<Recorder> recorder = Recorder::create(store, id, exercise_->blueprint.model, setup);
  if (!recorder) return recorder.error();
  recorder_ = std::move(*recorder);
  note().set_session_id(id);
  return store.add_attendee(id, {runner_of(exercise_->role), setup.role, std::string(body_of(exercise_->role))});
}

Result<void> Rollout::begin() {
  pass_on_events();
  return judge();
}

Result<void> Rollout::step(const Offer* move, std::span<const double> controls,
                           const std::function<bool()>& should_stop) {
  if (status_ != v1::Transition::RUNNING) return {};
  if (auto set = set_controls(controls); !set) return set;
  const Result<ActionId> action = move != nullptr && move->script() ? start(move->script()) : ActionId{0};
  if (!action) return action.error();
  if (auto passed = pass_time(*action, should_stop); !passed) return passed;
  note_failure(*action);
  return judge();
}

Result<void> Rollout::set_controls(std::span<const double> values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) continue;
    const Exercise::Control& control = exercise_->controls[i];
    const std::string text =
        fmt::format("{} := {}{}{}", control.path, values[i], control.unit.empty() ? "" : " ", control.unit);
    const auto script = simulation_.check({"control", text}, exercise_->role);
    if (!script) {
      *note().mutable_error() = to_message(script.error());
      continue;
    }
    const Result<ActionId> action = start(*script);
    if (!action) return action.error();
    note_failure(*action);
  }
  return {};
}

Result<ActionId> Rollout::start(const std::shared_ptr<const Script>& script) {
  const std::string runner = runner_of(exercise_->role);
  if (recorder_) {
    const SourceFile file = for_replay(*script);
    const auto kept = recorder_->journal(simulation_, {.runner = runner, .source = file.name, .text = file.text});
    if (!kept) return kept.error();
  }
  const ActionId action = simulation_.start(script, runner);
  pass_on_events();
  return action;
}

Result<void> Rollout::pass_time(ActionId move, const std::function<bool()>& should_stop) {
  const auto after = [&](double span) {
    return time() + span >= kNearlyAll * exercise_->time_limit ? exercise_->time_limit : time() + span;
  };
  const double soonest = after(exercise_->interval);
  const double latest = after(std::max(exercise_->interval, exercise_->patience));
  const auto is_running = [&] {
    const std::optional<ActionInfo> action = move != 0 ? simulation_.action(move) : std::nullopt;
    return action && action->state == ActionState::kRunning;
  };
  for (std::int64_t advances = 1; !simulation_.verdict() && !simulation_.stopped(); ++advances) {
    const double until = time() >= soonest && is_running() ? latest : soonest;
    if (time() >= until) break;
    if (advances % kAdvancesBetweenLooks == 0 && should_stop())
      return Error{Reason::kCancelled, "the step was stopped"};
    // A world that stops says so itself.
    static_cast<void>(simulation_.advance(recorder_ ? recorder_->approach(simulation_, until) : until));
    pass_on_events();
    if (!recorder_ || !recorder_->full()) continue;
    if (auto saved = recorder_->flush(); !saved) return saved;
  }
  return {};
}

void Rollout::pass_on_events() {
  std::vector<Event> events = simulation_.take_events();
  if (recorder_) recorder_->observe(simulation_, events);
  if (std::ranges::count(events, EventKind::kGoal, &Event::kind) > 0) goals_ = simulation_.goals();
  if (!exercise_->tells_events) return;
  for (Event& event : events) {
    const std::optional<Event> seen = sight_.filter(std::move(event), simulation_.added_parts());
    if (seen) *note().add_events() = to_message(*seen, ++events_told_);
  }
}

void Rollout::note_failure(ActionId action) {
  const std::optional<ActionInfo> info = action != 0 ? simulation_.action(action) : std::nullopt;
  if (info && info->state == ActionState::kFailed) {
    *note().mutable_error() = to_message(as_seen_by(exercise_->role, info->error));
  }
}

Result<void> Rollout::judge() {
  const std::vector<std::size_t>& final_goals = exercise_->final_goals;
  if (const std::optional<Verdict>& verdict = simulation_.verdict()) {
    status_ = verdict->passed ? v1::Transition::PASSED : v1::Transition::FAILED;
    if (!verdict->reason.empty()) note().set_reason(verdict->reason);
  } else if (!final_goals.empty() && std::ranges::all_of(final_goals, [this](auto goal) { return is_met(goal); })) {
    status_ = v1::Transition::PASSED;
  } else if (simulation_.stopped()) {
    status_ = v1::Transition::STOPPED;
    *note().mutable_error() = to_message(as_seen_by(exercise_->role, *simulation_.stopped()));
  } else if (time() >= exercise_->time_limit) {
    status_ = v1::Transition::OUT_OF_TIME;
  }
  return status_ == v1::Transition::RUNNING ? Result<void>{} : close();
}

Result<void> Rollout::close() {
  return recorder_ ? std::exchange(recorder_, std::nullopt)->close(simulation_) : Result<void>{};
}

double Rollout::take_reward() {
  const double score = simulation_.score();
  return score - std::exchange(rewarded_, score);
}

}  // namespace isqs
