#include "world/world.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "world/budget.hpp"
#include "world/history.hpp"

namespace isqs {
namespace {

// A reference is an entity's place in the pool, plus this many times its place in the order of making.
constexpr std::int64_t kPlaces = std::int64_t{1} << 24;

// SplitMix64, by Steele, Lea and Flood.
constexpr std::uint64_t kStride = 0x9e3779b97f4a7c15;

std::uint64_t mixed(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31U);
}

}  // namespace

std::string_view kind_name(EventKind kind) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"mode", "start", "end", "landmark", "action", "done", "failed", "cancelled",
                                       "structure", "goal", "emit", "jump", "zeno", "score", "finish", "violation"});
  return kNames.at(static_cast<std::size_t>(kind));
}

Transaction::Transaction(World& world)
    : world_(world), agenda_(world.agenda), events_(world.events.size()), marks_(marks_of(world)) {
  ++world.transactions;
}

Transaction::~Transaction() {
  auto journals = World::journals(world_);
  if (!kept_) {
    [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      (std::get<kIndex>(journals).roll_back(std::get<kIndex>(marks_)), ...);
    }(std::make_index_sequence<std::tuple_size_v<decltype(journals)>>());
    world_.agenda = std::move(agenda_);
    world_.events.resize(events_);
    world_.shortcuts.forget();
  }
  if (--world_.transactions == 0) std::apply([this](auto&... journal) { (journal.commit(kept_), ...); }, journals);
}

int entity_of(const World& world, double reference) {
  const int entity = static_cast<int>(static_cast<std::int64_t>(reference) % kPlaces);
  return reference > 0 && entity < world.entities.size() && world.entities[entity].reference == reference ? entity
                                                                                                          : kNone;
}

double new_reference(World& world, int entity) {
  return static_cast<double>(static_cast<std::int64_t>(++world.agenda.entities_made) * kPlaces + entity);
}

bool is_present(const World& world, int entity) {
  return entity != kNone && world.cells[world.entities[entity].cells[Layout::kPresence]].value() != 0;
}

std::string path_of(const World& world, int entity) {
  if (entity == kNone) return "none";
  const Entity& record = world.entities[entity];
  if (record.parent == kNone || record.parent == kScenario) return record.name;
  return path_of(world, record.parent) + "." + record.name;
}

std::string path_of_cell(const World& world, int cell) {
  int holder = world.cells[cell].owner;
  int offset = world.cells[cell].offset;
  while (true) {
    const Entity& entity = world.entities[holder];
    const auto entry = std::ranges::find_if(entity.layout->entries, [&](const Layout::Entry& candidate) {
      return offset >= candidate.offset && offset < candidate.offset + candidate.size;
    });
    if (entry == entity.layout->entries.end()) return path_of(world, holder);
    offset -= entry->offset;
    if (entry->child == kNone) {
      const std::string name = entry->is_vector ? fmt::format("{}[{}]", entry->key, offset + 1) : entry->key;
      return holder == kScenario ? name : path_of(world, holder) + "." + name;
    }
    holder = entity.children[entry->child];
    offset += Layout::kLoose;
  }
}

std::vector<int> instances_of(const World& world, const Definition& type) {
  std::vector<int> found;
  const auto& all = world.population.all();
  for (auto next = all.lower_bound({type.index, 0}); next != all.end() && next->first.first == type.index; ++next) {
    found.push_back(next->second);
  }
  return found;
}

bool is_in_force(const World& world, const Entity& entity, int scope) {
  if (scope == 0) return true;
  const Layout& layout = *entity.layout;
  return world.cells[entity.cells[layout.choices[layout.scopes[scope].choice].offset]].value() == scope;
}

Frame frame_of(const World& world, int entity, const Layout::Item& item) {
  Frame frame{.self = entity};
  for (const double participant : world.entities[entity].participants) frame.locals.emplace_back(participant);
  for (const auto& [local, number] : item.locals) frame.bind(local, Value(number));
  return frame;
}

double draw_random(World& world) { return draw_random(world.agenda.random); }

double draw_random(std::uint64_t& stream) { return static_cast<double>(mixed(stream += kStride) >> 11U) * 0x1p-53; }

std::uint64_t branch_of(std::uint64_t stream, std::uint64_t number) { return mixed(mixed(~stream) + number * kStride); }

void announce(World& world, Event event, std::vector<Value> subjects) {
  event.time = world.time;
  // Each is kept, stored and sent.
  world.allowance -= 10 * kStepsToWork;
  if (event.kind == EventKind::kStart || event.kind == EventKind::kEnd || event.kind == EventKind::kEmit ||
      event.kind == EventKind::kGoal) {
    note_change(world, key_of(event.kind, event.name, event.subject), 1);
  }
  if (world.agenda.starting || !world.listeners.all().empty()) {
    world.agenda.notices.push_back({event.kind, event.name, std::move(subjects)});
  }
  world.events.push_back(std::move(event));
}

}  // namespace isqs
