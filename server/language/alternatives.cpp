#include "language/alternatives.hpp"

#include <fmt/core.h>

#include "language/diagnostics.hpp"
#include "language/program.hpp"

namespace isqs::language {
namespace {

constexpr std::size_t kMostAlternatives = 16;
constexpr std::size_t kMostTests = 16;

Mistake too_complex(const Expression& condition) {
  return {condition.location, fmt::format("a symbol cannot follow `{}`", excerpt(condition.location)),
          "It can test a `Bool`, a mode of its own part, or a variable against a fixed value. Name anything else with "
          "a `let`."};
}

Alternatives either(Alternatives a, const Alternatives& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

Alternatives both(const Alternatives& a, const Alternatives& b) {
  Alternatives product;
  for (const std::vector<Test>& first : a) {
    for (const std::vector<Test>& second : b) {
      product.push_back(first);
      product.back().insert(product.back().end(), second.begin(), second.end());
    }
  }
  return product;
}

Alternatives of_comparison(const Expression& comparison, bool negated) {
  const bool swapped = comparison.operands[0]->variability <= Variability::kParameter;
  const ExpressionPtr& subject = comparison.operands[swapped ? 1 : 0];
  const ExpressionPtr& bound = comparison.operands[swapped ? 0 : 1];
  if (!is_plain_variable(*subject) || subject->type.kind == Type::Kind::kText ||
      bound->variability > Variability::kParameter) {
    throw too_complex(comparison);
  }
  const auto test = [&](Test::Kind kind, bool opposite) {
    return Alternatives{{Test{kind, opposite, subject, {.expression = bound}}}};
  };
  const Operator op = comparison.op;
  if (op == Operator::kEqual || op == Operator::kNotEqual) {
    return (op == Operator::kEqual) != negated
               ? both(test(Test::Kind::kAtLeast, false), test(Test::Kind::kAbove, true))
               : either(test(Test::Kind::kAtLeast, true), test(Test::Kind::kAbove, false));
  }
  const bool upward = (op == Operator::kGreater || op == Operator::kGreaterEqual) != swapped;
  const bool strict = op == Operator::kGreater || op == Operator::kLess;
  return test(upward == strict ? Test::Kind::kAbove : Test::Kind::kAtLeast, upward == negated);
}

}  // namespace

bool is_plain_variable(const Expression& expression) {
  if (expression.kind != Expression::Kind::kMember || expression.declaration == nullptr) return false;
  const Expression& owner = *expression.operands[0];
  for (std::size_t i = 1; i < expression.operands.size(); ++i) {
    if (expression.operands[i]->variability > Variability::kParameter) return false;
  }
  return expression.type.size == 0 && expression.type.kind <= Type::Kind::kEnum &&
         owner.variability <= Variability::kParameter;
}

bool is_own_mode(const Expression& expression) {
  return expression.kind == Expression::Kind::kIs && expression.operands[0]->kind == Expression::Kind::kSelf;
}

Alternatives alternatives_of(const ExpressionPtr& condition, bool negated) {
  if (condition->variability <= Variability::kParameter) return {{Test{Test::Kind::kFixed, negated, condition}}};
  if (is_plain_variable(*condition) || is_own_mode(*condition))
    return {{Test{Test::Kind::kAbove, negated, condition, {.number = 0.5}}}};
  if (condition->kind != Expression::Kind::kOperator) throw too_complex(*condition);
  const Operator op = condition->op;
  if (op == Operator::kNot) return alternatives_of(condition->operands[0], !negated);
  if (op >= Operator::kEqual && op <= Operator::kGreaterEqual) return of_comparison(*condition, negated);
  if (op != Operator::kAnd && op != Operator::kOr) throw too_complex(*condition);
  const Alternatives left = alternatives_of(condition->operands[0], negated);
  const Alternatives right = alternatives_of(condition->operands[1], negated);
  Alternatives joined = (op == Operator::kAnd) != negated ? both(left, right) : either(left, right);
  if (joined.size() > kMostAlternatives || joined.front().size() > kMostTests) throw too_complex(*condition);
  return joined;
}

}  // namespace isqs::language
