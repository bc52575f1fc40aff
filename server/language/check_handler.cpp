#include <fmt/core.h>

#include "language/cursor.hpp"
#include "language/declarations.hpp"
#include "language/expressions.hpp"
#include "language/members.hpp"
#include "language/statements.hpp"
#include "language/types.hpp"

namespace isqs::language {
namespace {

using Types = std::vector<Type>;

Types types_of(const std::vector<Parameter>& parameters) {
  Types types;
  for (const Parameter& parameter : parameters) types.push_back(parameter.type);
  return types;
}

Types process_subjects(const Scope& scope, Word name) {
  return types_of(expect_body(scope, name, Definition::Kind::kProcess).definition->participants);
}

Types mode_subjects(const Scope& scope, Word name) {
  std::vector<const Body*> all;
  Definitions owners;
  for (const Body& body : scope.names().bodies) {
    all.push_back(&body);
    if (find_mode(body, name.text) != nullptr) owners.push_back(body.definition);
  }
  if (owners.empty()) throw no_such_mode(scope, all, name);
  return {instance_type(owners)};
}

Types action_subjects(const Scope& scope, Word name) {
  ActionEntry* action = find_action(scope, name);
  if (action != nullptr) {
    check_signature(*scope.checker, *action, name.location);
    return types_of(action->action->parameters);
  }
  Spelling spelling(name.text);
  scope.names().actions.offer(*scope.module, spelling);
  for (const ActionEntry& other : scope.names().scenario_actions) {
    if (other.name.text == name.text) return {};
    spelling.offer(other.name.text);
  }
  throw unknown(scope, name, fmt::format("unknown action `{}`", name.text), spelling.advice());
}

Types structure_subjects(const Scope& /*scope*/, Word name) {
  if (is_one_of(name.text, {"add", "remove", "connect", "disconnect", "reconnect"}))
    return {plain_type(Type::Kind::kPart)};
  throw Mistake(name.location, fmt::format("`{}` is not a statement that changes structure", name.text),
                "Those are `connect`, `disconnect`, `reconnect`, `add` and `remove`.", Reason::kUnknownName);
}

Types goal_subjects(const Scope& scope, Word name) {
  Spelling spelling(name.text);
  for (const Body& body : scope.names().bodies) {
    if (body.goals.contains(name.text)) return {};
    for (const auto& [goal, location] : body.goals) spelling.offer(goal);
  }
  throw unknown(scope, name, fmt::format("there is no goal `{}`", name.text), spelling.advice());
}

Types landmark_subjects(const Scope& scope, Word name) {
  if (scope.names().landmarks.contains(name.text)) return {};
  Spelling spelling(name.text);
  for (const std::string_view landmark : scope.names().landmarks) spelling.offer(landmark);
  throw unknown(scope, name, fmt::format("there is no landmark `{}`", name.text), spelling.advice());
}

Types score_subjects(const Scope& /*scope*/, Word name) {
  throw Mistake(name.location, "a score has no name to wait for", "Write `on score { ... }`.");
}

Types finish_subjects(const Scope& /*scope*/, Word name) {
  if (is_one_of(name.text, {"passed", "failed"})) return {};
  throw Mistake(name.location, fmt::format("an exercise cannot finish `{}`", name.text),
                "Write `on finish passed`, `on finish failed`, or `on finish` for both.", Reason::kUnknownName);
}

Types no_subjects(const Scope& /*scope*/, Word /*name*/) { return {}; }

struct EventKind {
  std::string_view word;
  Types (*subjects)(const Scope&, Word name);
};

constexpr auto kEventKinds = std::to_array<EventKind>({
    {"start", process_subjects},
    {"end", process_subjects},
    {"mode", mode_subjects},
    {"action", action_subjects},
    {"done", action_subjects},
    {"failed", action_subjects},
    {"cancelled", action_subjects},
    {"structure", structure_subjects},
    {"goal", goal_subjects},
    {"landmark", landmark_subjects},
    {"emit", no_subjects},
    {"jump", no_subjects},
    {"zeno", no_subjects},
    {"score", score_subjects},
    {"finish", finish_subjects},
});

Types subjects_of(const Scope& scope, Word kind, Word name) {
  const auto* const found = std::ranges::find(kEventKinds, kind.text, &EventKind::word);
  if (found == kEventKinds.end()) {
    Spelling spelling(kind.text);
    for (const EventKind& other : kEventKinds) spelling.offer(other.word);
    throw Mistake(kind.location, fmt::format("`{}` is not a kind of event", kind.text),
                  spelling.advice("Write the kind and then the name, as in `on start Leak(end)` or `on emit alarm`."));
  }
  if (!name.text.empty()) return found->subjects(scope, name);
  if (kind.text == "mode" || kind.text == "structure") return {plain_type(Type::Kind::kPart)};
  return {};
}

}  // namespace

void check_handler(const Scope& around, const MemberSyntax& syntax, Member& member) {
  Scope scope = around;
  const Types types = subjects_of(scope, syntax.target, syntax.declared.name);
  if (syntax.subjects.size() > types.size()) {
    throw Mistake(syntax.subjects[types.size()].location,
                  fmt::format("this event has {} to name", counted(types.size(), "subject")),
                  types.empty() ? "Leave out the parentheses." : "Leave out the others.");
  }
  for (std::size_t i = 0; i < syntax.subjects.size(); ++i)
    member.subjects.push_back(scope.bind(syntax.subjects[i].text, types[i]));
  member.block = check_instant_block(scope, syntax.block, "an `on` block");
}

}  // namespace isqs::language
