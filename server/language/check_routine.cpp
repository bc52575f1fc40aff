#include <fmt/core.h>

#include "language/declarations.hpp"
#include "language/expressions.hpp"
#include "language/types.hpp"

namespace isqs::language {
namespace {

Parameter check_parameter(Scope& scope, const Declarator& declared, bool of_action) {
  if (!declared.indices.empty()) {
    throw Mistake(declared.name.location, "a parameter has no indices",
                  "A vector has its size after its unit, as in `v: m[2]`.");
  }
  Parameter parameter{.name = std::string(declared.name.text)};
  if (declared.type) parameter.type = resolve_type(scope, *declared.type, false);
  if (declared.value) {
    const Override no_locals(scope.locals, {});
    const Override numbering(scope.next_local, 0);
    const ExpressionPtr value = check_term(scope, *declared.value, &parameter.type);
    if (scope.next_local != 0)
      throw Mistake(value->location, "a default cannot hold a `for`", "Move it into a function.");
    if (!declared.type) parameter.type = inferred_type(*value);
    parameter.fallback = convert(scope, value, parameter.type, fmt::format("`{}`", parameter.name));
  }
  if (declared.low) {
    if (!of_action)
      throw Mistake(declared.low->location, "only the parameters of an action have ranges", "Leave it out.");
    check_range(scope, declared, parameter.type, parameter.low, parameter.high);
  }
  if (parameter.fallback) {
    expect_in_range(*parameter.fallback,
                    {.name = {parameter.name}, .type = parameter.type, .low = parameter.low, .high = parameter.high});
  }
  return parameter;
}

std::vector<Parameter> check_parameters(Scope& scope, const RoutineSyntax& syntax, bool of_action) {
  std::vector<Parameter> parameters;
  scope.next_local = static_cast<int>(syntax.parameters.size());
  for (const Declarator& declared : syntax.parameters) {
    if (std::ranges::find(parameters, declared.name.text, &Parameter::name) != parameters.end()) {
      throw Mistake(declared.name.location,
                    fmt::format("`{}` has two parameters called `{}`", syntax.name.text, declared.name.text),
                    "Rename one.");
    }
    parameters.push_back(check_parameter(scope, declared, of_action));
  }
  return parameters;
}

/// Runs a stage if it has not run yet. Throws if it failed, or needs itself.
template <class Stage>
void require(Checker& checker, Progress& progress, Word name, Location use, const Stage& stage) {
  if (progress == Progress::kWaiting) {
    const auto level = descend(checker, use);
    progress = Progress::kBegun;
    progress = checker.diagnostics.attempt(stage) ? Progress::kDone : Progress::kFailed;
  }
  if (progress == Progress::kFailed) throw Mistake();
  if (progress == Progress::kBegun) {
    throw Mistake(use, fmt::format("`{}` is defined through itself", name.text),
                  "Only a function that declares the type of its result may call itself.");
  }
}

void check_function_body(Checker& checker, RoutineEntry& entry) {
  const RoutineSyntax& syntax = *entry.syntax;
  Scope scope(checker, *entry.module);
  for (const Parameter& parameter : entry.function->parameters)
    scope.bind(parameter.name, parameter.type, Variability::kConstant);
  ExpressionPtr body = check_term(scope, *syntax.value, &entry.result);
  if (syntax.result) {
    body = convert(scope, body, entry.result, fmt::format("`{}`", entry.name.text));
    if (entry.result.size == kOpenSize) entry.result.size = body->type.size;
  } else {
    entry.result = inferred_type(*body);
    entry.doubtful_unit = scope.doubtful_unit;
  }
  if (entry.constant && body->variability != Variability::kConstant) {
    throw Mistake(body->location, fmt::format("the constant `{}` cannot depend on the running world", entry.name.text),
                  "Make it a function, or a `let` in a part or scenario.");
  }
  entry.variability = body->variability;
  entry.function->body = std::move(body);
}

}  // namespace

void check_signature(Checker& checker, RoutineEntry& routine, Location use) {
  require(checker, routine.signature, routine.name, use, [&] {
    const RoutineSyntax& syntax = *routine.syntax;
    Scope scope(checker, *routine.module);
    (routine.relation != nullptr ? routine.relation->parameters : routine.function->parameters) =
        check_parameters(scope, syntax, false);
    if (syntax.result && routine.relation != nullptr) {
      throw Mistake(syntax.result->location, "a relation has no type of its own", "Each of its facts is a `Bool`.");
    }
    if (syntax.result) routine.result = resolve_type(scope, *syntax.result, false);
    routine.declares_result = syntax.result != nullptr;
  });
}

void check_signature(Checker& checker, ActionEntry& action, Location use) {
  require(checker, action.signature, action.name, use, [&] {
    Scope scope(checker, *action.module, action.scenario);
    action.action->parameters = check_parameters(scope, *action.syntax, true);
    if (action.syntax->result) action.action->result = resolve_type(scope, *action.syntax->result, false);
  });
}

void check_function(Checker& checker, RoutineEntry& function, Location use) {
  check_signature(checker, function, use);
  const bool recurses = function.progress == Progress::kBegun && !function.constant;
  if (function.declares_result && (recurses || function.progress == Progress::kFailed)) return;
  require(checker, function.progress, function.name, use, [&] { check_function_body(checker, function); });
}

}  // namespace isqs::language
