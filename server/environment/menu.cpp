#include "environment/menu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "actions/sight.hpp"
#include "cognition/moves.hpp"
#include "language/units.hpp"

namespace isqs {
namespace {

using Texts = std::vector<std::string>;

/// Pairs grow with the square of the loose ports.
constexpr std::size_t kMostLoosePorts = 32;

Texts settings_of(const VariableInfo& input) {
  const Type& type = input.declaration->type;
  if (type.kind == Type::Kind::kBool) return {"false", "true"};
  if (type.kind == Type::Kind::kEnum) return type.enumeration->values;
  if (type.size != 0 || !input.low || !input.high) return {};
  const double middle = (*input.low + *input.high) / 2;
  const std::string unit = language::si_unit(type.dimension);
  Texts values;
  for (const double value :
       std::set{*input.low, type.kind == Type::Kind::kInt ? std::floor(middle) : middle, *input.high}) {
    values.push_back(fmt::format("{}{}{}", value, unit.empty() ? "" : " ", unit));
  }
  return values;
}

void add_settings(const PartInfo& part, Texts& moves) {
  for (const VariableInfo& variable : part.variables) {
    if (variable.declaration->kind != Member::Kind::kInput || variable.following) continue;
    for (const std::string& value : settings_of(variable)) moves.push_back(variable.path + " := " + value);
  }
}

void add_edits(const std::vector<PartInfo>& parts, const Role* role, Texts& moves) {
  std::vector<const PortInfo*> loose;
  for (const PartInfo& part : parts) {
    if (part.path.empty() || part.ports.empty()) continue;
    for (const char* verb : {"disconnect ", "reconnect ", "remove ", "add "}) moves.push_back(verb + part.path);
    for (const PortInfo& port : part.ports) {
      if (sees_structure(role) && port.connected_to.empty() && loose.size() < kMostLoosePorts) loose.push_back(&port);
    }
  }
  for (auto one = loose.begin(); one != loose.end(); ++one) {
    for (auto other = one + 1; other != loose.end(); ++other) {
      moves.push_back(fmt::format("connect {}, {}", (*one)->path, (*other)->path));
    }
  }
}

void add_modes(const std::string& part, const Members& members, Texts& observations) {
  for (const auto& member : members) {
    if (member->kind == Member::Kind::kMode) {
      observations.push_back(fmt::format("{} is {}", part.empty() ? "self" : part, member->name.word));
    }
    add_modes(part, member->members, observations);
    add_modes(part, member->otherwise, observations);
  }
}

void add_state(const PartInfo& part, Texts& observations) {
  for (const VariableInfo& variable : part.variables) {
    const Type::Kind kind = variable.declaration->type.kind;
    const bool is_number = kind != Type::Kind::kText && kind < Type::Kind::kPart;
    if (is_number && variable.declaration->kind != Member::Kind::kParameter) observations.push_back(variable.path);
  }
  add_modes(part.path, part.definition->members, observations);
  if (part.path.empty() || part.ports.empty()) return;
  observations.push_back(fmt::format("present({})", part.path));
  for (const PortInfo& port : part.ports) observations.push_back(fmt::format("loose({})", port.path));
}

/// Keeps the first of each text that passes the check.
template <class Check>
void keep_allowed(Texts& texts, const Check& check) {
  std::set<std::string> seen;
  std::erase_if(texts,
                [&](const std::string& text) { return !seen.insert(text).second || !check(SourceFile{"", text}); });
}

}  // namespace

Texts usual_moves(const Simulation& start, const Role* role) {
  Texts moves;
  Moves possible(start, role);
  for (const Move* move : possible.in(start)) {
    if (!move->structural) moves.push_back(move->statement);
  }
  const std::vector<PartInfo> parts = parts_seen_by(role, start);
  for (const PartInfo& part : parts) add_settings(part, moves);
  add_edits(parts, role, moves);
  keep_allowed(moves, [&](const SourceFile& text) { return start.check(text, role); });
  moves.insert(moves.begin(), "");
  return moves;
}

Texts usual_observations(const Simulation& start, const Role* role) {
  Texts observations;
  for (const PartInfo& part : parts_seen_by(role, start)) add_state(part, observations);
  for (const Definition& type : start.program()->definitions) {
    if (type.kind == Definition::Kind::kProcess) observations.push_back(fmt::format("active({})", type.name));
  }
  keep_allowed(observations, [&](const SourceFile& text) {
    return check_expression(start.program(), text, start.added_parts(), role);
  });
  for (const GoalInfo& goal : goals_seen_by(role, start)) observations.push_back(goal.name);
  return observations;
}

}  // namespace isqs
