#include "world/handover.hpp"

#include <algorithm>
#include <cmath>

#include "world/body.hpp"
#include "world/evaluator.hpp"
#include "world/faults.hpp"

namespace isqs {
namespace {

void keep_value(World& world, int cell, double value) {
  Cell& record = world.cells.edit(cell);
  if (!std::isfinite(value)) return;
  if (record.instant != world.instant) record.before = value;
  record.instant = world.instant;
  record.values[0] = value;
  record.scale = std::max(record.scale, std::fabs(value));
  record.flags = (record.flags | Cell::kKnown) & ~Cell::kNew;
}

Unknown hidden_unknown(const World& world, const Assembly::Column& column) {
  const Lowered& lowered = *world.readers[column.body].lowered;
  const Fragment& fragment = lowered.kernel->fragment();
  Unknown unknown{.peers = column.peers};
  const auto leaf = [&](const Node& node) {
    if (node.op == Op::kTime) return world.time;
    const int number = (node.op == Op::kKnown ? lowered.knowns : lowered.unknowns)[node.a];
    if (number < 0) return 0.0;
    const Cell& cell = world.cells[cell_of(world, column.body, number)];
    if (node.op == Op::kKnown) return cell.value();
    unknown.gives_way = unknown.gives_way || (!cell.has(Cell::kKnown) && !cell.has(Cell::kGiven));
    return node.b < kHighestOrder ? cell.values[node.b] : 0;
  };
  for (int order = 0; order < 2; ++order) {
    const double value = fragment.graph.evaluate(fragment.formulas[2 * column.expression + order], leaf);
    unknown.values[order] = std::isfinite(value) ? value : 0;
  }
  return unknown;
}

std::vector<Unknown> gather_unknowns(const World& world, const Assembly& assembly) {
  std::vector<Unknown> unknowns;
  unknowns.reserve(assembly.columns.size());
  for (const Assembly::Column& column : assembly.columns) {
    if (column.cell == kNone) {
      unknowns.push_back(hidden_unknown(world, column));
      continue;
    }
    const Cell& cell = world.cells[column.cell];
    const bool is_blank = !cell.has(Cell::kKnown) && !cell.has(Cell::kGiven);
    unknowns.push_back({.values = cell.values, .nominal = cell.nominal, .peers = column.peers, .gives_way = is_blank});
  }
  // A junction starts from the mean of what its ports last had, which is the nearest by least squares.
  std::vector<int> counted(unknowns.size());
  const Member* resting = nullptr;
  Value rest;
  for (const auto& [id, column] : assembly.cells) {
    const Cell& cell = world.cells[id];
    Unknown& unknown = unknowns[column];
    unknown.scale = std::max(unknown.scale, cell.scale);
    if (cell.declaration->kind != Member::Kind::kPotential) continue;
    if (cell.declaration->value) {
      Frame nowhere;
      if (cell.declaration != resting) rest = Evaluator(world, world.time).numbers(*cell.declaration->value, nowhere);
      resting = cell.declaration;
      unknown.rests = true;
      unknown.rest = rest[0].number;
    }
    if (cell.has(Cell::kKnown) && world.cells[assembly.columns[column].cell].declaration == cell.declaration) {
      unknown.values[0] += (cell.value() - unknown.values[0]) / ++counted[column];
      unknown.gives_way = false;
    }
  }
  return unknowns;
}

/// The potential that goes with a flow is the one that has the same place among the connector's potentials.
int potential_of(const World& world, const Entity& port, int flow) {
  const auto is = [&](Member::Kind kind) {
    return [&world, kind](int cell) { return world.cells[cell].declaration->kind == kind; };
  };
  const auto fields = port.cells.begin() + Layout::kExposed + 1;
  auto place = std::count_if(fields, port.cells.begin() + flow, is(Member::Kind::kFlow));
  for (auto field = fields; field != port.cells.end(); ++field) {
    if (is(Member::Kind::kPotential)(*field) && place-- == 0) return *field;
  }
  return kNone;
}

void add_ports(const World& world, int body, const Batch& batch, Port port, std::vector<Port>& ports) {
  const Lowered& lowered = *world.readers[body].lowered;
  const Kernel& kernel = *batch.kernel;
  for (int term = 0; term < std::ssize(lowered.sums); ++term) {
    const Lowered::Sum& sum = lowered.sums[term];
    if (sum.child == kNone || sum.side != 0) continue;
    const int child = world.entities[world.readers[body].entity].children[sum.child];
    const int potential = potential_of(world, world.entities[child], sum.cell);
    if (potential == kNone) continue;
    port.flow = static_cast<int>(kernel.equation_of_row().size()) + term;
    port.junction = world.cells[potential].column;
    port.potentials.clear();
    for (int column = 0; column < kernel.columns(); ++column) {
      const int number = lowered.unknowns[kernel.unknown_of_column()[column]];
      if (number >= 0 && cell_of(world, body, number) == potential) port.potentials.push_back(column);
    }
    for (const Kernel::Alias& alias : kernel.aliases()) {
      const bool is_dropped = batch.rows[alias.row * batch.count + port.lane] ==
                              world.islands[world.readers[body].island].assembly->system->rows;
      if (is_dropped && std::ranges::count(port.potentials, alias.potential) > 0)
        port.potentials.push_back(alias.variable);
    }
    ports.push_back(port);
  }
}

std::vector<Port> ports_of(const World& world, const Assembly& assembly) {
  std::vector<Port> ports;
  for (int batch = 0; batch < std::ssize(assembly.batches); ++batch) {
    const std::vector<int>& bodies = assembly.batches[batch].bodies;
    for (int lane = 0; lane < std::ssize(bodies); ++lane) {
      add_ports(world, bodies[lane], assembly.system->equations[batch], {.batch = batch, .lane = lane}, ports);
    }
  }
  return ports;
}

}  // namespace

Island::Start start_of(const World& world, int island, const std::vector<int>& undecided) {
  const std::shared_ptr<const Assembly> assembly = world.islands[island].assembly;
  Island::Start start{.system = assembly->system,
                      .unknowns = gather_unknowns(world, *assembly),
                      .time = world.time,
                      .tolerance = world.tolerance,
                      .previous = world.islands[island].solver.get(),
                      .ports = [&world, assembly] { return ports_of(world, *assembly); }};
  start.knowns.reserve(assembly->knowns.size());
  for (const int cell : assembly->knowns) {
    start.knowns.push_back(std::ranges::binary_search(undecided, cell) ? kUndecided : world.cells[cell].value());
  }
  for (const int watch : assembly->watches) start.watches.push_back(world.readers[watch].watch);
  return start;
}

Restarted::Restarted(World& world, Island::Start start) {
  world.work += 40 + 2 * start.system->columns + (start.watches.empty() ? 0 : 40);
  std::variant<Island, Fault> outcome = Island::restart(std::move(start), upheaval, world.counters);
  if (Island* island = std::get_if<Island>(&outcome)) {
    solver = std::make_shared<Island>(std::move(*island));
  } else {
    fault = std::move(std::get<Fault>(outcome));
  }
}

void announce_jumps(World& world, const Assembly& assembly, const std::vector<StateJump>& jumps) {
  Event event{.kind = EventKind::kJump};
  for (const StateJump& jump : jumps) {
    const Assembly::Column& column = assembly.columns[jump.column];
    const bool is_new =
        column.cell == kNone ? hidden_unknown(world, column).gives_way : world.cells[column.cell].has(Cell::kNew);
    if (is_new || world.agenda.starting) continue;
    std::string name = name_of_column(world, column);
    for (int order = 0; order < jump.order; ++order) name.insert(0, "der(").append(")");
    event.subject += (event.subject.empty() ? "" : ", ") + name;
    event.jumps.push_back({std::move(name), jump.before, jump.after});
  }
  if (!event.jumps.empty()) announce(world, std::move(event));
}

void resume(World& world, int island, const std::shared_ptr<Island>& solver) {
  const std::shared_ptr<const Assembly> assembly = world.islands[island].assembly;
  world.islands.edit(island) = {assembly, solver};
  world.shortcuts.note_restart();
  world.schedule.set({solver->end(), island}, true);
  const std::vector<Watch> watches = solver->watches_at(world.time);
  for (std::size_t i = 0; i < assembly->watches.size(); ++i) {
    const Watch& watch = watches[i];
    const double old_side = world.readers[assembly->watches[i]].watch.side;
    if (watch.grip == Grip::kFree && watch.touched == world.time && watch.side != 0 && watch.side != old_side) {
      world.agenda.turned.push_back(assembly->watches[i]);
    }
  }
  keep_sides(world, *assembly, watches);
}

void keep_values(World& world, const Assembly& assembly, const Island& solver) {
  const std::vector<double> point = solver.point_at(world.time);
  const int columns = solver.columns();
  const int orders = columns == 0 ? 0 : std::min(kHighestOrder, static_cast<int>(point.size()) / columns);
  for (const auto& [cell, column] : assembly.cells) {
    keep_value(world, cell, point[column]);
    Cell& record = world.cells.edit(cell);
    for (int order = 1; order < orders; ++order) record.values[order] = point[order * columns + column];
    record.scale = std::max(record.scale, solver.largest(column));
    const bool is_state = solver.order(column) > 0 && record.declaration->kind != Member::Kind::kPotential;
    record.flags = (record.flags & ~Cell::kState) | (is_state ? Cell::kState : 0);
  }
  std::vector<double> values;
  for (std::size_t i = 0; i < assembly.batches.size(); ++i) {
    const Batch& batch = assembly.system->equations[i];
    const std::vector<int>& cells = assembly.batches[i].eliminated;
    values.resize(cells.size());
    batch.kernel->eliminated_values().store(batch.lanes(solver.knowns()), {world.time, point.data(), columns},
                                            values.data());
    for (std::size_t j = 0; j < cells.size(); ++j) {
      keep_value(world, cells[j], values[j]);
      world.cells.edit(cells[j]).flags &= ~Cell::kState;
    }
  }
}

void keep_sides(World& world, const Assembly& assembly, const std::vector<Watch>& watches) {
  for (std::size_t i = 0; i < assembly.watches.size(); ++i) {
    const int watch = assembly.watches[i];
    if (world.readers[watch].watch != watches[i]) world.readers.edit(watch).watch = watches[i];
    write(world, world.readers[watch].cells.front(), watches[i].side);
  }
}

}  // namespace isqs
