#include "world/edits.hpp"

#include <fmt/format.h>

#include "language/artwork.hpp"
#include "world/controls.hpp"
#include "world/history.hpp"
#include "world/population.hpp"
#include "world/rules.hpp"
#include "world/score.hpp"
#include "world/wiring.hpp"

namespace isqs {
namespace {

using Kind = Statement::Kind;

int operand_entity(World& world, const Statement& statement, Frame& frame, std::size_t index = 0) {
  return Evaluator(world, Evaluator::Purpose::kValue).entity(*statement.operands[index], frame);
}

void announce_structure(World& world, const char* word, const std::vector<int>& entities) {
  std::string subject;
  for (const int entity : entities) subject += (subject.empty() ? "" : ", ") + path_of(world, entity);
  const Entity& first = world.entities[entities.front()];
  const double part = first.kind == Entity::Kind::kPort ? world.entities[first.parent].reference : first.reference;
  announce(world, {.kind = EventKind::kStructure, .name = word, .subject = std::move(subject)}, {Value(part)});
}

/// Refuses the scenario, a process, and what belongs to a process.
void require_plant(const World& world, int entity, Location location) {
  for (int holder = entity; holder != kScenario || holder == entity; holder = world.entities[holder].parent) {
    if (holder == kScenario || world.entities[holder].kind == Entity::Kind::kProcess) {
      throw Failure(Reason::kInvalidStatement, location, "this works only on a part of the plant, or a port of one");
    }
  }
}

void connect_ports(World& world, const Statement& statement, Frame& frame) {
  std::vector<int> ports;
  std::vector<Terminal> terminals;
  for (std::size_t i = 0; i < statement.operands.size(); ++i) {
    ports.push_back(operand_entity(world, statement, frame, i));
    terminals.push_back(outside(ports.back()));
  }
  connect(world, terminals, statement.location);
  announce_structure(world, "connect", ports);
}

/// The scenario keeps a part that it declares, so one whose name is taken can only be made unreachable.
void retire(World& world, int entity) {
  for (const int child : world.entities[entity].children) retire(world, child);
  notify(world, world.entities[entity].cells[Layout::kPresence]);
  world.entities.edit(entity).reference = 0;
}

void free_name(World& world, const std::string& name, Location location) {
  const int* added = world.added.find(name);
  const Layout::Entry* declared = world.entities[kScenario].layout->find(name);
  if (added == nullptr && declared == nullptr) return;
  if (added == nullptr && declared->declaration->kind != Member::Kind::kPart) {
    throw Failure(Reason::kNameTaken, location,
                  fmt::format("the scenario already has a `{}`; choose another name", name));
  }
  const int old = added != nullptr ? *added : world.entities[kScenario].children[declared->child];
  if (is_present(world, old)) {
    throw Failure(Reason::kNameTaken, location,
                  fmt::format("there is already a part `{}`; remove it first, or choose another name", name));
  }
  if (added != nullptr) {
    destroy(world, old);
  } else {
    retire(world, old);
  }
}

void add_part(World& world, const Statement& statement, Frame& frame, const BlockRunner& run) {
  const std::string name =
      Evaluator(world, Evaluator::Purpose::kValue).key(statement.name.word, statement.name.indices, frame);
  int part = kNone;
  {
    Builder builder(world);
    part = builder.build({.kind = Entity::Kind::kPart, .parent = kScenario, .name = name, .label = statement.text},
                         *statement.definition, builder.overrides(statement.arguments, frame));
  }
  if (statement.placement) {
    world.entities.edit(part).spot =
        std::make_shared<const Spot>(spot_of(*statement.placement, [&](const Expression& amount) {
          return Evaluator(world, Evaluator::Purpose::kValue).number(amount, frame);
        }));
  }
  free_name(world, name, statement.location);
  world.added.set(name, part);
  bump(world, world.globals.names);
  announce_structure(world, "add", {part});
  bring_in(world, part, run);
}

void restore_part(World& world, const Statement& statement, Frame& frame, const BlockRunner& run) {
  const int part = operand_entity(world, statement, frame);
  require_plant(world, part, statement.location);
  if (!world.entities[part].removed) {
    throw Failure(Reason::kNameTaken, statement.location,
                  fmt::format("`{}` has not been removed", path_of(world, part)));
  }
  if (const int parent = world.entities[part].parent; !is_present(world, parent)) {
    throw Failure(Reason::kPartRemoved, statement.location, fmt::format("`{}` is removed", path_of(world, parent)));
  }
  world.entities.edit(part).removed = false;
  announce_structure(world, "add", {part});
  bring_in(world, part, run);
}

}  // namespace

bool is_structural(const Statement& statement) {
  return statement.kind >= Kind::kConnect && statement.kind <= Kind::kRemove;
}

int loosen(World& world, const Statement& removal, Frame& frame) {
  const int part = operand_entity(world, removal, frame);
  require_plant(world, part, removal.location);
  if (!is_present(world, part)) {
    throw Failure(Reason::kPartRemoved, removal.location, fmt::format("`{}` is already removed", path_of(world, part)));
  }
  announce_structure(world, "remove", {part});
  disconnect(world, part);
  return part;
}

void stop_part(World& world, int part) {
  if (!is_present(world, part)) return;
  // A block may have joined it again while it was loose.
  disconnect(world, part);
  take_out(world, part);
  world.entities.edit(part).removed = true;
}

void carry_out(World& world, const Statement& statement, Frame& frame, bool atomic, const BlockRunner& run) {
  switch (statement.kind) {
    case Kind::kAssign: {
      const Value value = heeding(
          world, [&] { return Evaluator(world, Evaluator::Purpose::kValue).numbers(*statement.operands[1], frame); });
      const Target target = find_target(world, *statement.operands[0], frame);
      return assign(world, unless_harmful(world, target, value, frame), value, atomic);
    }
    case Kind::kConnect:
      return connect_ports(world, statement, frame);
    case Kind::kDisconnect:
    case Kind::kReconnect: {
      const int entity = operand_entity(world, statement, frame);
      require_plant(world, entity, statement.location);
      announce_structure(world, statement.kind == Kind::kDisconnect ? "disconnect" : "reconnect", {entity});
      if (statement.kind == Kind::kReconnect) return reconnect(world, entity, statement.location);
      if (is_present(world, entity)) disconnect(world, entity);
      return;
    }
    case Kind::kAdd:
      return add_part(world, statement, frame, run);
    case Kind::kRestore:
      return restore_part(world, statement, frame, run);
    case Kind::kRemove:
      return stop_part(world, loosen(world, statement, frame));
    case Kind::kTell:
    case Kind::kRetract:
      return set_fact(world, *statement.operands[0], frame, statement.kind == Kind::kTell);
    case Kind::kScore: {
      const double points = Evaluator(world, Evaluator::Purpose::kValue).number(*statement.operands[0], frame);
      return add_to_score(world, points, statement.text, statement.location);
    }
    case Kind::kFinish:
      return finish_exercise(world, statement.operands[0]->number != 0, statement.text);
    default:
      return announce(world, {.kind = EventKind::kEmit, .name = statement.text});
  }
}

}  // namespace isqs
