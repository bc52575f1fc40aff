// What makes and joins parts, among members and statements alike.

#include <fmt/core.h>

#include <set>

#include "language/declarations.hpp"
#include "language/expressions.hpp"
#include "language/path.hpp"
#include "language/types.hpp"

namespace isqs::language {
namespace {

using Kind = Expression::Kind;

/// The steps of `motor.stage[2].gain`.
std::vector<Step> split_path(const Term& path) {
  std::vector<Step> steps = {last_step(path)};
  while (steps.front().head->kind == Term::Kind::kMember)
    steps.insert(steps.begin(), last_step(steps.front().head->operands[0]));
  if (steps.front().head->kind != Term::Kind::kName) throw Mistake(path.location, "only a member can be set here");
  return steps;
}

Argument check_argument(Scope& scope, const Body& type, const Term& term, bool statement) {
  Argument argument{.location = term.location};
  ExpressionPtr target = make_expression(Kind::kScenario, term.location, instance_type({type.definition}));
  for (const Step& step : split_path(term.operands[0])) {
    if (!argument.path.empty() && target->declaration->kind != Member::Kind::kPart) {
      throw Mistake(target->location, fmt::format("`{}` is not a sub-part, so nothing in it can be set", target->name));
    }
    target = check_member_of(scope, target, step);
    if (target->kind != Kind::kMember)
      throw Mistake(target->location, "a vector is set as a whole, as in `v = [1 m, 0]`");
    argument.path.push_back({target->name, {target->operands.begin() + 1, target->operands.end()}});
  }
  const Member& member = *target->declaration;
  if (!is_settable(member.kind) || member.resource) {
    throw Mistake(target->location,
                  fmt::format("`{}` is {}, which an argument cannot set", target->name,
                              member.resource ? "a resource" : describe(member.kind)),
                  "Arguments set parameters, inputs, faults and start values.", Reason::kNotAssignable);
  }
  const Override random(scope.random_allowed, true);
  argument.value = check_as(scope, term.operands[1], target->type, fmt::format("`{}`", excerpt(target->location)));
  if (statement) return argument;
  expect_fixed(scope, *argument.value, member, false);
  scope.checker->given.emplace_back(argument.value, &member);
  return argument;
}

}  // namespace

bool check_arguments(Scope& scope, const Body& type, const std::vector<Term>& terms, bool statement,
                     std::vector<Argument>& arguments) {
  bool sound = true;
  std::set<std::string_view> paths;
  for (const Term& term : terms) {
    sound &= scope.checker->diagnostics.attempt([&] {
      const Location path = term.operands[0].location;
      if (!paths.insert(source_text(path)).second) {
        throw Mistake(path, fmt::format("`{}` is set twice", excerpt(path)), "Keep only one.");
      }
      arguments.push_back(check_argument(scope, type, term, statement));
    });
  }
  return sound;
}

std::vector<ExpressionPtr> check_ports(Scope& scope, std::span<const Term> terms, Location location) {
  if (terms.size() < 2) throw Mistake(location, "`connect` needs two or more ports", "Write `connect a, b`.");
  std::vector<ExpressionPtr> ports;
  std::set<std::string_view> named;
  for (const Term& term : terms) {
    const ExpressionPtr port = check_term(scope, term);
    if (port->type.kind != Type::Kind::kPort) {
      throw Mistake(
          term.location,
          fmt::format("only ports can be connected, and `{}` is {}", excerpt(term.location), describe(port->type)),
          port->type.kind == Type::Kind::kPart ? "Name one of its ports after a dot."
                                               : "Values are tied by an equation.",
          Reason::kImpossibleConnection);
    }
    ports.push_back(port);
    const Expression& first = *ports.front();
    if (first.type.definition != nullptr && port->type.definition != nullptr &&
        first.type.definition != port->type.definition) {
      throw Mistake(location,
                    fmt::format("`{}` is {}, and cannot be joined to `{}`, {}", excerpt(first.location),
                                describe(first.type), excerpt(term.location), describe(port->type)),
                    "Only ports of one connector can be joined. Put a part between them that has a port of each.",
                    Reason::kImpossibleConnection);
    }
    named.insert(source_text(term.location));
  }
  if (named.size() == 1) {
    throw Mistake(location, "this connects a port to itself", "Name two different ports.",
                  Reason::kImpossibleConnection);
  }
  return ports;
}

}  // namespace isqs::language
