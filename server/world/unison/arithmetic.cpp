// Operators and built-in functions, each in the steps that `operators.cpp` takes.

#include <algorithm>

#include "world/evaluator.hpp"
#include "world/unison/reckoner.hpp"

namespace isqs::unison {

Bundle Reckoner::operation(const Expression& expression, Locals& locals) {
  const std::vector<ExpressionPtr>& operands = expression.operands;
  switch (expression.op) {
    case Operator::kIf:
      return choice(expression, locals);
    case Operator::kNot:
    case Operator::kAnd:
    case Operator::kOr:
    case Operator::kImplies:
      return logic(expression, locals);
    case Operator::kEqual:
    case Operator::kNotEqual:
    case Operator::kLess:
    case Operator::kLessEqual:
    case Operator::kGreater:
    case Operator::kGreaterEqual:
      return comparison(expression, locals);
    case Operator::kPre:
    case Operator::kNoEvent: {
      bool& flag = expression.op == Operator::kPre ? before_instant_ : no_event_;
      const bool outer = std::exchange(flag, true);
      const Bundle value = evaluate(*operands[0], locals);
      flag = outer;
      return value;
    }
    case Operator::kRandom:
      return draw();
    case Operator::kSize:
      return Column{static_cast<double>(evaluate(*operands[0], locals).size())};
    case Operator::kPresent: {
      const Column parts = evaluate(*operands[0], locals).scalar;
      if (before_instant_) throw Unfit{};
      const auto truth = [this](double part) { return is_present(world_, entity_of(world_, part)) ? 1.0 : 0.0; };
      if (parts.is_uniform()) return Column{truth(parts.number)};
      auto* truths = space_.take<double>(parts.level->count);
      for (int lane = 0; lane < parts.level->count; ++lane)
        truths[lane] = parts[lane] > 0 && parts[lane] < 0x1p53 ? truth(parts[lane]) : 0;
      return Column{.level = parts.level, .numbers = truths};
    }
    case Operator::kMin:
    case Operator::kMax: {
      Bundle result = evaluate(*operands[0], locals);
      for (const ExpressionPtr& operand : std::span(operands).subspan(1))
        result = elementwise(plain_op(expression.op), result, evaluate(*operand, locals));
      return result;
    }
    default:
      break;
  }
  if (expression.op == Operator::kDer || expression.op > Operator::kTable) throw Unfit{};
  const auto operand = [&](std::size_t i) { return i < operands.size() ? evaluate(*operands[i], locals) : Bundle(); };
  const Bundle a = operand(0);
  const Bundle b = operand(1);
  return arithmetic(expression.op, a, b, operand(2));
}

Bundle Reckoner::choice(const Expression& expression, Locals& locals) {
  Column condition = evaluate(*expression.operands[0], locals).scalar;
  condition.motion = Motion::kStill;
  std::optional<Bundle> then;
  std::optional<Bundle> otherwise;
  where(condition, [&] { then = evaluate(*expression.operands[1], locals); });
  where(negated(condition), [&] { otherwise = evaluate(*expression.operands[2], locals); });
  if (!then || !otherwise) return then ? *then : otherwise.value_or(Bundle());
  if (!then->is_vector && !otherwise->is_vector) return apply(Op::kSelect, condition, then->scalar, otherwise->scalar);
  if (then->is_vector && otherwise->is_vector && then->size() != otherwise->size()) throw Unfit{};
  const std::span<Column> chosen = columns((then->is_vector ? then : otherwise)->size());
  for (int i = 0; i < std::ssize(chosen); ++i) chosen[i] = apply(Op::kSelect, condition, (*then)[i], (*otherwise)[i]);
  return Bundle(chosen);
}

Column Reckoner::logic(const Expression& expression, Locals& locals) {
  Column first = evaluate(*expression.operands[0], locals).scalar;
  if (expression.op == Operator::kNot) return negated(first);
  first.motion = Motion::kStill;
  if (expression.op == Operator::kImplies) first = negated(first);
  const bool is_and = expression.op == Operator::kAnd;
  Column result = first;
  where(is_and ? first : negated(first), [&] {
    const Column second = evaluate(*expression.operands[1], locals).scalar;
    result = first.is_uniform() ? second
             : is_and           ? apply(Op::kSelect, first, second, first)
                                : apply(Op::kSelect, first, first, second);
  });
  return result;
}

// Where the sides of a comparison move and are all but equal, it goes by their headings, which are not known here.
Column Reckoner::settled(Column value, const Column& left, const Column& right) {
  if (value.motion == Motion::kStill || no_event_) return value;
  if (value.motion == Motion::kSolved) throw Unfit{};
  const Column size = apply(Op::kAdd, apply(Op::kAbs, left), apply(Op::kAbs, right));
  const Column gap = apply(Op::kAbs, apply(Op::kSubtract, left, right));
  give_up_where(apply(Op::kLessEqual, gap, apply(Op::kMultiply, size, {32 * kEpsilon})));
  value.motion = Motion::kStill;
  return value;
}

Column Reckoner::comparison(const Expression& expression, Locals& locals) {
  const Bundle left = evaluate(*expression.operands[0], locals);
  const Bundle right = evaluate(*expression.operands[1], locals);
  const auto below = [this](const Column& a, const Column& b) { return settled(apply(Op::kLess, a, b), a, b); };
  switch (expression.op) {
    case Operator::kLess:
      return below(left.scalar, right.scalar);
    case Operator::kGreater:
      return below(right.scalar, left.scalar);
    case Operator::kLessEqual:
      return negated(below(right.scalar, left.scalar));
    case Operator::kGreaterEqual:
      return negated(below(left.scalar, right.scalar));
    default:
      break;
  }
  if (left.is_vector && right.is_vector && left.size() != right.size()) throw Unfit{};
  Column equal{1};
  for (int i = 0; i < std::max(left.size(), right.size()); ++i) {
    const Column same = expression.operands[0]->type.kind >= Type::Kind::kBool
                            ? apply(Op::kEqual, left[i], right[i])
                            : apply(Op::kEqual, apply(Op::kSign, apply(Op::kSubtract, left[i], right[i])), {0});
    equal = i == 0 ? settled(same, left[i], right[i]) : apply(Op::kMultiply, equal, settled(same, left[i], right[i]));
  }
  return expression.op == Operator::kEqual ? equal : negated(equal);
}

Column Reckoner::floor(const Column& value) {
  const Column below = apply(Op::kFloor, value);
  if (value.motion == Motion::kStill) return below;
  return settled(below, value, apply(Op::kFloor, apply(Op::kAdd, value, {0.5})));
}

Bundle Reckoner::elementwise(Op op, const Bundle& a, const Bundle& b) {
  if (!a.is_vector && !b.is_vector) return apply(op, a.scalar, b.scalar);
  if (a.is_vector && b.is_vector && a.size() != b.size()) throw Unfit{};
  const std::span<Column> results = columns(a.is_vector ? a.size() : b.size());
  for (int i = 0; i < std::ssize(results); ++i) results[i] = apply(op, a[i], b[i]);
  return Bundle(results);
}

Column Reckoner::dot(const Bundle& a, const Bundle& b) {
  const Bundle products = elementwise(Op::kMultiply, a, b);
  if (!products.is_vector) return products.scalar;
  const std::span<Column> terms = products.elements;
  for (std::size_t width = 1; width < terms.size(); width *= 2) {
    for (std::size_t i = 0; i + width < terms.size(); i += 2 * width)
      terms[i] = apply(Op::kAdd, terms[i], terms[i + width]);
  }
  return terms.empty() ? Column{} : terms.front();
}

Bundle Reckoner::cross(const Bundle& a, const Bundle& b) {
  if (a.size() != b.size() || a.size() < 2 || a.size() > 3) throw Unfit{};
  const auto minor = [&](int i, int j) {
    return apply(Op::kSubtract, apply(Op::kMultiply, a[i], b[j]), apply(Op::kMultiply, a[j], b[i]));
  };
  if (a.size() == 2) return minor(0, 1);
  const std::span<Column> product = columns(3);
  for (int i = 0; i < 3; ++i) product[i] = minor((i + 1) % 3, (i + 2) % 3);
  return Bundle(product);
}

Column Reckoner::table(const Column& x, const Bundle& xs, const Bundle& ys) {
  if (xs.size() != ys.size() || xs.size() == 0) throw Unfit{};
  Column result = ys[0];
  for (int i = 1; i < xs.size(); ++i) {
    const Column width = apply(Op::kSubtract, xs[i], xs[i - 1]);
    expect_nowhere(apply(Op::kLess, width, {0}));
    const Column share = apply(Op::kDivide, apply(Op::kSubtract, x, xs[i - 1]), width);
    const Column rise = apply(Op::kMultiply, share, apply(Op::kSubtract, ys[i], ys[i - 1]));
    const Column from_here = apply(Op::kSelect, apply(Op::kLess, x, xs[i]), apply(Op::kAdd, ys[i - 1], rise), ys[i]);
    result = apply(Op::kSelect, apply(Op::kLess, x, xs[i - 1]), result, from_here);
  }
  return result;
}

Bundle Reckoner::arithmetic(Operator op, const Bundle& a, const Bundle& b, const Bundle& c) {
  switch (op) {
    case Operator::kSign:
      return settled(apply(Op::kSign, a.scalar), a.scalar, {0});
    case Operator::kFloor:
      return floor(a.scalar);
    case Operator::kCeil:
      return apply(Op::kSubtract, {0}, floor(apply(Op::kNegate, a.scalar)));
    case Operator::kMod:
      return apply(Op::kSubtract, a.scalar,
                   apply(Op::kMultiply, b.scalar, floor(apply(Op::kDivide, a.scalar, b.scalar))));
    case Operator::kClamp:
      return elementwise(Op::kMin, elementwise(Op::kMax, a, b), c);
    case Operator::kDot:
      return dot(a, b);
    case Operator::kNorm:
      return apply(Op::kSqrt, dot(a, a));
    case Operator::kCross:
      return cross(a, b);
    case Operator::kTable:
      return table(a.scalar, b, c);
    case Operator::kPower:
      // A graph takes a power by other steps.
      if (a.scalar.motion != Motion::kStill) throw Unfit{};
      [[fallthrough]];
    default:
      return elementwise(plain_op(op), a, b);
  }
}

}  // namespace isqs::unison
