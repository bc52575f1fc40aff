#include "world/options.hpp"

#include <algorithm>

#include "world/choices.hpp"
#include "world/conditions.hpp"
#include "world/evaluator.hpp"
#include "world/islands.hpp"
#include "world/scopes.hpp"

namespace isqs {
namespace {

using Kind = Reader::Kind;

const Layout::Item& item_of(const World& world, int reader) {
  return world.entities[world.readers[reader].entity].layout->items[world.readers[reader].item];
}

void reset_pause(World& world, int reader) {
  Reader& record = world.readers.edit(reader);
  record.acted = record.value;
  record.rung = false;
  if (record.value == 0) return set_due(world, reader, kInfinity);
  Frame frame = frame_of(world, record.entity, item_of(world, reader));
  const double pause =
      Evaluator(world, Evaluator::Purpose::kValue).number(*item_of(world, reader).member->value, frame);
  const bool over = world.time + pause <= just_after(world.time);
  world.readers.edit(reader).rung = over;
  set_due(world, reader, over || pause >= kNever ? kInfinity : world.time + pause);
}

bool is_enabled(const World& world, int reader) {
  const Reader& record = world.readers[reader];
  return record.value != 0 && (record.kind != Kind::kTransition || !is_idle_transition(world, reader));
}

int way_out(const World& world, int entity) {
  int first = kNone;
  for (const int reader : readers_of(world, entity)) {
    if (world.readers[reader].kind != Kind::kTransition || !is_optional(world, reader) || !is_enabled(world, reader))
      continue;
    if (first == kNone || world.readers[reader].due < world.readers[first].due) first = reader;
  }
  return first;
}

}  // namespace

bool is_optional(const World& world, int reader) {
  const Kind kind = world.readers[reader].kind;
  return (kind == Kind::kTransition || kind == Kind::kEvery) && item_of(world, reader).member->optional;
}

int next_option(World& world) {
  std::vector<int>& alert = world.agenda.alert;
  std::vector<int> options;
  std::ranges::copy_if(alert, std::back_inserter(options), [&](int reader) { return is_optional(world, reader); });
  std::ranges::sort(options, {}, [&](int reader) {
    return std::pair(world.entities[world.readers[reader].entity].reference, world.readers[reader].item);
  });
  int chosen = kNone;
  for (const int reader : options) {
    if (world.readers[reader].value != world.readers[reader].acted) reset_pause(world, reader);
    if (!is_enabled(world, reader)) world.readers.edit(reader).rung = false;
    if (chosen == kNone && world.readers[reader].rung) chosen = reader;
  }
  std::erase_if(alert, [&](int reader) { return !is_due(world, reader); });
  for (const int reader : alert) {
    if (chosen == kNone && world.readers[reader].kind == Kind::kInvariant)
      chosen = way_out(world, world.readers[reader].entity);
  }
  if (chosen == kNone) return kNone;
  // If it is still in force after this, it begins another pause.
  Reader& record = world.readers.edit(chosen);
  record.rung = false;
  record.acted = 0;
  return chosen;
}

}  // namespace isqs
