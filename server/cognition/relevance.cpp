#include "cognition/relevance.hpp"

#include <algorithm>

#include "world/evaluator.hpp"
#include "world/wiring.hpp"

namespace isqs {
namespace {

using Names = std::set<std::string>;

constexpr int kFar = 2;
// No member can have this name.
constexpr const char* kStructure = "(structure)";

/// A port stands for its part.
void add_parts(const World& world, const Expression& expression, Frame frame, std::set<int>& parts) {
  if (expression.type.kind != Type::Kind::kPart && expression.type.kind != Type::Kind::kPort) {
    for (const ExpressionPtr& operand : expression.operands) {
      if (operand) add_parts(world, *operand, frame, parts);
    }
    return;
  }
  try {
    const int entity = Evaluator(world, world.time).entity(expression, frame);
    const bool is_port = world.entities[entity].kind == Entity::Kind::kPort;
    if (entity != kScenario) parts.insert(is_port ? world.entities[entity].parent : entity);
  } catch (const Failure&) {
    return;
  }
}

std::map<int, int> distances_from(const World& world, const std::set<int>& parts) {
  std::map<int, int> distances;
  for (const int part : parts) distances[part] = 0;
  for (const int part : parts) {
    for (const int port : world.entities[part].children) {
      if (world.entities[port].kind != Entity::Kind::kPort) continue;
      for (const Terminal other : world.junctions[junction_of(world, outside(port))].terminals)
        distances.try_emplace(world.entities[port_of(other)].parent, 1);
    }
  }
  return distances;
}

void add_reads(const Expression& expression, Names& names) {
  if (expression.kind == Expression::Kind::kFact) names.insert(expression.relation->name);
  if (expression.kind == Expression::Kind::kOperator && expression.op >= Operator::kConnected &&
      expression.op <= Operator::kExposed) {
    names.insert(kStructure);
  }
  if (const Member* member = expression.declaration; member != nullptr && names.insert(expression.name).second) {
    const bool is_derived = member->kind == Member::Kind::kLet || member->kind == Member::Kind::kSensor;
    if (is_derived && member->value) add_reads(*member->value, names);
  }
  for (const ExpressionPtr& operand : expression.operands) {
    if (operand) add_reads(*operand, names);
  }
}

void add_writes(const Block& statements, const Definition& scenario, std::set<const Action*>& entered, Names& names) {
  using Kind = Statement::Kind;
  for (const Statement& statement : statements) {
    if (statement.kind == Kind::kAssign || statement.kind == Kind::kRamp || statement.kind == Kind::kHold)
      names.insert(statement.operands[0]->name);
    if (statement.kind == Kind::kTell || statement.kind == Kind::kRetract)
      names.insert(statement.operands[0]->relation->name);
    if (statement.kind >= Kind::kConnect && statement.kind <= Kind::kRemove) names.insert(kStructure);
    for (const Block& block : statement.blocks) add_writes(block, scenario, entered, names);
    if (statement.action == nullptr || !entered.insert(statement.action).second) continue;
    add_writes(statement.action->body, scenario, entered, names);
    for (const auto& member : scenario.members) {
      if (member->kind == Member::Kind::kOn && member->name.word == statement.action->name)
        add_writes(member->block, scenario, entered, names);
    }
  }
}

}  // namespace

Relevance::Relevance(const World& world, const std::vector<Requirement>& requirements) : world_(world) {
  int next_delay = 0;
  for (const Requirement& requirement : requirements) {
    std::set<int> parts;
    add_parts(world, *requirement.term, requirement.frame, parts);
    Concern concern{.distances = distances_from(world, parts),
                    .delay = requirement.met ? 2 : std::exchange(next_delay, 1)};
    add_reads(*requirement.term, concern.names);
    concerns_.push_back(std::move(concern));
  }
}

int Relevance::remoteness(const Move& move) const {
  const Statement& deed = move.deed();
  std::set<int> parts;
  for (const ExpressionPtr& operand : deed.operands) add_parts(world_, *operand, {}, parts);
  Names written;
  std::set<const Action*> entered;
  add_writes(move.script->statements, *world_.program->scenario, entered, written);

  int least = kRemotest;
  for (const Concern& concern : concerns_) {
    int distance = parts.empty() || concern.distances.empty() ? 0 : kFar;
    for (const int part : parts) {
      if (const auto near = concern.distances.find(part); near != concern.distances.end())
        distance = std::min(distance, near->second);
    }
    const bool writes = std::ranges::any_of(written, [&](const auto& name) { return concern.names.contains(name); });
    const int miss = concern.distances.empty() ? 1 + kFar : 1;
    least = std::min(least, concern.delay + distance + (writes ? 0 : miss));
  }
  return least;
}

}  // namespace isqs
