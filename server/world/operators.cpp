// The evaluator's operators and built-in functions.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/derivative.hpp"
#include "world/choices.hpp"
#include "world/evaluator.hpp"
#include "world/wiring.hpp"

namespace isqs {
namespace {

// A function that calls itself needs its conditions decided, or it would never end.
constexpr int kCallsLeftOpen = 4;

double draw(World& world, Evaluator& evaluator, const Expression& choice, Frame& frame) {
  if (choice.op == Operator::kRandom) return draw_between(world, frame.self, "random", 0, 1);
  if (choice.op == Operator::kPause) return draw_pause(world, frame.self, choice.name, choice.number);
  const double low = evaluator.number(*choice.operands[0], frame);
  const double high = evaluator.number(*choice.operands[1], frame);
  if (low > high) {
    throw Failure(Reason::kOutOfRange, choice.location, fmt::format("this range, from {} to {}, is empty", low, high));
  }
  return draw_between(world, frame.self, choice.name, low, high, choice.type.kind == Type::Kind::kInt);
}

}  // namespace

Op plain_op(Operator op) {
  switch (op) {
    case Operator::kNegate:
      return Op::kNegate;
    case Operator::kAdd:
      return Op::kAdd;
    case Operator::kSubtract:
      return Op::kSubtract;
    case Operator::kMultiply:
      return Op::kMultiply;
    case Operator::kDivide:
      return Op::kDivide;
    case Operator::kPower:
      return Op::kPower;
    case Operator::kSqrt:
      return Op::kSqrt;
    case Operator::kExp:
      return Op::kExp;
    case Operator::kLog:
      return Op::kLog;
    case Operator::kSin:
      return Op::kSin;
    case Operator::kCos:
      return Op::kCos;
    case Operator::kTan:
      return Op::kTan;
    case Operator::kAsin:
      return Op::kAsin;
    case Operator::kAcos:
      return Op::kAcos;
    case Operator::kAtan:
      return Op::kAtan;
    case Operator::kTanh:
      return Op::kTanh;
    case Operator::kAbs:
      return Op::kAbs;
    case Operator::kAtan2:
      return Op::kAtan2;
    case Operator::kMin:
      return Op::kMin;
    default:
      return Op::kMax;
  }
}

Term Evaluator::apply(Op op, Term a, Term b, Term c) {
  if (a.is_number() && b.is_number() && c.is_number()) return {compute(op, a.number, b.number, c.number)};
  const NodeId first = node(a);
  const NodeId second = arity(op) > 1 ? node(b) : first;
  return term(cells_.graph.apply(op, first, second, arity(op) > 2 ? node(c) : first));
}

Term Evaluator::sum(std::vector<Term> terms) {
  if (terms.empty()) return {0};
  for (std::size_t width = 1; width < terms.size(); width *= 2) {
    for (std::size_t i = 0; i + width < terms.size(); i += 2 * width)
      terms[i] = apply(Op::kAdd, terms[i], terms[i + width]);
  }
  return terms.front();
}

Value Evaluator::operation(const Expression& expression, Frame& frame) {
  switch (expression.op) {
    case Operator::kNot:
    case Operator::kAnd:
    case Operator::kOr:
    case Operator::kImplies:
    case Operator::kIf:
      return logic(expression, frame);
    case Operator::kEqual:
    case Operator::kNotEqual:
    case Operator::kLess:
    case Operator::kLessEqual:
    case Operator::kGreater:
    case Operator::kGreaterEqual:
      return comparison(expression, frame);
    case Operator::kDer:
      return derivative(expression, frame);
    case Operator::kPre:
      return under(&Evaluator::before_instant_, *expression.operands[0], frame);
    case Operator::kNoEvent:
      return under(&Evaluator::no_event_, *expression.operands[0], frame);
    case Operator::kConnected:
    case Operator::kOwner:
    case Operator::kPresent:
    case Operator::kLoose:
    case Operator::kExposed:
      return structure_test(expression, frame);
    case Operator::kSize: {
      const auto cells = parameter_cells(*expression.operands[0], frame);
      return Value(cells ? static_cast<int>(cells->size()) : evaluate(*expression.operands[0], frame).size());
    }
    case Operator::kRandom:
    case Operator::kOpen:
    case Operator::kPause:
      if (writable_ != nullptr) return Value(draw(*writable_, *this, expression, frame));
      throw Failure(Reason::kInvalidStatement, expression.location,
                    fmt::format("`{}` can be drawn only by a statement", source_text(expression.location)));
    default: {
      std::vector<Value> operands;
      operands.reserve(expression.operands.size());
      for (const ExpressionPtr& operand : expression.operands) operands.push_back(evaluate(*operand, frame));
      return arithmetic(expression, operands);
    }
  }
}

Value Evaluator::under(bool Evaluator::* flag, const Expression& expression, Frame& frame) {
  struct Restore {
    bool& flag;
    bool old;
    ~Restore() { flag = old; }
  };
  const Restore restore{this->*flag, std::exchange(this->*flag, true)};
  momentary_ = momentary_ || before_instant_;
  return evaluate(expression, frame);
}

Term Evaluator::decided(Term condition) {
  const bool left_open = varies(condition) || (purpose_ == Purpose::kEquation && calls_ <= kCallsLeftOpen);
  return left_open && purpose_ != Purpose::kValue ? condition : Term{freeze(condition)};
}

Value Evaluator::logic(const Expression& expression, Frame& frame) {
  const auto operand = [&](int index) { return evaluate(*expression.operands[index], frame); };
  Term first = operand(0).scalar();
  if (expression.op == Operator::kNot) return apply(Op::kSubtract, {1}, first);
  first = decided(first);
  if (expression.op == Operator::kIf) {
    if (first.is_number()) return operand(first.number != 0 ? 1 : 2);
    try {
      Value chosen = operand(1);
      const Value otherwise = operand(2);
      if (!chosen.is_vector() && otherwise.is_vector())
        chosen = Value(std::vector<Term>(otherwise.size(), chosen.scalar()));
      if (!otherwise.is_vector() || otherwise.size() == chosen.size()) {
        for (int i = 0; i < chosen.size(); ++i) chosen.terms()[i] = apply(Op::kSelect, first, chosen[i], otherwise[i]);
        return chosen;
      }
    } catch (const Failure& failure) {
      // The branch that is not taken may be one that the condition is there to guard against.
      if (failure.error().reason == Reason::kRecursionLimit) throw;
    }
    return operand(freeze(first) != 0 ? 1 : 2);
  }
  if (expression.op == Operator::kImplies) first = apply(Op::kSubtract, {1}, first);
  const bool is_and = expression.op == Operator::kAnd;
  if (first.is_number()) return (first.number != 0) == is_and ? operand(1) : first;
  return apply(is_and ? Op::kMin : Op::kMax, first, operand(1).scalar());
}

Term Evaluator::watch(NodeId value, NodeId size, WatchKind kind) {
  Fragment fragment;
  Lowered lowered;
  const std::array roots{value, size};
  fragment.terms = extract(roots, fragment, lowered);
  if (std::ranges::any_of(lowered.unknowns, [](int cell) { return cell < 0; })) {
    // A hidden state is its body's own, so the watch takes the derivative of what it stands for.
    const std::vector<NodeId> direct = cells_.graph.copy(cells_.graph, roots, [&](const Node& leaf) {
      if (leaf.op == Op::kKnown) return cells_.graph.known(leaf.a);
      if (cells_.unknowns[leaf.a] >= 0) return cells_.graph.unknown(leaf.a, leaf.b);
      NodeId stands_for = hidden_states_[-1 - cells_.unknowns[leaf.a]].node;
      for (int order = 0; order < leaf.b; ++order) stands_for = time_derivative(cells_.graph, stands_for);
      return stands_for;
    });
    return watch(direct[0], direct[1], kind);
  }
  lowered.kernel = world_.library->kernels().compile(std::move(fragment));
  const bool is_solved_for =
      !lowered.unknowns.empty() && lowered.kernel->highest_order() == 0 && kind != WatchKind::kTrend;
  const int held = hold_watch(*writable_, std::move(lowered), kind, gauge_.value(cells_, value));
  dependencies_.watches.push_back(held);
  const int side = world_.readers[held].cells.front();
  if (purpose_ != Purpose::kEquation) return {structural(side)};
  const Term decided{0, cells_.known(side)};
  return is_solved_for
             ? apply(Op::kSide, decided, apply(kind == WatchKind::kFloor ? Op::kFloor : Op::kSign, term(value)))
             : decided;
}

Term Evaluator::compare(Term left, Term right) {
  const Term difference = apply(Op::kSubtract, left, right);
  if (!varies(difference) || no_event_) return apply(Op::kSign, difference);
  const Term size = apply(Op::kAdd, apply(Op::kAbs, left), apply(Op::kAbs, right));
  if (purpose_ != Purpose::kValue) return watch(difference.node, node(size), WatchKind::kSign);
  const double side = gauge_.side(cells_, difference.node, 0, gauge_.value(cells_, node(size)));
  if (writable_ == nullptr) {
    margins_.push_back(gauge_.value(cells_, difference.node));
    comparisons_.push_back({difference.node, node(size), side});
  }
  return {side};
}

// A state shortens the steps as it nears a kink, but nothing warns of one that depends on time alone, and a long step
// would pass over a whole pulse. So those are watched.
Term Evaluator::is_below(Term left, Term right) {
  const Term difference = apply(Op::kSubtract, left, right);
  const auto is_unknown = [this](NodeId id) { return cells_.graph[id].op == Op::kUnknown; };
  if (purpose_ != Purpose::kEquation || no_event_ || !varies(difference) ||
      std::ranges::any_of(cells_.graph.reachable(difference.node), is_unknown)) {
    return apply(Op::kLess, left, right);
  }
  return apply(Op::kLess, compare(left, right), {0});
}

Term Evaluator::kinked(Op op, Term a, Term b) {
  if (purpose_ != Purpose::kEquation || (op != Op::kMin && op != Op::kMax)) return apply(op, a, b);
  const Term below = is_below(a, b);
  if (!(varies(a) || varies(b)) || varies(below)) return apply(op, a, b);
  return op == Op::kMin ? apply(Op::kSelect, below, a, b) : apply(Op::kSelect, below, b, a);
}

Term Evaluator::floor(Term term) {
  if (!varies(term) || no_event_) return apply(Op::kFloor, term);
  if (purpose_ != Purpose::kValue) return watch(term.node, node(apply(Op::kAbs, term)), WatchKind::kFloor);
  const double whole = std::round(freeze(term));
  return {gauge_.side(cells_, term.node, whole, std::fabs(whole)) < 0 ? whole - 1 : whole};
}

Term Evaluator::trend(Term term) {
  if (!varies(term)) return {0};
  momentary_ = true;
  if (purpose_ == Purpose::kValue) return {gauge_.trend(cells_, term.node)};
  const Term rate = this->term(time_derivative(cells_.graph, term.node));
  return varies(rate) ? watch(rate.node, node({0}), WatchKind::kTrend) : apply(Op::kSign, rate);
}

Term Evaluator::comparison(const Expression& expression, Frame& frame) {
  const Value left = evaluate(*expression.operands[0], frame);
  const Value right = evaluate(*expression.operands[1], frame);
  if (expression.op == Operator::kEqual || expression.op == Operator::kNotEqual) {
    Term equal{left.is_vector() && right.is_vector() && left.size() != right.size() ? 0.0 : 1.0};
    for (int i = 0; i < std::max(left.size(), right.size()) && !(equal.is_number() && equal.number == 0); ++i) {
      // A statement asks about this very instant, so a value that is passing through is equal too.
      const Term difference = apply(Op::kSubtract, left[i], right[i]);
      const bool passing =
          purpose_ == Purpose::kValue && varies(difference) && !no_event_ &&
          std::fabs(freeze(difference)) <= band(difference) + 8 * kEpsilon * std::fabs(freeze(left[i]));
      if (!passing) equal = apply(Op::kMultiply, equal, apply(Op::kEqual, compare(left[i], right[i]), {0}));
    }
    return expression.op == Operator::kEqual ? equal : apply(Op::kSubtract, {1}, equal);
  }
  const Term side = compare(left.scalar(), right.scalar());
  const bool strict = expression.op == Operator::kLess || expression.op == Operator::kGreater;
  const bool below = expression.op == Operator::kLess || expression.op == Operator::kLessEqual;
  return apply(strict ? Op::kLess : Op::kLessEqual, below ? side : Term{0}, below ? Term{0} : side);
}

Value Evaluator::derivative(const Expression& expression, Frame& frame) {
  Value value = evaluate(*expression.operands[0], frame);
  const auto is_potential = [&](NodeId id) {
    const Node& leaf = cells_.graph[id];
    return leaf.op == Op::kUnknown && cells_.unknowns[leaf.a] >= 0 &&
           world_.cells[cells_.unknowns[leaf.a]].declaration->kind == Member::Kind::kPotential;
  };
  for (Term& element : value.terms()) {
    if (!varies(element)) {
      element = {0};
    } else if (purpose_ == Purpose::kEquation &&
               std::ranges::any_of(cells_.graph.reachable(element.node), is_potential)) {
      // A potential belongs to its junction, which an edit may merge with another. What is stored must stay the part's.
      auto state = std::ranges::find(hidden_states_, element.node, &HiddenState::node);
      if (state == hidden_states_.end())
        state = hidden_states_.insert(state, {element.node, expression.operands[0].get()});
      element = {0, cells_.unknown(-1 - static_cast<int>(state - hidden_states_.begin()), 1)};
    } else {
      element = term(time_derivative(cells_.graph, element.node));
    }
  }
  return value;
}

Term Evaluator::structure_test(const Expression& expression, Frame& frame) {
  if (expression.op == Operator::kPresent) {
    try {
      return {structural(world_.entities[entity(*expression.operands[0], frame)].cells[Layout::kPresence])};
    } catch (const Failure& failure) {
      if (failure.error().reason != Reason::kUnknownName) throw;
      return {0};
    }
  }
  const int port = entity(*expression.operands[0], frame);
  if (expression.op == Operator::kOwner) return {world_.entities[world_.entities[port].parent].reference};
  if (expression.op == Operator::kConnected) {
    structural(world_.globals.wiring);
    return {are_connected(world_, port, entity(*expression.operands[1], frame)) ? 1.0 : 0.0};
  }
  return {
      structural(world_.entities[port].cells[expression.op == Operator::kLoose ? Layout::kLoose : Layout::kExposed])};
}

Value Evaluator::elementwise(Op op, const Value& a, const Value& b, Location location) {
  if (a.is_vector() && b.is_vector() && a.size() != b.size()) {
    throw Failure(Reason::kOutOfRange, location,
                  fmt::format("these vectors have {} and {} elements", a.size(), b.size()));
  }
  Value result = a.is_vector() ? a : b;
  for (int i = 0; i < result.size(); ++i) result.terms()[i] = kinked(op, a[i], b[i]);
  return result;
}

Value Evaluator::arithmetic(const Expression& expression, const std::vector<Value>& operands) {
  const Location location = expression.location;
  const Value& a = operands.front();
  const Term x = a.scalar();
  const auto dot = [&](const Value& other) {
    const Value products = elementwise(Op::kMultiply, a, other, location);
    return sum({products.terms().begin(), products.terms().end()});
  };
  const auto minor = [&](int i, int j) {
    const Term first = apply(Op::kMultiply, a[i], operands[1][j]);
    return apply(Op::kSubtract, first, apply(Op::kMultiply, a[j], operands[1][i]));
  };
  switch (expression.op) {
    case Operator::kSign:
      return compare(x, {0});
    case Operator::kFloor:
      return floor(x);
    case Operator::kCeil:
      return apply(Op::kSubtract, {0}, floor(apply(Op::kNegate, x)));
    case Operator::kMod: {
      const Term divisor = operands[1].scalar();
      return apply(Op::kSubtract, x, apply(Op::kMultiply, divisor, floor(apply(Op::kDivide, x, divisor))));
    }
    case Operator::kClamp:
      return elementwise(Op::kMin, elementwise(Op::kMax, a, operands[1], location), operands[2], location);
    case Operator::kDot:
      return dot(operands[1]);
    case Operator::kNorm:
      return apply(Op::kSqrt, dot(a));
    case Operator::kCross:
      if (a.size() != operands[1].size() || a.size() < 2 || a.size() > 3) {
        throw Failure(Reason::kOutOfRange, location, "`cross` needs two vectors of 2 or of 3 elements");
      }
      return a.size() == 2 ? Value(minor(0, 1)) : Value(std::vector{minor(1, 2), minor(2, 0), minor(0, 1)});
    case Operator::kTable:
      return table(operands, location);
    case Operator::kRising:
      return apply(Op::kLess, {0}, trend(x));
    case Operator::kFalling:
      return apply(Op::kLess, trend(x), {0});
    case Operator::kSteady:
      return apply(Op::kEqual, trend(x), {0});
    default:
      break;
  }
  const Op op = plain_op(expression.op);
  if (arity(op) == 1) return elementwise(op, a, {}, location);
  Value result = a;
  for (std::size_t i = 1; i < operands.size(); ++i) result = elementwise(op, result, operands[i], location);
  return result;
}

Term Evaluator::table(const std::vector<Value>& operands, Location location) {
  const Term x = operands[0].scalar();
  const Value& xs = operands[1];
  const Value& ys = operands[2];
  if (xs.size() != ys.size() || xs.size() == 0) {
    throw Failure(Reason::kOutOfRange, location,
                  fmt::format("this table has {} points and {} values", xs.size(), ys.size()));
  }
  // A state that moves evenly lets the steps grow without limit, and they would pass over a bump. A watch on each
  // point ends a step there.
  const bool watched = purpose_ == Purpose::kEquation && !no_event_ && varies(x);
  for (int i = 0; watched && i < xs.size(); ++i) compare(x, xs[i]);
  Term result = ys[0];
  for (int i = 1; i < xs.size(); ++i) {
    const Term width = apply(Op::kSubtract, xs[i], xs[i - 1]);
    if (width.is_number() && width.number < 0) {
      throw Failure(Reason::kOutOfRange, location, "the points of a table must be in rising order");
    }
    const Term share = apply(Op::kDivide, apply(Op::kSubtract, x, xs[i - 1]), width);
    const Term along = apply(Op::kAdd, ys[i - 1], apply(Op::kMultiply, share, apply(Op::kSubtract, ys[i], ys[i - 1])));
    const Term from_here = apply(Op::kSelect, is_below(x, xs[i]), along, ys[i]);
    result = apply(Op::kSelect, is_below(x, xs[i - 1]), result, from_here);
  }
  return result;
}

}  // namespace isqs
