#include <fmt/core.h>

#include "language/expressions.hpp"
#include "language/types.hpp"

namespace isqs::language {
namespace {

ExpressionPtr combined(Operator op, Location location, Type type, std::vector<ExpressionPtr> operands) {
  auto expression = make_expression(Expression::Kind::kOperator, location, std::move(type), std::move(operands));
  expression->op = op;
  return expression;
}

ExpressionPtr position_of(Scope& scope, const Term& part) {
  const Term path{
      .kind = Term::Kind::kMember, .location = part.location, .word = {"position", part.location}, .operands = {part}};
  ExpressionPtr position = check_term(scope, path);
  expect_number(*position, "the `position` that `within` goes by");
  return position;
}

}  // namespace

Iteration check_loop_within(Scope& scope, const Term& loop, const Definition& type) {
  const Override no_actions(scope.hoisted, nullptr);
  const Override no_draws(scope.random_allowed, false);
  Vicinity near{.centre = check_term(scope, loop.operands[2]), .radius = check_term(scope, loop.operands[1])};
  if (near.centre->type.kind == Type::Kind::kPart) near.centre = position_of(scope, loop.operands[2]);
  expect_number(*near.centre, "what follows `of`");
  expect_scalar(*near.radius, "the distance after `within`");

  const int local = scope.bind(loop.word.text, instance_type({&type}));
  near.position = position_of(scope, {.kind = Term::Kind::kName, .location = loop.word.location, .word = loop.word});
  const Type offset =
      unify(scope, near.position, near.centre, loop.location, "this measures a position that is {} from {}");
  Type length = offset;
  length.size = 0;
  ExpressionPtr distance =
      combined(offset.size == 0 ? Operator::kAbs : Operator::kNorm, loop.location, length,
               {combined(Operator::kSubtract, loop.location, offset, {near.position, near.centre})});
  unify(scope, distance, near.radius, loop.location, "the distance here is {}, but what follows `within` is {}");
  near.test = combined(Operator::kLessEqual, loop.location, plain_type(Type::Kind::kBool), {distance, near.radius});
  return {.local = local, .instances_of = &type, .vicinity = std::make_shared<const Vicinity>(std::move(near))};
}

ExpressionPtr if_near(const Iteration& iteration, ExpressionPtr condition) {
  if (!iteration.vicinity) return condition;
  const ExpressionPtr& test = iteration.vicinity->test;
  return condition ? combined(Operator::kAnd, test->location, test->type, {test, std::move(condition)}) : test;
}

}  // namespace isqs::language
