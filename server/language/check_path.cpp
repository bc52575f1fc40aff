#include <fmt/core.h>

#include <numbers>
#include <set>

#include "language/constant.hpp"
#include "language/cursor.hpp"
#include "language/declarations.hpp"
#include "language/expressions.hpp"
#include "language/types.hpp"

namespace isqs::language {
namespace {

using Kind = Expression::Kind;

constexpr int kMaxSubstitutions = 1000;

/// A word of a path with the indices after it, which may belong to its name or to its value.
struct Step {
  const Term* head = nullptr;
  std::vector<const Term*> indices;
  std::vector<Location> extents;  ///< Of the path with no index, with one, and so on.

  Word word() const { return head->word; }
  std::vector<const Term*> first(std::size_t count) const {
    return {indices.begin(), indices.begin() + static_cast<std::ptrdiff_t>(count)};
  }
};

Step last_step(const Term& term) {
  Step step{&term, {}, {term.location}};
  while (step.head->kind == Term::Kind::kIndex) {
    step.indices.insert(step.indices.begin(), &step.head->operands[1]);
    step.head = step.head->operands.data();
    step.extents.insert(step.extents.begin(), step.head->location);
  }
  return step;
}

ExpressionPtr check_element(Scope& scope, ExpressionPtr vector, const Term& term, Location extent) {
  const int size = vector->type.size;
  if (size == 0) {
    throw Mistake(term.location,
                  fmt::format("`{}` takes no index here: it is {}", excerpt(vector->location), describe(vector->type)),
                  "Only vectors, and names that are declared with indices, take one.");
  }
  ExpressionPtr index = check_whole(scope, term, "the index of an element");
  const std::optional<double> place = constant_number(*index);
  if (place && (*place < 1 || (size > 0 && *place > size))) {
    throw Mistake(term.location, fmt::format("{} has no element {}", describe(vector->type), *place),
                  "Elements count from 1.", Reason::kOutOfRange);
  }
  Type type = vector->type;
  type.size = 0;
  return make_expression(Kind::kElement, extent, std::move(type), {std::move(vector), std::move(index)});
}

/// Applies the indices that the name itself did not take.
ExpressionPtr with_elements(Scope& scope, ExpressionPtr value, const Step& step, std::size_t taken) {
  for (std::size_t i = taken; i < step.indices.size(); ++i) {
    value = check_element(scope, std::move(value), *step.indices[i], step.extents[i + 1]);
  }
  return value;
}

std::shared_ptr<Expression> make_member(Scope& scope, ExpressionPtr owner, const Step& step, std::size_t arity,
                                        Type type) {
  std::vector<ExpressionPtr> operands = {std::move(owner)};
  for (const Term* index : step.first(arity)) operands.push_back(check_index(scope, *index));
  auto member = make_expression(Kind::kMember, step.extents[arity], std::move(type), std::move(operands));
  member->name = step.word().text;
  return member;
}

/// What a step means in one body.
struct Match {
  Declaration* declaration = nullptr;
  Definitions types;   ///< Of a part or port.
  bool exact = false;  ///< No other declaration could be meant.
};

Match match(const Scope& scope, const Symbol& symbol, const Step& step) {
  const Word name = step.word();
  if (step.indices.size() < symbol.arity) {
    throw Mistake(step.extents.back(),
                  fmt::format("`{}` needs {}", name.text,
                              symbol.arity == 1 ? "an index" : fmt::format("{} indices", symbol.arity)),
                  fmt::format("It is declared at {}.", position(symbol.declarations.front()->member->location)),
                  Reason::kUnknownName);
  }
  // An indexed value that refers to its neighbours takes its type from one that does not.
  Match result{symbol.declarations.front(), symbol.types};
  if (result.declaration->progress == Progress::kBegun) {
    const auto other = std::ranges::find_if(
        symbol.declarations, [](const Declaration* declaration) { return declaration->progress != Progress::kBegun; });
    if (other != symbol.declarations.end()) result.declaration = *other;
  }
  const std::optional<std::string> key = literal_indices(step.first(symbol.arity));
  if (!key) return result;
  const auto found = symbol.by_indices.find(*key);
  if (found == symbol.by_indices.end()) {
    if (symbol.has_computed) return {result.declaration, symbol.computed_types};
    throw unknown(scope, {name.text, step.extents[symbol.arity]}, fmt::format("there is no `{}{}`", name.text, *key),
                  fmt::format("Write the indices as they are declared, as at {}.",
                              position(result.declaration->member->location)));
  }
  result = {found->second.front(), {}, found->second.size() == 1};
  if (symbol.types.empty()) return result;
  for (const Declaration* declaration : found->second) {
    if (declaration->member->type.definition != nullptr) result.types.push_back(declaration->member->type.definition);
  }
  return result;
}

Variability variability_of(const Symbol& symbol, const Declaration& declaration) {
  switch (declaration.member->kind) {
    case Member::Kind::kParameter:
    case Member::Kind::kPart:
    case Member::Kind::kPort:
      return Variability::kParameter;
    case Member::Kind::kInput:
    case Member::Kind::kFault:
    case Member::Kind::kDiscrete:
      return Variability::kVarying;
    case Member::Kind::kLet:
    case Member::Kind::kSensor:
      break;
    default:
      return Variability::kSolved;
  }
  const bool switches = declaration.in_mode || (symbol.arity == 0 && symbol.declarations.size() > 1);
  const Variability least = switches ? Variability::kVarying : Variability::kParameter;
  return declaration.progress == Progress::kDone ? std::max(least, declaration.variability) : least;
}

/// A process that has not started has no members, so its `when` gets their definitions in their place.
ExpressionPtr check_before_start(Scope& scope, const Declaration& declaration, const Step& step) {
  const Member& member = *declaration.member;
  const bool defined = member.kind == Member::Kind::kLet || member.kind == Member::Kind::kSensor ||
                       member.kind == Member::Kind::kParameter;
  if (!defined || !member.sole || !declaration.branches.empty() || !member.value) {
    throw Mistake(step.word().location,
                  fmt::format("`{}` does not exist until the process has started", member.name.word),
                  "Its `when` may name its participants, parameters and lets. Its `until` may name anything.");
  }
  if (declaration.progress != Progress::kDone) throw Mistake();
  if (++scope.substitutions > kMaxSubstitutions)
    throw Mistake(step.word().location, "this condition names too many of the process's own values");
  const Override participants_only(scope.locals, member_scope(*scope.checker, *scope.body).locals);
  const ExpressionPtr value = check_as(scope, *declaration.syntax->declared.value, member.type, "this");
  auto typed = std::make_shared<Expression>(*value);
  typed->type = member.type;
  return with_elements(scope, typed, step, 0);
}

ExpressionPtr check_symbols(Scope& scope, const ExpressionPtr& owner, const std::vector<const Symbol*>& symbols,
                            const Step& step) {
  const Symbol& symbol = *symbols.front();
  Match found = match(scope, symbol, step);
  const Declaration& declaration = *found.declaration;
  Type type =
      type_of(*scope.checker, *found.declaration, step.word().location, found.exact && owner->kind == Kind::kSelf);
  if (!found.types.empty()) {
    for (const Symbol* other : std::span(symbols).subspan(1)) {
      if (other->declarations.front()->member->kind != declaration.member->kind) continue;
      found.types.insert(found.types.end(), other->types.begin(), other->types.end());
    }
    type = instance_type(found.types);
  }
  if (scope.before_start && owner->kind == Kind::kSelf) return check_before_start(scope, declaration, step);
  if (!declaration.doubtful_unit.empty()) scope.doubtful_unit = declaration.doubtful_unit;
  auto member = make_member(scope, owner, step, symbol.arity, std::move(type));
  member->declaration = declaration.member.get();
  member->variability = std::max(member->variability, variability_of(symbol, declaration));
  return with_elements(scope, member, step, symbol.arity);
}

std::vector<const Body*> possible_bodies(const Scope& scope, const Type& type) {
  std::vector<const Body*> bodies;
  for (const Definition* candidate : type.candidates) bodies.push_back(&scope.names().body_of(*candidate));
  if (!bodies.empty()) return bodies;
  if (type.definition != nullptr) return {&scope.names().body_of(*type.definition)};
  for (const Body& body : scope.names().bodies) {
    if (instance_type({body.definition}).kind == type.kind) bodies.push_back(&body);
  }
  return bodies;
}

void offer_members(const Scope& scope, const Body& body, Spelling& spelling) {
  if (scope.checker->diagnostics.full()) return;
  for (const Body* ancestor : body.lineage) {
    for (const auto& [name, symbol] : ancestor->symbols) spelling.offer(name);
  }
}

Mistake no_member(const Scope& scope, const std::vector<const Body*>& bodies, Word name) {
  Spelling spelling(name.text);
  std::string advice;
  for (const Body* body : bodies) {
    if (body->incomplete) return {};
    offer_members(scope, *body, spelling);
    if (find_mode(*body, name.text) != nullptr) advice = fmt::format("A mode is tested with `part is {}`.", name.text);
  }
  if (advice.empty()) advice = spelling.advice();
  if (bodies.size() != 1) {
    return unknown(scope, name, fmt::format("nothing that this can be has a member `{}`", name.text), advice);
  }
  if (advice.empty()) advice = fmt::format("Its members are declared at {}.", position(bodies[0]->name.location));
  return unknown(scope, name, fmt::format("`{}` has no member `{}`", bodies[0]->name.text, name.text), advice);
}

ExpressionPtr check_member_of(Scope& scope, const ExpressionPtr& owner, const Step& step) {
  const Type::Kind kind = owner->type.kind;
  if (owner->kind == Kind::kNone ||
      (kind != Type::Kind::kPart && kind != Type::Kind::kPort && kind != Type::Kind::kProcess)) {
    throw Mistake(
        step.word().location, fmt::format("`{}` has no members", excerpt(owner->location)),
        owner->type.size != 0 ? "An element of a vector is written `v[1]`." : "Only parts, ports and processes do.",
        Reason::kUnknownName);
  }
  const std::vector<const Body*> bodies = possible_bodies(scope, owner->type);
  std::vector<const Symbol*> symbols;
  for (const Body* body : bodies) {
    if (const Symbol* symbol = find_symbol(*body, step.word().text)) symbols.push_back(symbol);
    for (const Parameter& participant : body->definition->participants) {
      if (participant.name != step.word().text) continue;
      if (participant.type.definition == nullptr) throw Mistake();
      return with_elements(scope, make_member(scope, owner, step, 0, participant.type), step, 0);
    }
  }
  if (symbols.empty()) throw no_member(scope, bodies, step.word());
  return check_symbols(scope, owner, symbols, step);
}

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
  if (name.text == "actor") return not_supported(name.location, "`actor`");
  Spelling spelling(name.text);
  for (const Local& local : scope.locals) spelling.offer(local.name);
  if (scope.body != nullptr) offer_members(scope, *scope.body, spelling);
  for (const auto& [added, types] : scope.added) spelling.offer(added);
  scope.names().values.offer(*scope.module, spelling);
  for (const std::string_view word : {"time", "pi", "true", "false", "none"}) spelling.offer(word);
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

/// The steps of `motor.stage[2].gain`.
std::vector<Step> split_path(const Term& path) {
  std::vector<Step> steps = {last_step(path)};
  while (steps.front().head->kind == Term::Kind::kMember)
    steps.insert(steps.begin(), last_step(steps.front().head->operands[0]));
  if (steps.front().head->kind != Term::Kind::kName) throw Mistake(path.location, "only a member can be set here");
  return steps;
}

Argument check_argument(Scope& scope, const Body& type, const Term& term, bool statement) {
  Argument argument{.location = term.location};
  ExpressionPtr target = make_expression(Kind::kScenario, term.location, instance_type({type.definition}));
  for (const Step& step : split_path(term.operands[0])) {
    if (!argument.path.empty() && target->declaration->kind != Member::Kind::kPart) {
      throw Mistake(target->location, fmt::format("`{}` is not a sub-part, so nothing in it can be set", target->name));
    }
    target = check_member_of(scope, target, step);
    if (target->kind != Kind::kMember)
      throw Mistake(target->location, "a vector is set as a whole, as in `v = [1 m, 0]`");
    argument.path.push_back({target->name, {target->operands.begin() + 1, target->operands.end()}});
  }
  const Member& member = *target->declaration;
  if (member.kind > Member::Kind::kDiscrete) {
    throw Mistake(target->location,
                  fmt::format("`{}` is {}, which an argument cannot set", target->name, describe(member.kind)),
                  "Arguments set parameters, inputs, faults and start values.", Reason::kNotAssignable);
  }
  const Override random(scope.random_allowed, true);
  argument.value = check_as(scope, term.operands[1], target->type, fmt::format("`{}`", excerpt(target->location)));
  if (!statement) expect_fixed(scope, *argument.value, member, false);
  return argument;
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
  if (kind == Type::Kind::kEnum || (has_modes && term.word.text == "none")) {
    const ExpressionPtr value =
        has_modes ? check_built_in_name(scope, term.word)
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

bool check_arguments(Scope& scope, const Body& type, const std::vector<Term>& terms, bool statement,
                     std::vector<Argument>& arguments) {
  bool sound = true;
  std::set<std::string_view> paths;
  for (const Term& term : terms) {
    sound &= scope.checker->diagnostics.attempt([&] {
      const Location path = term.operands[0].location;
      if (!paths.insert(source_text(path)).second) {
        throw Mistake(path, fmt::format("`{}` is set twice", excerpt(path)), "Keep only one.");
      }
      arguments.push_back(check_argument(scope, type, term, statement));
    });
  }
  return sound;
}

std::vector<ExpressionPtr> check_ports(Scope& scope, std::span<const Term> terms, Location location) {
  if (terms.size() < 2) throw Mistake(location, "`connect` needs two or more ports", "Write `connect a, b`.");
  std::vector<ExpressionPtr> ports;
  std::set<std::string_view> named;
  for (const Term& term : terms) {
    const ExpressionPtr port = check_term(scope, term);
    if (port->type.kind != Type::Kind::kPort) {
      throw Mistake(
          term.location,
          fmt::format("only ports can be connected, and `{}` is {}", excerpt(term.location), describe(port->type)),
          port->type.kind == Type::Kind::kPart ? "Name one of its ports after a dot."
                                               : "Values are tied by an equation.",
          Reason::kImpossibleConnection);
    }
    ports.push_back(port);
    const Expression& first = *ports.front();
    if (first.type.definition != nullptr && port->type.definition != nullptr &&
        first.type.definition != port->type.definition) {
      throw Mistake(location,
                    fmt::format("`{}` is {}, and cannot be joined to `{}`, {}", excerpt(first.location),
                                describe(first.type), excerpt(term.location), describe(port->type)),
                    "Only ports of one connector can be joined. Put a part between them that has a port of each.",
                    Reason::kImpossibleConnection);
    }
    named.insert(source_text(term.location));
  }
  if (named.size() == 1) {
    throw Mistake(location, "this connects a port to itself", "Name two different ports.",
                  Reason::kImpossibleConnection);
  }
  return ports;
}

bool names_value(const Scope& scope, std::string_view word) {
  return scope.find_local(word) != nullptr || (scope.body != nullptr && find_symbol(*scope.body, word) != nullptr) ||
         !scope.names().values.visible(*scope.module, word).empty();
}

}  // namespace isqs::language
