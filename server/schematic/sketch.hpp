#pragma once

#include <optional>
#include <string>
#include <vector>

#include "schematic/drawing.hpp"
#include "schematic/sitter.hpp"

namespace isqs::schematic {

/// A symbol, with what only the layout needs. Its box and its pins are the same for every role.
struct Sketch {
  Symbol symbol;
  std::vector<Pin> taps;  ///< Where signal lines meet it, by the names of variables.
  bool upright = false;
  bool map = false;
};

/// Draws a type's symbol. A mark that cannot be worked out for this sitter is left out.
Sketch sketch(const Definition& type, const Sitter& sitter);

/// How a connector's wires look.
struct WireStyle {
  std::string stroke = "ink";
  double width = 1.5;
  std::optional<Binding> flow;  ///< Into the port, with a path from the scenario.
};

WireStyle wire_style(const World& world, int port, const Role* role);

}  // namespace isqs::schematic
