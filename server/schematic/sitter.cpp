#include "schematic/sitter.hpp"

#include <span>

#include "world/evaluator.hpp"
#include "world/observe.hpp"

namespace isqs::schematic {
namespace {

using Kind = Expression::Kind;

constexpr int kDeepestDefault = 8;

ExpressionPtr literal(double number) { return std::make_shared<const Expression>(Expression{.number = number}); }

bool is_rooted_in_self(const Expression& expression) {
  if (expression.kind == Kind::kSelf) return true;
  return (expression.kind == Kind::kMember || expression.kind == Kind::kIs) &&
         is_rooted_in_self(*expression.operands[0]);
}

}  // namespace

std::optional<std::string> path_within(const std::string& holder, const std::string& path) {
  if (holder.empty()) return path;
  if (!path.starts_with(holder + ".")) return std::nullopt;
  return path.substr(holder.size() + 1);
}

std::string path_from(const std::string& holder, const std::string& path) {
  return holder.empty() ? path : holder + "." + path;
}

Sitter Sitter::as(const Definition& type, const std::vector<Argument>& stand_ins) const {
  Sitter other(*world_, entity_, role_);
  other.type_ = &type;
  for (const Argument& argument : stand_ins) other.stand_ins_[argument.path.front().word] = resolve(*argument.value);
  return other;
}

Sitter Sitter::with(int local, double value) const {
  Sitter inner = *this;
  inner.locals_[local] = value;
  return inner;
}

ExpressionPtr Sitter::resolve(const Expression& expression, int depth) const {
  if (expression.kind == Kind::kLocal && locals_.contains(expression.index))
    return literal(locals_.at(expression.index));
  if (type_ != nullptr && is_rooted_in_self(expression)) return default_of(expression, depth);
  Expression copy = expression;
  for (ExpressionPtr& operand : copy.operands) operand = resolve(*operand, depth);
  return std::make_shared<const Expression>(std::move(copy));
}

ExpressionPtr Sitter::default_of(const Expression& member, int depth) const {
  if (member.kind != Kind::kMember || member.operands[0]->kind != Kind::kSelf) return literal(0);
  if (const auto given = stand_ins_.find(member.name); given != stand_ins_.end()) return given->second;
  const Expression* value = member.declaration != nullptr ? member.declaration->value.get() : nullptr;
  for (const Argument& argument : type_->arguments) {
    if (argument.path.size() == 1 && argument.path.front().word == member.name) value = argument.value.get();
  }
  if (value == nullptr || depth >= kDeepestDefault) return literal(0);
  Sitter plain = *this;
  plain.locals_.clear();
  if (value->variability <= Variability::kParameter) return plain.resolve(*value, depth + 1);
  return literal(0);
}

double Sitter::number(const Expression& expression) const {
  Frame frame{.self = entity_};
  return Evaluator(*world_, world_->time).number(*resolve(expression), frame);
}

std::vector<double> Sitter::numbers(const Expression& expression) const {
  Frame frame{.self = entity_};
  const Value value = Evaluator(*world_, world_->time).numbers(*resolve(expression), frame);
  std::vector<double> elements;
  for (const Term term : value.terms()) elements.push_back(term.number);
  return elements;
}

std::string Sitter::text(const Expression& expression) const {
  const ExpressionPtr resolved = resolve(expression);
  if (resolved->kind == Kind::kText || resolved->kind == Kind::kNumber) return resolved->name;
  return world_->library->text_of(number(expression));
}

std::string Sitter::name(const Expression& member) const {
  if (member.kind != Kind::kMember) return {};
  std::vector<ExpressionPtr> indices;
  for (const ExpressionPtr& index : std::span(member.operands).subspan(1)) indices.push_back(resolve(*index));
  Frame frame{.self = entity_};
  return path_from(name(*member.operands[0]), Evaluator(*world_, world_->time).key(member.name, indices, frame));
}

Source Sitter::source(const Expression& subject) const {
  const Source found = source_anywhere(subject);
  return found.kind == Source::Kind::kElsewhere ? Source{} : found;
}

Source Sitter::source_anywhere(const Expression& subject) const {
  const ExpressionPtr resolved = resolve(subject);
  const std::string part = path_of(*world_, entity_);
  if (resolved->kind == Kind::kIs)
    return sees_modes(role_, part) ? Source{Source::Kind::kMode, resolved->name} : Source{};
  if (resolved->kind != Kind::kMember) return {Source::Kind::kFixed, "", number(subject)};
  Frame frame{.self = entity_};
  const Place place = Evaluator(*world_, world_->time).place(*resolved, frame);
  const std::string path = path_from(path_of(*world_, place.entity), place.entry->key);
  const std::optional<std::string> within = path_within(part, path);
  if (!sees_variable(role_, path, *place.entry->declaration)) return {};
  return within ? Source{Source::Kind::kVariable, *within} : Source{Source::Kind::kElsewhere, path};
}

std::optional<std::string> Sitter::part(const Expression& reference) const {
  const ExpressionPtr resolved = resolve(reference);
  Frame frame{.self = entity_, .actor = frame_of(*world_, role_).actor, .as_actor = !sees_everything(role_)};
  if (reference.variability > Variability::kParameter && source(reference).kind == Source::Kind::kUnseen)
    return std::nullopt;
  try {
    return path_of(*world_, Evaluator(*world_, world_->time).entity(*resolved, frame));
  } catch (const Failure&) {
    return std::nullopt;
  }
}

}  // namespace isqs::schematic
