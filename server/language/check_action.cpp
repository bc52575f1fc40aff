// The clauses of an action, and actions that are taught to a running world.

#include <fmt/core.h>

#include "language/declarations.hpp"
#include "language/expressions.hpp"
#include "language/statements.hpp"

namespace isqs::language {
namespace {

using Kind = Statement::Kind;
using Clause = StatementSyntax::Clause;

bool leaves(const BlockSyntax& block);

/// Whether nothing after the statement can run.
bool leaves(const StatementSyntax& statement) {
  const auto block_leaves = [](const BlockSyntax& block) { return leaves(block); };
  switch (statement.kind) {
    case Kind::kReturn:
    case Kind::kFail:
      return true;
    case Kind::kCall:
      return statement.terms[0].word.text == "return";
    case Kind::kWhile:
      return statement.terms[0].kind == Term::Kind::kBool && statement.terms[0].number != 0;
    case Kind::kTogether:
      return std::ranges::any_of(statement.blocks, block_leaves);
    case Kind::kTry:
      return leaves(statement.blocks[2]) ||
             (leaves(statement.blocks[0]) && (!statement.catches || leaves(statement.blocks[1])));
    case Kind::kBlock:
    case Kind::kAtomic:
    case Kind::kAs:
    case Kind::kIf:
    case Kind::kRace:
    case Kind::kChoose:
      return std::ranges::all_of(statement.blocks, block_leaves);
    default:
      return false;
  }
}

bool leaves(const BlockSyntax& block) {
  return std::ranges::any_of(block, [](const StatementSyntax& statement) { return leaves(statement); });
}

void check_phrase(const StatementSyntax& syntax, Action& action) {
  const std::string_view phrase = syntax.text;
  for (std::size_t open = phrase.find('{'); open != std::string_view::npos; open = phrase.find('{', open + 1)) {
    const std::string_view name = phrase.substr(open + 1, phrase.find('}', open) - open - 1);
    if (std::ranges::find(action.parameters, name, &Parameter::name) != action.parameters.end()) continue;
    Spelling spelling(name);
    for (const Parameter& parameter : action.parameters) spelling.offer(parameter.name);
    throw Mistake(syntax.location, fmt::format("`{}` has no parameter `{}`", action.name, name),
                  spelling.advice("Braces in a phrase stand for a parameter."), Reason::kUnknownName);
  }
  action.phrases.emplace_back(phrase);
}

/// The action's `until` or `purpose`; null if it has none.
ExpressionPtr check_aim(Scope& scope, const BlockSyntax& body, Clause clause, std::string_view word) {
  ExpressionPtr aim;
  const Override no_draws(scope.random_allowed, false);
  for (const StatementSyntax& syntax : body) {
    if (syntax.clause != clause) continue;
    scope.checker->diagnostics.attempt([&] {
      if (aim) throw Mistake(syntax.location, fmt::format("an action has one `{}`", word), "Join the conditions.");
      if (scope.action->action->returns) {
        throw Mistake(syntax.location, fmt::format("with `{}`, an action could end without its result", word),
                      "Leave it out, or end the action with `return`.");
      }
      aim = check_condition(scope, syntax.terms[0]);
    });
  }
  return aim;
}

void check_agent_clause(Scope& scope, const StatementSyntax& syntax, Action& action) {
  if (action.agent != nullptr) throw Mistake(syntax.location, "an action has one `agent`", "Name a common base.");
  scope.agent = action.agent = expect_body(scope, syntax.instance.type, Definition::Kind::kPart).definition;
  action.body.push_back({.kind = Kind::kAgent, .location = syntax.location, .definition = action.agent});
}

void pursue(const ExpressionPtr& purpose, Action& action) {
  const Location location = purpose->location;
  const Statement done{.kind = Kind::kReturn, .location = location};
  action.body.push_back({.kind = Kind::kIf, .location = location, .operands = {purpose}, .blocks = {{done}, {}}});
  action.ensures.push_back({.kind = Kind::kAssert,
                            .location = location,
                            .operands = {purpose},
                            .text = fmt::format("its purpose, `{}`, is not achieved", excerpt(location))});
}

Statement cut_short(const ExpressionPtr& termination, Block work) {
  const Location location = termination->location;
  const Statement wait{.kind = Kind::kWaitUntil, .location = location, .operands = {termination, nullptr}};
  return {.kind = Kind::kRace, .location = location, .blocks = {{wait}, std::move(work)}};
}

}  // namespace

void check_action(Checker& checker, ActionEntry& entry, const Additions& added) {
  if (!checker.diagnostics.attempt([&] { check_signature(checker, entry, entry.name.location); })) return;
  Action& action = *entry.action;
  const BlockSyntax& body = entry.syntax->body;
  Scope scope(checker, *entry.module, entry.scenario);
  scope.action = &entry;
  scope.added = added;
  scope.random_allowed = scope.sees_additions = true;
  for (const Parameter& parameter : action.parameters) scope.bind(parameter.name, parameter.type);
  for (const StatementSyntax& statement : body) {
    if (statement.clause == Clause::kSays) checker.diagnostics.attempt([&] { check_phrase(statement, action); });
    if (statement.clause == Clause::kAgent)
      checker.diagnostics.attempt([&] { check_agent_clause(scope, statement, action); });
  }
  action.purpose = check_aim(scope, body, Clause::kPurpose, "purpose");
  action.termination = check_aim(scope, body, Clause::kUntil, "until");
  if (action.purpose) pursue(action.purpose, action);

  // A `uses` above the first plain statement keeps its place among the `requires`, so that those below it are tested
  // when its turn has come.
  const auto plain = std::ranges::find_if(body, [](const StatementSyntax& statement) {
    return statement.clause == Clause::kNone && statement.kind != Kind::kUses;
  });
  const auto append_all = [&](Clause clause, Block& block, std::vector<ExpressionPtr>* conditions) {
    for (const StatementSyntax& statement : body) {
      const bool early = statement.kind == Kind::kUses && &statement - body.data() < plain - body.begin();
      if ((early ? Clause::kRequires : statement.clause) != clause) continue;
      append_statement(scope, statement, block);
      if (conditions != nullptr && !early && !block.empty() && !block.back().operands.empty())
        conditions->push_back(block.back().operands[0]);
    }
  };
  Block work;
  append_all(Clause::kRequires, action.body, &action.requirements);
  append_all(Clause::kPrepare, action.termination ? work : action.body, &action.preparations);
  append_all(Clause::kNone, action.termination ? work : action.body, nullptr);
  append_all(Clause::kEnsures, action.ensures, &action.results);
  if (action.termination) {
    entry.waits = true;
    action.body.push_back(cut_short(action.termination, std::move(work)));
  }
  if (action.returns && !leaves(body)) {
    checker.diagnostics.report({entry.name.location, fmt::format("`{}` can end without returning a value", action.name),
                                "End each way through it with `return` or `fail`."});
  }
}

const Action& check_lesson(Scope& scope, const RoutineSyntax& syntax) {
  Checker& checker = *scope.checker;
  if (scope.action != nullptr || !scope.instant_block.empty()) {
    throw Mistake(syntax.name.location, "an action cannot be defined here", "Define it before, by itself.");
  }
  if (const ActionEntry* known = find_action(scope, syntax.name); known != nullptr && !known->action->taught) {
    throw Mistake(syntax.name.location, fmt::format("the model already has an action `{}`", syntax.name.text),
                  "Choose another name.", Reason::kNameTaken);
  }
  Action& action = checker.script->actions.emplace_back(Action{.name = std::string(syntax.name.text),
                                                               .doc = syntax.doc,
                                                               .location = syntax.name.location,
                                                               .returns = syntax.result != nullptr,
                                                               .taught = true,
                                                               .source = checker.script});
  ActionEntry& entry =
      checker.taught.emplace_back(ActionEntry{{syntax.name, scope.module}, &syntax, &action, scope.body});
  check_action(checker, entry, scope.added);
  action.waits = entry.waits;
  return action;
}

}  // namespace isqs::language
