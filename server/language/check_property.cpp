#include "language/check_property.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "language/constant.hpp"
#include "language/expressions.hpp"
#include "language/property.hpp"
#include "language/types.hpp"

namespace isqs {

bool is_temporal(const Expression& expression) {
  return expression.kind == Expression::Kind::kOperator && expression.op >= Operator::kAlways &&
         expression.op <= Operator::kUntil;
}

bool has_temporal(const Expression& expression) {
  return is_temporal(expression) ||
         std::ranges::any_of(expression.operands, [](const ExpressionPtr& one) { return one && has_temporal(*one); });
}

bool has_window(const Expression& temporal) { return temporal.operands.size() > 2; }

namespace language {
namespace {

bool is_temporal(const Term& term) {
  return term.kind == Term::Kind::kOperator && term.op >= Operator::kAlways && term.op <= Operator::kUntil;
}

/// The first temporal operator in a term; null if it has none.
const Term* find_temporal(const Term& term) {
  if (is_temporal(term)) return &term;
  for (const Term& operand : term.operands) {
    if (const Term* found = find_temporal(operand)) return found;
  }
  return nullptr;
}

ExpressionPtr check_window_end(Scope& scope, const Term& term) {
  ExpressionPtr end = check_duration(scope, term);
  if (end->variability > Variability::kParameter) {
    throw Mistake(term.location,
                  fmt::format("`{}` can change while time passes, and a window cannot", excerpt(term.location)),
                  "Use only parameters and constants here.");
  }
  if (constant_number(*end).value_or(0) < 0) {
    throw Mistake(term.location, "a window cannot reach into the past", "Count from 0, as in `eventually[0..5 s]`.",
                  Reason::kOutOfRange);
  }
  return end;
}

void check_window(Scope& scope, const Term& term, std::vector<ExpressionPtr>& operands) {
  const Term& low = term.operands[operands.size()];
  const Term& high = term.operands.back();
  operands.push_back(check_window_end(scope, low));
  operands.push_back(check_window_end(scope, high));
  const std::optional<double> opens = constant_number(*operands[operands.size() - 2]);
  const std::optional<double> closes = constant_number(*operands.back());
  if (opens && closes && *closes < *opens) {
    throw Mistake(span(low.location, high.location), "this window ends before it begins", "Put the earlier time first.",
                  Reason::kOutOfRange);
  }
}

/// `carried` counts the operators whose outcome a monitor has to leave open: see `kMostEndlessOperators`.
ExpressionPtr check_part(Scope& scope, const Term& term, bool nested, int& carried) {
  const Term* temporal = find_temporal(term);
  if (temporal == nullptr) return check_condition(scope, term);
  const bool joins = term.kind == Term::Kind::kOperator && term.op >= Operator::kNot && term.op <= Operator::kImplies;
  if (!joins && temporal != &term) {
    throw Mistake(temporal->location, "`always`, `eventually` and `until` cannot stand inside a value",
                  "Join formulas with `not`, `and`, `or` and `implies`, and put an aggregate inside: "
                  "`always all(t.level < 2 m for t in Tank)`.");
  }
  const auto level = descend(*scope.checker, term.location);
  const bool windowed = term.operands.size() > 2;
  if (!joins && !(windowed && nested) && ++carried > kMostEndlessOperators) {
    throw Mistake(term.location,
                  fmt::format("a property can have {} temporal operators, besides nested ones with a window",
                              kMostEndlessOperators),
                  "Split it into several properties.");
  }
  std::vector<ExpressionPtr> operands;
  operands.reserve(term.operands.size());
  for (std::size_t i = 0; i < term.operands.size() - (windowed ? 2 : 0); ++i)
    operands.push_back(check_part(scope, term.operands[i], nested || !joins, carried));
  if (windowed) check_window(scope, term, operands);
  auto formula =
      make_expression(Expression::Kind::kOperator, term.location, plain_type(Type::Kind::kBool), std::move(operands));
  formula->op = term.op;
  formula->variability = Variability::kSolved;
  return formula;
}

void expect_new_name(const Body& body, const PropertySyntax& syntax) {
  for (const Body* ancestor : body.lineage) {
    for (const PropertySyntax& other : ancestor->syntax->properties) {
      if (&other == &syntax) return;
      if (other.name.text != syntax.name.text) continue;
      throw Mistake(syntax.name.location,
                    fmt::format("`{}` is already declared at {}", syntax.name.text, position(other.name.location)),
                    "Rename one of the two.");
    }
  }
}

}  // namespace

ExpressionPtr check_formula(Scope& scope, const Term& term) {
  int carried = 0;
  return check_part(scope, term, false, carried);
}

void check_properties(Checker& checker, Namespaces& names) {
  std::unordered_map<const Body*, std::vector<std::shared_ptr<const Property>>> own;
  for (const Body& body : names.bodies) {
    for (const PropertySyntax& syntax : body.syntax->properties) {
      checker.diagnostics.attempt([&] {
        expect_new_name(body, syntax);
        Scope scope = member_scope(checker, body);
        own[&body].push_back(std::make_shared<const Property>(Property{
            std::string(syntax.name.text), syntax.doc, syntax.name.location, check_formula(scope, syntax.formula)}));
      });
    }
  }
  for (Body& body : names.bodies) {
    auto& all = body.definition->properties;
    for (const Body* ancestor : body.lineage) all.insert(all.end(), own[ancestor].begin(), own[ancestor].end());
  }
}

}  // namespace language
}  // namespace isqs
