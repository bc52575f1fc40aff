#include <fmt/core.h>

#include "language/declarations.hpp"
#include "language/expressions.hpp"
#include "language/types.hpp"

namespace isqs::language {
namespace {

std::string usage(std::string_view name, const std::vector<Parameter>& parameters) {
  std::string list;
  for (const Parameter& parameter : parameters) list += (list.empty() ? "" : ", ") + parameter.name;
  return fmt::format("It is called as `{}({})`.", name, list);
}

std::size_t place_of(const Term& call, const Term& name, const std::vector<Parameter>& parameters) {
  const auto found = std::ranges::find(parameters, name.word.text, &Parameter::name);
  if (name.kind != Term::Kind::kName || found == parameters.end()) {
    throw Mistake(name.location, fmt::format("`{}` has no parameter `{}`", call.word.text, excerpt(name.location)),
                  usage(call.word.text, parameters), Reason::kUnknownName);
  }
  return static_cast<std::size_t>(found - parameters.begin());
}

ExpressionPtr check_routine_call(Scope& scope, const Term& call, RoutineEntry& routine) {
  check_signature(*scope.checker, routine, call.word.location);
  if (routine.relation != nullptr) {
    auto fact = make_expression(Expression::Kind::kFact, call.location, plain_type(Type::Kind::kBool),
                                match_arguments(scope, call, routine.relation->parameters));
    fact->relation = routine.relation;
    fact->variability = std::max(fact->variability, Variability::kVarying);
    return fact;
  }
  check_function(*scope.checker, routine, call.word.location);
  auto value = make_expression(Expression::Kind::kCall, call.location, routine.result,
                               match_arguments(scope, call, routine.function->parameters));
  value->function = routine.function;
  value->variability = std::max(value->variability, routine.variability);
  return value;
}

/// Runs the action in a statement of its own, before the one that needs its value.
ExpressionPtr check_action_value(Scope& scope, const Term& call) {
  if (scope.hoisted == nullptr) {
    throw Mistake(call.location, fmt::format("`{}` is an action, which cannot run in this expression", call.word.text),
                  fmt::format("Run it in a statement before: `let value = {}`.", excerpt(call.location)));
  }
  Statement statement = check_action_call(scope, call, true);
  if (!statement.action->returns) {
    throw Mistake(call.location, fmt::format("the action `{}` returns no value", call.word.text),
                  "Call it on a line of its own, or declare its result: `action measure(at: Pin): V`.");
  }
  auto value = make_expression(Expression::Kind::kLocal, call.location, statement.action->result);
  value->index = statement.local = scope.next_local++;
  value->variability = Variability::kVarying;
  scope.hoisted->push_back(std::move(statement));
  return value;
}

}  // namespace

ExpressionPtr check_call(Scope& scope, const Term& call) {
  const ActionEntry* action = find_action(scope, call.word);
  const bool gives_value = action != nullptr && scope.hoisted != nullptr && action->action->returns;
  RoutineEntry* routine = scope.names().routines.find(*scope.module, call.word);
  const bool hidden =
      gives_value && action->module == scope.module && routine != nullptr && routine->module != scope.module;
  if (routine != nullptr && !hidden) return check_routine_call(scope, call, *routine);
  if (ExpressionPtr value = gives_value ? nullptr : check_builtin(scope, call)) return value;
  if (action != nullptr) return check_action_value(scope, call);
  Spelling spelling(call.word.text);
  scope.names().routines.offer(*scope.module, spelling);
  offer_builtins(spelling);
  std::string advice = spelling.advice("Declare it with `function`, or check its spelling.");
  if (call.word.text == "ln") advice = "The natural logarithm is `log`.";
  if (call.word.text == "pow") advice = "A power is written `x^2`.";
  if (names_value(scope, call.word.text)) advice = "To multiply, write `*`. An index stands in square brackets.";
  if (find_body(scope, call.word) != nullptr)
    advice = fmt::format("A process is tested with `active({})`.", excerpt(call.location));
  throw unknown(scope, call.word, fmt::format("unknown function `{}`", call.word.text), advice);
}

ExpressionPtr check_fact(Scope& scope, const Term& term) {
  constexpr const char* kAdvice =
      "A fact is a relation with its arguments. Declare one as `relation feeds(a: Bus, b: Bus)`.";
  if (term.kind != Term::Kind::kCall) throw Mistake(term.location, "a fact is needed here", kAdvice);
  RoutineEntry* routine = scope.names().routines.find(*scope.module, term.word);
  if (routine != nullptr && routine->relation != nullptr) return check_routine_call(scope, term, *routine);
  Spelling spelling(term.word.text);
  scope.names().routines.offer(*scope.module, spelling);
  throw unknown(scope, term.word, fmt::format("`{}` is not a relation", term.word.text), spelling.advice(kAdvice));
}

std::vector<ExpressionPtr> match_arguments(Scope& scope, const Term& call, const std::vector<Parameter>& parameters) {
  const std::string_view name = call.word.text;
  if (call.operands.size() > parameters.size()) {
    throw Mistake(
        call.location,
        fmt::format("`{}` takes {}, not {}", name, counted(parameters.size(), "argument"), call.operands.size()),
        usage(name, parameters));
  }
  std::vector<ExpressionPtr> values(parameters.size());
  for (std::size_t i = 0; i < call.operands.size(); ++i) {
    const Term& argument = call.operands[i];
    const bool named = argument.kind == Term::Kind::kNamed;
    const std::size_t place = named ? place_of(call, argument.operands[0], parameters) : i;
    const Parameter& parameter = parameters[place];
    if (values[place]) {
      throw Mistake(argument.location, fmt::format("`{}` is given twice", parameter.name), usage(name, parameters));
    }
    values[place] = check_as(scope, named ? argument.operands[1] : argument, parameter.type,
                             fmt::format("`{}` of `{}`", parameter.name, name));
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!values[i]) values[i] = parameters[i].fallback;
    if (!values[i]) {
      throw Mistake(call.location, fmt::format("`{}` needs a value for `{}`", name, parameters[i].name),
                    usage(name, parameters));
    }
  }
  return values;
}

