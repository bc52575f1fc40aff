#pragma once

#include <map>
#include <optional>
#include <vector>

#include "world/world.hpp"

namespace isqs {

/// Within so many times its tolerance a value is at rest, since the errors of successive steps can add up.
constexpr double kSettledBands = 4;

/// A graph over a world's cells, and the cell that each of its leaves stands for.
struct CellGraph {
  NodeId unknown(int cell, int order = 0);
  NodeId known(int cell);

  Graph graph;
  std::vector<int> unknowns;
  std::vector<int> knowns;

 private:
  std::map<int, int> unknown_of_cell_;
  std::map<int, int> known_of_cell_;
};

/// Reads continuous expressions off the islands' interpolants at one time. It changes nothing in the world.
class Gauge {
 public:
  Gauge(const World& world, double time) : world_(world), time_(time) {}

  /// A live cell's value or derivative.
  double read(int cell, int order) { return read(cell, order, time_); }
  double value(const CellGraph& cells, NodeId node) { return value(cells, node, time_, 0); }
  /// How far the value may be off.
  double band(const CellGraph& cells, NodeId node);
  /// The side of a boundary that a value is on: within the tolerance, where it is heading. `size` is of its terms.
  double side(const CellGraph& cells, NodeId node, double boundary, double size);
  /// Whether it is rising (1), falling (-1), or moving too slowly for the tolerance to tell (0).
  double trend(CellGraph& cells, NodeId node);

 private:
  const Island* island_of(int cell, bool with_step);
  double read(int cell, int order, double time);
  double read_eliminated(int cell, int order, double time);
  double allowance(int cell);
  double band(const CellGraph& cells, NodeId node, double exact);
  double value(const CellGraph& cells, NodeId node, double time, int disturbance);
  const Island* fastest_island(const CellGraph& cells, NodeId node);
  double step_length(const CellGraph& cells, NodeId node);
  bool has_settled(const CellGraph& cells, NodeId node, double band);

  const World& world_;
  double time_;
  /// Copies of islands that had not yet taken the step that a slope needs.
  std::map<int, std::shared_ptr<Island>> stepped_;
};

}  // namespace isqs
