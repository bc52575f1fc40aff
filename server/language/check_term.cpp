#include <fmt/core.h>

#include <cmath>

#include "language/constant.hpp"
#include "language/expressions.hpp"
#include "language/types.hpp"

namespace isqs::language {
namespace {

using Kind = Expression::Kind;

ExpressionPtr operation(const Term& term, Type type, std::vector<ExpressionPtr> operands) {
  auto expression = make_expression(Kind::kOperator, term.location, std::move(type), std::move(operands));
  expression->op = term.op;
  return expression;
}

void note_doubtful_unit(Scope& scope, const WrittenUnit& unit) {
  for (std::size_t i = 1; i < unit.symbols.size(); ++i) {
    if (unit.symbols[i] == "g" || names_value(scope, unit.symbols[i])) scope.doubtful_unit = unit.symbols[i];
  }
}

ExpressionPtr check_number(Scope& scope, const Term& term) {
  if (!term.unit) return make_number(term.location, {.any_dimension = term.number == 0}, term.number);
  note_doubtful_unit(scope, *term.unit);
  const double value = to_si(term.number, term.unit->scale);
  if (!std::isfinite(value))
    throw Mistake(term.location, "this number is too large", "Numbers reach about 1e308 in SI.");
  return make_number(term.location, {.dimension = term.unit->scale.dimension, .unit = shown_unit(*term.unit)}, value);
}

ExpressionPtr check_vector(Scope& scope, const Term& term) {
  std::vector<ExpressionPtr> elements;
  ExpressionPtr typical;
  bool has_real = false;
  for (const Term& operand : term.operands) {
    ExpressionPtr element = check_term(scope, operand);
    expect_scalar(*element, "an element of a vector");
    if (!typical || typical->type.any_dimension) typical = element;
    has_real |= unify(scope, typical, element, operand.location, "this vector mixes {} with {}").has_real;
    elements.push_back(std::move(element));
  }
  Type type = typical->type;
  type.kind = Type::Kind::kNumber;
  type.has_real = has_real;
  type.size = static_cast<int>(elements.size());
  return make_expression(Kind::kVector, term.location, type, std::move(elements));
}

bool has_offset(const Term& term) {
  return term.kind == Term::Kind::kNumber && term.unit && term.unit->scale.offset != 0;
}

/// Whether a sum so far is one reading on a scale with an offset, perhaps with differences added.
bool is_reading(const Term& term) {
  if (term.kind != Term::Kind::kOperator) return has_offset(term);
  if (term.op == Operator::kAdd) return is_reading(term.operands[0]) || has_offset(term.operands[1]);
  return false;
}

ExpressionPtr check_sum(Scope& scope, const Term& term) {
  ExpressionPtr left = check_term(scope, term.operands[0]);
  ExpressionPtr right = check_term(scope, term.operands[1]);
  const bool adds = term.op == Operator::kAdd;
  expect_number(*left, "a term of a sum");
  expect_number(*right, "a term of a sum");
  Type type = unify(scope, left, right, term.location, adds ? "this adds {1} to {0}" : "this subtracts {1} from {0}");
  if (adds && has_offset(term.operands[1]) && is_reading(term.operands[0])) {
    throw Mistake(term.location, "this adds two values that each count from an offset",
                  "Write the difference in a unit with no offset, as in `20 degC + 5 K` or `2 barg + 1 bar`.");
  }
  return operation(term, std::move(type), {left, right});
}

ExpressionPtr check_product(Scope& scope, const Term& term) {
  const ExpressionPtr left = check_term(scope, term.operands[0]);
  const ExpressionPtr right = check_term(scope, term.operands[1]);
  const Type& a = left->type;
  const Type& b = right->type;
  const bool divides = term.op == Operator::kDivide;
  expect_number(*left, "a factor");
  expect_number(*right, divides ? "a divisor" : "a factor");
  if (divides) expect_scalar(*right, "a divisor");
  if (a.size != 0 && b.size != 0) {
    throw Mistake(term.location, "this multiplies two vectors", "Write `dot(a, b)` or `cross(a, b)`.");
  }
  const bool has_real = a.has_real || b.has_real;
  const bool any = has_real || a.any_dimension || b.any_dimension;
  Type type =
      number_type(has_real ? Dimension{} : product(a.dimension, b.dimension, divides ? -1 : 1), a.size + b.size);
  type.any_dimension = any;
  type.has_real = has_real;
  if (!divides && a.kind == Type::Kind::kInt && b.kind == Type::Kind::kInt) type.kind = Type::Kind::kInt;
  return operation(term, std::move(type), {left, right});
}

ExpressionPtr check_power(Scope& scope, const Term& term) {
  const ExpressionPtr base = check_term(scope, term.operands[0]);
  const ExpressionPtr exponent = check_term(scope, term.operands[1]);
  expect_scalar(*base, "the base of a power");
  expect_scalar(*exponent, "an exponent");
  if (!exponent->type.any_dimension && !is_dimensionless(exponent->type.dimension)) {
    throw Mistake(exponent->location,
                  fmt::format("an exponent must be a pure number, but this is {}", describe(exponent->type)),
                  "A unit binds to the number right before it: write `1e3 Pa`, and not `10^3 Pa`.");
  }
  if (base->type.has_real || exponent->type.has_real) return operation(term, real_type(), {base, exponent});
  if (is_dimensionless(base->type.dimension)) return operation(term, number_type(), {base, exponent});
  const std::optional<double> power = constant_number(*exponent);
  if (!power || !std::isfinite(*power)) {
    throw Mistake(exponent->location, fmt::format("a power of {} needs a constant exponent", describe(base->type)),
                  fmt::format("Make the base a pure number first, as in `(x / 1 {})^e`.", base->type.unit.text));
  }
  return operation(term, number_type(product({}, base->type.dimension, *power)), {base, exponent});
}

/// Checks two terms that must agree, each telling the other which enum it means.
std::pair<ExpressionPtr, ExpressionPtr> check_pair(Scope& scope, const Term& first, const Term& second,
                                                   const Type* expected) {
  if (expected == nullptr && first.kind == Term::Kind::kName &&
      scope.names().values.visible(*scope.module, first.word.text).size() > 1) {
    ExpressionPtr later = check_term(scope, second);
    return {check_term(scope, first, &later->type), later};
  }
  ExpressionPtr earlier = check_term(scope, first, expected);
  return {earlier, check_term(scope, second, &earlier->type)};
}

ExpressionPtr check_comparison(Scope& scope, const Term& term) {
  auto [left, right] = check_pair(scope, term.operands[0], term.operands[1], nullptr);
  if (term.op != Operator::kEqual && term.op != Operator::kNotEqual) {
    expect_scalar(*left, "what is ordered");
    expect_scalar(*right, "what is ordered");
  }
  unify(scope, left, right, term.location, "this compares {} with {}");
  return operation(term, plain_type(Type::Kind::kBool), {left, right});
}

ExpressionPtr check_logic(Scope& scope, const Term& term) {
  std::vector<ExpressionPtr> operands = {check_condition(scope, term.operands[0])};
  const Override no_actions(scope.hoisted, nullptr);
  if (term.operands.size() > 1) operands.push_back(check_condition(scope, term.operands[1]));
  return operation(term, plain_type(Type::Kind::kBool), std::move(operands));
}

ExpressionPtr check_choice(Scope& scope, const Term& term, const Type* expected) {
  const ExpressionPtr condition = check_condition(scope, term.operands[0]);
  const Override no_actions(scope.hoisted, nullptr);
  auto [then, otherwise] = check_pair(scope, term.operands[1], term.operands[2], expected);
  Type type = unify(scope, then, otherwise, term.location, "this chooses between {} and {}");
  return operation(term, std::move(type), {condition, then, otherwise});
}

ExpressionPtr check_negation(Scope& scope, const Term& term) {
  const ExpressionPtr operand = check_term(scope, term.operands[0]);
  expect_number(*operand, "what is negated");
  Type type = operand->type;
  type.unit = {si_unit(type.dimension)};
  return operation(term, std::move(type), {operand});
}

ExpressionPtr open_choice(const Term& term, Type type, std::vector<ExpressionPtr> operands) {
  auto choice = make_expression(Kind::kOperator, term.location, std::move(type), std::move(operands));
  choice->op = term.op;
  choice->name = term.text;
  choice->number = term.number;
  choice->variability = std::max(choice->variability, Variability::kParameter);
  return choice;
}

ExpressionPtr check_open(Scope& scope, const Term& term, const Type* expected) {
  if (!scope.random_allowed) {
    throw Mistake(term.location, "a range can stand for a value only in statements, start values, `after` and `every`",
                  "Name it with a parameter, as in `parameter delay = 1..2 s`.");
  }
  ExpressionPtr low = check_term(scope, term.operands[0]);
  ExpressionPtr high = check_term(scope, term.operands[1]);
  expect_scalar(*low, "the start of a range");
  expect_scalar(*high, "the end of a range");
  Type type = unify(scope, low, high, term.location, "this range goes from {} to {}");
  const std::optional<double> least = constant_number(*low);
  const std::optional<double> most = constant_number(*high);
  if (least && most && *least > *most)
    throw Mistake(term.location, "this range is empty", "Write the lower bound first.");
  type.kind = Type::Kind::kNumber;
  if (expected != nullptr && expected->kind == Type::Kind::kInt) {
    type = plain_type(Type::Kind::kInt);
    low = convert(scope, low, type, "the start of a range");
    high = convert(scope, high, type, "the end of a range");
  }
  return open_choice(term, std::move(type), {low, high});
}

ExpressionPtr check_operator(Scope& scope, const Term& term, const Type* expected) {
  switch (term.op) {
    case Operator::kNegate:
      return check_negation(scope, term);
    case Operator::kAdd:
    case Operator::kSubtract:
      return check_sum(scope, term);
    case Operator::kMultiply:
    case Operator::kDivide:
      return check_product(scope, term);
    case Operator::kPower:
      return check_power(scope, term);
    case Operator::kNot:
    case Operator::kAnd:
    case Operator::kOr:
    case Operator::kImplies:
      return check_logic(scope, term);
    case Operator::kIf:
      return check_choice(scope, term, expected);
    case Operator::kOpen:
      return check_open(scope, term, expected);
    case Operator::kPause:
      return open_choice(term, number_type(kTime), {});
    default:
      return check_comparison(scope, term);
  }
}

ExpressionPtr check_text(const Term& term) {
  auto text = make_expression(Kind::kText, term.location, plain_type(Type::Kind::kText));
  text->name = term.text;
  return text;
}

const Definition* check_instances(const Scope& scope, const Term& term) {
  const Body* body = term.kind == Term::Kind::kName ? find_body(scope, term.word) : nullptr;
  if (body != nullptr) return body->definition;
  constexpr const char* kForms = "A loop runs over a type, as in `t in Tank`, or a range, as in `i in 1..n`.";
  if (term.kind != Term::Kind::kName) throw Mistake(term.location, "a loop cannot run over this", kForms);
  Spelling spelling(term.word.text);
  scope.names().types.offer(*scope.module, spelling);
  throw unknown(scope, term.word, fmt::format("`{}` is not a part, connector or process", term.word.text),
                spelling.advice(kForms));
}

}  // namespace

ExpressionPtr check_term(Scope& scope, const Term& term, const Type* expected) {
  const auto level = descend(*scope.checker, term.location);
  switch (term.kind) {
    case Term::Kind::kNumber:
      return check_number(scope, term);
    case Term::Kind::kBool:
      return make_number(term.location, plain_type(Type::Kind::kBool), term.number);
    case Term::Kind::kText:
      return check_text(term);
    case Term::Kind::kName:
    case Term::Kind::kMember:
    case Term::Kind::kIndex:
      return check_path(scope, term, expected);
    case Term::Kind::kVector:
      return check_vector(scope, term);
    case Term::Kind::kOperator:
      return check_operator(scope, term, expected);
    case Term::Kind::kIs:
      return check_mode_test(scope, term);
    case Term::Kind::kCall:
      return check_call(scope, term);
    case Term::Kind::kAggregate:
      return check_aggregate(scope, term);
    case Term::Kind::kNamed:
    case Term::Kind::kLoop:
      break;
  }
  throw Mistake(term.location, "an argument cannot be named here", "To compare, write `==`.");
}

ExpressionPtr check_as(Scope& scope, const Term& term, const Type& type, std::string_view what) {
  return convert(scope, check_term(scope, term, &type), type, what);
}

ExpressionPtr check_condition(Scope& scope, const Term& term) {
  ExpressionPtr condition = check_term(scope, term);
  if (condition->type.kind == Type::Kind::kBool) return condition;
  throw Mistake(term.location, fmt::format("a condition is needed here, but this is {}", describe(condition->type)),
                "Write a comparison, such as `x > 0`.");
}

ExpressionPtr check_whole(Scope& scope, const Term& term, std::string_view what) {
  return check_as(scope, term, plain_type(Type::Kind::kInt), what);
}

ExpressionPtr check_duration(Scope& scope, const Term& term) {
  return check_as(scope, term, number_type(kTime), "a duration");
}

ExpressionPtr check_index(Scope& scope, const Term& term) {
  ExpressionPtr index = check_term(scope, term);
  if (index->type.kind == Type::Kind::kText) return index;
  return convert(scope, std::move(index), plain_type(Type::Kind::kInt), "an index that is not a text");
}

Iteration check_loop(Scope& scope, const Term& loop) {
  Iteration iteration;
  if (loop.operands.size() != 2) {
    iteration.instances_of = check_instances(scope, loop.operands[0]);
    if (loop.operands.size() > 2) return check_loop_within(scope, loop, *iteration.instances_of);
    iteration.local = scope.bind(loop.word.text, instance_type({iteration.instances_of}));
    return iteration;
  }
  iteration.from = check_whole(scope, loop.operands[0], "the start of a range");
  iteration.to = check_whole(scope, loop.operands[1], "the end of a range");
  iteration.local = scope.bind(loop.word.text, plain_type(Type::Kind::kInt),
                               std::max(iteration.from->variability, iteration.to->variability));
  return iteration;
}

Unit shown_unit(const WrittenUnit& unit) {
  Scale difference = unit.scale;
  difference.offset = 0;
  return {std::string(unit.text), to_si(1, difference), unit.scale.offset};
}

}  // namespace isqs::language
