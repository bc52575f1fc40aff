#include "schematic/measures.hpp"

#include <algorithm>
#include <cmath>

#include "world/failure.hpp"

namespace isqs::schematic {
namespace {

using Kind = Expression::Kind;
using Measures = std::vector<Measure>;

/// How far, relative to its bound, a comparison that allows equality reaches past it.
constexpr double kSlack = 1e-9;

bool is_fixed(const Expression& expression) { return expression.variability <= Variability::kParameter; }

Measures scaled(Measures measures, double factor) {
  for (Measure& measure : measures) {
    measure.constant *= factor;
    for (Measure::Term& term : measure.terms) term.factor *= factor;
    if (factor == 0) measure = {};
  }
  return measures;
}

/// A scalar stands for itself at every index.
const Measure& element(const Measures& measures, std::size_t index) {
  return measures[std::min(index, measures.size() - 1)];
}

Measures sum(const Measures& a, const Measures& b) {
  Measures total;
  for (std::size_t i = 0; i < std::max(a.size(), b.size()); ++i) {
    Measure& measure = total.emplace_back(element(a, i));
    const Measure& other = element(b, i);
    measure.constant += other.constant;
    measure.terms.insert(measure.terms.end(), other.terms.begin(), other.terms.end());
  }
  return total;
}

Measures product(const Measures& varying, const std::vector<double>& fixed) {
  if (fixed.size() == 1) return scaled(varying, fixed.front());
  Measures elements;
  for (const double factor : fixed) elements.push_back(scaled(varying, factor).front());
  return elements;
}

Measures following(const Expression& subject, const Sitter& sitter) {
  const Source source = sitter.source_anywhere(subject);
  if (source.kind == Source::Kind::kMode) return {Measure{.terms = {{.mode = source.name}}}};
  const bool elsewhere = source.kind == Source::Kind::kElsewhere;
  if (source.kind != Source::Kind::kVariable && !elsewhere) throw Failure(Reason::kNotAllowed, "it is not seen");
  Measure::Term term;
  (elsewhere ? term.path : term.variable) = source.name;
  Measures elements;
  for (; term.element < std::max(subject.type.size, 1); ++term.element) elements.push_back({.terms = {term}});
  return elements;
}

Measures operation(const Expression& expression, const Sitter& sitter) {
  const std::vector<ExpressionPtr>& operands = expression.operands;
  const auto operand = [&](int index) { return measures_of(*operands[index], sitter); };
  if (expression.op == Operator::kNegate) return scaled(operand(0), -1);
  if (expression.op == Operator::kAdd) return sum(operand(0), operand(1));
  if (expression.op == Operator::kSubtract) return sum(operand(0), scaled(operand(1), -1));
  if (expression.op == Operator::kMultiply) {
    const int fixed = is_fixed(*operands[0]) ? 0 : 1;
    return product(operand(1 - fixed), sitter.numbers(*operands[fixed]));
  }
  if (expression.op == Operator::kDivide) {
    const double factor = 1 / sitter.number(*operands[1]);
    if (!std::isfinite(factor)) throw Failure(Reason::kOutOfRange, "it is divided by 0");
    return scaled(operand(0), factor);
  }
  Measures clamped = following(*operands[0], sitter);
  clamped.front().terms.front().low = sitter.number(*operands[1]);
  clamped.front().terms.front().high = sitter.number(*operands[2]);
  return clamped;
}

}  // namespace

Measures measures_of(const Expression& expression, const Sitter& sitter) {
  Measures measures;
  if (is_fixed(expression)) {
    for (const double number : sitter.numbers(expression)) measures.push_back({number});
  } else if (expression.kind == Kind::kVector) {
    for (const ExpressionPtr& one : expression.operands) measures.push_back(measures_of(*one, sitter).front());
  } else if (expression.kind == Kind::kElement) {
    const Measures whole = measures_of(*expression.operands[0], sitter);
    const double index = sitter.number(*expression.operands[1]);
    if (index < 1 || index > static_cast<double>(whole.size())) throw Failure(Reason::kOutOfRange, "no such element");
    measures.push_back(whole[static_cast<std::size_t>(index) - 1]);
  } else {
    measures = expression.kind == Kind::kOperator ? operation(expression, sitter) : following(expression, sitter);
  }
  return measures;
}

Measure margin_of(const Test& test, const Sitter& sitter) {
  if (test.kind == Test::Kind::kFixed) return {(sitter.number(*test.subject) != 0) != test.negated ? 1.0 : 0.0};
  const double bound = sitter.number(test.bound);
  Measure margin = scaled(sum(following(*test.subject, sitter), {Measure{-bound}}), test.negated ? -1 : 1).front();
  if ((test.kind == Test::Kind::kAtLeast) != test.negated)
    margin.constant += kSlack * std::max(std::fabs(bound), kSlack);
  return margin;
}

}  // namespace isqs::schematic
