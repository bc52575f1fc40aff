#include "language/check_role.hpp"

#include <fmt/format.h>

#include <set>

#include "language/expressions.hpp"
#include "language/followers.hpp"
#include "language/path.hpp"
#include "language/permission.hpp"
#include "language/role.hpp"
#include "language/types.hpp"

namespace isqs::language {
namespace {

using Right = Role::Right;
using Words = std::span<const std::pair<std::string_view, Right>>;

constexpr auto kDeeds = std::to_array<Words::value_type>({
    {"everything", Right::kDoEverything},
    {"actions", Right::kDoActions},
    {"set", Right::kSet},
    {"connect", Right::kConnect},
    {"disconnect", Right::kDisconnect},
    {"reconnect", Right::kReconnect},
    {"add", Right::kAdd},
    {"remove", Right::kRemove},
    {"order", Right::kOrder},
});

constexpr auto kSights = std::to_array<Words::value_type>({
    {"everything", Right::kSeeEverything},
    {"sensors", Right::kSeeSensors},
    {"inputs", Right::kSeeInputs},
    {"modes", Right::kSeeModes},
    {"structure", Right::kSeeStructure},
    {"processes", Right::kSeeProcesses},
    {"hazards", Right::kSeeHazards},
    {"facts", Right::kSeeFacts},
    {"goals", Right::kSeeGoals},
    {"properties", Right::kSeeProperties},
    {"actions", Right::kSeeActions},
});

constexpr auto kQuestions = std::to_array<std::string_view>(
    {"state", "why", "why not", "what if", "next", "how to", "diagnose", "equations", "hint", "verify"});

/// False if the word is none of these, which are then offered as its spelling.
bool grant(Role& role, Words words, std::string_view word, Spelling& spelling) {
  for (const auto& [name, right] : words) {
    spelling.offer(name);
    if (name != word) continue;
    role.rights.insert(right);
    return true;
  }
  return false;
}

void check_deed(const Scope& scope, Word word, Role& role) {
  if (const ActionEntry* action = find_action(scope, word)) return role.actions.push_back(action->action);
  Spelling spelling(word.text);
  if (grant(role, kDeeds, word.text, spelling)) return;
  scope.names().actions.offer(*scope.module, spelling);
  for (const auto& [name, action] : scope.body->actions) spelling.offer(name);
  throw unknown(
      scope, word, fmt::format("unknown action `{}`", word.text),
      spelling.advice("A role does actions, and `set`, `connect`, `disconnect`, `add`, `remove` and `order`."));
}

void check_sight_word(const Scope& scope, Word word, Role& role) {
  const bool goal =
      std::ranges::any_of(scope.body->lineage, [&](const Body* body) { return body->goals.contains(word.text); });
  const bool property = std::ranges::any_of(scope.body->lineage, [&](const Body* body) {
    return std::ranges::any_of(body->syntax->properties,
                               [&](const PropertySyntax& one) { return one.name.text == word.text; });
  });
  if (goal) role.goals.emplace_back(word.text);
  if (property) role.properties.emplace_back(word.text);
  if (goal || property) return;
  const Body* type = find_body(scope, word);
  if (type != nullptr && type->definition->kind == Definition::Kind::kProcess)
    return role.processes.push_back(type->definition);
  const RoutineEntry* routine = scope.names().routines.find(*scope.module, word);
  if (routine != nullptr && routine->relation != nullptr) return role.relations.push_back(routine->relation);
  Spelling spelling(word.text);
  // Everybody sees the score.
  if (grant(role, kSights, word.text, spelling) || word.text == "score") return;
  offer_members(scope, *scope.body, spelling);
  throw unknown(
      scope, word, fmt::format("`{}` is nothing that a role can see", word.text),
      spelling.advice("Name a part, variable, process, relation, goal or property, or write `sensors`, `inputs`, "
                      "`modes`, `structure`, `processes`, `hazards`, `facts`, `goals`, `properties` or `actions`."));
}

void check_sight(Scope& scope, const Term& term, Role& role) {
  if (term.kind == Term::Kind::kName) {
    // The bare name of an indexed member stands for all its indices.
    if (find_symbol(*scope.body, term.word.text) != nullptr || !addable_types(scope, term.word.text).empty()) {
      role.paths.emplace_back(term.word.text);
      return;
    }
    return check_sight_word(scope, term.word, role);
  }
  const ExpressionPtr named = check_term(scope, term);
  const std::optional<std::string> path = written_path(*named);
  if (!path || path->find("[?]") != std::string::npos) {
    throw Mistake(term.location,
                  fmt::format("`{}` is not the fixed name of a part or variable", excerpt(term.location)),
                  "Write a path with constant indices, and name a vector as a whole.");
  }
  role.paths.push_back(*path);
}

void check_question(Word word, Role& role) {
  const std::string question = excerpt(word.location);
  if (question == "everything") {
    role.rights.insert(Right::kAskEverything);
    return;
  }
  if (std::ranges::find(kQuestions, question) != kQuestions.end()) return role.questions.push_back(question);
  throw Mistake(word.location, fmt::format("`{}` is not a question", question),
                fmt::format("The questions are `{}`.", fmt::join(kQuestions, "`, `")));
}

/// A role's bodies are few and fixed, so that each can have a copy of it.
ExpressionPtr check_body(Scope& scope, const Term& term) {
  ExpressionPtr body = check_term(scope, term);
  const std::optional<std::string> path = written_path(*body);
  const bool declared = body->declaration != nullptr && body->declaration->kind == Member::Kind::kPart;
  if (declared && path && path->find("[?]") == std::string::npos) return body;
  throw Mistake(term.location, fmt::format("`{}` is not the fixed name of a part", excerpt(term.location)),
                "A role plays parts that the scenario declares, as in `plays ann, bob`.");
}

Role check_role(Scope scope, const RoleSyntax& syntax) {
  Role role{.name = std::string(syntax.name.text), .doc = syntax.doc};
  Diagnostics& diagnostics = scope.checker->diagnostics;
  for (const Word word : syntax.does) diagnostics.attempt([&] { check_deed(scope, word, role); });
  for (const Term& term : syntax.sees) diagnostics.attempt([&] { check_sight(scope, term, role); });
  for (const Word word : syntax.asks) diagnostics.attempt([&] { check_question(word, role); });
  return role;
}

/// The role itself, then a copy for each of its bodies.
std::vector<Role> embodiments(Role role, Scope scope, const RoleSyntax& syntax) {
  std::vector<ExpressionPtr> actors;
  for (const Term& term : syntax.plays) {
    scope.checker->diagnostics.attempt([&] {
      const ExpressionPtr actor = check_body(scope, term);
      const std::string path = written_path(*actor).value_or("");
      if (std::ranges::count(role.bodies, path) > 0)
        throw Mistake(term.location, fmt::format("`{}` already plays `{}`", role.name, path), "Keep only one.");
      role.bodies.push_back(path);
      actors.push_back(actor);
    });
  }
  std::vector<Role> copies(actors.size() + 1, role);
  for (std::size_t i = 0; i < actors.size(); ++i) {
    copies[i + 1].body = role.bodies[i];
    copies[i + 1].actor = actors[i];
  }
  return copies;
}

/// Statements see a sensor's `when` only within an `as`.
void disembody_the_rest(const Namespaces& names, std::span<Role> roles) {
  const auto is_conditional = [](const Declaration& declaration) {
    return declaration.member->kind == Member::Kind::kSensor && declaration.member->condition;
  };
  if (std::ranges::none_of(names.declarations, is_conditional)) return;
  for (Role& role : roles) {
    if (!role.actor && !sees_everything(&role))
      role.actor = make_expression(Expression::Kind::kNone, {}, plain_type(Type::Kind::kPart));
  }
}

bool sets_fault(const Block& statements, std::set<const Action*>& entered) {
  using Kind = Statement::Kind;
  return std::ranges::any_of(statements, [&](const Statement& statement) {
    if (statement.kind == Kind::kAssign || statement.kind == Kind::kRamp || statement.kind == Kind::kHold) {
      const Expression& target = *statement.operands[0];
      const Member* member = (target.kind == Expression::Kind::kElement ? *target.operands[0] : target).declaration;
      return member != nullptr && member->kind == Member::Kind::kFault;
    }
    if (statement.action != nullptr && entered.insert(statement.action).second)
      return sets_fault(statement.action->body, entered);
    return std::ranges::any_of(statement.blocks, [&](const Block& block) { return sets_fault(block, entered); });
  });
}

void find_secret_actions(const Program& program, std::span<Role> roles) {
  for (const Action& action : program.actions) {
    std::set<const Action*> entered;
    if (!sets_fault(action.body, entered)) continue;
    for (Role& role : roles) role.secret_actions.insert(action.name);
  }
}

std::vector<Role> built_in_roles() {
  Role watcher{.name = "observer",
               .doc = "Sees what an operator does, and does nothing.",
               .rights = {Right::kSeeSensors, Right::kSeeInputs, Right::kSeeStructure, Right::kSeeHazards,
                          Right::kSeeGoals, Right::kSeeActions},
               .questions = {"state"}};
  Role worker = watcher;
  worker.name = "operator";
  worker.doc = "Works the plant by its controls, and sees what its instruments show.";
  worker.rights.insert(
      {Right::kDoActions, Right::kSet, Right::kConnect, Right::kDisconnect, Right::kRestore, Right::kRemove});
  return {worker, watcher};
}

/// A role replaces a built-in or inherited one of its name.
std::vector<Role> roles_of(Checker& checker, const Body& scenario) {
  std::vector<Role> roles = built_in_roles();
  for (const Body* body : scenario.lineage) {
    std::set<std::string_view> names;
    for (const RoleSyntax& syntax : body->syntax->roles) {
      if (syntax.name.text == kInstructor) {
        checker.diagnostics.report({syntax.name.location, "the role `instructor` is built in, and may do everything",
                                    "Give this one another name."});
      } else if (!names.insert(syntax.name.text).second) {
        checker.diagnostics.report({syntax.name.location,
                                    fmt::format("`{}` already has a role `{}`", body->name.text, syntax.name.text),
                                    "Keep only one."});
      }
      std::erase_if(roles, [&](const Role& role) { return role.name == syntax.name.text; });
      const Scope scope(checker, *body->module, &scenario);
      for (Role& role : embodiments(check_role(scope, syntax), scope, syntax)) roles.push_back(std::move(role));
    }
  }
  return roles;
}

}  // namespace

void check_roles(Checker& checker, Program& program) {
  for (const Body& body : checker.names.bodies) {
    if (body.definition->kind != Definition::Kind::kScenario) continue;
    std::vector<Role> roles = roles_of(checker, body);
    if (body.definition != program.scenario || !checker.diagnostics.empty()) continue;
    find_followers(program, roles);
    find_secret_actions(program, roles);
    disembody_the_rest(checker.names, roles);
    for (Role& role : roles) program.roles.push_back(std::make_shared<const Role>(std::move(role)));
  }
}

}  // namespace isqs::language
