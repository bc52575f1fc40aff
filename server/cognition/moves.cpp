#include "cognition/moves.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "language/constant.hpp"
#include "language/literal.hpp"
#include "language/role.hpp"
#include "world/wiring.hpp"

namespace isqs {
namespace {

constexpr std::size_t kMostOfAKind = 2000;
constexpr int kWholeNumbersTried = 12;
constexpr int kDivisions = 4;

/// Every whole number of a short range; else its ends, and evenly between them.
std::vector<std::string> numbers_for(const Parameter& parameter) {
  if (!parameter.low || !parameter.high || parameter.type.size != 0) return {};
  const std::optional<double> low = language::constant_number(*parameter.low);
  const std::optional<double> high = language::constant_number(*parameter.high);
  if (!low || !high) return {};
  const bool whole = parameter.type.kind == Type::Kind::kInt;
  const int divisions = whole && *high - *low < kWholeNumbersTried ? static_cast<int>(*high - *low) : kDivisions;
  std::vector<std::string> numbers;
  for (int i = 0; i <= divisions; ++i) {
    const double number = *low + (*high - *low) * i / std::max(1, divisions);
    numbers.push_back(literal(whole ? std::round(number) : number, parameter.type));
  }
  return numbers;
}

std::vector<std::string> arguments_for(const Parameter& parameter, const std::vector<PartInfo>& parts) {
  const Type& type = parameter.type;
  if (type.kind == Type::Kind::kBool) return {"true", "false"};
  if (type.kind == Type::Kind::kEnum) return type.enumeration->values;
  if (type.kind == Type::Kind::kNumber || type.kind == Type::Kind::kInt) return numbers_for(parameter);
  std::vector<std::string> paths;
  for (const PartInfo& part : parts) {
    const bool fits = type.definition == nullptr || std::ranges::count(part.definition->ancestors, type.definition) > 0;
    if (type.kind == Type::Kind::kPart && fits) paths.push_back(part.path);
    for (const PortInfo& port : part.ports) {
      if (type.kind == Type::Kind::kPort && port.connector == type.definition->name) paths.push_back(port.path);
    }
  }
  return paths;
}

bool names_actor(const Expression& expression) {
  if (expression.kind == Expression::Kind::kActor) return true;
  return std::ranges::any_of(expression.operands, [](const auto& inner) { return inner && names_actor(*inner); });
}

bool names_actor(const Block& statements, std::set<const Action*>& entered) {
  return std::ranges::any_of(statements, [&](const Statement& statement) {
    const Action* called = statement.action;
    return std::ranges::any_of(statement.operands, [](const auto& inner) { return inner && names_actor(*inner); }) ||
           std::ranges::any_of(statement.blocks, [&](const Block& block) { return names_actor(block, entered); }) ||
           (called != nullptr && entered.insert(called).second && names_actor(called->body, entered));
  });
}

/// The structural statements that would change something in a world, by kind, the most natural first.
class Edits {
 public:
  explicit Edits(const World& world) : world_(world) {
    for (int entity = kScenario + 1; entity < world.entities.size(); ++entity) {
      if (world.entities[entity].kind == Entity::Kind::kPart && world.entities[entity].reference != 0) add_part(entity);
    }
    add_connections();
  }

  const std::array<std::vector<std::string>, 5>& by_kind() const { return statements_; }

 private:
  enum Kind : std::uint8_t { kWholePart, kPresence, kLoosePair, kOnePort, kBranch };

  std::size_t joined(int port) const { return world_.junctions[junction_of(world_, outside(port))].terminals.size(); }
  void add(Kind kind, std::string_view verb, int entity) {
    statements_[kind].push_back(fmt::format("{} {}", verb, path_of(world_, entity)));
  }

  void add_part(int part) {
    const Entity& record = world_.entities[part];
    if (!is_present(world_, record.parent)) return;
    add(kPresence, record.removed ? "add" : "remove", part);
    if (record.removed) return;
    std::vector<int> connected;
    bool can_go_back = false;
    for (const int port : record.children) {
      if (world_.entities[port].kind != Entity::Kind::kPort) continue;
      ports_.push_back(port);
      if (joined(port) > 1) connected.push_back(port);
      can_go_back = can_go_back || !world_.entities[port].former.empty();
    }
    if (can_go_back) add(kWholePart, "reconnect", part);
    if (!connected.empty()) add(kWholePart, "disconnect", part);
    for (const int port : connected) {
      // Either of two ports leaves the other alone.
      const bool is_new = joined(port) > 2 || parted_.insert(junction_of(world_, outside(port))).second;
      if (connected.size() > 1 && is_new) add(kOnePort, "disconnect", port);
    }
  }

