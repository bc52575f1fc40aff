#include "tune/assessor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace isqs::tuning {
namespace {

using Flaw = Attempt::Flaw;

// The solver's steps may be far longer than an objective's features, as where it depends on time itself.
constexpr double kFewestPieces = 200;

/// An expression's integral over the stretches of a run, by Gauss's rule of three points.
class Integral {
 public:
  Integral(const Script& expression, std::optional<double> end) : expression_(expression), end_(end) {}

  void extend(const Simulation& simulation, double until) {
    constexpr std::array<std::pair<double, double>, 3> kRule{
        {{0.1127016653792583, 5.0 / 18}, {0.5, 8.0 / 18}, {0.8872983346207417, 5.0 / 18}}};
    const double from = simulation.time();
    if (!(until > from)) return;
    const int pieces = static_cast<int>(std::ceil(kFewestPieces * (until - from) / end_.value_or(until)));
    const double length = (until - from) / pieces;
    for (int piece = 0; piece < pieces; ++piece) {
      for (const auto& [share, weight] : kRule)
        sum_ += weight * length * number(simulation, from + (piece + share) * length);
    }
  }

  double sum() const { return sum_; }

  /// NaN if it has none.
  double number(const Simulation& simulation, double at) const {
    const Result<Reading> reading = simulation.read(expression_, at);
    return reading && reading->numbers.size() == 1 ? reading->numbers.front() : NAN;
  }

 private:
  const Script& expression_;
  std::optional<double> end_;
  double sum_ = 0;
};

Flaw flaw_of(Mishap::Kind kind) {
  if (kind == Mishap::Kind::kScriptFailed) return Flaw::kScriptFailed;
  return kind == Mishap::Kind::kWorldStopped ? Flaw::kWorldStopped : Flaw::kTooLong;
}

/// How the run ended, with no settings or value yet.
Attempt outcome_of(const verifying::Run& run) {
  const PropertyStatus* first = nullptr;
  for (const PropertyStatus& status : run.statuses) {
    if (status.state == PropertyStatus::State::kViolated && (first == nullptr || status.time < first->time))
      first = &status;
  }
  if (first != nullptr) return {.flaw = Flaw::kViolation, .message = first->property->name, .time = first->time};
  if (run.mishap) return {.flaw = flaw_of(*run.mishap), .message = run.error.message, .time = run.end};
  if (const std::optional<Verdict>& verdict = run.last->verdict(); verdict && !verdict->passed)
    return {.flaw = Flaw::kExerciseFailed, .message = verdict->reason, .time = verdict->time};
  return {.time = run.end};
}

}  // namespace

std::optional<Assessor::Assessment> Assessor::assess(Settings settings) const {
  Integral integral(*objective, runner.until);
  const auto on_stretch = [&](const Simulation& simulation, double until) {
    if (aim.averaged) integral.extend(simulation, until);
  };
  const verifying::Run run = runner.follow({settings, runner.options.seed}, on_stretch);
  if (run.mishap == Mishap::Kind::kTooLong && runner.inquiry->should_stop()) return std::nullopt;

  Attempt attempt = outcome_of(run);
  attempt.settings = std::move(settings);
  if (!attempt.flaw) {
    attempt.value = aim.averaged && run.end > 0 ? integral.sum() / run.end : integral.number(*run.last, run.end);
    if (!std::isfinite(attempt.value)) attempt.flaw = Flaw::kNoValue;
  }
  return Assessment{std::move(attempt), run.effort};
}

bool Assessor::is_better(const Attempt& one, const Attempt& other) const {
  if (one.flaw || other.flaw) return other.flaw && (!one.flaw || one.time > other.time);
  return aim.maximise ? one.value > other.value : one.value < other.value;
}

Result<std::shared_ptr<const Script>> read_objective(const Simulation& start, const Tuning& tuning) {
  AddedParts added = start.added_parts();
  if (tuning.script) added.insert(tuning.script->added.begin(), tuning.script->added.end());
  auto objective = check_expression(tuning.program, {"objective", tuning.aim.expression}, added);
  if (!objective) return objective;
  const Type& type = (*objective)->expression->type;
  if (type.size == 0 && type.kind <= Type::Kind::kBool) return objective;
  return Error{.message = fmt::format("the objective `{}` must be one number{}", tuning.aim.expression,
                                      type.size == 0 ? "" : ", such as an element of that vector, or its `norm`")};
}

}  // namespace isqs::tuning
