#include "world/islands.hpp"

#include <algorithm>
#include <cmath>

#include "solver/island.hpp"
#include "world/assembly.hpp"
#include "world/body.hpp"
#include "world/faults.hpp"
#include "world/handover.hpp"
#include "world/readers.hpp"
#include "world/rests.hpp"
#include "world/slides.hpp"

namespace isqs {
namespace {

// An island that has stepped this far without being asked to stop is taken to have nothing more to say.
constexpr double kEndOfTime = 1e15;

/// The side cells that kernels can work out for themselves.
std::vector<int> open_sides(const World& world, const Assembly& assembly) {
  std::vector<int> cells;
  for (const int watch : assembly.watches) {
    const Reader& record = world.readers[watch];
    const bool is_plain =
        record.lowered->kernel->highest_order() == 0 && record.watch.kind != WatchKind::kTrend && record.item == kNone;
    if (is_plain && !record.lowered->unknowns.empty()) cells.push_back(record.cells.front());
  }
  std::ranges::sort(cells);
  return cells;
}

/// `undecided` lists the sides that are to follow the unknowns as they are solved for, as under `noEvent`. The island
/// stays halted if it has no solution, or if `yields` finds something to do about its surge.
std::optional<Error> restart(World& world, int island, const Yields& yields, const std::vector<int>& undecided = {}) {
  const std::shared_ptr<const Assembly> assembly = world.islands[island].assembly;
  Island::Start start = start_of(world, island, undecided);
  put_off_slides(world, *assembly, start.watches);
  Restarted restarted(world, with_rests(world, island, std::move(start)));
  if (end_broken_rests(world, island, restarted)) return restart(world, island, yields, undecided);
  std::vector<Drive>& drives = restarted.upheaval.drives;
  std::erase_if(drives, [&](const Drive& drive) { return drive.watch >= std::ssize(assembly->watches); });
  for (Drive& drive : drives) drive.watch = assembly->watches[drive.watch];
  if (!drives.empty() && yields && yields(drives, !restarted.solver)) {
    world.agenda.halted.push_back(island);
    return std::nullopt;
  }
  if (!restarted.solver) return explain(world, *assembly, restarted.fault);
  announce_jumps(world, *assembly, restarted.upheaval.jumps);
  world.agenda.restarted.push_back(island);
  resume(world, island, restarted.solver);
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

std::optional<Error> solve(World& world, bool sides_cycle, const Yields& yields) {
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
      return std::ranges::any_of(world.islands[island].assembly->knowns, reads_side) &&
             !restart(world, island, nullptr, sides);
    };
    if (sides_cycle && solves_undecided()) {
      halt(world, island);
      continue;
    }
    std::optional<Error> error = restart(world, island, yields);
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
      if (world.readers[watch].item != kNone) continue;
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
