#include "procedure/bindings.hpp"

#include <algorithm>

namespace isqs::procedure {

Bindings::Bindings(const std::vector<const Block*>& bodies) {
  for (const Block* body : bodies) note(*body);
}

void Bindings::note(const Block& block) {
  for (const Statement& statement : block) {
    for (const ExpressionPtr& operand : statement.operands) note(operand);
    for (const ExpressionPtr& index : statement.name.indices) note(index);
    for (const Argument& argument : statement.arguments) note(argument.value);
    note(statement.iteration.from);
    note(statement.iteration.to);
    if (statement.iteration.vicinity) note(statement.iteration.vicinity->test);
    for (const Block& inner : statement.blocks) note(inner);
  }
}

void Bindings::note(const ExpressionPtr& expression) {
  if (!expression) return;
  if (expression->kind == Expression::Kind::kLocal)
    uses_.emplace(std::pair(expression->location.file, expression->location.offset), expression.get());
  for (const ExpressionPtr& operand : expression->operands) note(operand);
  note(expression->iteration.from);
  note(expression->iteration.to);
}

const std::string* Bindings::find(int local) const {
  const auto found = values_.find(local);
  return found == values_.end() ? nullptr : &found->second;
}

std::string Bindings::code(Location location) const {
  if (location.file == nullptr) return "";
  const std::string_view text = location.file->text;
  const int end = location.offset + location.length;
  std::string filled;
  int from = location.offset;
  const auto last = uses_.lower_bound({location.file, end});
  for (auto use = uses_.lower_bound({location.file, from}); use != last; ++use) {
    const Location name = use->second->location;
    const std::string* value = find(use->second->index);
    if (value == nullptr || name.offset < from || name.offset + name.length > end) continue;
    filled.append(text.substr(from, name.offset - from)).append(*value);
    from = name.offset + name.length;
  }
  return filled.append(text.substr(from, end - from));
}

std::string Bindings::operand(const Expression& expression) const {
  using Kind = Expression::Kind;
  if (const Enumeration* type = expression.type.enumeration; type != nullptr && expression.kind == Kind::kNumber)
    return type->name + "." + type->values[static_cast<std::size_t>(expression.number)];
  std::string text = code(expression.location);
  // A unit would take in a power or a product that follows it.
  const bool loose = expression.kind == Kind::kOperator ||
                     (expression.kind == Kind::kNumber &&
                      (expression.type.dimension != Dimension{} || text.find_first_of(" -%") != std::string::npos));
  return loose ? "(" + text + ")" : text;
}

bool Bindings::is_fixed(const Expression& expression) const {
  using Kind = Expression::Kind;
  if (expression.variability == Variability::kConstant && expression.kind == Kind::kNumber) return true;
  const bool has_fixed_operands =
      std::ranges::all_of(expression.operands, [&](const ExpressionPtr& operand) { return is_fixed(*operand); });
  switch (expression.kind) {
    case Kind::kText:
    case Kind::kNone:
    case Kind::kSelf:
    case Kind::kScenario:
      return true;
    case Kind::kLocal:
      return find(expression.index) != nullptr;
    case Kind::kMember:
      return has_fixed_operands && expression.declaration != nullptr &&
             (expression.declaration->kind == Member::Kind::kPart ||
              expression.declaration->kind == Member::Kind::kPort ||
              expression.declaration->kind == Member::Kind::kParameter);
    case Kind::kOperator:
      return has_fixed_operands && expression.op <= Operator::kIf;
    case Kind::kVector:
      return has_fixed_operands;
    case Kind::kCall:
      return expression.operands.empty() && expression.variability == Variability::kConstant;
    default:
      return false;
  }
}

}  // namespace isqs::procedure