  /// Joins each loose port to each junction.
  void add_connections() {
    for (const int port : ports_) {
      if (joined(port) > 1) continue;
      std::set<int> tried;
      for (const int other : ports_) {
        const bool fits = world_.entities[other].layout->definition == world_.entities[port].layout->definition;
        const Kind kind = joined(other) > 1 ? kBranch : kLoosePair;
        if (!fits || (kind == kLoosePair && other <= port) || statements_[kind].size() > kMostOfAKind) continue;
        if (tried.insert(junction_of(world_, outside(other))).second)
          add(kind, fmt::format("connect {},", path_of(world_, port)), other);
      }
    }
  }

  const World& world_;
  std::array<std::vector<std::string>, 5> statements_;
  std::vector<int> ports_;
  std::set<int> parted_;
};

}  // namespace

const Statement& deed_of(const Script& step) {
  const Statement& first = step.statements.front();
  return first.kind == Statement::Kind::kAs ? first.blocks[0].front() : first;
}

Moves::Moves(const Simulation& simulation, const Role* role, Crew crew)
    : program_(simulation.program()), added_(simulation.added_parts()), role_(role) {
  std::set<std::string> others;
  for (const auto& other : program_->roles) {
    const bool joins = does_everything(role) || (crew == Crew::kWithPartners && other->name == role->name);
    if (joins && !other->body.empty() && other->body != body_of(role)) others.insert(other->body);
  }
  const std::vector<PartInfo> parts = simulation.parts();
  for (const Action* action : program_->vocabulary) {
    if (!may_run(role, *action)) continue;
    const std::vector<std::string> calls = calls_of(*action, parts);
    for (const std::string& call : calls) add_call(call);
    if (std::set<const Action*> entered; !names_actor(action->body, entered)) continue;
    for (const std::string& body : others) {
      for (const std::string& call : calls) add_call(call, body);
    }
  }
}

void Moves::add_call(const std::string& call, const std::string& body) {
  const bool in_disguise = !body.empty() && does_everything(role_);
  const Move* move =
      in_disguise ? checked(fmt::format("as {} {{ {} }}", body, call), false) : checked(call, false, body);
  if (move != nullptr) calls_.push_back(move);
}

/// Those that leave most to the defaults come first.
std::vector<std::string> Moves::calls_of(const Action& action, const std::vector<PartInfo>& parts) {
  std::vector<std::string> calls;
  std::vector<std::string> lists{""};
  for (auto next = action.parameters.begin();; ++next) {
    if (std::all_of(next, action.parameters.end(), [](const Parameter& rest) { return rest.fallback != nullptr; })) {
      for (const std::string& list : lists) calls.push_back(fmt::format("{}({})", action.name, list));
    }
    if (next == action.parameters.end()) return calls;
    const std::vector<std::string> arguments = arguments_for(*next, parts);
    for (const std::string& list : std::exchange(lists, {})) {
      for (const std::string& argument : arguments) {
        are_all_ = are_all_ && lists.size() < kMostOfAKind;
        if (lists.size() < kMostOfAKind)
          lists.push_back(list.empty() ? argument : fmt::format("{}, {}", list, argument));
      }
    }
  }
}

std::vector<const Move*> Moves::in(const Simulation& simulation) {
  std::vector<const Move*> moves = calls_;
  const Edits edits(simulation.world());
  for (const std::vector<std::string>& statements : edits.by_kind()) {
    are_all_ = are_all_ && statements.size() <= kMostOfAKind;
    for (std::size_t i = 0; i < std::min(kMostOfAKind, statements.size()); ++i) {
      if (const Move* move = checked(statements[i], true)) moves.push_back(move);
    }
  }
  return moves;
}

const Move* Moves::checked(const std::string& statement, bool structural, const std::string& body) {
  const auto [found, is_new] = known_.try_emplace({statement, body}, Move{statement, nullptr, structural, body});
  if (is_new) {
    const Role* role = body.empty() ? role_ : *find_role(*program_, role_->name, body);
    if (auto script = check_statements(program_, {"how to", statement}, added_, role)) found->second.script = *script;
  }
  return found->second.script ? &found->second : nullptr;
}

}  // namespace isqs
