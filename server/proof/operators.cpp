// The operators and built-in functions of a valuation. What is not linear but stays the same as time passes, such as
// the product of two parameters that are varied, becomes a new variable between bounds.

#include <algorithm>
#include <cmath>

#include "language/property.hpp"
#include "proof/equations.hpp"
#include "proof/valuation.hpp"
#include "world/choices.hpp"

namespace isqs::proof {
namespace {

constexpr int kMostCases = 64;
constexpr int kHighestPower = 8;
constexpr const char* kNotLinear = "is not linear";

Quantity operator-(const Quantity& a, const Quantity& b) { return {a.form - b.form, a.moving || b.moving}; }
Quantity operator+(const Quantity& a, const Quantity& b) { return {a.form + b.form, a.moving || b.moving}; }
Quantity operator-(const Quantity& a) { return {-a.form, a.moving}; }

int plain_side(Path& path, const Form& value, int tie) {
  if (tie == 0) return path.sign(value);
  return path.holds(tie > 0 ? at_least(value, 0) : above(value, 0)) ? 1 : -1;
}

/// What the simulator makes of a built-in function on numbers.
Rational compute(const World& world, Expression call, const std::vector<Rational>& arguments) {
  call.operands.clear();
  for (const Rational& argument : arguments) {
    call.operands.push_back(std::make_shared<const Expression>(Expression{.number = argument.to_double()}));
  }
  try {
    Frame frame;
    return Rational::meant_by(Evaluator(world, 0).number(call, frame));
  } catch (const Failure&) {
    refuse(call.location, "may have no value");
  }
}

}  // namespace

Quantities Valuation::operation(const Expression& expression, Context& context) {
  const Operator op = expression.op;
  if (op >= Operator::kNot && op <= Operator::kIf) return logic(expression, context);
  if (op == Operator::kOpen || op == Operator::kRandom) return {draw(expression, context)};
  std::vector<Quantities> operands;
  std::size_t size = 1;
  for (const ExpressionPtr& operand : expression.operands) {
    operands.push_back(evaluate(*operand, context));
    size = std::max(size, operands.back().size());
  }
  if (op == Operator::kSize) return {{static_cast<int>(size)}};
  if (op == Operator::kTable) return {table(operands, expression.location)};
  if (std::ranges::any_of(operands, [&](const Quantities& one) { return one.size() != 1 && one.size() != size; })) {
    refuse(expression.location, "has vectors of two sizes");
  }
  if (op >= Operator::kEqual && op <= Operator::kGreaterEqual) {
    return {{comparison(expression, operands[0], operands[1]) ? 1 : 0}};
  }
  Quantities results;
  for (std::size_t i = 0; i < size; ++i) {
    std::vector<Quantity> scalars;
    scalars.reserve(operands.size());
    for (const Quantities& operand : operands) scalars.push_back(element(operand, i));
    const Quantity result = scalar_operation(expression, scalars);
    if (op == Operator::kDot && i > 0) {
      results.front() = results.front() + result;
    } else {
      results.push_back(result);
    }
  }
  return results;
}

Quantity Valuation::scalar_operation(const Expression& expression, const std::vector<Quantity>& operands) {
  const Location location = expression.location;
  const Quantity x = operands.empty() ? Quantity() : operands.front();
  switch (expression.op) {
    case Operator::kNegate:
      return -x;
    case Operator::kAdd:
      return x + operands[1];
    case Operator::kSubtract:
      return x - operands[1];
    case Operator::kMultiply:
    case Operator::kDot:
      return product(x, operands[1], location);
    case Operator::kDivide:
      return quotient(x, operands[1], location);
    case Operator::kPower:
      return power(expression, x, operands[1]);
    case Operator::kDer:
      return derivative(x, location);
    case Operator::kAbs:
      return extreme(x, -x, 1, location);
    case Operator::kSign:
      return {side(x, location)};
    case Operator::kMin:
    case Operator::kMax: {
      Quantity best = x;
      for (const Quantity& other : std::span(operands).subspan(1))
        best = extreme(best, other, expression.op == Operator::kMin ? -1 : 1, location);
      return best;
    }
    case Operator::kClamp:
      return extreme(extreme(x, operands[1], 1, location), operands[2], -1, location);
    case Operator::kFloor:
      return floor(x, location);
    case Operator::kCeil:
      return -floor(-x, location);
    case Operator::kMod:
      return x - product(operands[1], floor(quotient(x, operands[1], location), location), location);
    case Operator::kPresent: {
      const int found = entity_of(automaton_.world(), x.form.constant().to_double());
      return {found != kNone && moment_.is_present(found) ? 1 : 0};
    }
    default:
      if ((expression.op >= Operator::kSqrt && expression.op <= Operator::kTanh) || expression.op == Operator::kAtan2) {
        return function(expression, operands);
      }
      refuse(location, expression.op == Operator::kNorm ? kNotLinear : "is not something that proofs follow");
  }
}

Quantities Valuation::logic(const Expression& expression, Context& context) {
  const bool first = holds(*expression.operands[0], context);
  if (differences_ && expression.op != Operator::kNot && expression.type.kind == Type::Kind::kBool) {
    const bool is_if = expression.op == Operator::kIf;
    if (is_if || first == (expression.op == Operator::kOr))
      survey(*expression.operands[is_if && first ? 2 : 1], context);
  }
  if (expression.op == Operator::kNot) return {{first ? 0 : 1}};
  if (expression.op == Operator::kIf) return evaluate(*expression.operands[first ? 1 : 2], context);
  if (first != (expression.op == Operator::kOr)) return evaluate(*expression.operands[1], context);
  return {{expression.op == Operator::kAnd ? 0 : 1}};
}

void Valuation::survey(const Expression& expression, Context& context) try {
  if (!has_temporal(expression)) {
    evaluate(expression, context);
    return;
  }
  for (const ExpressionPtr& operand : expression.operands) survey(*operand, context);
} catch (const Absent&) {
  return;
}

Differences Valuation::differences(const Expression& formula) {
  Context context;
  differences_.emplace();
  survey(formula, context);
  return *std::exchange(differences_, std::nullopt);
}

bool Valuation::comparison(const Expression& expression, const Quantities& left, const Quantities& right) {
  const Operator op = expression.op;
  for (std::size_t i = 0; differences_ && i < std::max(left.size(), right.size()); ++i)
    (*differences_)[&expression].push_back(element(left, i).form - element(right, i).form);
  if (op != Operator::kEqual && op != Operator::kNotEqual) {
    const int tie = op == Operator::kLess || op == Operator::kGreaterEqual ? 1 : -1;
    const int found = side(left.front() - right.front(), expression.location, tie);
    return ((found == 0 ? tie : found) < 0) == (op == Operator::kLess || op == Operator::kLessEqual);
  }
  bool equal = true;
  for (std::size_t i = 0; equal && i < std::max(left.size(), right.size()); ++i) {
    const Quantity difference = element(left, i) - element(right, i);
    // To a statement, a value that is passing through is equal.
    const bool passes = purpose_ == Purpose::kStatement;
    equal = side(passes ? Quantity{moment_.value_of(difference.form)} : difference, expression.location) == 0;
  }
  return equal == (op == Operator::kEqual);
}

int Valuation::side(const Quantity& difference, Location location, int tie) {
  tainted_ = tainted_ || difference.moving;
  if (purpose_ == Purpose::kProbe && tainted_) return 0;
  if (unknowns_ != nullptr) unknowns_->expect_known(difference.form);
  const Form value = moment_.value_of(difference.form);
  if (moment_.drifts(value)) refuse(location, "compares a rate that is left open");
  if (!difference.moving || purpose_ == Purpose::kPoint) return plain_side(path_, value, tie);
  if (purpose_ == Purpose::kEquation) return unknowns_->side(difference.form, path_.sign(value));
  // After a change to the states, a comparison that is watched already may still have its old side.
  const bool is_stale = !moment_.assigned.empty() && !moment_.is_starting();
  if (purpose_ == Purpose::kGuess) {
    const int plain = path_.sign(value);
    return is_stale || (plain == 0 && !moment_.is_starting()) ? path_.pick(3) - 1 : plain;
  }
  if (purpose_ == Purpose::kStatement && is_stale && path_.sign(value) == 0 && path_.pick(2) == 1) return 0;
  return side_in_motion(difference, value, tie);
}

int Valuation::side_in_motion(const Quantity& difference, const Form& value, int tie) {
  const Form rate = moment_.rate_of(difference.form);
  const auto [low, high] = moment_.interval(rate);
  if (low == 0 && high == 0) return plain_side(path_, value, tie);
  int found = plain_side(path_, value, low && low->sign() > 0 ? 1 : high && high->sign() < 0 ? -1 : 0);
  if (found == 0) found = moment_.heading(rate);
  watches_.push_back({difference.form, value, rate, found});
  return found;
}

// A kink ends a flow as a comparison does, but does not make a condition wait for solved values.
Quantity Valuation::extreme(const Quantity& a, const Quantity& b, int sense, Location location) {
  const bool moving = a.moving || b.moving;
  if (purpose_ == Purpose::kProbe && moving) return {a.form, true};
  const bool tainted = tainted_;
  const bool plainly = purpose_ == Purpose::kStatement || purpose_ == Purpose::kGuess;
  const int found = side(plainly ? Quantity{moment_.value_of(a.form - b.form)} : a - b, location, sense);
  tainted_ = tainted;
  return {found == -sense ? b.form : a.form, moving};
}

Quantity Valuation::floor(const Quantity& quantity, Location location) {
  tainted_ = tainted_ || quantity.moving;
  if (purpose_ == Purpose::kProbe && tainted_) return {1};
  if (unknowns_ != nullptr) unknowns_->expect_known(quantity.form);
  const std::optional<Rational> low = path_.bounds(moment_.value_of(quantity.form)).low;
  for (int i = 0; low && i < kMostCases; ++i) {
    const Rational next = low->floor() + i;
    if (side(quantity - Quantity{next}, location, 1) < 0) return {next - 1};
  }
  refuse(location, "has too many values");
}

std::optional<Rational> Valuation::fixed(const Quantity& quantity) {
  if (quantity.form.is_constant()) return quantity.form.constant();
  if (quantity.form.terms().front().first < 0 || moment_.drifts(quantity.form)) return std::nullopt;
  return path_.constant(quantity.form);
}

Interval Valuation::bounds_of(const Quantity& quantity, Location location) {
  if (unknowns_ != nullptr) unknowns_->expect_known(quantity.form);
  if (!quantity.form.is_constant() && quantity.form.terms().front().first < 0) refuse(location, kNotLinear);
  Interval interval = moment_.drifts(quantity.form) ? moment_.interval(quantity.form) : path_.bounds(quantity.form);
  if (!interval.is_bounded()) refuse(location, kNotLinear);
  if (!moment_.drifts(quantity.form)) path_.relax(quantity.form);
  return interval;
}

// The same operation has the same result throughout a step.
Form Valuation::relaxed(const std::vector<Form>& key, const std::vector<Rational>& corners) {
  const auto [known, is_new] = moment_.relaxations.try_emplace(key);
  if (!is_new) return known->second;
  const auto [low, high] = std::ranges::minmax(corners);
  known->second = path_.fresh_between(low, high);
  if (low != high && std::ranges::any_of(key, [this](const Form& form) { return moment_.drifts(form); })) {
    moment_.drifting[known->second.terms().front().first] = -1;
    moment_.intervals[known->second.terms().front().first] = {low, high};
  }
  return known->second;
}

Quantity Valuation::product(const Quantity& a, const Quantity& b, Location location) {
  const bool moving = a.moving || b.moving;
  if (a.form.is_constant()) return {b.form * a.form.constant(), moving};
  if (const std::optional<Rational> factor = fixed(b)) return {a.form * *factor, moving};
  if (const std::optional<Rational> factor = fixed(a)) return {b.form * *factor, moving};
  if (purpose_ == Purpose::kProbe && moving) return {a.form, true};
  if (unknowns_ != nullptr) {
    if (const std::optional<Form> scaled = unknowns_->scale(a.form, b.form, location)) return {*scaled, true};
    unknowns_->expect_known(a.form);
    unknowns_->expect_known(b.form);
  }
  const Interval x = bounds_of(a, location);
  const Interval y = bounds_of(b, location);
  const Form result =
      relaxed({0, a.form, b.form}, {*x.low * *y.low, *x.low * *y.high, *x.high * *y.low, *x.high * *y.high});
  if (moment_.drifts(result)) return {result, moving};
  // McCormick's envelope.
  const auto plane = [&](const Rational& at_a, const Rational& at_b) {
    return a.form * at_b + b.form * at_a - at_a * at_b;
  };
  path_.assume(at_least(result, plane(*x.low, *y.low)));
  path_.assume(at_least(result, plane(*x.high, *y.high)));
  path_.assume(at_least(plane(*x.low, *y.high), result));
  path_.assume(at_least(plane(*x.high, *y.low), result));
  return {result, moving};
}

Quantity Valuation::quotient(const Quantity& a, const Quantity& b, Location location) {
  if (purpose_ == Purpose::kProbe && (tainted_ || b.moving)) return {a.form, a.moving || b.moving};
  const std::optional<Rational> divisor = fixed(b);
  const Interval range = divisor ? Interval{divisor, divisor} : bounds_of(b, location);
  if (range.low->sign() * range.high->sign() <= 0) refuse(location, "may divide by zero");
  return product(a, {divisor ? 1 / *divisor : relaxed({1, b.form}, {1 / *range.low, 1 / *range.high}), b.moving},
                 location);
}

Quantity Valuation::power(const Expression& expression, const Quantity& base, const Quantity& exponent) {
  const std::optional<Rational> times = fixed(exponent);
  if (!times || !times->is_whole() || abs(*times) > kHighestPower) return function(expression, {base, exponent});
  Quantity result{1};
  for (int i = 0; i < abs(*times); ++i) result = product(result, base, expression.location);
  return times->sign() < 0 ? quotient({1}, result, expression.location) : result;
}

Quantity Valuation::function(const Expression& expression, const std::vector<Quantity>& arguments) {
  const bool moving = std::ranges::any_of(arguments, &Quantity::moving);
  if (purpose_ == Purpose::kProbe && (tainted_ || moving)) return {1, moving};
  std::vector<Rational> numbers;
  for (const Quantity& argument : arguments) {
    if (unknowns_ != nullptr) unknowns_->expect_known(argument.form);
    if (const std::optional<Rational> number = fixed(argument)) numbers.push_back(*number);
  }
  if (numbers.size() == arguments.size()) return {compute(automaton_.world(), expression, numbers), moving};
  const Operator op = expression.op;
  const bool rises = op == Operator::kSqrt || op == Operator::kExp || op == Operator::kLog || op == Operator::kAtan ||
                     op == Operator::kTanh;
  if (!rises) refuse(expression.location, kNotLinear);
  const Interval range = bounds_of(arguments.front(), expression.location);
  const Rational low = compute(automaton_.world(), expression, {*range.low});
  const Rational high = compute(automaton_.world(), expression, {*range.high});
  const Rational rounding = Rational::meant_by(1e-12);
  return {
      relaxed({static_cast<int>(op), arguments.front().form}, {low - abs(low) * rounding, high + abs(high) * rounding}),
      moving};
}

Quantity Valuation::table(const std::vector<Quantities>& operands, Location location) {
  const Quantity& x = operands[0].front();
  const Quantities& xs = operands[1];
  const Quantities& ys = operands[2];
  if (xs.size() != ys.size()) refuse(location, "has vectors of two sizes");
  const bool tainted = tainted_;
  std::size_t above = 0;
  while (above < xs.size() && side(x - xs[above], location, 1) >= 0) ++above;
  tainted_ = tainted;
  if (above == 0 || above == xs.size()) return {(above == 0 ? ys.front() : ys.back()).form, x.moving};
  const Quantity slope = quotient(ys[above] - ys[above - 1], xs[above] - xs[above - 1], location);
  return ys[above - 1] + product(slope, x - xs[above - 1], location);
}

Quantity Valuation::derivative(const Quantity& quantity, Location location) {
  if (unknowns_ != nullptr) return {unknowns_->derivative(quantity.form, location), quantity.moving};
  const Form rate = moment_.rate_of(quantity.form);
  if (moment_.drifts(rate)) refuse(location, "reads a rate that is left open");
  return {rate, quantity.moving};
}

Quantity Valuation::draw(const Expression& expression, Context& context) {
  if (purpose_ != Purpose::kStatement) refuse(expression.location, "is drawn again and again");
  const bool is_random = expression.op == Operator::kRandom;
  const Form low = is_random ? 0 : number(*expression.operands[0], context);
  const Form high = is_random ? 1 : number(*expression.operands[1], context);
  if (!path_.holds(at_least(high, low))) refuse(expression.location, "may be empty");
  Form value;
  if (expression.type.kind == Type::Kind::kInt) {
    const std::optional<Rational> width = path_.constant(high - low);
    if (!width || *width >= kMostCases) refuse(expression.location, "has too many values");
    value = low + path_.pick(static_cast<int>(width->to_double()) + 1);
  } else {
    value = path_.fresh_between(low, high);
  }
  const std::string name = choice_name(automaton_.world(), context.self, is_random ? "random" : expression.name);
  path_.note({Path::Note::Kind::kDraw, 0, name, value});
  return {value};
}

}  // namespace isqs::proof
