#include "language/constant.hpp"

#include <algorithm>
#include <cmath>

#include "language/diagnostics.hpp"

namespace isqs::language {
namespace {

constexpr int kStepsForOneConstant = 10000;
constexpr int kMaxDepth = 500;

double truth(bool value) { return value ? 1 : 0; }

std::optional<double> apply(Operator op, double x) {
  switch (op) {
    case Operator::kNegate:
      return -x;
    case Operator::kNot:
      return truth(x == 0);
    case Operator::kNoEvent:
      return x;
    case Operator::kSqrt:
      return std::sqrt(x);
    case Operator::kExp:
      return std::exp(x);
    case Operator::kLog:
      return std::log(x);
    case Operator::kSin:
      return std::sin(x);
    case Operator::kCos:
      return std::cos(x);
    case Operator::kTan:
      return std::tan(x);
    case Operator::kAsin:
      return std::asin(x);
    case Operator::kAcos:
      return std::acos(x);
    case Operator::kAtan:
      return std::atan(x);
    case Operator::kTanh:
      return std::tanh(x);
    case Operator::kAbs:
      return std::abs(x);
    case Operator::kSign:
      return truth(x > 0) - truth(x < 0);
    case Operator::kFloor:
      return std::floor(x);
    case Operator::kCeil:
      return std::ceil(x);
    default:
      return std::nullopt;
  }
}

std::optional<double> apply(Operator op, double x, double y) {
  switch (op) {
    case Operator::kAdd:
      return x + y;
    case Operator::kSubtract:
      return x - y;
    case Operator::kMultiply:
      return x * y;
    case Operator::kDivide:
      return x / y;
    case Operator::kPower:
      return std::pow(x, y);
    case Operator::kLess:
      return truth(x < y);
    case Operator::kLessEqual:
      return truth(x <= y);
    case Operator::kGreater:
      return truth(x > y);
    case Operator::kGreaterEqual:
      return truth(x >= y);
    case Operator::kMin:
      return std::min(x, y);
    case Operator::kMax:
      return std::max(x, y);
    case Operator::kAtan2:
      return std::atan2(x, y);
    case Operator::kMod:
      return x - (y * std::floor(x / y));
    default:
      return std::nullopt;
  }
}

Known known(std::optional<double> number) { return number ? Known(Constant{*number}) : std::nullopt; }

Known apply(Operator op, const std::vector<Constant>& operands) {
  if (op == Operator::kEqual || op == Operator::kNotEqual) {
    return known(truth((operands[0] == operands[1]) == (op == Operator::kEqual)));
  }
  if (op == Operator::kSize) return known(static_cast<double>(operands[0].elements.size()));
  const auto is_vector = [](const Constant& operand) { return !operand.elements.empty(); };
  if (operands.empty() || std::ranges::any_of(operands, is_vector)) return std::nullopt;
  if (op == Operator::kClamp)
    return known(std::min(std::max(operands[0].number, operands[1].number), operands[2].number));
  if (operands.size() == 1) return known(apply(op, operands[0].number));
  std::optional<double> result = operands[0].number;
  for (std::size_t i = 1; i < operands.size() && result; ++i) result = apply(op, *result, operands[i].number);
  return known(result);
}

Known element_of(const Constant& vector, double place) {
  if (!(place >= 1 && place <= static_cast<double>(vector.elements.size()))) return std::nullopt;
  return known(vector.elements[static_cast<std::size_t>(place) - 1]);
}

}  // namespace

Known Folder::fold(const Expression& expression, const Locals& locals) const {
  if (budget_.steps <= 0 || budget_.depth >= kMaxDepth) return std::nullopt;
  --budget_.steps;
  const Override depth(budget_.depth, budget_.depth + 1);
  const auto index = static_cast<std::size_t>(expression.index);
  switch (expression.kind) {
    case Expression::Kind::kNumber:
      return Constant{expression.number};
    case Expression::Kind::kText:
      return Constant{.text = expression.name};
    case Expression::Kind::kLocal:
      return index < locals.size() ? locals[index] : std::nullopt;
    case Expression::Kind::kMember:
      return reader_ ? reader_(expression) : std::nullopt;
    case Expression::Kind::kOperator:
      return fold_operator(expression, locals);
    case Expression::Kind::kAggregate:
      return fold_aggregate(expression, locals);
    case Expression::Kind::kVector:
    case Expression::Kind::kElement:
    case Expression::Kind::kCall:
      break;
    default:
      return std::nullopt;
  }
  const auto operands = fold_operands(expression, locals);
  if (!operands) return std::nullopt;
  if (expression.kind == Expression::Kind::kElement) return element_of((*operands)[0], (*operands)[1].number);
  if (expression.kind == Expression::Kind::kCall) {
    if (!expression.function->body) return std::nullopt;
    return fold(*expression.function->body, Locals(operands->begin(), operands->end()));
  }
  Constant vector;
  for (const Constant& operand : *operands) vector.elements.push_back(operand.number);
  return vector;
}

std::optional<std::vector<Constant>> Folder::fold_operands(const Expression& expression, const Locals& locals) const {
  std::vector<Constant> values;
  for (const ExpressionPtr& operand : expression.operands) {
    Known value = fold(*operand, locals);
    if (!value) return std::nullopt;
    values.push_back(std::move(*value));
  }
  return values;
}

Known Folder::fold_operator(const Expression& expression, const Locals& locals) const {
  const Operator op = expression.op;
  if (op != Operator::kIf && op != Operator::kAnd && op != Operator::kOr && op != Operator::kImplies) {
    const auto operands = fold_operands(expression, locals);
    return operands ? apply(op, *operands) : std::nullopt;
  }
  const Known first = fold(*expression.operands[0], locals);
  if (!first) return std::nullopt;
  const bool holds = first->number != 0;
  if (op == Operator::kIf) return fold(*expression.operands[holds ? 1 : 2], locals);
  if (holds == (op == Operator::kOr)) return known(truth(op != Operator::kAnd));
  return fold(*expression.operands[1], locals);
}

Known Folder::fold_aggregate(const Expression& expression, Locals locals) const {
  const Iteration& iteration = expression.iteration;
  if (iteration.instances_of != nullptr || expression.type.size != 0) return std::nullopt;
  const Known from = fold(*iteration.from, locals);
  const Known to = fold(*iteration.to, locals);
  if (!from || !to) return std::nullopt;
  const Aggregate kind = expression.aggregate;
  const bool least = kind == Aggregate::kMin || kind == Aggregate::kAll;
  const bool adds = kind == Aggregate::kSum || kind == Aggregate::kCount;
  std::optional<double> result;
  for (int step = 0; from->number + step <= to->number; ++step) {
    bind_local(locals, iteration.local, Constant{from->number + step});
    const Known wanted = expression.operands.size() > 1 ? fold(*expression.operands[1], locals) : known(1);
    if (wanted && wanted->number == 0) continue;
    const Known value = fold(*expression.operands[0], locals);
    if (!wanted || !value || kind == Aggregate::kArgmin || kind == Aggregate::kArgmax) return std::nullopt;
    const Operator op = adds ? Operator::kAdd : least ? Operator::kMin : Operator::kMax;
    result = result ? apply(op, *result, value->number) : value->number;
  }
  if (!result && (adds || expression.type.kind == Type::Kind::kBool)) result = truth(least);
  return known(result);
}

void bind_local(Folder::Locals& locals, int index, Known value) {
  const auto place = static_cast<std::size_t>(index);
  if (place >= locals.size()) locals.resize(place + 1);
  locals[place] = std::move(value);
}

Known constant_value(const Expression& expression) {
  Folder::Budget budget{kStepsForOneConstant};
  return Folder(budget, nullptr).fold(expression, {});
}

std::optional<double> constant_number(const Expression& expression) {
  const Known value = constant_value(expression);
  if (!value || !value->elements.empty()) return std::nullopt;
  return value->number;
}

}  // namespace isqs::language
