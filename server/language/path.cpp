#include "language/path.hpp"

#include <fmt/core.h>

#include "language/constant.hpp"
#include "language/declarations.hpp"
#include "language/discretion.hpp"
#include "language/expressions.hpp"
#include "language/types.hpp"

namespace isqs::language {
namespace {

using Kind = Expression::Kind;

constexpr int kMaxSubstitutions = 1000;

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

}  // namespace

Step last_step(const Term& term) {
  Step step{&term, {}, {term.location}};
  while (step.head->kind == Term::Kind::kIndex) {
    step.indices.insert(step.indices.begin(), &step.head->operands[1]);
    step.head = step.head->operands.data();
    step.extents.insert(step.extents.begin(), step.head->location);
  }
  return step;
}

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

std::vector<const Body*> possible_bodies(const Scope& scope, const Type& type) {
  std::vector<const Body*> bodies;
  bodies.reserve(type.candidates.size());
  for (const Definition* candidate : type.candidates) bodies.push_back(&scope.names().body_of(*candidate));
  if (!bodies.empty()) return bodies;
  if (type.definition != nullptr) return {&scope.names().body_of(*type.definition)};
  for (const Body& body : scope.names().bodies) {
    if (instance_type({body.definition}).kind == type.kind) bodies.push_back(&body);
  }
  return bodies;
}

void offer_members(const Scope& scope, const Body& body, Spelling& spelling) {
  if (scope.checker->diagnostics.swamped()) return;
  for (const Body* ancestor : body.lineage) {
    for (const auto& [name, symbol] : ancestor->symbols) {
      if (may_mention(scope.checker->role, symbol)) spelling.offer(name);
    }
  }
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
  member->variability =
      std::max(member->variability, variability_of(*scope.checker, symbol, *found.declaration, found.exact));
  return with_elements(scope, member, step, symbol.arity);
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

}  // namespace isqs::language
