#pragma once

#include <vector>

#include "world/world.hpp"

namespace isqs {

constexpr Terminal outside(int port) { return 2 * port; }
constexpr int port_of(Terminal terminal) { return terminal / 2; }
constexpr int side_of(Terminal terminal) { return terminal % 2; }
inline int junction_of(const World& world, Terminal terminal) {
  return world.entities[port_of(terminal)].junctions[side_of(terminal)];
}

/// Gives a new port a junction to itself.
void open_port(World& world, int port);
/// The side of a port that a `connect` among the members of `entity` means.
Terminal terminal_from(World& world, int entity, int port);

/// Merges the ports' junctions. It fails for a removed part's port, or for different connectors.
void connect(World& world, const std::vector<Terminal>& terminals, Location location);
/// Likewise for a `connect` that `entity` is made with. The port of an absent part only remembers its place.
void connect_as_built(World& world, int entity, const std::vector<Terminal>& terminals, Location location);
/// Takes a port out of its outside junction. For a part: all its ports, and its sub-parts' that reach out of it.
void disconnect(World& world, int entity);
void reconnect(World& world, int entity, Location location);

/// Counts connections that a mode or branch makes (1) or no longer makes (-1).
void count_links(World& world, const std::vector<std::vector<Terminal>>& links, int change);
bool are_connected(const World& world, int port, int other);

}  // namespace isqs
