#include "language/types.hpp"

#include <fmt/core.h>

#include <cmath>

#include "language/constant.hpp"
#include "language/expressions.hpp"

namespace isqs::language {
namespace {

using Kind = Type::Kind;

constexpr int kMaxVectorSize = 10000;

bool is_instance(const Type& type) {
  return type.kind == Kind::kPart || type.kind == Kind::kPort || type.kind == Kind::kProcess;
}

bool is_zero(const Expression& value) {
  return value.kind == Expression::Kind::kNumber && value.number == 0 && value.type.any_dimension;
}

bool is_none(const Expression& value) { return value.kind == Expression::Kind::kNone; }

ExpressionPtr zeros(const ExpressionPtr& zero, int size) {
  Type type = zero->type;
  type.size = size;
  return make_expression(Expression::Kind::kVector, zero->location, type,
                         std::vector<ExpressionPtr>(static_cast<std::size_t>(size), zero));
}

bool same_size(int a, int b) { return a == b || (a != 0 && b != 0 && (a == kOpenSize || b == kOpenSize)); }

bool dimensions_fit(const Type& a, const Type& b) {
  return a.any_dimension || b.any_dimension || same_dimension(a.dimension, b.dimension);
}

Definitions possible_types(const Type& type) {
  if (!type.candidates.empty() || type.definition == nullptr) return type.candidates;
  return {type.definition};
}

bool instance_fits(const Type& value, const Type& place) {
  const Definitions possible = possible_types(value);
  return value.kind == place.kind &&
         (possible.empty() || place.definition == nullptr ||
          std::ranges::any_of(possible, [&](const Definition* type) { return extends(*type, *place.definition); }));
}

std::string dimension_advice(const Scope& scope, const Expression& value, const Type& wanted) {
  if (!scope.doubtful_unit.empty()) {
    return fmt::format(
        "`{0}` was read as a unit. If the name `{0}` is meant, put spaces around the operator before it.",
        scope.doubtful_unit);
  }
  if (!is_numeric(value.type) || !is_numeric(wanted) || dimensions_fit(value.type, wanted)) return {};
  if (value.kind == Expression::Kind::kNumber && is_dimensionless(value.type.dimension)) {
    return fmt::format("Give the number a unit, as in `{} {}`.", value.number, wanted.unit.text);
  }
  const Dimension factor = product(wanted.dimension, value.type.dimension, -1);
  if (same_dimension(factor, {-2, 1, -2})) return "A head becomes a pressure when multiplied by density and gravity.";
  return fmt::format("A factor in {} would make `{}` fit.", si_unit(factor), excerpt(value.location));
}

Type shared_number_type(const Type& a, const Type& b) {
  Type type = number_type(a.any_dimension ? b.dimension : a.dimension, a.size == kOpenSize ? b.size : a.size);
  if (a.kind == Kind::kInt && b.kind == Kind::kInt) type.kind = Kind::kInt;
  type.any_dimension = a.any_dimension && b.any_dimension;
  type.has_real = a.has_real || b.has_real;
  return type;
}

Type shared_instance_type(const Expression& a, const Expression& b) {
  if (is_none(a) || is_none(b)) return is_none(a) ? b.type : a.type;
  Definitions types = possible_types(a.type);
  const Definitions others = possible_types(b.type);
  if (types.empty() || others.empty()) return plain_type(a.type.kind);
  types.insert(types.end(), others.begin(), others.end());
  return instance_type(types);
}

Type named_type(const Scope& scope, const TypeSyntax& syntax, bool prefer_unit) {
  const Word word{syntax.word, syntax.location};
  const TypeEntry* entry = prefer_unit && syntax.unit ? nullptr : scope.names().types.find(*scope.module, word);
  if (entry != nullptr && entry->body != nullptr) return instance_type({entry->body->definition});
  if (entry != nullptr) return {.kind = Kind::kEnum, .enumeration = entry->enumeration};
  if (syntax.unit) return {.dimension = syntax.unit->scale.dimension, .unit = shown_unit(*syntax.unit)};
  if (word.text == "Real") return real_type();
  if (word.text == "Int") return plain_type(Kind::kInt);
  if (word.text == "Bool") return plain_type(Kind::kBool);
  if (word.text == "Text") return plain_type(Kind::kText);
  if (word.text == "Part") return plain_type(Kind::kPart);
  Spelling spelling(word.text);
  scope.names().types.offer(*scope.module, spelling);
  for (const std::string_view name : {"Real", "Int", "Bool", "Text", "Part"}) spelling.offer(name);
  std::string advice = unit_advice(word.text);
  if (advice.empty()) advice = "A type is a unit, `Int`, `Bool`, `Text`, `Real`, an enum, or a part or connector.";
  throw unknown(scope, word, fmt::format("`{}` is neither a unit nor a type", word.text), spelling.advice(advice));
}

int vector_size(Scope& scope, const Term& term) {
  const std::optional<double> size = constant_number(*check_whole(scope, term, "the size of a vector"));
  if (!size || *size < 1 || *size > kMaxVectorSize || *size != std::round(*size)) {
    throw Mistake(term.location, fmt::format("the size of a vector must be a constant from 1 to {}", kMaxVectorSize),
                  "For a size that a parameter decides, declare indexed names in a `for`.");
  }
  return static_cast<int>(*size);
}

}  // namespace

Type number_type(const Dimension& dimension, int size) {
  return {.dimension = dimension, .unit = {si_unit(dimension)}, .size = size};
}

Type real_type() { return {.any_dimension = true, .has_real = true}; }

Type instance_type(const Definitions& candidates) {
  Type type{.kind = Kind::kPart};
  for (const Definition* candidate : candidates) {
    if (std::ranges::find(type.candidates, candidate) == type.candidates.end()) type.candidates.push_back(candidate);
  }
  const Definition& first = *candidates.front();
  if (first.kind == Definition::Kind::kConnector) type.kind = Kind::kPort;
  if (first.kind == Definition::Kind::kProcess) type.kind = Kind::kProcess;
  if (type.candidates.size() == 1) {
    type.definition = &first;
    type.candidates.clear();
    return type;
  }
  const auto shared = std::ranges::find_if(first.ancestors, [&](const Definition* base) {
    return std::ranges::all_of(candidates, [&](const Definition* candidate) { return extends(*candidate, *base); });
  });
  if (shared != first.ancestors.end()) type.definition = *shared;
  return type;
}

bool extends(const Definition& derived, const Definition& base) {
  return std::ranges::find(derived.ancestors, &base) != derived.ancestors.end();
}

std::string describe(const Type& type) {
  switch (type.kind) {
    case Kind::kBool:
      return "a condition (Bool)";
    case Kind::kText:
      return "a text";
    case Kind::kEnum:
      return fmt::format("a value of `{}`", type.enumeration->name);
    case Kind::kPart:
      return type.definition != nullptr ? fmt::format("a part of type `{}`", type.definition->name) : "a part";
    case Kind::kPort:
      return type.definition != nullptr ? fmt::format("a port of type `{}`", type.definition->name) : "a port";
    case Kind::kProcess:
      return type.definition != nullptr ? fmt::format("a process of type `{}`", type.definition->name) : "a process";
    case Kind::kInt:
    case Kind::kNumber:
      break;
  }
  if (type.size != 0) {
    const std::string unit = type.any_dimension ? "" : si_unit(type.dimension);
    return fmt::format("a vector{}{}", type.size > 0 ? fmt::format(" of {}", type.size) : "",
                       unit.empty() ? "" : " in " + unit);
  }
  if (type.kind == Kind::kInt) return "a whole number (Int)";
  return type.any_dimension ? "a number" : describe(type.dimension);
}

Type inferred_type(const Expression& value) {
  if (is_none(value))
    throw Mistake(value.location, "`none` does not tell a type", "Name it, as in `seal: Seal = none`.");
  Type type = value.type;
  if (type.kind != Kind::kNumber) return type;
  type.any_dimension = type.has_real && (type.any_dimension || is_dimensionless(type.dimension));
  type.has_real = type.any_dimension;
  const bool literal = value.kind == Expression::Kind::kNumber || value.kind == Expression::Kind::kVector;
  if (!literal) type.unit = {si_unit(type.dimension)};
  return type;
}

Type resolve_type(Scope& scope, const TypeSyntax& syntax, bool prefer_unit) {
  Type type = named_type(scope, syntax, prefer_unit);
  if (!syntax.vector) return type;
  if (!is_numeric(type)) {
    throw Mistake(syntax.location, "a vector holds only numbers",
                  "For several of these, declare indexed names in a `for`.");
  }
  type.size = syntax.size ? vector_size(scope, *syntax.size) : kOpenSize;
  return type;
}

std::shared_ptr<Expression> make_expression(Expression::Kind kind, Location location, Type type,
                                            std::vector<ExpressionPtr> operands) {
  auto expression = std::make_shared<Expression>();
  expression->kind = kind;
  expression->location = location;
  expression->type = std::move(type);
  expression->operands = std::move(operands);
  for (const ExpressionPtr& operand : expression->operands) {
    expression->variability = std::max(expression->variability, operand->variability);
  }
  return expression;
}

ExpressionPtr make_number(Location location, Type type, double number) {
  auto expression = make_expression(Expression::Kind::kNumber, location, std::move(type));
  expression->number = number;
  return expression;
}

ExpressionPtr convert(const Scope& scope, ExpressionPtr value, const Type& type, std::string_view what) {
  if (is_zero(*value) && type.size > 0) return zeros(value, type.size);
  const Type& given = value->type;
  bool fits = given.kind == type.kind && given.enumeration == type.enumeration;
  if (is_numeric(type)) fits = is_numeric(given) && same_size(given.size, type.size) && dimensions_fit(given, type);
  if (is_instance(type)) fits = is_none(*value) || instance_fits(given, type);
  if (!fits) {
    const bool condition = type.kind == Kind::kBool && is_numeric(given);
    throw Mistake(
        value->location, fmt::format("{} must be {}, but this is {}", what, describe(type), describe(given)),
        condition ? "Write `true`, `false`, or a comparison such as `x > 0`." : dimension_advice(scope, *value, type));
  }
  if (type.kind == Kind::kInt && value->kind == Expression::Kind::kNumber &&
      value->number != std::round(value->number)) {
    throw Mistake(value->location, fmt::format("{} must be a whole number, but this is {}", what, value->number),
                  "Round it with `floor` or `ceil`.", Reason::kOutOfRange);
  }
  return value;
}

Type unify(const Scope& scope, ExpressionPtr& a, ExpressionPtr& b, Location location, std::string_view problem) {
  if (is_zero(*a) && b->type.size > 0) a = zeros(a, b->type.size);
  if (is_zero(*b) && a->type.size > 0) b = zeros(b, a->type.size);
  const Type& first = a->type;
  const Type& second = b->type;
  const bool same_kind = first.kind == second.kind && first.enumeration == second.enumeration;
  if (is_numeric(first) && is_numeric(second)) {
    if (same_size(first.size, second.size) && dimensions_fit(first, second)) return shared_number_type(first, second);
  } else if (is_instance(first) && is_instance(second)) {
    if (same_kind || is_none(*a) || is_none(*b)) return shared_instance_type(*a, *b);
  } else if (same_kind) {
    return first;
  }
  const bool first_is_bare = a->kind == Expression::Kind::kNumber && is_dimensionless(first.dimension);
  throw Mistake(location, fmt::format(fmt::runtime(problem), describe(first), describe(second)),
                first_is_bare ? dimension_advice(scope, *a, second) : dimension_advice(scope, *b, first));
}

void expect_number(const Expression& value, std::string_view what) {
  if (is_numeric(value.type)) return;
  throw Mistake(value.location, fmt::format("{} must be a number, but this is {}", what, describe(value.type)),
                value.type.kind == Kind::kBool ? "Turn a condition into a number with `if c then 1 else 0`."
                : is_instance(value.type)      ? "Name one of its values after a dot."
                                               : "");
}

void expect_scalar(const Expression& value, std::string_view what) {
  expect_number(value, what);
  if (value.type.size == 0) return;
  throw Mistake(value.location, fmt::format("{} must be a single number, but this is {}", what, describe(value.type)),
                "Take an element, as in `v[1]`, or its `norm`.");
}

void expect_kind(const Expression& value, Type::Kind kind, std::string_view what) {
  if (value.type.kind == kind) return;
  const bool needs_port = kind == Kind::kPort && value.type.kind == Kind::kPart;
  throw Mistake(value.location,
                fmt::format("{} must be {}, but this is {}", what, describe(plain_type(kind)), describe(value.type)),
                needs_port ? "Name one of its ports after a dot." : "");
}

}  // namespace isqs::language
