#include "environment/glance.hpp"

#include <algorithm>

#include "world/observe.hpp"

namespace isqs {
namespace {

/// An evaluator bounds the work of all that it reads.
constexpr int kReadsOfOneEvaluator = 64;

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

Glance::Glance(const World& world, const Role* role) : world_(world), frame_(frame_of(world, role)) {}

std::optional<Value> Glance::read(const Expression& expression, Frame& frame) {
  if (reads_++ % kReadsOfOneEvaluator == 0) evaluator_.emplace(world_, world_.time);
  try {
    return evaluator_->numbers(expression, frame);
  } catch (const Failure&) {
    // It may have been left in the middle of a `pre` or a `noEvent`.
    reads_ = 0;
    return std::nullopt;
  }
}

bool is_structural(const Expression& expression) {
  return is_structural_itself(expression) &&
         std::ranges::all_of(expression.operands, [](const ExpressionPtr& operand) { return is_structural(*operand); });
}

}  // namespace isqs
