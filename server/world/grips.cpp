#include "world/grips.hpp"

#include "world/islands.hpp"
#include "world/readers.hpp"

namespace isqs {
namespace {

void hold(World& world, int grip, int watch, std::vector<int> cells) {
  const Lowered& comparison = *world.readers[watch].lowered;
  cells.insert(cells.end(), comparison.unknowns.begin(), comparison.unknowns.end());
  cells.insert(cells.end(), comparison.knowns.begin(), comparison.knowns.end());
  ++world.readers.edit(watch).count;
  depend(world, grip, {.passed = std::move(cells), .watches = {watch}});
}

}  // namespace

int add_grip(World& world, int watch) {
  const int grip = world.readers.add({.kind = Reader::Kind::kGrip});
  hold(world, grip, watch, {});
  return grip;
}

void read_too(World& world, int grip, std::vector<int> cells) {
  hold(world, grip, watch_of(world, grip), std::move(cells));
}

void close_grip(World& world, int grip, Grip how, double side) {
  const int watch = watch_of(world, grip);
  set_side(world, watch, side);
  Reader& record = world.readers.edit(watch);
  record.item = grip;
  record.watch.grip = how;
}

void open_grip(World& world, int grip) {
  const int watch = watch_of(world, grip);
  if (world.readers[watch].item != grip) return;
  halt(world, world.readers[watch].island);
  if (!world.readers[watch].numbers.empty()) rewire(world, world.readers[watch].island);
  Reader& record = world.readers.edit(watch);
  record.item = kNone;
  record.watch.grip = Grip::kFree;
  record.numbers.clear();
}

void remove_grip(World& world, int grip) {
  open_grip(world, grip);
  remove_reader(world, grip);
}

bool is_at_boundary(const World& world, int watch) {
  const Reader& record = world.readers[watch];
  return record.kind == Reader::Kind::kWatch && record.watch.kind == WatchKind::kSign &&
         record.watch.touched == world.time && !record.lowered->unknowns.empty();
}

}  // namespace isqs
