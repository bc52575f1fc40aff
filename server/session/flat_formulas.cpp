#include "session/flat_formulas.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "world/body.hpp"

namespace isqs {

/// Each of its methods gives the place of a value.
struct FlatFormulas::Flattener {
  int add(double value) {
    values.push_back(value);
    return static_cast<int>(values.size()) - 1;
  }

  int known(int cell) { return add(world.cells[cell].value()); }

  int read(int cell, int order) {
    const auto [found, is_new] = places_read.try_emplace({cell, order}, static_cast<int>(values.size()));
    if (is_new) formulas.leaves_.push_back({add(0), cell, order});
    return found->second;
  }

  /// A variable that the solver has eliminated is listed as its definition. With hundreds of sessions nothing stays
  /// in the cache between frames, and to look that up in each would cost far more than the sums do.
  int defined(int cell, int order) {
    if (cell < 0 || order > 0) return read(cell, order);
    const Cell& record = world.cells[cell];
    if (!record.has(Cell::kLive) || record.column >= kNone) return read(cell, order);
    const int body = world.entities[record.owner].body;
    const Reader& reader = world.readers[body];
    if (reader.island == kNone || world.islands[reader.island].halted) return read(cell, order);

    const Lowered& lowered = *reader.lowered;
    const Graph& graph = lowered.kernel->graph();
    const auto unknown_of = [&](const Node& leaf) {
      return lowered.unknowns[lowered.kernel->unknown_of_column()[leaf.a]];
    };
    const auto is_plain = [&](NodeId id) {
      return graph[id].op != Op::kUnknown || (graph[id].b == 0 && unknown_of(graph[id]) >= 0);
    };
    const std::vector<NodeId> needed = graph.reachable(lowered.kernel->definition(-2 - record.column));
    if (!std::ranges::all_of(needed, is_plain)) return read(cell, order);
    const auto place_of = [&](const Node& leaf) {
      return leaf.op == Op::kKnown ? known(cell_of(world, body, lowered.knowns[leaf.a]))
                                   : read(cell_of(world, body, unknown_of(leaf)), 0);
    };
    return list(graph, needed, place_of).back();
  }

  std::vector<int> list(const Graph& graph, const std::vector<NodeId>& needed,
                        const std::function<int(const Node&)>& place_of) {
    std::vector<int> places;
    places.reserve(needed.size());
    for (const NodeId id : needed) {
      const Node& node = graph[id];
      const auto operand = [&](int number, NodeId of) {
        return number < arity(node.op) ? places[std::ranges::lower_bound(needed, of) - needed.begin()] : 0;
      };
      if (node.op == Op::kKnown || node.op == Op::kUnknown) {
        places.push_back(place_of(node));
      } else if (node.op == Op::kTime) {
        if (formulas.time_ < 0) formulas.time_ = add(0);
        places.push_back(formulas.time_);
      } else {
        places.push_back(add(node.value));
      }
      if (arity(node.op) > 0) {
        formulas.steps_.push_back({node.op, places.back(), operand(0, node.a), operand(1, node.b), operand(2, node.c)});
      }
    }
    return places;
  }

  const World& world;
  FlatFormulas& formulas;
  std::vector<double> values;
  std::map<std::pair<int, int>, int> places_read;
};

std::vector<double> FlatFormulas::list(const World& world, const CellGraph& cells, const std::vector<int*>& roots) {
  std::vector<NodeId> needed(roots.size());
  std::ranges::transform(roots, needed.begin(), [](const int* root) { return *root; });
  needed = cells.graph.reachable(needed);
  Flattener flat{world, *this};
  const std::vector<int> places = flat.list(cells.graph, needed, [&](const Node& leaf) {
    return leaf.op == Op::kKnown ? flat.known(cells.knowns[leaf.a]) : flat.defined(cells.unknowns[leaf.a], leaf.b);
  });
  for (int* root : roots) *root = places[std::ranges::lower_bound(needed, *root) - needed.begin()];
  return std::move(flat.values);
}

void FlatFormulas::work_out(Gauge& gauge, double now, std::vector<double>& values) const {
  if (time_ >= 0) values[time_] = now;
  for (const Leaf& leaf : leaves_) values[leaf.node] = gauge.read(leaf.cell, leaf.order);
  for (const Step& step : steps_) values[step.node] = compute(step.op, values[step.a], values[step.b], values[step.c]);
}

}  // namespace isqs
