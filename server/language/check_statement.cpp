#include <fmt/core.h>

#include "language/check_artwork.hpp"
#include "language/constant.hpp"
#include "language/declarations.hpp"
#include "language/expressions.hpp"
#include "language/statements.hpp"
#include "language/types.hpp"

namespace isqs::language {
namespace {

using Kind = Statement::Kind;
using Clause = StatementSyntax::Clause;

const Expression& whole_of(const Expression& target) {
  return target.kind == Expression::Kind::kElement ? *target.operands[0] : target;
}

/// A block that might not run, or might run several times.
Block check_branch(Scope& scope, const BlockSyntax& syntax) {
  const Override branching(scope.branching, scope.branching + 1);
  return check_block(scope, syntax);
}

/// A condition that is tested again and again, so that nothing in it can be worked out beforehand.
ExpressionPtr check_repeated(Scope& scope, const Term& term) {
  const Override no_actions(scope.hoisted, nullptr);
  return check_condition(scope, term);
}

void note_wait(Scope& scope, const StatementSyntax& syntax) {
  if (!scope.instant_block.empty()) {
    throw Mistake(syntax.location, fmt::format("this statement takes time, and {} cannot wait", scope.instant_block),
                  "Move it into an action, and begin that here with `start`.");
  }
  if (scope.action != nullptr) scope.action->waits = true;
}

void check_deadline(Scope& scope, std::span<const Term> terms, Statement& statement) {
  const Override no_draws(scope.random_allowed, false);
  statement.operands.push_back(check_repeated(scope, terms[0]));
  scope.random_allowed = true;
  statement.operands.push_back(terms.size() > 1 ? check_duration(scope, terms[1]) : nullptr);
}

void check_assignment(Scope& scope, const StatementSyntax& syntax, Statement& statement) {
  const ExpressionPtr target = check_term(scope, syntax.terms[0]);
  expect_assignable(*target);
  const std::string name = fmt::format("`{}`", excerpt(target->location));
  if (syntax.kind != Kind::kAssign) {
    const Member::Kind kind = whole_of(*target).declaration->kind;
    if (kind != Member::Kind::kInput && kind != Member::Kind::kFault) {
      throw Mistake(target->location,
                    fmt::format("`{}` moves only inputs and faults, and {} is {}",
                                syntax.kind == Kind::kRamp ? "ramp" : "hold", name, describe(kind)),
                    "Declare it as an `input`, or assign it with `:=`.", Reason::kNotAssignable);
    }
    if (syntax.kind == Kind::kRamp && target->type.kind != Type::Kind::kNumber) {
      throw Mistake(target->location,
                    fmt::format("{} is {}, which cannot change by degrees", name, describe(target->type)),
                    "Assign it with `:=`.");
    }
  }
  statement.operands = {target, check_as(scope, syntax.terms[1], target->type, name)};
}

ExpressionPtr check_part_or_port(Scope& scope, const Term& term, bool port_allowed) {
  ExpressionPtr subject = check_term(scope, term);
  const bool real =
      subject->kind != Expression::Kind::kNone && !(subject->kind == Expression::Kind::kSelf && scope.in_scenario());
  if (real && (subject->type.kind == Type::Kind::kPart || (port_allowed && subject->type.kind == Type::Kind::kPort)))
    return subject;
  throw Mistake(
      term.location, fmt::format("`{}` is not a part{}", excerpt(term.location), port_allowed ? " or a port" : ""),
      subject->type.kind == Type::Kind::kPort ? "A port is taken out of its junction with `disconnect`." : "");
}

void note_addition(Scope& scope, const Declarator& declared, const Definition& definition) {
  const std::string name(declared.name.text);
  Definitions types = {&definition};
  if (scope.branching > 0 || !declared.indices.empty()) {
    const Definitions before = addable_types(scope, name);
    for (const Definition* type : before) {
      if (std::ranges::find(types, type) == types.end()) types.push_back(type);
    }
  }
  scope.added[name] = std::move(types);
}

void check_addition(Scope& scope, const StatementSyntax& syntax, Statement& statement) {
  const Word name = syntax.declared.name;
  const Symbol* declared = scope.in_scenario() ? find_symbol(*scope.body, name.text) : nullptr;
  if (declared != nullptr && declared->declarations.front()->member->kind != Member::Kind::kPart) {
    throw Mistake(name.location,
                  fmt::format("`{}` is already {} of the scenario", name.text,
                              describe(declared->declarations.front()->member->kind)),
                  "Choose another name.", Reason::kNameTaken);
  }
  const Body& type = expect_body(scope, syntax.instance.type, Definition::Kind::kPart);
  statement.definition = type.definition;
  statement.text = syntax.instance.label;
  statement.name.word = name.text;
  for (const Term& index : syntax.declared.indices) statement.name.indices.push_back(check_index(scope, index));
  const bool sound = check_arguments(scope, type, syntax.instance.arguments, true, statement.arguments);
  note_addition(scope, syntax.declared, *type.definition);
  scope.checker->instances.push_back({type.definition, statement.arguments});
  if (sound) expect_required(scope, type, syntax.instance);
  statement.placement = check_placement(scope, syntax.instance, true);
}

void check_let(Scope& scope, const StatementSyntax& syntax, Statement& statement) {
  const Declarator& declared = syntax.declared;
  Type type;
  const bool sound = scope.checker->diagnostics.attempt([&] {
    if (!declared.indices.empty()) throw Mistake(declared.name.location, "a `let` among statements has no indices");
    if (declared.type) type = resolve_type(scope, *declared.type, false);
    const ExpressionPtr value = check_term(scope, *declared.value, &type);
    if (!declared.type) type = inferred_type(*value);
    statement.operands = {convert(scope, value, type, fmt::format("`{}`", declared.name.text))};
  });
  statement.local = scope.bind(declared.name.text, type);
  scope.locals.back().failed = !sound;
}

void check_return(Scope& scope, std::span<const Term> terms, Statement& statement) {
  const Action* action = scope.action != nullptr ? scope.action->action : nullptr;
  const bool returns = action != nullptr && action->returns;
  if (returns && terms.empty()) {
    throw Mistake(statement.location, fmt::format("`{}` must return {}", action->name, describe(action->result)),
                  "Write the value after `return`.");
  }
  if (!returns && !terms.empty()) {
    throw Mistake(terms[0].location, "only an action that declares a result returns a value",
                  "Declare it as in `action measure(at: Pin): V`.");
  }
  statement.operands = {
      returns ? check_as(scope, terms[0], action->result, fmt::format("the result of `{}`", action->name)) : nullptr};
}

void check_assertion(Scope& scope, const Term& condition, const StatementSyntax& syntax, Statement& statement) {
  statement.operands = {check_condition(scope, condition)};
  if (!statement.text.empty()) return;
  const std::string text = excerpt(condition.location);
  statement.text = syntax.clause == Clause::kRequires ? fmt::format("it requires `{}`, which does not hold", text)
                   : syntax.clause == Clause::kEnsures
                       ? fmt::format("it should end with `{}`, which does not hold", text)
                       : fmt::format("the assertion `{}` does not hold", text);
}

/// Checks the statements whose keyword may also be written like a call, with these terms. False for any other.
bool check_simple(Scope& scope, const StatementSyntax& syntax, std::span<const Term> terms, Statement& statement) {
  switch (statement.kind) {
    case Kind::kConnect:
      statement.operands = check_ports(scope, terms, syntax.location);
      return true;
    case Kind::kDisconnect:
    case Kind::kReconnect:
      statement.operands = {check_part_or_port(scope, terms[0], true)};
      return true;
    case Kind::kRestore:
    case Kind::kRemove:
      statement.operands = {check_part_or_port(scope, terms[0], false)};
      return true;
    case Kind::kTell:
    case Kind::kRetract:
      statement.operands = {check_fact(scope, terms[0])};
      return true;
    case Kind::kWait:
      note_wait(scope, syntax);
      statement.operands = {check_duration(scope, terms[0])};
      return true;
    case Kind::kReturn:
      check_return(scope, terms, statement);
      return true;
    case Kind::kAssert:
      check_assertion(scope, terms[0], syntax, statement);
      return true;
    default:
      return false;
  }
}

/// `connect(a, b)` and `wait(2 s)` are the statements, unless an action has that name.
void check_call_statement(Scope& scope, const StatementSyntax& syntax, Statement& statement) {
  constexpr auto kKeywords = std::to_array<std::pair<std::string_view, Kind>>({
      {"connect", Kind::kConnect},
      {"disconnect", Kind::kDisconnect},
      {"reconnect", Kind::kReconnect},
      {"add", Kind::kRestore},
      {"remove", Kind::kRemove},
      {"tell", Kind::kTell},
      {"retract", Kind::kRetract},
      {"wait", Kind::kWait},
      {"return", Kind::kReturn},
      {"assert", Kind::kAssert},
  });
  const Term& call = syntax.terms[0];
  for (const auto& [keyword, kind] : kKeywords) {
    const bool fits = call.word.text == keyword && (kind == Kind::kConnect || call.operands.size() == 1);
    if (!fits || find_action(scope, call.word) != nullptr) continue;
    statement.kind = kind;
    check_simple(scope, syntax, call.operands, statement);
    return;
  }
  statement = check_action_call(scope, call, true);
}

void check_use(Scope& scope, const StatementSyntax& syntax, Statement& statement) {
  if (scope.action == nullptr) {
    throw Mistake(syntax.location, "`uses` stands only in an action", "The action keeps the resource until it ends.");
  }
  note_wait(scope, syntax);
  const ExpressionPtr resource = check_term(scope, syntax.terms[0]);
  if (resource->declaration == nullptr || !resource->declaration->resource) {
    throw Mistake(resource->location, fmt::format("`{}` is not a resource", excerpt(resource->location)),
                  "Declare one in a part, as in `resource hands`.");
  }
  statement.operands = {resource};
}

void check_choice(Scope& scope, const StatementSyntax& syntax, Statement& statement) {
  if (syntax.terms.empty())
    throw Mistake(syntax.location, "`choose` has nothing to choose from", "Write `choose { 3: a(); 1: b() }`.");
  for (const Term& term : syntax.terms) {
    statement.operands.push_back(check_as(scope, term, number_type(), "a weight"));
    if (constant_number(*statement.operands.back()).value_or(0) < 0) {
      throw Mistake(term.location, "a weight cannot be below 0", "", Reason::kOutOfRange);
    }
  }
}

/// Checks all of a statement but its blocks.
void check_head(Scope& scope, const StatementSyntax& syntax, Statement& statement) {
  if (check_simple(scope, syntax, syntax.terms, statement)) return;
  const std::span<const Term> terms = syntax.terms;
  switch (syntax.kind) {
    case Kind::kAssign:
      return check_assignment(scope, syntax, statement);
    case Kind::kAdd:
      return check_addition(scope, syntax, statement);
    case Kind::kCall:
      return check_call_statement(scope, syntax, statement);
    case Kind::kChoose:
      return check_choice(scope, syntax, statement);
    case Kind::kTakeOver:
      note_wait(scope, syntax);
      [[fallthrough]];
    case Kind::kAs:
    case Kind::kDismiss:
      return statement.operands.push_back(check_agent(scope, terms[0]));
    case Kind::kOrder:
      return check_order(scope, syntax, statement);
    case Kind::kTeach:
      statement.action = &check_lesson(scope, *syntax.lesson);
      return;
    case Kind::kUses:
      return check_use(scope, syntax, statement);
    case Kind::kLet:
      return check_let(scope, syntax, statement);
    case Kind::kWaitUntil:
      note_wait(scope, syntax);
      return check_deadline(scope, terms, statement);
    case Kind::kRamp:
      note_wait(scope, syntax);
      check_assignment(scope, syntax, statement);
      return statement.operands.push_back(check_duration(scope, terms[2]));
    case Kind::kHold:
      note_wait(scope, syntax);
      check_assignment(scope, syntax, statement);
      return check_deadline(scope, terms.subspan(2), statement);
    case Kind::kStart:
      statement = check_action_call(scope, terms[0], false);
      return;
    case Kind::kScore:
      return statement.operands.push_back(check_as(scope, terms[0], number_type(), "a score"));
    case Kind::kFinish:
    case Kind::kIf:
      return statement.operands.push_back(check_condition(scope, terms[0]));
    case Kind::kWhile:
      return statement.operands.push_back(check_repeated(scope, terms[0]));
    case Kind::kFor:
      statement.iteration = check_loop(scope, terms[0]);
      return;
    case Kind::kFail:
      if (statement.text.empty()) statement.text = "no reason was given";
      return;
    default:
      return;
  }
}

}  // namespace

void append_statement(Scope& scope, const StatementSyntax& syntax, Block& block) {
  if (syntax.damaged) return;
  Statement statement{.kind = syntax.kind,
                      .location = syntax.location,
                      .text = syntax.text,
                      .catches = syntax.catches,
                      .explained = !syntax.text.empty()};
  const std::size_t locals = scope.locals.size();
  const bool sound = scope.checker->diagnostics.attempt([&] {
    const Override hoisted(scope.hoisted, &block);
    scope.doubtful_unit = {};
    check_head(scope, syntax, statement);
  });
  if (!sound && syntax.kind == Kind::kFor) scope.locals.push_back({.name = syntax.terms[0].word.text, .failed = true});
  const bool atomic = syntax.kind == Kind::kAtomic;
  const Override another(scope.agent, syntax.kind == Kind::kAs ? nullptr : scope.agent);
  const Override instant(scope.instant_block, atomic ? "an `atomic` block" : scope.instant_block);
  for (const BlockSyntax& inner : syntax.blocks) {
    statement.blocks.push_back(atomic || syntax.kind == Kind::kBlock || syntax.kind == Kind::kAs
                                   ? check_block(scope, inner)
                                   : check_branch(scope, inner));
  }
  if (syntax.kind != Kind::kLet) scope.locals.resize(locals);
  block.push_back(std::move(statement));
}

Block check_block(Scope& scope, const BlockSyntax& syntax) {
  const Enclosure enclosure(scope);
  const Override random(scope.random_allowed, true);
  Block block;
  for (const StatementSyntax& statement : syntax) {
    if (statement.clause == Clause::kNone) {
      append_statement(scope, statement, block);
    } else {
      scope.checker->diagnostics.report(
          {statement.location,
           "`says`, `agent`, `requires`, `prepare`, `until`, `purpose` and `ensures` stand only directly in an action",
           "Elsewhere, write `assert` or `if`."});
    }
  }
  return block;
}

Block check_instant_block(const Scope& around, const BlockSyntax& syntax, std::string_view kind) {
  Scope scope = around;
  scope.instant_block = kind;
  return check_block(scope, syntax);
}

void check_instant_calls(Checker& checker) {
  for (const InstantCall& call : checker.instant_calls) {
    if (!call.action->waits) continue;
    checker.diagnostics.report({call.location,
                                fmt::format("`{}` takes time, and {} cannot wait", call.action->name.text, call.block),
                                fmt::format("Write `start {}`, which does not wait for it.", excerpt(call.location))});
  }
}

void expect_assignable(const Expression& target) {
  const Expression& whole = whole_of(target);
  const std::string name = excerpt(whole.location);
  if (whole.declaration == nullptr) {
    throw Mistake(target.location, fmt::format("`{}` cannot be assigned", name),
                  whole.kind == Expression::Kind::kLocal
                      ? "It keeps the value that it was given. For one that changes, declare a `discrete`."
                      : "Only inputs, faults, discretes, parameters and states can.",
                  Reason::kNotAssignable);
  }
  if (whole.declaration->resource) {
    throw Mistake(target.location, fmt::format("`{}` is a resource, and cannot be assigned", name),
                  "An action takes it with `uses`.", Reason::kNotAssignable);
  }
  if (!is_settable(whole.declaration->kind)) {
    throw Mistake(target.location,
                  fmt::format("`{}` is {}, and cannot be assigned", name, describe(whole.declaration->kind)),
                  "Only inputs, faults, discretes, parameters and states can.", Reason::kNotAssignable);
  }
}

void collect_additions(const Scope& scope, const BlockSyntax& block, Additions& additions) {
  for (const StatementSyntax& statement : block) {
    for (const BlockSyntax& inner : statement.blocks) collect_additions(scope, inner, additions);
    collect_additions(scope, statement.lesson ? statement.lesson->body : statement.work, additions);
    if (statement.kind != Kind::kAdd) continue;
    const auto found = scope.names().types.visible(*scope.module, statement.instance.type.text);
    if (found.size() != 1 || found[0]->body == nullptr || found[0]->body->definition->kind != Definition::Kind::kPart) {
      scope.checker->lost_names.insert(statement.declared.name.text);
      continue;
    }
    Definitions& types = additions[std::string(statement.declared.name.text)];
    if (std::ranges::find(types, found[0]->body->definition) == types.end())
      types.push_back(found[0]->body->definition);
  }
}

}  // namespace isqs::language
