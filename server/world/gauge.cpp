#include "world/gauge.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/derivative.hpp"
#include "solver/island.hpp"
#include "world/body.hpp"

namespace isqs {
namespace {

constexpr int kDisturbances = 3;
// A value is steady if at its present rate it would stay within the tolerance for this many steps, or for as long
// again as the world has run.
constexpr double kSteadySteps = 30;

int number_of(std::map<int, int>& numbers, std::vector<int>& cells, int cell) {
  const auto [found, is_new] = numbers.try_emplace(cell, static_cast<int>(cells.size()));
  if (is_new) cells.push_back(cell);
  return found->second;
}

}  // namespace

NodeId CellGraph::unknown(int cell, int order) {
  return graph.unknown(number_of(unknown_of_cell_, unknowns, cell), order);
}
NodeId CellGraph::known(int cell) { return graph.known(number_of(known_of_cell_, knowns, cell)); }

const Island* Gauge::island_of(int cell, bool with_step) {
  const Cell& record = world_.cells[cell];
  if (!record.has(Cell::kLive) || record.column == kNone) return nullptr;
  const int island = world_.readers[world_.entities[record.owner].body].island;
  if (island == kNone || world_.islands[island].halted) return nullptr;
  const Island* solver = world_.islands[island].solver.get();
  if (!with_step || solver->has_step()) return solver;
  std::shared_ptr<Island>& copy = stepped_[island];
  if (!copy) {
    copy = std::make_shared<Island>(*solver);
    Counters ignored;
    copy->step(kInfinity, ignored);
  }
  return copy.get();
}

double Gauge::read(int cell, int order, double time) {
  if (cell < 0) return 0;
  const Cell& record = world_.cells[cell];
  const Island* island = island_of(cell, order > 0 || time != time_);
  if (island == nullptr)
    return order < kHighestOrder && (order == 0 || record.has(Cell::kLive)) ? record.values[order] : 0;
  return record.column >= 0 ? island->value(record.column, order, time) : read_eliminated(cell, order, time);
}

double Gauge::read_eliminated(int cell, int order, double time) {
  const Cell& record = world_.cells[cell];
  const int body = world_.entities[record.owner].body;
  const Lowered& lowered = *world_.readers[body].lowered;
  const Kernel& kernel = *lowered.kernel;
  const auto leaf = [&](const Node& node) {
    if (node.op == Op::kTime) return time;
    if (node.op == Op::kKnown) return world_.cells[cell_of(world_, body, lowered.knowns[node.a])].value();
    const int unknown = lowered.unknowns[kernel.unknown_of_column()[node.a]];
    if (unknown >= 0) {
      const int source = cell_of(world_, body, unknown);
      return island_of(cell, order > 0 || time != time_)->value(world_.cells[source].column, node.b, time);
    }
    const auto& columns = world_.islands[world_.readers[body].island].assembly->columns;
    const auto column = std::ranges::find_if(
        columns, [&](const Assembly::Column& c) { return c.body == body && c.expression == -1 - unknown; });
    return island_of(cell, order > 0 || time != time_)->value(static_cast<int>(column - columns.begin()), node.b, time);
  };
  NodeId definition = kernel.definition(-2 - record.column);
  if (order == 0) return kernel.graph().evaluate(definition, leaf);
  Graph graph;
  definition = graph.copy(kernel.graph(), definition, [&](const Node& node) {
    return node.op == Op::kKnown ? graph.known(node.a) : graph.unknown(node.a, node.b);
  });
  for (int i = 0; i < order; ++i) definition = time_derivative(graph, definition);
  return graph.evaluate(definition, leaf);
}

double Gauge::allowance(int cell) {
  if (cell < 0) return 0;
  const Cell& record = world_.cells[cell];
  const Island* island = island_of(cell, false);
  if (island != nullptr && record.column >= 0) return island->allowance(record.column, time_);
  return world_.tolerance * std::max(record.nominal > 0 ? record.nominal : record.scale, std::fabs(read(cell, 0)));
}

double Gauge::value(const CellGraph& cells, NodeId node, double time, int disturbance) {
  return cells.graph.evaluate(node, [&](const Node& leaf) {
    if (leaf.op == Op::kTime) return time;
    if (leaf.op == Op::kKnown) return world_.cells[cells.knowns[leaf.a]].value();
    const int cell = cells.unknowns[leaf.a];
    const double exact = read(cell, leaf.b, time);
    if (disturbance == 0 || leaf.b > 0) return exact;
    return exact + allowance(cell) * generic(leaf.a * kDisturbances + disturbance);
  });
}

double Gauge::band(const CellGraph& cells, NodeId node) { return band(cells, node, value(cells, node)); }

double Gauge::band(const CellGraph& cells, NodeId node, double exact) {
  double largest = 0;
  for (int disturbance = 1; disturbance <= kDisturbances; ++disturbance) {
    const double change = std::fabs(value(cells, node, time_, disturbance) - exact);
    if (std::isfinite(change)) largest = std::max(largest, change);
  }
  return largest;
}

const Island* Gauge::fastest_island(const CellGraph& cells, NodeId node) {
  const Island* fastest = nullptr;
  for (const NodeId id : cells.graph.reachable(node)) {
    if (cells.graph[id].op != Op::kUnknown || cells.unknowns[cells.graph[id].a] < 0) continue;
    const Island* island = island_of(cells.unknowns[cells.graph[id].a], true);
    if (island != nullptr && (fastest == nullptr || island->step_length() < fastest->step_length())) fastest = island;
  }
  return fastest;
}

double Gauge::step_length(const CellGraph& cells, NodeId node) {
  const Island* island = fastest_island(cells, node);
  const double length = island != nullptr ? island->step_length() : kInfinity;
  return length < kInfinity ? length : 1e-6 * (time_ > 0 ? time_ : 1e-6);
}

double Gauge::side(const CellGraph& cells, NodeId node, double boundary, double size) {
  const double exact = value(cells, node);
  const double now = exact - boundary;
  const double width = band(cells, node, exact) + 8 * kEpsilon * size;
  const double plain = plain_side(WatchKind::kSign, now);
  if (!(std::fabs(now) <= width)) return std::isnan(now) ? now : plain;
  const double length = step_length(cells, node);
  std::array<double, 3> path{};
  for (int i = 0; i < 3; ++i) path[i] = value(cells, node, time_ + kRadauNodes[i] * length, 0) - boundary;
  return side_by_heading(now, width, plain, path);
}

/// Whether all the movement that is left is too small to tell from the solver's error. The whole step is judged, so
/// that a last ripple is steady in every phase.
bool Gauge::has_settled(const CellGraph& cells, NodeId node, double band) {
  const Island* island = fastest_island(cells, node);
  if (island == nullptr) return false;
  std::array<double, 4> at{};
  for (int i = 0; i < 4; ++i) at[i] = value(cells, node, island->step_start() + island->step_length() * i / 3, 0);
  const auto [lowest, highest] = std::ranges::minmax(at);
  const double room = kSettledBands * band;
  if (!(highest - lowest <= room)) return false;

  const double rounding = 256 * kEpsilon * std::fabs(at[0]);
  const double slope = std::fabs(at[3] - at[0]);
  const double bend = 4.5 * std::fabs(at[3] - at[2] - at[1] + at[0]) - rounding;
  const double twist = 27 * std::fabs(at[3] - 3 * at[2] + 3 * at[1] - at[0]) - rounding;
  // A decay has slope^2 / bend left to go, and a wave sqrt(slope^3 / twist).
  return slope * slope < room * bend || slope * slope * slope < room * room * twist;
}

double Gauge::trend(CellGraph& cells, NodeId node) {
  const double rate = value(cells, time_derivative(cells.graph, node));
  const double span = std::max(kSteadySteps * step_length(cells, node), time_);
  const double width = band(cells, node);
  if (!(std::fabs(rate) * span > width) || has_settled(cells, node, width)) return 0;
  return plain_side(WatchKind::kTrend, rate);
}

}  // namespace isqs
