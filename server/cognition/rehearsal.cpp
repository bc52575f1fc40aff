#include "cognition/rehearsal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "cognition/situation.hpp"
#include "language/role.hpp"
#include "solver/root.hpp"

namespace isqs {
namespace {

constexpr double kLongestStep = 1e7;
constexpr double kAftermath = 600;
constexpr Effort kAftermathAllowance = 500'000;
constexpr int kMostNotablePauses = 6;
constexpr Effort kThresholdCost = 1;
// A hazard that a plan brings forward by less than this share of the time is not its doing.
constexpr double kSameTime = 1e-3;

/// The next number with three digits.
double rounded_up(double seconds) {
  if (!(seconds > 0)) return 1e-3;
  const double decade = std::floor(std::log10(seconds)) - 2;
  const double digits = std::floor(seconds / std::pow(10, decade) + 0.01) + 1;
  return decade < 0 ? digits / std::pow(10, -decade) : digits * std::pow(10, decade);
}

}  // namespace

bool is_harm(const Event& event, bool or_penalty) {
  return (event.kind == EventKind::kStart && event.hazard) ||
         (event.kind == EventKind::kFinish && event.name == "failed") ||
         (or_penalty && event.kind == EventKind::kScore && event.points < 0);
}

bool Rehearsal::has_failed_at_goal() const {
  const Simulation& copy = trial_.simulation();
  return copy.verdict() && !copy.verdict()->passed && objective_.is_met(copy);
}

bool Rehearsal::counts(const Event& event) const {
  if (event.kind == EventKind::kFinish && scruples_.may_fail_at_goal && has_failed_at_goal()) return false;
  return is_harm(event, scruples_.shuns_penalties) && !scruples_.unavoidable.contains({event.name, event.subject});
}

/// False if one of them does harm.
bool Rehearsal::take_events() {
  const std::vector<Event> events = trial_.simulation().take_events();
  eventful_ = !events.empty();
  for (const Event& event : events) {
    if (event.kind == EventKind::kFailed) failure_ = event;
    // A hazard says more than the points that it costs.
    const bool says_more = !mishap_ || (mishap_->kind == EventKind::kScore && event.kind == EventKind::kStart);
    if (says_more && counts(event)) mishap_ = event;
  }
  return !mishap_;
}

bool Rehearsal::perform(std::shared_ptr<const Script> statements) {
  const std::string runner = runner_of(statements->role);
  return finish(trial_.simulation().start(std::move(statements), runner), kLongestStep);
}

bool Rehearsal::perform(const PlanStep& step) {
  const Simulation& copy = trial_.simulation();
  const Role* role = step.body.empty() ? inquiry_.role : *find_role(*copy.program(), inquiry_.role->name, step.body);
  const auto script = check_statements(copy.program(), {"how to", step.statement}, copy.added_parts(), role);
  return script && perform(*script);
}

bool Rehearsal::finish(ActionId script, double longest) {
  Simulation& copy = trial_.simulation();
  const double latest = trial_.time() + longest;
  while (take_events()) {
    const ActionState state = copy.action(script).value_or(ActionInfo{.state = ActionState::kFailed}).state;
    if (state != ActionState::kRunning) return state == ActionState::kDone && !copy.stopped();
    if (trial_.time() >= latest || !trial_.step(latest)) break;
  }
  return false;
}

std::vector<Rehearsal::Pause> Rehearsal::wait(double longest) {
  Simulation& copy = trial_.simulation();
  const double began = trial_.time();
  std::set<double> due{1, 3, 10, 30, 100, 300, 1e3, 3e3, 1e4, 3e4, 1e5, 1e6};
  due.erase(due.upper_bound(longest), due.end());
  std::set<double> notable;
  const auto pause_after = [&](double time, bool always) {
    if (always || std::ssize(notable) < kMostNotablePauses) due.insert(*notable.insert(rounded_up(time - began)).first);
  };
  std::uint32_t thresholds = objective_.thresholds(copy, began);
  std::uint64_t last = situation_of(copy, thresholds).detail;
  bool met = objective_.is_met(copy);
  std::vector<Pause> pauses;
  while (!due.empty() && !copy.stopped()) {
    const double from = trial_.time();
    const double to = std::min(copy.horizon(), began + *due.begin());
    const auto margin = [&](double time) { return objective_.thresholds(copy, time) == thresholds ? 1.0 : -1.0; };
    const bool crosses = margin(to) < 0;
    trial_.charge(kThresholdCost * objective_.threshold_count() * (crosses ? 50 : 1));
    if (!trial_.step(crosses && margin(from) > 0 ? find_root(from, to, margin) : to) || !take_events()) break;
    if (crosses || eventful_) {
      thresholds = objective_.thresholds(copy, trial_.time());
      const bool was_met = std::exchange(met, objective_.is_met(copy));
      pause_after(trial_.time(), met && !was_met);
    }
    if (trial_.time() < began + *due.begin()) continue;
    const double seconds = due.extract(due.begin()).value();
    const std::uint64_t detail = situation_of(copy, thresholds).detail;
    if (std::exchange(last, detail) == detail) continue;
    pauses.push_back({copy, seconds, notable.contains(seconds)});
    trial_.charge(fork_cost(copy));
  }
  if (!pauses.empty()) pauses.back().notable = true;
  return pauses;
}

bool Rehearsal::proves(std::vector<PlanStep>& plan) {
  const Simulation start = trial_.simulation();
  for (PlanStep& step : plan) {
    step.started = trial_.time();
    if (!perform(step)) return false;
    step.ended = trial_.time();
  }
  return objective_.is_met(trial_.simulation()) && leaves_no_hazard(start);
}

bool Rehearsal::leaves_no_hazard(const Simulation& start) {
  const double until = trial_.time() + std::max(kAftermath, trial_.time() - start.time());
  TrialRun idle(start, inquiry_, trial_.allowance());
  std::set<std::pair<std::string, std::string>> anyway;
  const auto catch_up = [&] {
    const double time = trial_.time() + kSameTime * (trial_.time() - start.time());
    while (!idle.has_reached(time) && idle.step(time)) {
      for (const Event& event : idle.simulation().take_events()) {
        if (counts(event)) anyway.emplace(event.name, event.subject);
      }
    }
  };
  const auto is_new = [&](const Event& event) {
    if (counts(event)) catch_up();
    return counts(event) && !anyway.contains({event.name, event.subject});
  };
  const Effort enough = trial_.effort() + kAftermathAllowance;
  bool safe = true;
  while (safe && trial_.effort() < enough && !trial_.has_reached(until) && trial_.step(until))
    safe = std::ranges::none_of(trial_.simulation().take_events(), is_new);
  if (safe && trial_.simulation().stopped()) {
    catch_up();
    safe = idle.simulation().stopped().has_value();
  }
  trial_.charge(idle.effort());
  return safe && !trial_.is_cut_short();
}

}  // namespace isqs
