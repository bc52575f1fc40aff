#include "monitor/formula.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "language/property.hpp"
#include "world/failure.hpp"

namespace isqs::monitoring {
namespace {

using Kind = Formula::Node::Kind;

// A reply that is due after just the time allowed must not be late by the rounding of two sums.
constexpr double kGrace = 1e-10;

/// What stands around a part of the formula.
struct Context {
  bool positive = true;
  bool nested = false;
  double offset = 0;

  Context negated() const { return {!positive, nested, offset}; }
};

class Translator {
 public:
  Translator(bool timed, const std::function<double(const Expression&)>& seconds) : timed_(timed), seconds_(seconds) {}

  int translate(const Expression& part, Context context) {
    if (!has_temporal(part)) {
      formula.atoms.push_back(
          {&part, context.positive, !context.nested && part.variability <= Variability::kParameter});
      formula.reach = std::max(formula.reach, context.offset);
      return add({.index = static_cast<int>(formula.atoms.size()) - 1, .positive = context.positive});
    }
    if (part.op == Operator::kAlways) return add({.kind = Kind::kNot, .right = temporal(part, context.negated())});
    if (is_temporal(part)) return temporal(part, context);
    if (part.op == Operator::kNot) return negation(*part.operands[0], context);
    const int left =
        part.op == Operator::kImplies ? negation(*part.operands[0], context) : translate(*part.operands[0], context);
    return add({part.op == Operator::kAnd ? Kind::kAnd : Kind::kOr, left, translate(*part.operands[1], context)});
  }

  Formula formula;

 private:
  int add(const Formula::Node& node) {
    formula.nodes.push_back(node);
    return static_cast<int>(formula.nodes.size()) - 1;
  }

  int negation(const Expression& part, Context context) {
    return add({.kind = Kind::kNot, .right = translate(part, context.negated())});
  }

  Formula::Node head_of(const Expression& part, Context context) const {
    Formula::Node node{
        .kind = Kind::kCarried, .positive = context.positive, .windowed = has_window(part), .offset = context.offset};
    if (!node.windowed) return node;
    node.opens = seconds_(*part.operands[part.operands.size() - 2]);
    node.closes = seconds_(*part.operands.back());
    if (node.opens < 0 || node.closes < node.opens) {
      throw Failure(Reason::kOutOfRange, part.operands.back()->location,
                    fmt::format("a window cannot be from {} s to {} s", node.opens, node.closes));
    }
    const bool is_until = part.op == Operator::kUntil;
    if (context.nested) node.kind = is_until ? Kind::kUntil : Kind::kWithin;
    if (timed_ && !is_until && context.positive && node.opens < node.closes && !has_temporal(*part.operands[0]))
      node.kind = Kind::kInTime;
    if (context.nested && context.positive) {
      node.opens *= 1 - kGrace;
      node.closes *= 1 + kGrace;
    }
    return node;
  }

  int temporal(const Expression& part, Context context) {
    Formula::Node node = head_of(part, context);
    const double ahead = node.kind == Kind::kCarried ? 0 : node.closes * (node.kind == Kind::kInTime ? 2 : 1);
    const Context inner{context.positive, true, context.offset + ahead};
    if (part.op == Operator::kUntil) node.left = translate(*part.operands[0], inner);
    const Expression& goal = *part.operands[part.op == Operator::kUntil ? 1 : 0];
    node.right = part.op == Operator::kAlways ? negation(goal, inner) : translate(goal, inner);
    if (node.windowed && !context.nested) formula.ends.insert(formula.ends.end(), {node.opens, node.closes});
    if (node.kind == Kind::kCarried) {
      node.index = static_cast<int>(formula.carried.size());
      formula.carried.push_back(static_cast<int>(formula.nodes.size()));
    }
    return add(node);
  }

  bool timed_;
  const std::function<double(const Expression&)>& seconds_;
};

}  // namespace

Formula formula_of(const Expression& checked, bool timed, const std::function<double(const Expression&)>& seconds) {
  Translator translator(timed, seconds);
  translator.translate(checked, {});
  std::ranges::sort(translator.formula.ends);
  return std::move(translator.formula);
}

}  // namespace isqs::monitoring
