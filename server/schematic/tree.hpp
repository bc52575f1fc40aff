#pragma once

#include <map>
#include <vector>

#include "schematic/drawing.hpp"

namespace isqs::schematic {

/// The lines of one net, as points with their neighbours.
struct Tree {
  std::map<Point, std::vector<Point>> neighbours;

  /// Adds a line from its first point up to where it first meets what is there.
  void graft(const std::vector<Point>& line);
  /// With only what it takes to join these pins.
  Tree pruned(const std::vector<Pin>& pins) const;
  bool touches(const Tree& other) const;

  /// Unbroken lines between its forks and pins, by their corners. One that ends at a pin begins there.
  std::vector<Run> runs(const std::vector<Pin>& pins) const;
  std::vector<Point> forks(const std::vector<Pin>& pins) const;
};

}  // namespace isqs::schematic
