#include "world/describe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "language/check.hpp"
#include "solver/island.hpp"
#include "world/observe.hpp"
#include "world/wiring.hpp"

namespace isqs {
namespace {

std::optional<double> value_of(const World& world, int entity, const Layout::Item& item,
                               const ExpressionPtr& expression) {
  if (!expression) return std::nullopt;
  try {
    Frame frame = frame_of(world, entity, item);
    return Evaluator(world, world.time).number(*expression, frame);
  } catch (const Failure&) {
    return std::nullopt;
  }
}

void add_variables(const World& world, int entity, std::vector<VariableInfo>& variables) {
  const Entity& holder = world.entities[entity];
  const std::string prefix = entity == kScenario ? "" : path_of(world, entity) + ".";
  for (int index = 0; index < std::ssize(holder.layout->entries); ++index) {
    const Layout::Entry& entry = holder.layout->entries[index];
    if (entry.child != kNone) continue;
    const Layout::Item& item = holder.layout->items[entry.items.front()];
    const int cell = entry.size > 0 ? holder.cells[entry.offset] : kNone;
    const int driver = cell == kNone ? kNone : world.cells[cell].driver;
    const bool bound = driver != kNone && world.readers[driver].kind == Reader::Kind::kBinding;
    variables.push_back({.id = {static_cast<std::uint64_t>(holder.reference), index},
                         .path = prefix + entry.key,
                         .declaration = entry.declaration,
                         .state = cell != kNone && is_state(world, cell),
                         .following = bound && entry.declaration->kind != Member::Kind::kParameter,
                         .low = value_of(world, entity, item, entry.declaration->low),
                         .high = value_of(world, entity, item, entry.declaration->high),
                         .landmarks = landmarks_of(world, {entity, &entry})});
  }
}

PortInfo describe_port(const World& world, int port) {
  const Entity& record = world.entities[port];
  PortInfo info{.path = path_of(world, port),
                .connector = record.layout->definition->name,
                .exposed = world.cells[record.cells[Layout::kExposed]].value() != 0};
  for (const Terminal other : world.junctions[record.junctions[0]].terminals) {
    if (port_of(other) != port) info.connected_to.push_back(path_of(world, port_of(other)));
  }
  return info;
}

void add_part(const World& world, int entity, std::vector<PartInfo>& parts) {
  const Entity& record = world.entities[entity];
  if (record.reference == 0) return;
  const Definition& type = *record.layout->definition;
  PartInfo info{
      .path = path_of(world, entity), .definition = &type, .label = record.label, .present = is_present(world, entity)};
  if (record.declaration != nullptr) {
    info.label = record.declaration->text;
    info.doc = record.declaration->doc;
  }
  if (info.label.empty()) info.label = type.label;
  if (info.doc.empty()) info.doc = type.doc;
  for (int scope = 1; scope < std::ssize(record.layout->scopes); ++scope) {
    const Member* mode = record.layout->scopes[scope].mode;
    if (mode != nullptr && is_in_force(world, record, scope)) info.modes.push_back(mode->name.word);
  }
  add_variables(world, entity, info.variables);
  for (const int child : record.children) {
    if (world.entities[child].kind != Entity::Kind::kPort) continue;
    info.ports.push_back(describe_port(world, child));
    add_variables(world, child, info.variables);
  }
  parts.push_back(std::move(info));
  for (const int child : record.children) {
    if (world.entities[child].kind == Entity::Kind::kPart) add_part(world, child, parts);
  }
}

}  // namespace

bool is_state(const World& world, int cell) {
  const Cell& record = world.cells[cell];
  if (!record.has(Cell::kLive) || record.column < 0 || record.declaration->kind == Member::Kind::kPotential)
    return false;
  const int island = world.readers[world.entities[record.owner].body].island;
  if (island == kNone || world.islands[island].halted) return record.has(Cell::kState);
  return world.islands[island].solver->order(record.column) > 0;
}

std::string argument_text(const World& world, double value, const Type& type) {
  if (type.kind == Type::Kind::kBool) return value != 0 ? "true" : "false";
  if (type.kind == Type::Kind::kNumber || type.kind == Type::Kind::kInt) return format_quantity(value, type.unit);
  const std::string text = reading_of(world, Value(value), type).text;
  return type.kind == Type::Kind::kText ? quote(text) : text;
}

std::vector<LandmarkValue> landmarks_of(const World& world, Place place) {
  std::vector<LandmarkValue> landmarks;
  const Layout::Item& item = world.entities[place.entity].layout->items[place.entry->items.front()];
  for (const Landmark& landmark : item.member->landmarks) {
    if (const auto value = value_of(world, place.entity, item, landmark.value))
      landmarks.push_back({landmark.name, *value});
  }
  return landmarks;
}

std::vector<PartInfo> describe_parts(const World& world) {
  std::vector<PartInfo> parts;
  add_part(world, kScenario, parts);
  std::vector<int> added;
  for (const auto& [name, part] : world.added.all()) added.push_back(part);
  std::ranges::sort(added, {}, [&](int part) { return world.entities[part].reference; });
  for (const int part : added) add_part(world, part, parts);
  return parts;
}

std::vector<ProcessInfo> describe_processes(const World& world) {
  std::vector<ProcessInfo> processes;
  for (const Definition* process : *world.processes) {
    for (const int instance : instances_of(world, *process)) {
      ProcessInfo& info =
          processes.emplace_back(ProcessInfo{.definition = process, .since = world.entities[instance].since});
      for (const double participant : world.entities[instance].participants) {
        info.participants.push_back(path_of(world, entity_of(world, participant)));
      }
    }
  }
  return processes;
}

std::vector<GoalInfo> describe_goals(const World& world) {
  std::vector<GoalInfo> goals;
  const Entity& scenario = world.entities[kScenario];
  for (const Layout::Scope& scope : scenario.layout->scopes) {
    for (const int index : scope.triggers) {
      const Layout::Item& item = scenario.layout->items[index];
      if (item.member->kind != Member::Kind::kGoal) continue;
      goals.push_back(
          {item.member->name.word, item.member->doc, world.cells[scenario.cells[item.offset + 1]].value() != 0});
    }
  }
  return goals;
}

std::vector<std::string> describe_facts(const World& world) {
  std::vector<std::string> facts;
  for (const auto& [index, known] : world.facts.all()) {
    const Relation& relation = world.program->relations[index];
    for (const auto& [tuple, support] : known->tuples) {
      std::vector<std::string> arguments;
      arguments.reserve(tuple.size());
      for (std::size_t i = 0; i < tuple.size(); ++i)
        arguments.push_back(argument_text(world, tuple[i], relation.parameters[i].type));
      facts.push_back(fmt::format("{}({})", relation.name, fmt::join(arguments, ", ")));
    }
  }
  return facts;
}

}  // namespace isqs
