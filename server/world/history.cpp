#include "world/history.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "world/gauge.hpp"
#include "world/readers.hpp"

namespace isqs {
namespace {

// Parts that take turns would otherwise remember every turn.
constexpr int kDeepest = 12;
constexpr std::size_t kMostPremises = 32;

double owner_of(const World& world, int cell) {
  return world.cells[cell].owner == kNone ? 0 : world.entities[world.cells[cell].owner].reference;
}

std::shared_ptr<const Change> without_premises(const Change& change) {
  auto occasion = std::make_shared<Occasion>(*change.occasion);
  occasion->premises.clear();
  occasion->depth = 0;
  auto copy = std::make_shared<Change>(change);
  copy->occasion = std::move(occasion);
  return copy;
}

void add_premises(const World& world, const std::vector<int>& cells, Occasion& occasion) {
  Gauge gauge(world, world.time);
  for (const int id : cells) {
    const Cell& cell = world.cells[id];
    const bool is_global = id < world.globals.told;
    if ((cell.owner == kNone && !is_global) || occasion.premises.size() == kMostPremises) continue;
    if (std::ranges::count(occasion.premises, id, &Premise::cell) > 0) continue;
    std::shared_ptr<const Change> last = last_change(world, id);
    if (last && last->occasion->depth >= kDeepest) last = without_premises(*last);
    if (last) occasion.depth = std::max(occasion.depth, last->occasion->depth + 1);
    double value = cell.has(Cell::kLive) ? gauge.read(id, 0) : cell.value();
    if (last && last->until > last->time && cell.has(Cell::kMoving)) {
      value = last->before + (last->after - last->before) * (world.time - last->time) / (last->until - last->time);
    }
    occasion.premises.push_back({id, owner_of(world, id), value, std::move(last)});
  }
}

std::shared_ptr<const Change> make_change(World& world, Change change) {
  change.time = world.time;
  change.until = std::max(change.until, world.time);
  change.serial = world.agenda.changes++;
  change.occasion = world.occasion;
  if (!world.heeded.empty()) {
    auto fuller = std::make_shared<Occasion>(*world.occasion);
    add_premises(world, world.heeded, *fuller);
    change.occasion = std::move(fuller);
  }
  return std::make_shared<const Change>(std::move(change));
}

std::shared_ptr<const Change> sample_of(const World& world, int cell) {
  const Cell& record = world.cells[cell];
  const auto [value, time, serial, item] = record.values;
  const Entity& part = world.entities[record.owner];
  const Member* block = part.layout->items[static_cast<std::size_t>(item)].member;
  return std::make_shared<const Change>(
      Change{.time = time,
             .until = time,
             .serial = static_cast<std::int64_t>(serial),
             .owner = part.reference,
             .before = record.before,
             .after = value,
             .occasion = std::make_shared<const Occasion>(Occasion{.member = block, .owner = part.reference})});
}

}  // namespace

std::shared_ptr<const Occasion> occasion_of(const World& world, int reader) {
  const Reader& record = world.readers[reader];
  auto occasion = std::make_shared<Occasion>();
  occasion->owner = world.entities[record.entity == kNone ? kScenario : record.entity].reference;
  if (record.kind == Reader::Kind::kCandidate) {
    const bool ends_by_until = record.entity != kNone && record.process->until;
    occasion->condition = ends_by_until ? record.process->until.get() : record.process->when.get();
    occasion->held = ends_by_until || record.value != 0;
    for (const double participant : record.numbers) occasion->locals.emplace_back(participant);
  } else if (record.kind == Reader::Kind::kBinding) {
    occasion->condition = record.expression;
    occasion->owner = world.entities[record.frame->self].reference;
    occasion->locals = record.frame->locals;
  } else {
    const Layout::Item& item = world.entities[record.entity].layout->items[record.item];
    occasion->member = item.member;
    occasion->condition = item.member->condition.get();
    occasion->held = record.kind != Reader::Kind::kBranch || record.value != 0;
    occasion->locals = frame_of(world, record.entity, item).locals;
  }
  std::vector<int> cells;
  list_reads(world, reader, cells);
  if (record.kind == Reader::Kind::kTransition && occasion->condition == nullptr) {
    // A delay counts from the entry into its mode.
    const Entity& part = world.entities[record.entity];
    const int choice = part.layout->scopes[part.layout->items[record.item].scope].choice;
    if (choice != kNone) cells.push_back(part.cells[part.layout->choices[choice].offset]);
  }
  add_premises(world, cells, *occasion);
  return occasion;
}

void note_change(World& world, int cell, double before, double after, double until) {
  if (world.cells[cell].has(Cell::kSampled)) world.cells.edit(cell).flags ^= Cell::kSampled;
  if (!world.occasion || world.cells[cell].owner == kNone) return;
  world.changes.set(
      cell, make_change(world, {.until = until, .owner = owner_of(world, cell), .before = before, .after = after}));
}

void note_change(World& world, const std::string& key, double after) {
  if (world.occasion) world.happenings.set(key, make_change(world, {.after = after}));
}

std::shared_ptr<const Change> last_change(const World& world, int cell) {
  if (world.cells[cell].has(Cell::kSampled)) return sample_of(world, cell);
  const std::shared_ptr<const Change>* change = world.changes.find(cell);
  return change != nullptr && (*change)->owner == owner_of(world, cell) ? *change : nullptr;
}

std::string key_of(EventKind kind, const std::string& name, const std::string& subject) {
  return fmt::format("{} {}({})", kind_name(kind), name, subject);
}

std::string key_of(const Relation& relation, const Facts::Tuple& arguments) {
  return fmt::format("fact {}({})", relation.name, fmt::join(arguments, ", "));
}

}  // namespace isqs
