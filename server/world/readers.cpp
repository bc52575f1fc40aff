#include "world/readers.hpp"

#include <algorithm>
#include <cmath>

#include "world/cohorts.hpp"
#include "world/history.hpp"
#include "world/islands.hpp"

namespace isqs {
namespace {

void drop_edges(World& world, int reader) {
  for (int id = world.readers[reader].first_edge; id != kNone;) {
    const Edge edge = world.edges[id];
    if (edge.previous == kNone) {
      world.cells.edit(edge.cell).first_edge = edge.next;
    } else {
      world.edges.edit(edge.previous).next = edge.next;
    }
    if (edge.next != kNone) world.edges.edit(edge.next).previous = edge.previous;
    world.edges.release(id);
    id = edge.next_of_reader;
  }
  world.readers.edit(reader).first_edge = kNone;
}

void add_edges(World& world, int reader, std::vector<int>& cells, bool structural) {
  std::ranges::sort(cells);
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  for (const int cell : cells) {
    const int next = world.cells[cell].first_edge;
    const int id = world.edges.add({cell, reader, kNone, next, world.readers[reader].first_edge, structural});
    if (next != kNone) world.edges.edit(next).previous = id;
    world.cells.edit(cell).first_edge = id;
    world.readers.edit(reader).first_edge = id;
  }
}

void release_watch(World& world, int watch) {
  if (--world.readers.edit(watch).count > 0) return;
  world.watches.erase(key_of(*world.readers[watch].lowered, world.readers[watch].watch.kind));
  world.cells.release(world.readers[watch].cells.front());
  remove_reader(world, watch);
}

}  // namespace

int add_reader(World& world, Reader reader) {
  const int id = world.readers.add(std::move(reader));
  mark_stale(world, id);
  return id;
}

void remove_reader(World& world, int reader) {
  leave_island(world, reader);
  dissolve_cohort(world, reader);
  depend(world, reader, {});
  set_due(world, reader, kInfinity);
  if (world.readers[reader].kind == Reader::Kind::kOn) world.listeners.erase(reader);
  world.readers.edit(reader).kind = Reader::Kind::kFree;
  world.readers.release(reader);
}

void mark_stale(World& world, int reader) {
  if (reader == kNone || world.readers[reader].stale || world.readers[reader].kind == Reader::Kind::kWatch) return;
  if (world.readers[reader].leader != kNone && world.readers[reader].leader != reader) {
    dissolve_cohort(world, reader);
    return mark_stale(world, reader);
  }
  world.readers.edit(reader).stale = true;
  (world.readers[reader].kind == Reader::Kind::kBody ? world.agenda.stale_bodies : world.agenda.stale)
      .push_back(reader);
}

void depend(World& world, int reader, Dependencies dependencies) {
  drop_edges(world, reader);
  add_edges(world, reader, dependencies.structural, true);
  add_edges(world, reader, dependencies.passed, false);
  if (dependencies.used_pre) world.agenda.after_instant.push_back(reader);
  if (dependencies.unwatched) {
    world.unwatched.set(reader, true);
  } else if (world.unwatched.find(reader) != nullptr) {
    world.unwatched.erase(reader);
  }
  Reader& record = world.readers.edit(reader);
  record.tainted = dependencies.tainted || dependencies.unwatched || !dependencies.watches.empty();
  std::swap(record.watches, dependencies.watches);
  for (const int watch : dependencies.watches) release_watch(world, watch);
}

void list_reads(const World& world, int reader, std::vector<int>& cells) {
  for (int id = world.readers[reader].first_edge; id != kNone; id = world.edges[id].next_of_reader) {
    cells.push_back(world.edges[id].cell);
  }
}

void set_due(World& world, int reader, double due) {
  const double old = world.readers[reader].due;
  if (old == due) return;
  if (old < kInfinity) world.timers.erase({old, reader});
  if (due < kInfinity) world.timers.set({due, reader}, true);
  world.readers.edit(reader).due = due;
}

Cell& edit_value(World& world, int cell) {
  Cell& record = world.cells.edit(cell);
  world.shortcuts.note_edit(cell, record);
  if (record.instant != world.instant) {
    record.instant = world.instant;
    record.before = record.value();
  }
  return record;
}

void write(World& world, int cell, double value) {
  if (world.cells[cell].value() == value) return;
  note_change(world, cell, world.cells[cell].value(), value);
  edit_value(world, cell).values[0] = value;
  tell_readers(world, cell);
}

void tell_readers(World& world, int cell) {
  for (int id = world.cells[cell].first_edge; id != kNone; id = world.edges[id].next) {
    const Edge& edge = world.edges[id];
    if (edge.structural) {
      mark_stale(world, edge.reader);
    } else {
      const Reader& reader = world.readers[edge.reader];
      halt(world, reader.kind == Reader::Kind::kGrip ? world.readers[reader.watches.front()].island : reader.island);
    }
  }
}

void bump(World& world, int cell) { write(world, cell, world.cells[cell].value() + 1); }

void notify(World& world, int cell) {
  for (int id = world.cells[cell].first_edge; id != kNone; id = world.edges[id].next) {
    mark_stale(world, world.edges[id].reader);
  }
}

void set_flag(World& world, int cell, Cell::Flag flag, bool on) {
  if (world.cells[cell].has(flag) == on) return;
  world.cells.edit(cell).flags ^= flag;
  world.shortcuts.note_edit(cell, world.cells[cell]);
  notify(world, cell);
  // Its own part's equations may have folded it away, as `der` does with what stands still.
  mark_stale(world, world.entities[world.cells[cell].owner].body);
}

void pin(World& world, int cell) {
  if (world.cells[cell].has(Cell::kPinned)) return;
  world.cells.edit(cell).flags |= Cell::kPinned;
  if (world.cells[cell].column < kNone) mark_stale(world, world.entities[world.cells[cell].owner].body);
}

World::WatchKey key_of(const Lowered& comparison, WatchKind kind) {
  std::vector<int> cells = comparison.unknowns;
  cells.insert(cells.end(), comparison.knowns.begin(), comparison.knowns.end());
  return {comparison.kernel.get(), kind, std::move(cells)};
}

void set_side(World& world, int watch, double side) {
  halt(world, world.readers[watch].island);
  world.readers.edit(watch).watch.side = side;
  write(world, world.readers[watch].cells.front(), side);
}

std::vector<int> readers_of_side(const World& world, int watch) {
  std::vector<int> readers;
  for (int id = world.cells[world.readers[watch].cells.front()].first_edge; id != kNone; id = world.edges[id].next) {
    readers.push_back(world.edges[id].reader);
  }
  return readers;
}

int hold_watch(World& world, Lowered comparison, WatchKind kind, double value) {
  const World::WatchKey key = key_of(comparison, kind);
  if (const int* existing = world.watches.find(key)) {
    ++world.readers.edit(*existing).count;
    return *existing;
  }
  for (const int cell : comparison.unknowns) pin(world, cell);
  Dependencies dependencies{.passed = comparison.knowns};
  // Until its island has been solved, the side is a guess.
  const int side = world.cells.add({.values = {std::isfinite(value) ? plain_side(kind, value) : 0}});
  const int watch = add_reader(world, {.kind = Reader::Kind::kWatch,
                                       .count = 1,
                                       .cells = {side},
                                       .watch = {.kind = kind},
                                       .lowered = std::make_shared<const Lowered>(std::move(comparison))});
  depend(world, watch, std::move(dependencies));
  world.watches.set(key, watch);
  world.agenda.homeless.push_back(watch);
  return watch;
}

}  // namespace isqs
