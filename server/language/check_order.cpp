// Statements that give an agent its work.

#include <fmt/core.h>

#include "language/expressions.hpp"
#include "language/statements.hpp"
#include "language/types.hpp"

namespace isqs::language {
namespace {

using Kind = Statement::Kind;

/// `while true { wait until condition; job; wait until not condition }`.
Statement whenever(const ExpressionPtr& condition, Statement job) {
  const Location location = job.location;
  auto negation = make_expression(Expression::Kind::kOperator, condition->location, condition->type, {condition});
  negation->op = Operator::kNot;
  const auto wait_for = [&](ExpressionPtr awaited) {
    return Statement{.kind = Kind::kWaitUntil, .location = location, .operands = {std::move(awaited), nullptr}};
  };
  return {.kind = Kind::kWhile,
          .location = location,
          .operands = {make_number(location, condition->type, 1)},
          .blocks = {{wait_for(condition), std::move(job), wait_for(negation)}}};
}

}  // namespace

ExpressionPtr check_agent(Scope& scope, const Term& term) {
  ExpressionPtr agent = check_term(scope, term);
  if (agent->type.kind != Type::Kind::kPart || (agent->kind == Expression::Kind::kSelf && scope.in_scenario())) {
    throw Mistake(term.location, fmt::format("`{}` is not a part, so it cannot act", excerpt(term.location)),
                  "Name a part, as in `as ann { ... }` or `order ann { ... }`.");
  }
  return agent;
}

void check_order(Scope& scope, const StatementSyntax& syntax, Statement& order) {
  const ExpressionPtr agent = check_agent(scope, syntax.terms[0]);
  // The work is done later, and by itself.
  const Override no_action(scope.action, nullptr);
  const Override may_wait(scope.instant_block, {});
  const Override no_calls(scope.hoisted, nullptr);
  const Override branching(scope.branching, scope.branching + 1);
  const ExpressionPtr priority = check_as(scope, syntax.terms[1], number_type(), "a priority");
  const Override as_agent(scope.agent, agent->type.definition);
  const bool for_each = syntax.terms.size() == 4;
  Statement each{.kind = Kind::kEach, .location = syntax.location};
  if (for_each) each.iteration = check_loop(scope, syntax.terms[2]);
  ExpressionPtr condition;
  if (syntax.terms.size() > 2) {
    const Override no_draws(scope.random_allowed, false);
    condition = if_near(each.iteration, check_condition(scope, syntax.terms.back()));
    each.iteration.vicinity = nullptr;
  }
  order.operands = {agent, priority};
  order.blocks = {check_block(scope, syntax.work)};
  if (!condition) return;

  Statement job = order;
  job.operands[0] = make_expression(Expression::Kind::kActor, syntax.location, plain_type(Type::Kind::kPart));
  job.recurs = true;
  job.local = for_each ? each.iteration.local : -1;
  each.blocks = {{whenever(condition, std::move(job))}};
  order.kind = Kind::kStandingOrder;
  order.blocks = {for_each ? Block{each} : each.blocks[0]};
}

}  // namespace isqs::language
