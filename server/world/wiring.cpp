#include "world/wiring.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "world/failure.hpp"
#include "world/history.hpp"
#include "world/islands.hpp"
#include "world/readers.hpp"

namespace isqs {
namespace {

// A port remembers no more of its junction than this, since a ground may have thousands.
constexpr std::size_t kMostRemembered = 8;

void update_status(World& world, Terminal terminal) {
  if (side_of(terminal) != 0) return;
  const Entity& port = world.entities[port_of(terminal)];
  const Junction& junction = world.junctions[port.junctions[0]];
  const bool loose = junction.terminals.size() == 1 && port.links == 0;
  const auto first = std::ranges::find(junction.terminals, 0, side_of);
  const bool open = junction.lost > 0 && *first == terminal && port.links == 0;
  write(world, port.cells[Layout::kLoose], loose ? 1 : 0);
  write(world, port.cells[Layout::kExposed], loose || open ? 1 : 0);
}

/// Only a junction's first outside port can be exposed.
void update_first(World& world, const std::vector<Terminal>& terminals) {
  const auto first = std::ranges::find(terminals, 0, side_of);
  if (first != terminals.end()) update_status(world, *first);
}

void touch(World& world, Terminal terminal) {
  const int body = world.entities[world.entities[port_of(terminal)].parent].body;
  if (body != kNone) rewire(world, world.readers[body].island);
  const int loose = world.entities[port_of(terminal)].cells[Layout::kLoose];
  note_change(world, loose, world.cells[loose].value(), world.cells[loose].value());
  bump(world, world.globals.wiring);
  ++world.agenda.structure_version;
}

int new_junction(World& world, std::vector<Terminal> terminals) {
  const int junction = world.junctions.add({.terminals = std::move(terminals)});
  for (const Terminal terminal : world.junctions[junction].terminals) {
    world.entities.edit(port_of(terminal)).junctions[side_of(terminal)] = junction;
  }
  return junction;
}

void merge(World& world, Terminal first, Terminal second) {
  const int kept = junction_of(world, first);
  const int gone = junction_of(world, second);
  if (kept == gone) return;
  touch(world, first);
  touch(world, second);
  const Junction joining = world.junctions[gone];
  world.junctions.release(gone);
  Junction& junction = world.junctions.edit(kept);
  const auto still_lost = [](const Junction& one, const Junction& other) {
    return std::max(0, one.lost - static_cast<int>(other.terminals.size()));
  };
  junction.lost = still_lost(junction, joining) + still_lost(joining, junction);
  junction.terminals.insert(junction.terminals.end(), joining.terminals.begin(), joining.terminals.end());
  for (const Terminal terminal : joining.terminals)
    world.entities.edit(port_of(terminal)).junctions[side_of(terminal)] = kept;
  update_first(world, junction.terminals);
  update_first(world, joining.terminals);
}

bool is_within(const World& world, int entity, int ancestor) {
  for (; entity != kNone; entity = world.entities[entity].parent) {
    if (entity == ancestor) return true;
  }
  return false;
}

void remember(World& world, Terminal leaving, const std::vector<Terminal>& staying) {
  std::vector<std::pair<double, int>> former;
  for (std::size_t i = 0; i < std::min(staying.size(), kMostRemembered); ++i) {
    former.emplace_back(world.entities[port_of(staying[i])].reference, side_of(staying[i]));
  }
  Entity& port = world.entities.edit(port_of(leaving));
  port.former = std::move(former);
  port.away = true;
}

/// Takes out of a port's junction that port and, if it is a sub-part's, whatever else lies within `whole`.
void detach(World& world, int port, int whole) {
  const int junction = junction_of(world, outside(port));
  const bool alone = port == whole || world.entities[port].parent == whole;
  std::vector<Terminal> leaving;
  std::vector<Terminal> staying;
  for (const Terminal terminal : world.junctions[junction].terminals) {
    const bool leaves = alone ? terminal == outside(port) : is_within(world, port_of(terminal), whole);
    (leaves ? leaving : staying).push_back(terminal);
  }
  if (staying.empty()) {
    if (alone) world.entities.edit(port).away = true;
    return;
  }
  touch(world, staying.front());
  touch(world, outside(port));
  remember(world, outside(port), staying);
  world.junctions.edit(junction) = {staying, world.junctions[junction].lost + 1};
  new_junction(world, leaving);
  update_first(world, staying);
  update_first(world, leaving);
}

std::vector<int> ports_within(const World& world, int entity) {
  if (world.entities[entity].kind == Entity::Kind::kPort) return {entity};
  std::vector<int> ports;
  for (const int child : world.entities[entity].children) {
    const std::vector<int> inner = ports_within(world, child);
    ports.insert(ports.end(), inner.begin(), inner.end());
  }
  return ports;
}

void require_same_connector(const World& world, const std::vector<Terminal>& terminals, Location location) {
  const auto connector = [&](Terminal terminal) { return world.entities[port_of(terminal)].layout->definition; };
  for (const Terminal terminal : terminals) {
    if (connector(terminal) == connector(terminals.front())) continue;
    throw Failure(Reason::kImpossibleConnection, location,
                  fmt::format("`{}` is a {} port and `{}` is a {} port, so they cannot be joined",
                              path_of(world, port_of(terminals.front())), connector(terminals.front())->name,
                              path_of(world, port_of(terminal)), connector(terminal)->name));
  }
}

void require_present(const World& world, int entity, Location location) {
  if (is_present(world, entity)) return;
  const int part = world.entities[entity].kind == Entity::Kind::kPort ? world.entities[entity].parent : entity;
  throw Failure(Reason::kPartRemoved, location,
                fmt::format("`{0}` is removed; put it back with `add {0}` first", path_of(world, part)));
}

/// The port of its former junction that a port should go back to, if any is left.
Terminal way_back(const World& world, int port) {
  Terminal fallback = kNone;
  for (const auto& [reference, side] : world.entities[port].former) {
    const int other = entity_of(world, reference);
    if (!is_present(world, other)) continue;
    if (side == 1 || !world.entities[other].away) return outside(other) + side;
    if (fallback == kNone) fallback = outside(other);
  }
  return fallback;
}

}  // namespace

void open_port(World& world, int port) {
  new_junction(world, {outside(port)});
  world.cells.edit(world.entities[port].cells[Layout::kLoose]).values[0] = 1;
  world.cells.edit(world.entities[port].cells[Layout::kExposed]).values[0] = 1;
}

Terminal terminal_from(World& world, int entity, int port) {
  if (world.entities[port].parent != entity || world.entities[entity].kind == Entity::Kind::kProcess)
    return outside(port);
  if (world.entities[port].junctions[1] == kNone) new_junction(world, {outside(port) + 1});
  return outside(port) + 1;
}

void connect(World& world, const std::vector<Terminal>& terminals, Location location) {
  require_same_connector(world, terminals, location);
  for (const Terminal terminal : terminals) {
    require_present(world, port_of(terminal), location);
    if (world.entities[world.entities[port_of(terminal)].parent].kind == Entity::Kind::kProcess) {
      throw Failure(Reason::kImpossibleConnection, location, "only a process itself can connect its own ports");
    }
    if (std::ranges::count(terminals, terminal) > 1) {
      throw Failure(Reason::kImpossibleConnection, location,
                    fmt::format("`{}` cannot be connected to itself", path_of(world, port_of(terminal))));
    }
    world.entities.edit(port_of(terminal)).away = false;
    merge(world, terminals.front(), terminal);
  }
}

void connect_as_built(World& world, int entity, const std::vector<Terminal>& terminals, Location location) {
  require_same_connector(world, terminals, location);
  std::vector<Terminal> present;
  std::vector<Terminal> absent;
  for (const Terminal terminal : terminals) {
    bool removed = false;
    for (int part = port_of(terminal); part != entity && part != kNone; part = world.entities[part].parent) {
      removed = removed || world.entities[part].removed;
    }
    (removed ? absent : present).push_back(terminal);
    if (side_of(terminal) == 1) world.entities.edit(port_of(terminal)).passed_on = true;
  }
  for (const Terminal terminal : present) merge(world, present.front(), terminal);
  for (const Terminal terminal : absent) remember(world, terminal, present);
}

void disconnect(World& world, int entity) {
  for (const int port : ports_within(world, entity)) detach(world, port, entity);
}

void reconnect(World& world, int entity, Location location) {
  require_present(world, entity, location);
  bool any_joined = false;
  for (const int port : ports_within(world, entity)) {
    const bool is_own = port == entity || world.entities[port].parent == entity;
    const Terminal target = is_present(world, port) ? way_back(world, port) : kNone;
    if (target != kNone && (is_own || !is_within(world, port_of(target), entity))) {
      merge(world, target, outside(port));
      world.entities.edit(port).former.clear();
      any_joined = true;
    }
    // Undoing a `disconnect` that changed nothing changes nothing.
    any_joined = any_joined || (world.entities[port].away && world.entities[port].former.empty());
    if (world.entities[port].former.empty()) world.entities.edit(port).away = false;
    any_joined = any_joined || (is_own && world.junctions[junction_of(world, outside(port))].terminals.size() > 1);
  }
  if (any_joined) return;
  throw Failure(
      Reason::kImpossibleConnection, location,
      fmt::format("`{}` has no junction to go back to; use `connect` and name the ports", path_of(world, entity)));
}

void count_links(World& world, const std::vector<std::vector<Terminal>>& links, int change) {
  for (const std::vector<Terminal>& link : links) {
    for (const Terminal terminal : link) {
      touch(world, terminal);
      if (side_of(terminal) != 0) continue;
      world.entities.edit(port_of(terminal)).links += change;
      update_status(world, terminal);
    }
  }
}

bool are_connected(const World& world, int port, int other) {
  std::set<int> seen;
  std::set<int> visited;
  std::vector<int> waiting{port};
  while (!waiting.empty()) {
    const int next = waiting.back();
    waiting.pop_back();
    if (next == other) return true;
    if (!visited.insert(next).second) continue;
    // Only a part that the port lies within, or the scenario, can have joined it in a mode.
    for (int part = world.entities[next].parent; part != kNone; part = world.entities[part].parent) {
      const int body = world.entities[part].body;
      if (body == kNone || !world.readers[body].lowered) continue;
      for (const std::vector<Terminal>& link : world.readers[body].lowered->links) {
        if (std::ranges::count(link, next, port_of) > 0)
          std::ranges::transform(link, std::back_inserter(waiting), port_of);
      }
    }
    for (const int junction : world.entities[next].junctions) {
      if (junction == kNone || !seen.insert(junction).second) continue;
      for (const Terminal terminal : world.junctions[junction].terminals) waiting.push_back(port_of(terminal));
    }
  }
  return false;
}

}  // namespace isqs
