#include "environment/glance.hpp"

#include <algorithm>
#include <cmath>

#include "world/observe.hpp"

namespace isqs {
namespace {

bool is_structural_itself(const Expression& expression) {
  using Kind = Expression::Kind;
  const Operator op = expression.op;
  switch (expression.kind) {
    case Kind::kNumber:
    case Kind::kText:
    case Kind::kSelf:
    case Kind::kScenario:
    case Kind::kActive:
      return true;
    case Kind::kIs:
      return expression.operands[0]->type.kind == Type::Kind::kPart;
    case Kind::kMember:
      return expression.declaration != nullptr && (expression.declaration->kind == Member::Kind::kPart ||
                                                   expression.declaration->kind == Member::Kind::kPort);
    case Kind::kOperator:
      return op == Operator::kNot || op == Operator::kAnd || op == Operator::kOr || op == Operator::kPresent ||
             op == Operator::kLoose || op == Operator::kConnected;
    default:
      return false;
  }
}

}  // namespace

Glance::Glance(const World& world, const Role* role) : frame_(frame_of(world, role)), evaluator_(world, world.time) {}

std::optional<Value> Glance::read(const Expression& expression, Frame& frame) {
  try {
    return evaluator_.numbers(expression, frame);
  } catch (const Failure&) {
    return std::nullopt;
  }
}

std::optional<Value> Glance::formula(const Expression& expression, Frame& frame) {
  try {
    return evaluator_.evaluate(expression, frame);
  } catch (const Failure&) {
    return std::nullopt;
  }
}

std::optional<Value> Glance::work_out(Value formula, Gauge& gauge) {
  for (Term& term : formula.terms()) {
    if (!term.is_number()) term = {gauge.value(evaluator_.cells(), term.node)};
    if (!std::isfinite(term.number)) return std::nullopt;
  }
  return formula;
}

bool Glance::has_lasted(Gauge& gauge) {
  const CellGraph& cells = evaluator_.cells();
  return std::ranges::all_of(evaluator_.comparisons(), [&](const Evaluator::Comparison& made) {
    return gauge.side(cells, made.difference, 0, gauge.value(cells, made.size)) == made.side;
  });
}

bool is_structural(const Expression& expression) {
  return is_structural_itself(expression) &&
         std::ranges::all_of(expression.operands, [](const ExpressionPtr& operand) { return is_structural(*operand); });
}

}  // namespace isqs