Statement check_action_call(Scope& scope, const Term& call, bool awaited) {
  if (call.kind != Term::Kind::kCall) {
    throw Mistake(call.location, "a call of an action is needed here",
                  fmt::format("Write `{}()`.", excerpt(call.location)));
  }
  ActionEntry* entry = find_action(scope, call.word);
  if (entry == nullptr) {
    Spelling spelling(call.word.text);
    scope.names().actions.offer(*scope.module, spelling);
    if (scope.body != nullptr) {
      for (const auto& [name, action] : scope.body->actions) spelling.offer(name);
    }
    const RoutineEntry* routine = scope.names().routines.find(*scope.module, call.word);
    throw unknown(scope, call.word, fmt::format("unknown action `{}`", call.word.text),
                  routine == nullptr             ? spelling.advice("Declare it with `action`, or check its spelling.")
                  : routine->relation != nullptr ? "A fact is changed with `tell` or `retract`."
                                                 : "It is a function. Use its value, as in `let x = ...`.");
  }
  check_signature(*scope.checker, *entry, call.word.location);
  Statement statement{.kind = awaited ? Statement::Kind::kCall : Statement::Kind::kStart,
                      .location = call.location,
                      .operands = match_arguments(scope, call, entry->action->parameters),
                      .action = entry->action};
  if (awaited && !scope.instant_block.empty()) {
    scope.checker->instant_calls.push_back({entry, call.location, scope.instant_block});
  } else if (awaited && scope.action != nullptr && scope.checker->script) {
    scope.action->waits = scope.action->waits || entry->waits;
  } else if (awaited && scope.action != nullptr) {
    entry->callers.push_back(scope.action);
  }
  return statement;
}

}  // namespace isqs::language
