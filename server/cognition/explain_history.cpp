// Who or what made a change, and what it went by.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cognition/explainer.hpp"
#include "cognition/phrases.hpp"

#include "language/role.hpp"

namespace isqs {
namespace {

using Kind = Member::Kind;

// A value is the one that a condition saw if it is within this share of its size.
constexpr double kSameValue = 1e-3;

/// The facts and processes that a condition tests, which have no cells of their own.
void find_tests(const Expression& expression, std::vector<const Expression*>& tests) {
  if (expression.kind == Expression::Kind::kFact || expression.kind == Expression::Kind::kActive)
    return tests.push_back(&expression);
  for (const ExpressionPtr& operand : expression.operands) {
    if (operand && expression.kind != Expression::Kind::kAggregate) find_tests(*operand, tests);
  }
}

bool is_dull(const World& world, const Premise& premise) {
  if (premise.last) return false;
  const Cell& cell = world.cells[premise.cell];
  if (premise.cell == world.entities[cell.owner].cells[Layout::kPresence]) return premise.value != 0;
  if (cell.declaration == nullptr) return premise.value == 0;
  return cell.declaration->kind == Kind::kParameter || (cell.declaration->kind == Kind::kFault && premise.value == 0);
}

std::string trigger_phrase(const Occasion& occasion) {
  if (occasion.condition != nullptr)
    return code_phrase(occasion.condition->location) + (occasion.held ? " held" : " did not hold");
  if (occasion.member->kind == Kind::kOn)
    return fmt::format("it heard of `{} {}`", occasion.member->text, occasion.member->name.word);
  return fmt::format("{} {} had passed", occasion.member->kind == Kind::kEvery ? "another period of" : "the delay of",
                     code_phrase(occasion.member->value->location));
}

/// A statement may name anything, unless it only joins or parts things that it names outright.
bool may_quote(const Role* role, std::string_view statement) {
  const std::string_view verb = statement.substr(0, statement.find(' '));
  const bool is_edit = verb == "connect" || verb == "disconnect" || verb == "reconnect" || verb == "remove";
  const bool is_plain = statement.find_first_of("[(=/") == std::string_view::npos;
  return sees_everything(role) || (is_edit && is_plain && sees_structure(role));
}

}  // namespace

void Explainer::event(const std::string& subject, std::string text, const Change& change, bool seen,
                      Causes& out) const {
  add({.kind = Cause::Kind::kEvent, .subject = subject, .text = std::move(text), .time = change.time}, seen, out,
      [&](const Explainer& next, Causes& causes) { next.change(change, causes); });
}

void Explainer::change(const Change& change, Causes& out) const {
  const Occasion& occasion = *change.occasion;
  if (!occasion.statement.empty()) return statement(change, out);
  const bool is_binding =
      occasion.member == nullptr && change.owner != 0 && occasion.condition->type.kind != Type::Kind::kBool;
  if (is_binding) return premises(change, out);
  const int part = entity_of(world_, occasion.owner);
  const std::string where =
      part == kNone || part == kScenario || occasion.member == nullptr ? "" : " in " + path_of(world_, part);
  add({.kind = Cause::Kind::kCondition,
       .subject = occasion.condition != nullptr ? std::string(source_text(occasion.condition->location)) : "",
       .text = fmt::format("At {}{}, {}.", time_phrase(change.time), where, trigger_phrase(occasion)),
       .time = change.time},
      sees_everything(role()), out, [&](const Explainer& next, Causes& causes) { next.premises(change, causes); });
}

void Explainer::statement(const Change& change, Causes& out) const {
  const Occasion& occasion = *change.occasion;
  std::vector<std::string> calls;
  bool seen = sees_action(role(), "", occasion.runner) && (occasion.call || may_quote(role(), occasion.statement));
  for (const Call* call = occasion.call.get(); call != nullptr; call = call->caller.get()) {
    calls.push_back(call->text);
    seen = sees_action(role(), call->action->name, occasion.runner) && (calls.size() == 1 || seen);
  }
  Cause cause{.kind = Cause::Kind::kAction,
              .subject = calls.empty() ? occasion.statement : calls.front(),
              .time = calls.empty() ? change.time : occasion.call->time,
              .runner = occasion.runner};
  const std::string who =
      occasion.runner == "script" || occasion.runner == "setup" ? "The " + occasion.runner : occasion.runner;
  cause.text = calls.empty() ? fmt::format("{} did `{}` at {}.", who, occasion.statement, time_phrase(change.time))
                             : fmt::format("{} ran {} at {}{}{}.", who, calls.front(), time_phrase(cause.time),
                                           calls.size() > 1 ? ", within " : "",
                                           fmt::join(calls.begin() + 1, calls.end(), ", within "));
  // One deed may be the cause of several things, and is named under each.
  investigation_.told.erase(cause.text);
  add(std::move(cause), seen, out);
  premises(change, out);
}

void Explainer::premises(const Change& change, Causes& out) const {
  const Occasion& occasion = *change.occasion;
  bool reads_world = false;
  std::vector<Premise> sorted;
  for (const Premise& premise : occasion.premises) {
    reads_world = reads_world || premise.owner == 0;
    if (entity_of(world_, premise.owner) != kNone && (investigation_.in_full || !is_dull(world_, premise)))
      sorted.push_back(premise);
  }
  // What changed last is what set it off.
  std::ranges::sort(sorted, {}, [](const Premise& premise) {
    return std::pair(premise.last ? -premise.last->serial : 1, premise.cell);
  });
  for (const Premise& premise : sorted) {
    if (world_.cells[premise.cell].has(Cell::kSolved)) {
      moving_premise(premise, change, out);
    } else {
      cell({premise.cell, change.time, premise.value, premise.last}, out);
    }
  }
  if (!reads_world || occasion.condition == nullptr || entity_of(world_, occasion.owner) == kNone) return;
  std::vector<const Expression*> tests;
  find_tests(*occasion.condition, tests);
  if (tests.empty()) return;
  Frame frame{entity_of(world_, occasion.owner), occasion.locals};
  if (change.time == world_.time || investigation_.replays <= 0) {
    for (const Expression* test : tests) expression(*test, frame, out);
    return;
  }
  --investigation_.replays;
  const Result<Simulation> then = investigation_.simulation.rewound(change.time, investigation_.inquiry.should_stop);
  if (!then || entity_of(then->world(), occasion.owner) == kNone) return;
  for (const Expression* test : tests) Explainer(investigation_, then->world(), depth_).expression(*test, frame, out);
}

// A condition is tested in the midst of an instant. What it saw is either still there after it, or was there before.
void Explainer::moving_premise(const Premise& premise, const Change& change, Causes& out) const {
  const auto saw = [&](const World& world) {
    if (world.time != change.time || entity_of(world, premise.owner) == kNone ||
        !world.cells[premise.cell].has(Cell::kLive))
      return false;
    const double size = std::max(world.cells[premise.cell].scale, std::fabs(premise.value));
    return std::fabs(Gauge(world, world.time).read(premise.cell, 0) - premise.value) <= kSameValue * size;
  };
  const std::string path = path_of_cell(world_, premise.cell);
  Causes notes;
  const std::shared_ptr<const World> before = change.time > 0 ? world_before(change, path, notes) : nullptr;
  if (before && saw(*before)) return Explainer(investigation_, *before, depth_).variable(premise.cell, out);
  if (saw(world_)) return variable(premise.cell, out);
  if (notes.empty() && investigation_.replays-- > 0) {
    const Result<Simulation> after = investigation_.simulation.rewound(change.time, investigation_.inquiry.should_stop);
    if (after && saw(after->world()))
      return Explainer(investigation_, after->world(), depth_).variable(premise.cell, out);
  }
  const Cell& cell = world_.cells[premise.cell];

  Cause cause{.subject = path, .time = change.time, .value = {{premise.value + 0.0}}, .causes = std::move(notes)};
  cause.text = fmt::format("At {}, {} was {}.", time_phrase(change.time),
                           name_phrase(world_, path, cell.owner, *cell.declaration),
                           value_phrase(world_, premise.value, cell.declaration->type));
  add(std::move(cause), sees_variable(role(), path, *cell.declaration), out);
}

std::shared_ptr<const World> Explainer::world_before(const Change& change, const std::string& about,
                                                     Causes& out) const {
  if (const auto known = investigation_.earlier.find(change.serial); known != investigation_.earlier.end())
    return known->second;
  if (investigation_.replays-- > 0) {
    const auto world =
        investigation_.simulation.world_before(change.time, change.serial, investigation_.inquiry.should_stop);
    if (world) return investigation_.earlier[change.serial] = *world;
  }
  investigation_.complete = false;
  add({.kind = Cause::Kind::kNote,
       .subject = about,
       .text = fmt::format("For what came before, ask `why {} at {:.9g} s`.", about, change.time),
       .time = change.time},
      sees_everything(role()), out);
  return nullptr;
}

}  // namespace isqs
