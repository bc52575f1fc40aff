#include <fmt/core.h>

#include <numbers>
#include <set>

#include "language/cursor.hpp"
#include "language/declarations.hpp"
#include "language/expressions.hpp"
#include "language/path.hpp"
#include "language/role.hpp"
#include "language/types.hpp"

namespace isqs::language {
namespace {

using Kind = Expression::Kind;

ExpressionPtr make_holder(const Scope& scope, Kind kind, Location location) {
  const bool known = kind == Kind::kSelf || scope.in_scenario();
  auto holder =
      make_expression(kind, location, known ? instance_type({scope.body->definition}) : plain_type(Type::Kind::kPart));
  holder->variability = Variability::kParameter;
  return holder;
}

/// Null unless an `add` statement may have given the name to a part.
ExpressionPtr check_added(Scope& scope, const Symbol* declared, const Step& step) {
  const Definitions types = addable_types(scope, step.word().text);
  const bool taken = declared != nullptr &&
                     (!scope.in_scenario() || declared->declarations.front()->member->kind != Member::Kind::kPart);
  if (types.empty() || taken) return nullptr;
  const ExpressionPtr holder =
      make_holder(scope, declared != nullptr ? Kind::kSelf : Kind::kScenario, step.word().location);
  auto part = make_member(scope, holder, step, step.indices.size(), instance_type(types));
  if (declared != nullptr) part->declaration = declared->declarations.front()->member.get();
  if (declared == nullptr) part->variability = std::max(part->variability, Variability::kVarying);
  return part;
}

/// Null if the enum has no such value.
ExpressionPtr enum_value(const Enumeration& enumeration, std::string_view name, Location location) {
  const auto found = std::ranges::find(enumeration.values, name);
  if (found == enumeration.values.end()) return nullptr;
  return make_number(location, {.kind = Type::Kind::kEnum, .enumeration = &enumeration},
                     static_cast<double>(found - enumeration.values.begin()));
}

ExpressionPtr expect_enum_value(const Scope& scope, const Enumeration& enumeration, Word name, Location location) {
  if (ExpressionPtr value = enum_value(enumeration, name.text, location)) return value;
  Spelling spelling(name.text);
  for (const std::string& value : enumeration.values) spelling.offer(value);
  throw unknown(scope, name, fmt::format("`{}` has no value `{}`", enumeration.name, name.text),
                spelling.advice(fmt::format("One of its values is `{}`.", enumeration.values.front())));
}

/// Null if the file sees no such constant or value of an enum.
ExpressionPtr check_global(Scope& scope, Word name) {
  const ValueEntry* entry = scope.names().values.find(*scope.module, name);
  if (entry == nullptr) return nullptr;
  const std::vector<ValueEntry*> all = scope.names().values.visible(*scope.module, name.text);
  const auto constant = std::ranges::find_if(all, [](const ValueEntry* other) { return other->constant != nullptr; });
  if (constant != all.end()) {
    RoutineEntry& routine = *(*constant)->constant;
    check_function(*scope.checker, routine, name.location);
    if (!routine.doubtful_unit.empty()) scope.doubtful_unit = routine.doubtful_unit;
    auto call = make_expression(Kind::kCall, name.location, routine.result);
    call->function = routine.function;
    return call;
  }
  if (all.size() > 1) {
    throw Mistake(name.location,
                  fmt::format("`{}` is a value of both `{}` and `{}`", name.text, all[0]->enumeration->name,
                              all[1]->enumeration->name),
                  fmt::format("Say which, as in `{}.{}`.", all[0]->enumeration->name, name.text));
  }
  return enum_value(*entry->enumeration, name.text, name.location);
}

Mistake no_such_name(const Scope& scope, Word name) {
  Spelling spelling(name.text);
  for (const Local& local : scope.locals) spelling.offer(local.name);
  if (scope.body != nullptr) offer_members(scope, *scope.body, spelling);
  if (sees_structure(scope.checker->role)) {
    for (const auto& [added, types] : scope.added) spelling.offer(added);
  }
  scope.names().values.offer(*scope.module, spelling);
  for (const std::string_view word : {"time", "pi", "true", "false", "none", "actor"}) spelling.offer(word);
  std::string advice = spelling.advice(scope.body == nullptr && scope.action != nullptr
                                           ? "An action outside a scenario gets its parts as parameters."
                                           : "Declare it, or check its spelling.");
  if (find_unit(name.text)) {
    advice =
        fmt::format("If the unit is meant, it follows a number and has no spaces inside: `1 {}`, `2 m/s`.", name.text);
  }
  if (scope.body != nullptr && find_mode(*scope.body, name.text) != nullptr) {
    advice = fmt::format("A mode is tested with `self is {}`.", name.text);
  } else if (!scope.names().routines.visible(*scope.module, name.text).empty() || find_action(scope, name) != nullptr) {
    advice = fmt::format("It is called with parentheses: `{}(...)`.", name.text);
  } else if (const Body* type = find_body(scope, name)) {
    advice = type->definition->kind == Definition::Kind::kProcess
                 ? fmt::format("A process is tested with `active({})`.", name.text)
                 : fmt::format("`{}` is a type. Name one of its instances.", name.text);
  }
  return unknown(scope, name, fmt::format("unknown name `{}`", name.text), advice);
}

ExpressionPtr check_built_in_name(const Scope& scope, Word name) {
  if (name.text == "pi") return make_number(name.location, number_type(), std::numbers::pi);
  if (name.text == "none") return make_expression(Kind::kNone, name.location, plain_type(Type::Kind::kPart));
  if (name.text == "self" && scope.body != nullptr) return make_holder(scope, Kind::kSelf, name.location);
  if (name.text == "actor") {
    auto actor = make_expression(Kind::kActor, name.location,
                                 scope.agent != nullptr ? instance_type({scope.agent}) : plain_type(Type::Kind::kPart));
    actor->variability = Variability::kVarying;
    return actor;
  }
  if (name.text == "score") {
    auto score = make_expression(Kind::kScore, name.location, number_type());
    score->variability = Variability::kVarying;
    return score;
  }
  if (name.text != "time") throw no_such_name(scope, name);
  auto time = make_expression(Kind::kTime, name.location, number_type(kTime));
  time->variability = Variability::kVarying;
  return time;
}

ExpressionPtr check_name(Scope& scope, const Step& step, const Type* expected) {
  const Word name = step.word();
  if (const Local* local = scope.find_local(name.text)) {
    if (local->failed) throw Mistake();
    auto value = make_expression(Kind::kLocal, name.location, local->type);
    value->index = local->index;
    value->variability = local->variability;
    return with_elements(scope, value, step, 0);
  }
  const Symbol* symbol = scope.body != nullptr ? find_symbol(*scope.body, name.text) : nullptr;
  if (expected != nullptr && expected->kind == Type::Kind::kEnum && step.indices.empty()) {
    const bool member_fits = symbol != nullptr && symbol->declarations.front()->progress != Progress::kBegun &&
                             type_of(*scope.checker, *symbol->declarations.front(), name.location, false).enumeration ==
                                 expected->enumeration;
    if (ExpressionPtr value = enum_value(*expected->enumeration, name.text, name.location); value && !member_fits)
      return value;
  }
  if (ExpressionPtr added = check_added(scope, symbol, step)) return added;
  if (symbol != nullptr) return check_symbols(scope, make_holder(scope, Kind::kSelf, name.location), {symbol}, step);
  const ExpressionPtr global = check_global(scope, name);
  return with_elements(scope, global ? global : check_built_in_name(scope, name), step, 0);
}

}  // namespace

ExpressionPtr check_path(Scope& scope, const Term& term, const Type* expected) {
  const Step step = last_step(term);
  if (step.head->kind == Term::Kind::kName) return check_name(scope, step, expected);
  if (step.head->kind != Term::Kind::kMember) return with_elements(scope, check_term(scope, *step.head), step, 0);
  const Term& owner = step.head->operands[0];
  if (owner.kind == Term::Kind::kName && !names_value(scope, owner.word.text)) {
    const TypeEntry* type = scope.names().types.find(*scope.module, owner.word);
    if (type != nullptr && type->enumeration != nullptr) {
      return with_elements(scope, expect_enum_value(scope, *type->enumeration, step.word(), step.extents[0]), step, 0);
    }
  }
  return check_member_of(scope, check_term(scope, owner), step);
}

ExpressionPtr check_mode_test(Scope& scope, const Term& term) {
  const ExpressionPtr subject = check_term(scope, term.operands[0]);
  const Type::Kind kind = subject->type.kind;
  const bool has_modes = kind == Type::Kind::kPart || kind == Type::Kind::kProcess;
  const bool is_reference = has_modes || kind == Type::Kind::kPort;
  if (kind == Type::Kind::kEnum || (is_reference && term.word.text == "none")) {
    const ExpressionPtr value =
        is_reference ? check_built_in_name(scope, term.word)
                     : expect_enum_value(scope, *subject->type.enumeration, term.word, term.word.location);
    auto equal = make_expression(Kind::kOperator, term.location, plain_type(Type::Kind::kBool), {subject, value});
    equal->op = Operator::kEqual;
    return equal;
  }
  if (!has_modes) {
    throw Mistake(subject->location,
                  fmt::format("`is` tests the mode of a part, but this is {}", describe(subject->type)),
                  "To compare values, write `==`.");
  }
  const std::vector<const Body*> bodies = possible_bodies(scope, subject->type);
  if (std::ranges::none_of(bodies, [&](const Body* body) { return find_mode(*body, term.word.text) != nullptr; })) {
    throw no_such_mode(scope, bodies, term.word);
  }
  auto test = make_expression(Kind::kIs, term.location, plain_type(Type::Kind::kBool), {subject});
  test->name = term.word.text;
  test->variability = std::max(test->variability, Variability::kVarying);
  return test;
}

Mistake no_such_mode(const Scope& scope, const std::vector<const Body*>& bodies, Word name) {
  Spelling spelling(name.text);
  std::set<std::string_view> modes;
  for (const Body* body : bodies) {
    if (body->incomplete) return {};
    for (const Body* ancestor : body->lineage) {
      for (const auto& [mode, way] : ancestor->modes) modes.insert(mode);
    }
  }
  std::string list;
  for (const std::string_view mode : modes) {
    spelling.offer(mode);
    list += fmt::format("{}`{}`", list.empty() ? "" : ", ", mode);
  }
  if (bodies.size() != 1)
    return unknown(scope, name, fmt::format("no part has a mode `{}`", name.text), spelling.advice());
  return unknown(scope, name, fmt::format("`{}` has no mode `{}`", bodies[0]->name.text, name.text),
                 spelling.advice(list.empty() ? "It has no modes at all." : fmt::format("Its modes are {}.", list)));
}

bool names_value(const Scope& scope, std::string_view word) {
  return scope.find_local(word) != nullptr || (scope.body != nullptr && find_symbol(*scope.body, word) != nullptr) ||
         !scope.names().values.visible(*scope.module, word).empty();
}

}  // namespace isqs::language
