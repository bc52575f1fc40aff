#include "cognition/why.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "actions/sight.hpp"
#include "cognition/explainer.hpp"
#include "cognition/phrases.hpp"
#include "cognition/state.hpp"
#include "cognition/trimmed.hpp"
#include "monitor/formula.hpp"
#include "monitor/status.hpp"
#include "world/observe.hpp"

namespace isqs {
namespace {

constexpr std::string_view kHolds = "` holds.";
constexpr int kMostLines = 32;
constexpr int kMostCauses = 200;
constexpr int kMostCausesInFull = 2000;
constexpr int kMostReplays = 6;
constexpr int kMostReplaysInFull = 24;
// A replay that takes fewer steps of one unknown than this is made without being asked for. A step costs as much
// again as some more unknowns would.
constexpr std::int64_t kCheapReplay = 1'000'000;
constexpr std::int64_t kCostOfStep = 20;

int affordable_replays(const World& world, const WhyOptions& options) {
  if (options.in_full) return kMostReplaysInFull;
  const std::int64_t cost =
      (world.counters.steps + world.counters.restarts + 1) * (world.cells.in_use() / 10 + kCostOfStep) +
      10LL * world.cells.in_use();
  return static_cast<int>(
      std::clamp<std::int64_t>(kMostReplays * kCheapReplay / (4 * cost), options.at ? 1 : 0, kMostReplays));
}

/// `pipe.a,pipe.b` as events list participants.
std::string tidied(std::string_view participants) {
  std::string text;
  for (std::size_t from = 0; from <= participants.size();) {
    const std::size_t comma = std::min(participants.find(',', from), participants.size());
    text += fmt::format("{}{}", from == 0 ? "" : ", ", trimmed(participants.substr(from, comma - from)));
    from = comma + 1;
  }
  return text;
}

/// False if the subject names no process, goal or emitted event that the role knows of.
bool explain_named(const Explainer& explainer, const World& world, const Role* role, std::string_view subject,
                   bool negated, Causes& out) {
  const std::size_t bracket = subject.ends_with(')') ? subject.find('(') : std::string_view::npos;
  const std::string name(trimmed(subject.substr(0, bracket)));
  const std::string participants =
      bracket == std::string_view::npos ? "" : tidied(subject.substr(bracket + 1, subject.size() - bracket - 2));
  // A file's own names hide imported ones, and come after them.
  const auto process = std::find_if(world.processes->rbegin(), world.processes->rend(),
                                    [&](const Definition* one) { return one->name == name; });
  if (process != world.processes->rend() && sees_process(role, **process)) {
    explainer.process(**process, participants, negated, out);
    return true;
  }
  if (bracket != std::string_view::npos) return false;
  for (const auto& member : world.program->scenario->members) {
    if (member->kind != Member::Kind::kGoal || member->name.word != name || !sees_goal(role, name)) continue;
    explainer.goal(*member, out);
    return true;
  }
  const std::shared_ptr<const Change>* emitted = world.happenings.find(key_of(EventKind::kEmit, name, ""));
  if (emitted == nullptr || !sees_everything(role) || world.entities[kScenario].layout->find(name) != nullptr)
    return false;
  explainer.event(name, fmt::format("{} was last emitted at {}.", name, time_phrase((*emitted)->time)), **emitted, true,
                  out);
  return true;
}

/// Keeps the causes that are nearest the effect, and the deeds behind those. False if it drops any.
bool shorten(Cause& effect) {
  bool whole = true;
  int lines = 1;
  for (std::deque<Cause*> waiting{&effect}; !waiting.empty(); waiting.pop_front()) {
    Causes& causes = waiting.front()->causes;
    if (lines >= kMostLines)
      whole =
          std::erase_if(causes, [](const Cause& cause) { return cause.kind != Cause::Kind::kAction; }) == 0 && whole;
    lines += static_cast<int>(causes.size());
    for (Cause& cause : causes) waiting.push_back(&cause);
  }
  return whole;
}

void tell(const Cause& cause, int depth, std::string& text) {
  text += fmt::format("{:{}}{}{}\n", "", 2 * std::max(depth - 1, 0), depth > 0 ? "- " : "", cause.text);
  for (const Cause& inner : cause.causes) tell(inner, depth + 1, text);
}

Result<WhyAnswer> why_now(const Simulation& simulation, std::string_view subject, const WhyOptions& options,
                          const Inquiry& inquiry) {
  const World& world = simulation.world();
  Investigation investigation{simulation, inquiry, options.in_full, affordable_replays(world, options),
                              options.in_full ? kMostCausesInFull : kMostCauses};
  const Explainer explainer(investigation, world);
  Causes causes;
  Cause whole{.subject = std::string(subject), .time = world.time};
  bool is_itself = false;
  if (explain_named(explainer, world, inquiry.role, subject, options.negated, causes)) {
    whole.kind = Cause::Kind::kProcess;
    whole.text = fmt::format("{} is active more than once.", subject);
    is_itself = causes.size() == 1;
  } else {
    const auto script = check_expression(simulation.program(), {"question", std::string(subject)},
                                         simulation.added_parts(), inquiry.role);
    if (!script) return script.error();
    const Expression& expression = *(*script)->expression;
    const Result<Reading> value = simulation.read(**script, world.time);
    if (!value) return as_seen_by(inquiry.role, value.error());
    if (names_fixed_part(expression)) {
      return Error{Reason::kInvalidArgument,
                   fmt::format("`{0}` is no quantity or condition; ask why of one that `state {0}` lists", subject)};
    }
    if (*value == Reading{} && expression.type.kind != Type::Kind::kText) {
      return Error{Reason::kUnknownName, fmt::format("`{}` does not exist at {}", subject, time_phrase(world.time))};
    }
    Frame frame = frame_of(world, inquiry.role);
    explainer.expression(expression, frame, causes);
    const bool is_operation = expression.kind == Expression::Kind::kOperator ||
                              expression.kind == Expression::Kind::kAggregate ||
                              expression.kind == Expression::Kind::kCall;
    is_itself = causes.size() == 1 && (!is_operation || causes.front().subject == subject);
    whole.kind = expression.type.kind == Type::Kind::kBool ? Cause::Kind::kCondition : Cause::Kind::kVariable;
    whole.value = *value;
    whole.text = fmt::format("`{}` is {}.", subject, format_reading(*value, expression.type));
  }
  if (is_itself) {
    whole = std::move(causes.front());
  } else {
    whole.causes = std::move(causes);
  }
  const bool is_whole = options.in_full || shorten(whole);
  return WhyAnswer{world.time, std::move(whole),
                   (is_whole && investigation.complete) || !sees_everything(inquiry.role)};
}

std::string_view without_brackets(const Expression& condition) {
  const std::string_view text = source_text(condition.location);
  int depth = 0;
  for (std::size_t i = 0; i + 1 < text.size(); ++i) {
    depth += text[i] == '(' ? 1 : text[i] == ')' ? -1 : 0;
    if (depth == 0) return text;
  }
  return depth > 0 ? text.substr(1, text.size() - 2) : text;
}

/// Whether it helps the property for this condition in it to hold.
bool is_wanted(const Expression& condition, const Property& property) {
  const monitoring::Formula formula =
      monitoring::formula_of(*property.formula, false, [](const Expression&) { return 0.0; });
  return std::ranges::any_of(formula.atoms,
                             [&](const auto& atom) { return atom.condition == &condition && atom.positive; });
}

/// A violation is explained as the world was then, by the conditions that stood against the property.
Result<WhyAnswer> why_property(const Simulation& simulation, const PropertyStatus& status, const WhyOptions& options,
                               const Inquiry& inquiry) {
  const std::string& name = status.property->name;
  WhyAnswer answer{simulation.time(), {.kind = Cause::Kind::kCondition, .subject = name, .time = simulation.time()}};
  if (status.state != PropertyStatus::State::kViolated) {
    answer.effect.text = fmt::format("The property {} has not been violated{}{}.", name,
                                     status.margin ? ", by a margin of " : "", margin_text(status));
    return answer;
  }
  answer.time = answer.effect.time = status.time;
  answer.effect.text = fmt::format("The property {} was violated{}.", name, doc_phrase(status.property->doc));
  const Result<Simulation> then =
      status.time == simulation.time() ? simulation : simulation.rewound(status.time, inquiry.should_stop);
  if (!then) return then.error().reason == Reason::kOutOfRange ? then.error() : as_seen_by(inquiry.role, then.error());
  // The last is most often what was asked for, and the others what asked for it.
  for (auto culprit = status.culprits.rbegin(); culprit != status.culprits.rend(); ++culprit) {
    Result<WhyAnswer> part = why_now(*then, without_brackets(**culprit), {.in_full = options.in_full}, inquiry);
    if (!part) continue;
    // The world goes by where equal sides are heading, but to a property they are equal.
    if (std::string& text = part->effect.text; text.ends_with(kHolds) && is_wanted(**culprit, *status.property))
      text.replace(text.size() - kHolds.size(), kHolds.size(), "` does not hold, as its sides are equal.");
    answer.complete = answer.complete && part->complete;
    answer.effect.causes.push_back(std::move(part->effect));
  }
  return answer;
}

Result<WhyAnswer> why_of_any(const Simulation& simulation, std::string_view subject, const WhyOptions& options,
                             const Inquiry& inquiry) {
  for (const PropertyStatus& status : simulation.properties()) {
    // A formula that was typed has been held against the role.
    if (status.property->name == subject && (status.property->source || sees_property(inquiry.role, subject)))
      return why_property(simulation, status, options, inquiry);
  }
  return why_now(simulation, subject, options, inquiry);
}

}  // namespace

Result<WhyAnswer> why(const Simulation& simulation, std::string_view subject, const WhyOptions& options,
                      const Inquiry& inquiry) {
  if (!options.at || *options.at == simulation.time())
    return why_of_any(simulation, trimmed(subject), options, inquiry);
  const Result<Simulation> past = simulation.rewound(*options.at, inquiry.should_stop);
  if (!past) return past.error().reason == Reason::kOutOfRange ? past.error() : as_seen_by(inquiry.role, past.error());
  return why_of_any(*past, trimmed(subject), options, inquiry);
}

std::string in_english(const WhyAnswer& answer) {
  std::string text = fmt::format("At {}: ", time_phrase(answer.time));
  tell(answer.effect, 0, text);
  if (!answer.complete) text += "There is more. Add `in full` to the question to see it.\n";
  return text;
}

}  // namespace isqs
