#include "language/check_solids.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "language/alternatives.hpp"
#include "language/artwork_syntax.hpp"
#include "language/constant.hpp"
#include "language/expressions.hpp"
#include "language/types.hpp"

namespace isqs::language {
namespace {

using Kind = Solid::Kind;

constexpr Dimension kLength{1};
constexpr Dimension kRate{0, 0, -1};

bool is_fixed(const ExpressionPtr& expression) { return expression->variability <= Variability::kParameter; }

/// A member that is the same one at all times, whatever its value.
bool is_variable(const Expression& expression) {
  return expression.kind == Expression::Kind::kMember && expression.declaration != nullptr &&
         std::ranges::all_of(expression.operands, is_fixed);
}

/// Whether it is linear in those of its operands that vary.
bool is_linear_step(const Expression& expression) {
  const std::vector<ExpressionPtr>& operands = expression.operands;
  if (expression.kind == Expression::Kind::kVector) return true;
  if (expression.kind == Expression::Kind::kElement) return is_fixed(operands[1]);
  if (expression.kind != Expression::Kind::kOperator) return false;
  if (expression.op == Operator::kMultiply) return std::ranges::any_of(operands, is_fixed);
  if (expression.op == Operator::kDivide) return is_fixed(operands[1]);
  if (expression.op == Operator::kClamp)
    return is_variable(*operands[0]) && is_fixed(operands[1]) && is_fixed(operands[2]);
  return expression.op <= Operator::kSubtract;
}

void expect_linear(const ExpressionPtr& measure) {
  if (is_fixed(measure) || is_variable(*measure)) return;
  if (!is_linear_step(*measure)) {
    throw Mistake(measure->location, fmt::format("a solid cannot follow `{}`", excerpt(measure->location)),
                  "It can add variables, and scale or `clamp` them by fixed values. Name anything else with a `let`.");
  }
  for (const ExpressionPtr& operand : measure->operands) expect_linear(operand);
}

bool has_solids(const Body* body) { return body->syntax->artwork && body->syntax->artwork->solids; }

class SolidChecker {
 public:
  SolidChecker(Checker& checker, const Body& body) : body_(body), scope_(member_scope(checker, body)) {}

  std::vector<Solid> check(const std::vector<SolidSyntax>& solids) {
    std::vector<Solid> checked;
    for (const SolidSyntax& syntax : solids) {
      scope_.checker->diagnostics.attempt([&] { checked.push_back(check_solid(syntax)); });
    }
    return checked;
  }

 private:
  Solid check_solid(const SolidSyntax& syntax) {
    const Enclosure enclosure(scope_);
    Solid solid{.kind = syntax.kind, .axis = syntax.axis};
    for (const Term& point : syntax.points) {
      solid.points.push_back(solid.kind == Kind::kAim ? check_direction(point) : check_length(point, 3, "a point"));
    }
    if (syntax.amount) solid.amount = check_amount(solid.kind, *syntax.amount);
    if (syntax.colour) solid.colour = check_colour(*syntax.colour);
    if (solid.kind == Kind::kIf) {
      const ExpressionPtr condition = check_condition(scope_, *syntax.subject);
      solid.holds = alternatives_of(condition, false);
      if (!syntax.otherwise.empty()) solid.fails = alternatives_of(condition, true);
    }
    if (solid.kind == Kind::kOf) solid.subject = check_part(*syntax.subject);
    if (solid.kind == Kind::kFor) solid.iteration = check_range(*syntax.subject);
    if (solid.kind == Kind::kDraw) solid.definition = check_base(syntax.base);
    solid.solids = check(syntax.solids);
    solid.otherwise = check(syntax.otherwise);
    return solid;
  }

  ExpressionPtr as_measure(const ExpressionPtr& value, const Type& type, std::string_view what) const {
    ExpressionPtr measure = convert(scope_, value, type, what);
    expect_linear(measure);
    return measure;
  }

  /// Pure numbers count as metres.
  ExpressionPtr check_length(const Term& term, int size, std::string_view what) {
    const ExpressionPtr value = check_term(scope_, term);
    const bool pure = is_numeric(value->type) && is_dimensionless(value->type.dimension);
    return as_measure(value, number_type(pure ? Dimension{} : kLength, size), what);
  }

  ExpressionPtr check_direction(const Term& term) {
    const ExpressionPtr value = check_term(scope_, term);
    return as_measure(value, number_type(value->type.dimension, 3), "a direction");
  }

  ExpressionPtr check_amount(Kind kind, const Term& term) {
    if (kind == Kind::kSpin) return as_measure(check_term(scope_, term), number_type(kRate), "the rate of a `spin`");
    if (kind != Kind::kTurn) return check_length(term, 0, "a radius");
    // A symbol's angles are bare degrees, which here would pass for radians.
    const std::string written = excerpt(term.location);
    if (written.find_first_not_of("-.0123456789") == std::string::npos)
      throw Mistake(term.location, "this angle has no unit", fmt::format("Write `{} deg`.", written));
    return as_measure(check_term(scope_, term), number_type(), "an angle");
  }

  ExpressionPtr check_colour(const Term& term) {
    ExpressionPtr colour = check_as(scope_, term, plain_type(Type::Kind::kText), "a colour");
    if (!is_fixed(colour))
      throw Mistake(term.location, "a colour cannot change while time passes", "Choose between two solids with `if`.");
    if (const Known known = constant_value(*colour); known && !is_colour(known->text)) {
      throw Mistake(term.location, fmt::format("`{}` is not a colour", excerpt(term.location)),
                    R"(Write "#rrggbb", or "#rrggbbaa" for what one sees through.)");
    }
    return colour;
  }

  ExpressionPtr check_part(const Term& term) {
    ExpressionPtr part = check_term(scope_, term);
    if (part->type.kind == Type::Kind::kPart && (is_fixed(part) || is_variable(*part))) return part;
    throw Mistake(term.location,
                  fmt::format("`of` takes the name of a part, and `{}` is none", excerpt(term.location)));
  }

  Iteration check_range(const Term& loop) {
    Iteration iteration = check_loop(scope_, loop);
    if (iteration.instances_of == nullptr && is_fixed(iteration.from) && is_fixed(iteration.to)) return iteration;
    throw Mistake(loop.location, "a `for` among solids runs over fixed whole numbers, as in `for i in 1..n`");
  }

  const Definition* check_base(Word name) const {
    const Body* base = find_body(scope_, name);
    if (base == &body_ || std::ranges::find(body_.lineage, base) == body_.lineage.end()) {
      if (body_.incomplete) throw Mistake();
      throw Mistake(name.location, fmt::format("`{}` is not a base of `{}`", name.text, body_.definition->name),
                    "`draw` gives the solids of a type that this one extends.");
    }
    if (std::ranges::any_of(base->lineage, has_solids)) return base->definition;
    throw Mistake(name.location, fmt::format("`{}` has no solids to draw", name.text), "Give it some.");
  }

  const Body& body_;
  Scope scope_;
};

}  // namespace

std::vector<Solid> check_solids(Checker& checker, const Body& body, const std::vector<SolidSyntax>& solids) {
  return SolidChecker(checker, body).check(solids);
}

}  // namespace isqs::language
