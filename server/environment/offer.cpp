#include "environment/offer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "environment/glance.hpp"
#include "language/permission.hpp"
#include "language/role.hpp"

namespace isqs {
namespace {

using Kind = Statement::Kind;

/// `loose(...)` of a port, or of each port of a part. None if a sub-part may reach out of it by ports of its own.
std::vector<std::string> loose_ends(const Expression& subject, const std::string& path,
                                    const std::vector<PartInfo>& parts) {
  if (subject.type.kind == Type::Kind::kPort) return {fmt::format("loose({})", path)};
  const auto part = std::ranges::find(parts, path, &PartInfo::path);
  if (part == parts.end() || (part + 1 != parts.end() && part[1].path.starts_with(path + "."))) return {};
  std::vector<std::string> ends;
  ends.reserve(part->ports.size());
  for (const PortInfo& port : part->ports) ends.push_back(fmt::format("loose({})", port.path));
  return ends;
}

/// As an expression; empty if there is none.
std::string condition_for_change(const Statement& statement, const std::vector<PartInfo>& parts) {
  std::vector<std::string> paths;
  paths.reserve(statement.operands.size());
  for (const ExpressionPtr& operand : statement.operands) {
    paths.push_back(operand ? language::written_path(*operand).value_or("") : "");
  }
  if (paths.empty() || paths.front().empty()) return {};
  switch (statement.kind) {
    case Kind::kDisconnect:
      return fmt::format("not ({})", fmt::join(loose_ends(*statement.operands[0], paths[0], parts), " and "));
    case Kind::kReconnect:
      return fmt::format("{}", fmt::join(loose_ends(*statement.operands[0], paths[0], parts), " or "));
    case Kind::kRemove:
      return fmt::format("present({})", paths[0]);
    case Kind::kRestore:
      return fmt::format("not present({})", paths[0]);
    case Kind::kConnect:
      return fmt::format("not connected({})", fmt::join(paths, ", "));
    case Kind::kAssign:
      return fmt::format("{} != ({})", paths[0], source_text(statement.operands[1]->location));
    default:
      return {};
  }
}

void add_terms(const Expression& condition, std::vector<const Expression*>& terms) {
  if (condition.kind != Expression::Kind::kOperator || condition.op != Operator::kAnd)
    return terms.push_back(&condition);
  for (const ExpressionPtr& operand : condition.operands) add_terms(*operand, terms);
}

std::vector<const Expression*> seen_requirements(const Statement& call, const Program& program, const Role* role) {
  const auto is_hidden = [&](const auto& expression) { return !sees_expression(role, program, *expression, ""); };
  // A default may be something that the role cannot see.
  if (std::ranges::any_of(call.operands, is_hidden)) return {};
  std::vector<const Expression*> terms;
  for (const Statement& statement : call.action->body) {
    if (statement.kind != Kind::kAssert) break;
    add_terms(*statement.operands[0], terms);
  }
  std::erase_if(terms, is_hidden);
  return terms;
}

/// One that reads a sensor which is out of sight has no value.
bool may_hold(const std::optional<Value>& condition) { return !condition || condition->number() != 0; }

}  // namespace

Result<Offer> Offer::check(const std::string& statements, const Simulation& start, const std::vector<PartInfo>& parts,
                           const Role* role) {
  Offer offer;
  if (statements.empty()) return offer;
  const auto script = start.check({"move", statements}, role);
  if (!script) return script.error();
  offer.script_ = *script;
  if (offer.script_->statements.size() != 1) return offer;

  const Statement& statement = offer.script_->statements.front();
  if (statement.kind == Kind::kCall) offer.requirements_ = seen_requirements(statement, *start.program(), role);
  // The role's own check refuses a condition that would tell it too much.
  const auto condition =
      check_expression(start.program(), {"mask", condition_for_change(statement, parts)}, start.added_parts(), role);
  if (condition) offer.makes_a_change_ = *condition;
  offer.structural_ = offer.requirements_.empty() && (!condition || is_structural(*(*condition)->expression));
  return offer;
}

bool Offer::is_worth_trying(Glance& glance) const {
  if (!makes_a_change_) return requirements_.empty() || meets_requirements(glance);
  return may_hold(glance.read(*makes_a_change_->expression));
}

bool Offer::meets_requirements(Glance& glance) const {
  Frame callee{.actor = glance.frame().actor, .as_actor = glance.frame().as_actor};
  for (const ExpressionPtr& operand : script_->statements.front().operands) {
    std::optional<Value> argument = glance.read(*operand);
    if (!argument) return true;
    callee.locals.push_back(std::move(*argument));
  }
  return std::ranges::all_of(requirements_,
                             [&](const Expression* term) { return may_hold(glance.read(*term, callee)); });
}

}  // namespace isqs
