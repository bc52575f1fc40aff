#include "world/islands.hpp"

#include <algorithm>
#include <cmath>

#include "solver/island.hpp"
#include "world/assembly.hpp"
#include "world/body.hpp"
#include "world/evaluator.hpp"
#include "world/faults.hpp"

namespace isqs {
namespace {

// An island that has stepped this far without being asked to stop is taken to have nothing more to say.
constexpr double kEndOfTime = 1e15;

void keep_value(World& world, int cell, double value) {
  Cell& record = world.cells.edit(cell);
  if (!std::isfinite(value)) return;
  if (record.instant != world.instant) record.before = value;
  record.instant = world.instant;
  record.values[0] = value;
  record.scale = std::max(record.scale, std::fabs(value));
  record.flags = (record.flags | Cell::kKnown) & ~Cell::kNew;
}

void keep_values(World& world, const Assembly& assembly, const Island& solver) {
  const std::vector<double> point = solver.point_at(world.time);
  const int columns = assembly.system->columns;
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

void keep_sides(World& world, const Assembly& assembly, const std::vector<Watch>& watches) {
  for (std::size_t i = 0; i < watches.size(); ++i) {
    const int watch = assembly.watches[i];
    const Watch& old = world.readers[watch].watch;
    if (old.side != watches[i].side || old.peak != watches[i].peak) world.readers.edit(watch).watch = watches[i];
    write(world, world.readers[watch].cells.front(), watches[i].side);
  }
}

/// The side cells that kernels can work out for themselves.
std::vector<int> open_sides(const World& world, const Assembly& assembly) {
  std::vector<int> cells;
  for (const int watch : assembly.watches) {
    const Reader& record = world.readers[watch];
    const bool is_plain = record.lowered->kernel->highest_order() == 0 && record.watch.kind != WatchKind::kTrend;
    if (is_plain && !record.lowered->unknowns.empty()) cells.push_back(record.cells.front());
  }
  std::ranges::sort(cells);
  return cells;
}

/// `undecided` lists the sides that are to follow the unknowns as they are solved for, as under `noEvent`.
std::optional<Error> restart(World& world, int island, const std::vector<int>& undecided = {}) {
  const std::shared_ptr<const Assembly> assembly = world.islands[island].assembly;
  Island::Start start{.system = assembly->system,
                      .unknowns = gather_unknowns(world, *assembly),
                      .time = world.time,
                      .tolerance = world.tolerance,
                      .previous = world.islands[island].solver.get()};
  start.knowns.reserve(assembly->knowns.size());
  for (const int cell : assembly->knowns) {
    start.knowns.push_back(std::ranges::binary_search(undecided, cell) ? kUndecided : world.cells[cell].value());
  }
  for (const int watch : assembly->watches) start.watches.push_back(world.readers[watch].watch);
  world.work += 40 + 2 * assembly->system->columns + (assembly->watches.empty() ? 0 : 40);

  std::vector<StateJump> jumps;
  std::variant<Island, Fault> outcome = Island::restart(std::move(start), jumps, world.counters);
  if (const Fault* fault = std::get_if<Fault>(&outcome)) return explain(world, *assembly, *fault);
  const auto solver = std::make_shared<Island>(std::move(std::get<Island>(outcome)));
  announce_jumps(world, *assembly, jumps);
  world.islands.edit(island) = {assembly, solver};
  world.schedule.set({solver->end(), island}, true);
  keep_sides(world, *assembly, solver->watches_at(world.time));
  return std::nullopt;
}

}  // namespace

void halt(World& world, int island) {
  if (island == kNone || world.islands[island].halted) return;
  world.islands.edit(island).halted = true;
  world.agenda.halted.push_back(island);
  const IslandRecord record = world.islands[island];
  world.schedule.erase({record.solver->end(), island});
  if (record.solver->is_interrupted()) world.interruptions.erase({record.solver->end(), island});
  const std::optional<Island> exact = record.solver->stepped_to(world.time, world.counters);
  keep_values(world, *record.assembly, exact ? *exact : *record.solver);
  keep_sides(world, *record.assembly, record.solver->watches_at(just_after(world.time)));
}

void rewire(World& world, int island) {
  if (island == kNone) return;
  halt(world, island);
  world.islands.edit(island).rewired = true;
}

void leave_island(World& world, int reader) {
  if (world.readers[reader].island == kNone) return;
  rewire(world, world.readers[reader].island);
  world.readers.edit(reader).island = kNone;
}

void halt_at_cell(World& world, int cell) {
  const int body = world.entities[world.cells[cell].owner].body;
  if (body != kNone) halt(world, world.readers[body].island);
}

bool is_solved(const World& world) {
  const Agenda& agenda = world.agenda;
  return agenda.stale_bodies.empty() && agenda.homeless.empty() && agenda.halted.empty();
}

std::optional<Error> solve(World& world, bool sides_cycle) {
  Agenda& agenda = world.agenda;
  while (!agenda.stale_bodies.empty()) {
    for (const int body : std::exchange(agenda.stale_bodies, {})) {
      world.readers.edit(body).stale = false;
      if (world.readers[body].kind == Reader::Kind::kBody && !world.readers[body].asleep) lower_body(world, body);
    }
  }
  // Conditions that have gone out of date meanwhile may hold watches on what is no longer there.
  if (!agenda.stale.empty()) return std::nullopt;
  if (!agenda.homeless.empty() || std::ranges::any_of(agenda.halted, [&](int i) { return world.islands[i].rewired; })) {
    reassemble(world);
    if (!agenda.stale.empty() || !agenda.stale_bodies.empty()) return std::nullopt;
  }
  std::optional<Error> first_error;
  for (const int island : std::exchange(agenda.halted, {})) {
    // Comparisons in equations are held to one side while Newton runs, and the side of the guess may lead nowhere.
    const std::vector<int> sides = open_sides(world, *world.islands[island].assembly);
    const auto reads_side = [&](int cell) { return std::ranges::binary_search(sides, cell); };
    const auto solves_undecided = [&] {
      return std::ranges::any_of(world.islands[island].assembly->knowns, reads_side) && !restart(world, island, sides);
    };
    if (sides_cycle && solves_undecided()) {
      halt(world, island);
      continue;
    }
    std::optional<Error> error = restart(world, island);
    if (error && solves_undecided()) continue;
    if (error) agenda.halted.push_back(island);
    if (!first_error) first_error = std::move(error);
  }
  return first_error;
}

bool decide_from_states(World& world) {
  bool changed = false;
  for (const int island : std::vector(world.agenda.halted)) {
    for (const int watch : world.islands[island].assembly->watches) {
      const Lowered& lowered = *world.readers[watch].lowered;
      const auto is_fixed = [&](int cell) { return world.cells[cell].has(Cell::kState); };
      if (lowered.kernel->highest_order() > 0 || !std::ranges::all_of(lowered.unknowns, is_fixed)) continue;
      const Fragment& fragment = lowered.kernel->fragment();
      const double value = fragment.graph.evaluate(fragment.terms.front(), [&](const Node& leaf) {
        if (leaf.op == Op::kTime) return world.time;
        return world.cells[(leaf.op == Op::kKnown ? lowered.knowns : lowered.unknowns)[leaf.a]].value();
      });
      const double side = plain_side(world.readers[watch].watch.kind, value);
      if (!std::isfinite(value) || side == world.readers[watch].watch.side) continue;
      world.readers.edit(watch).watch.side = side;
      write(world, world.readers[watch].cells.front(), side);
      changed = true;
    }
  }
  return changed;
}

double run_ahead(World& world) {
  const double next_timer = world.timers.all().empty() ? kInfinity : world.timers.all().begin()->first.first;
  double next_end = kInfinity;
  while (!world.schedule.all().empty()) {
    const auto [end, island] = world.schedule.all().begin()->first;
    next_end = end;
    if (next_timer <= just_after(end)) return std::max(next_timer, world.time);
    if (end > world.time || world.islands[island].solver->is_interrupted()) break;
    world.schedule.erase({end, island});
    std::shared_ptr<Island>& solver = world.islands.edit(island).solver;
    if (solver.use_count() > 1) solver = std::make_shared<Island>(*solver);
    solver->step(next_timer, world.counters);
    if (solver->is_interrupted()) world.interruptions.set({solver->end(), island}, true);
    world.schedule.set({solver->end(), island}, true);
  }
  if (next_end == kInfinity || world.time >= kEndOfTime) return next_timer;
  return std::max(next_end, world.time);
}

std::optional<Error> dead_end(const World& world) {
  for (const auto& [entry, unused] : world.interruptions.all()) {
    if (entry.first > world.time) break;
    const IslandRecord& island = world.islands[entry.second];
    if (island.solver->dead_end()) return explain(world, *island.assembly, *island.solver->dead_end());
  }
  return std::nullopt;
}

bool halt_interrupted(World& world) {
  const auto& waiting = world.interruptions.all();
  const std::size_t before = waiting.size();
  while (!waiting.empty() && waiting.begin()->first.first <= just_after(world.time))
    halt(world, waiting.begin()->first.second);
  return waiting.size() < before;
}

}  // namespace isqs
