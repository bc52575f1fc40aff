#include "cognition/what_if.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <map>
#include <tuple>

#include "actions/sight.hpp"
#include "cognition/plotter.hpp"
#include "cognition/sample.hpp"
#include "cognition/state.hpp"
#include "cognition/trial_run.hpp"
#include "cognition/trimmed.hpp"
#include "world/world.hpp"

namespace isqs {
namespace {

constexpr std::size_t kMostEvents = 100'000;
constexpr std::size_t kMostTold = 30;
// Two runs that take different steps drift apart by more than one step's tolerance.
constexpr double kDrift = 20;

using Statements = std::shared_ptr<const Script>;

struct Final {
  std::string path;
  const Member* declaration = nullptr;
  Reading value;
  double band = 0;
};

/// One copy's future, as the role sees it.
struct Future {
  Simulation simulation;
  std::vector<Event> events;
  std::vector<Final> values;
  std::optional<Error> failure;
  bool complete = true;
  std::vector<Course> courses;
};

Future run(const Simulation& original, const Statements& statements, double until, const Inquiry& inquiry,
           Plotter plotter = {}) {
  TrialRun trial(original, inquiry, std::numeric_limits<Effort>::max());
  Simulation& copy = trial.simulation();
  plotter.mark(copy);
  const ActionId id = statements ? copy.start(statements, runner_of(inquiry.role)) : 0;
  std::vector<Event> events;
  std::optional<Error> failure;
  for (bool running = statements != nullptr, moved = true;; moved = trial.step(until)) {
    std::ranges::move(as_seen_by(inquiry.role, copy, copy.take_events()), std::back_inserter(events));
    if (const auto action = running ? copy.action(id) : std::nullopt; action) {
      running = action->state == ActionState::kRunning;
      if (action->state == ActionState::kFailed) failure = as_seen_by(inquiry.role, action->error);
    }
    if (!moved || trial.has_reached(until) || events.size() > kMostEvents) break;
    plotter.draw_ahead(copy);
  }
  plotter.mark(copy);
  const bool complete = copy.stopped() || trial.has_reached(until);
  std::vector<Final> values;
  for (VariableInfo& variable : variables_seen_by(inquiry.role, copy)) {
    values.push_back({std::move(variable.path), variable.declaration, copy.read(variable.id, copy.time()),
                      band_of(copy, variable.id)});
  }
  return {std::move(copy), std::move(events), std::move(values), std::move(failure), complete, plotter.take()};
}

/// The events of `one` before `until` for which `other` has no like event at about the same time.
std::vector<Event> only_in(const std::vector<Event>& one, const std::vector<Event>& other, double until, double slack) {
  const auto key = [](const Event& event) { return std::tie(event.kind, event.name, event.subject); };
  std::map<std::tuple<EventKind, std::string, std::string>, std::deque<double>> times;
  for (const Event& event : other) times[key(event)].push_back(event.time);
  std::vector<Event> lone;
  for (const Event& event : one) {
    std::deque<double>& like = times[key(event)];
    while (!like.empty() && like.front() < event.time - slack) like.pop_front();
    if (!like.empty() && like.front() <= event.time + slack) {
      like.pop_front();
    } else if (event.time <= until) {
      lone.push_back(event);
    }
  }
  return lone;
}

bool differ(const Final& one, const Final& other, double tolerance) {
  if (one.value.text != other.value.text || one.value.numbers.size() != other.value.numbers.size()) return true;
  if (!one.value.text.empty()) return false;
  // What was set is exact. Anything else may have been worked out from solved values.
  const Member::Kind kind = one.declaration->kind;
  const bool exact = one.declaration->type.kind != Type::Kind::kNumber || kind == Member::Kind::kParameter;
  for (std::size_t i = 0; i < one.value.numbers.size(); ++i) {
    const double number = one.value.numbers[i];
    const double band = exact ? 0 : kDrift * std::max({one.band, other.band, tolerance * std::fabs(number)});
    if (std::fabs(number - other.value.numbers[i]) > band) return true;
  }
  return false;
}

/// What the solver cannot tell from zero is shown as zero.
std::string shown(const Final& final) {
  Reading value = final.value;
  for (double& number : value.numbers) number = std::fabs(number) <= final.band ? 0 : number;
  return format_reading(value, final.declaration->type);
}

std::vector<Difference> differences_of(const Future& with, const Future& without) {
  std::map<std::string_view, const Final*> others;
  for (const Final& other : without.values) others[other.path] = &other;
  std::vector<Difference> differences;
  for (const Final& one : with.values) {
    const Final missing{.declaration = one.declaration};
    const auto found = others.find(one.path);
    const Final& other = found != others.end() ? *found->second : missing;
    if (!differ(one, other, with.simulation.world().tolerance)) continue;
    differences.push_back({one.path, one.value, other.value, shown(one), shown(other)});
  }
  return differences;
}

void compare(const Simulation& original, const Statements& statements, const Future& without, double until,
             const Inquiry& inquiry, const Plotter& plotter, Alternative& alternative) {
  const Future with = run(original, statements, until, inquiry, plotter);
  alternative.courses = with.courses;
  const double end = with.simulation.time();
  const double other_end = without.simulation.time();
  const double slack = kDrift * original.world().tolerance * (until - original.time());
  alternative.failure = with.failure;
  if (with.simulation.stopped()) alternative.stopped = as_seen_by(inquiry.role, *with.simulation.stopped());
  alternative.reached = std::min(end, other_end);
  alternative.complete = with.complete && without.complete;
  const double known = alternative.complete ? end : alternative.reached;
  alternative.events = happenings_of(only_in(with.events, without.events, known, slack), with.simulation);
  alternative.averted = happenings_of(only_in(without.events, with.events, known, slack), without.simulation);
  if (end == other_end) {
    alternative.differences = differences_of(with, without);
  } else if (alternative.complete) {
    const Future shorter = run(original, end > other_end ? statements : nullptr, alternative.reached, inquiry);
    alternative.complete = shorter.complete;
    if (!shorter.complete) return;
    alternative.differences = end > other_end ? differences_of(shorter, without) : differences_of(with, shorter);
  }
}

void tell_events(const std::vector<Happening>& happenings, std::string_view heading, std::string& text) {
  if (happenings.empty()) return;
  text += fmt::format("  {}\n", heading);
  std::size_t told = 0;
  std::size_t hazards = 0;
  std::size_t others = 0;
  for (const Happening& happening : happenings) {
    if (++(happening.event.hazard ? hazards : others) > kMostTold) continue;
    text += fmt::format("    at {:.6g} s, {}\n", happening.event.time, happening.text);
    ++told;
  }
  if (told < happenings.size()) text += fmt::format("    and {} more\n", happenings.size() - told);
}

void tell(const Alternative& alternative, std::string& text) {
  const std::size_t length = text.size();
  if (alternative.failure) text += fmt::format("  It fails: {}\n", alternative.failure->message);
  tell_events(alternative.events, "This happens:", text);
  tell_events(alternative.averted, "This no longer happens:", text);
  if (alternative.stopped) text += fmt::format("  The world stops: {}\n", alternative.stopped->message);
  if (!alternative.differences.empty()) text += fmt::format("  At {:.6g} s:\n", alternative.reached);
  for (std::size_t i = 0; i < std::min(kMostTold, alternative.differences.size()); ++i) {
    const Difference& difference = alternative.differences[i];
    text += fmt::format("    {} is {}, not {}\n", difference.path, difference.shown, difference.shown_otherwise);
  }
  if (alternative.differences.size() > kMostTold)
    text += fmt::format("    and {} more\n", alternative.differences.size() - kMostTold);
  if (!alternative.complete) {
    text += fmt::format("  The run was cut short: nothing is known after {:.6g} s.\n", alternative.reached);
  } else if (text.size() == length) {
    text += "  Nothing that you can see is different.\n";
  }
}

}  // namespace

Result<WhatIfAnswer> what_if(const Simulation& simulation, const std::vector<std::string>& alternatives,
                             double duration, const Inquiry& inquiry, const std::vector<std::string>& traced) {
  if (alternatives.empty()) return Error{Reason::kInvalidArgument, "`what if` needs statements to try"};
  if (!(duration >= 0) || !std::isfinite(duration))
    return Error{Reason::kInvalidArgument, fmt::format("`what if` cannot look ahead for {} s", duration)};

  WhatIfAnswer answer{.time = simulation.time(), .duration = duration};
  std::vector<Statements> scripts;
  for (const std::string& statements : alternatives) {
    const auto script = simulation.check({"what if", statements}, inquiry.role);
    if (!script && alternatives.size() == 1) return script.error();
    answer.alternatives.push_back({.statements = statements, .reached = answer.time});
    if (!script) answer.alternatives.back().failure = script.error();
    scripts.push_back(script ? *script : nullptr);
  }

  const double until = answer.time + duration;
  const Result<Plotter> plotter = Plotter::create(simulation, traced, until, inquiry.role);
  if (!plotter) return plotter.error();
  const Future without = run(simulation, nullptr, until, inquiry, *plotter);
  answer.courses = without.courses;
  if (without.simulation.stopped()) answer.stopped = as_seen_by(inquiry.role, *without.simulation.stopped());
  inquiry.for_each(static_cast<int>(scripts.size()), [&](int i) {
    if (!scripts[i]) return;
    answer.alternatives[i].complete = !inquiry.should_stop();
    if (answer.alternatives[i].complete)
      compare(simulation, scripts[i], without, until, inquiry, *plotter, answer.alternatives[i]);
  });
  return answer;
}

std::string in_english(const WhatIfAnswer& answer) {
  std::string text;
  for (const Alternative& alternative : answer.alternatives) {
    text += fmt::format("With {{ {} }} at {:.6g} s, in the next {:.6g} s:\n", trimmed(alternative.statements),
                        answer.time, answer.duration);
    tell(alternative, text);
  }
  if (answer.stopped) text += fmt::format("If nothing is done, the world stops: {}\n", answer.stopped->message);
  return text;
}

}  // namespace isqs
