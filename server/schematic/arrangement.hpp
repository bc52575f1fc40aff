#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "schematic/plant.hpp"
#include "schematic/router.hpp"

namespace isqs::schematic {

/// From the coordinates of a map, in which y runs north, to those of the drawing.
struct Projection {
  Point corner;  ///< The north-west one.
  double scale = 1;
  double symbol_scale = 1;

  Point apply(Point place) const { return {(place.x - corner.x) * scale, (corner.y - place.y) * scale}; }
};

/// Where everything lies in the plant as it starts. It holds no values, and nothing that depends on a role.
struct Arrangement {
  struct Seat {
    Pose pose;
    Box caption;  ///< Empty for none.
    std::vector<Point> course;
  };

  struct Signal {
    Routing routing;
    std::vector<std::string> parts;  ///< Of its pins.
  };

  std::map<std::string, Seat> seats;  ///< By the path of a part.
  std::vector<Routing> wires;
  std::map<std::string, int> wire_of_port;
  std::vector<Signal> signals;
  Box box;
  std::optional<Projection> map;
  /// Without the parts that `setup` adds, if there are any: the room that they take would give them away.
  std::shared_ptr<const Arrangement> as_declared;
};

std::vector<Pin> pins_of(const Net& net, const std::vector<Piece>& pieces);
/// The pins of ports that are in none of the nets.
std::vector<Pin> spare_pins(const std::vector<Net>& nets, const std::vector<Piece>& pieces);

}  // namespace isqs::schematic
