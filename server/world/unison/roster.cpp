#include "world/unison/roster.hpp"

#include <algorithm>
#include <bit>

#include "world/gauge.hpp"

namespace isqs::unison {
namespace {

constexpr std::size_t kMostRosters = 24;

void note_uniformity(Field& field) {
  field.uniform.clear();
  for (const std::vector<double>& numbers : field.numbers) {
    const auto bits = [](double number) { return std::bit_cast<std::uint64_t>(number); };
    field.uniform.push_back(std::ranges::adjacent_find(numbers, std::not_equal_to(), bits) == numbers.end());
  }
}

void read_cells(const World& world, Field& field, bool before) {
  Gauge gauge(world, world.time);
  for (std::size_t element = 0; element < field.cells.size(); ++element) {
    std::ranges::transform(field.cells[element], field.numbers[element].begin(), [&](int id) {
      const Cell& cell = world.cells[id];
      if (cell.has(Cell::kMoving) || (before && cell.has(Cell::kLive))) throw Unfit{};
      if (cell.has(Cell::kLive)) return gauge.read(id, 0);
      return before && cell.instant == world.instant ? cell.before : cell.value();
    });
  }
  note_uniformity(field);
}

}  // namespace

Roster::Roster(const World& world, std::vector<double> references) : references_(std::move(references)) {
  entities_.reserve(references_.size());
  layout_of_part_.reserve(references_.size());
  std::unordered_map<const Layout*, int> numbers;
  for (const double reference : references_) {
    const int entity = entity_of(world, reference);
    if (entity == kNone) throw Unfit{};
    entities_.push_back(entity);
    const std::shared_ptr<const Layout>& layout = world.entities[entity].layout;
    const auto [number, is_new] = numbers.try_emplace(layout.get(), static_cast<int>(layouts_.size()));
    if (is_new) layouts_.push_back(layout);
    layout_of_part_.push_back(number->second);
  }
}

bool Roster::are_present(const World& world) {
  if (present_at_ == world.agenda.structure_version) return true;
  const auto is_there = [&](double part) { return is_present(world, entity_of(world, part)); };
  if (!std::ranges::all_of(references_, is_there)) return false;
  present_at_ = world.agenda.structure_version;
  return true;
}

Field Roster::survey(const World& world, const std::string& name) const {
  std::vector<const Layout::Entry*> entries;
  for (const std::shared_ptr<const Layout>& layout : layouts_) {
    const Layout::Entry* entry = layout->find(name);
    if (entry == nullptr) throw Unfit{};
    entries.push_back(entry);
    if (entry->declaration != entries[0]->declaration || entry->size != entries[0]->size) throw Unfit{};
    const Layout::Item& item = layout->items[entry->items.front()];
    const bool has_cells =
        entry->declaration->kind != Member::Kind::kLet && entry->declaration->kind != Member::Kind::kSensor;
    if (!has_cells && (entry->items.size() > 1 || item.scope != 0 || !item.locals.empty())) throw Unfit{};
  }
  const Layout::Entry& first = *entries.front();
  const Member::Kind kind = first.declaration->kind;
  Field field{.declaration = first.declaration,
              .is_defined = kind == Member::Kind::kLet || kind == Member::Kind::kSensor,
              .is_vector = first.is_vector};
  if (field.is_defined) return field;
  const bool is_child = first.child != kNone;
  field.numbers.assign(is_child ? 1 : first.size, std::vector<double>(size()));
  if (!is_child) field.cells.assign(first.size, std::vector<int>(size()));
  for (int part = 0; part < size(); ++part) {
    const Entity& entity = world.entities[entities_[part]];
    const Layout::Entry& entry = *entries[layout_of_part_[part]];
    if (is_child) field.numbers[0][part] = world.entities[entity.children[entry.child]].reference;
    for (std::size_t i = 0; i < field.cells.size(); ++i) field.cells[i][part] = entity.cells[entry.offset + i];
  }
  if (!field.cells.empty() && world.cells[field.cells[0][0]].has(Cell::kSolved)) field.motion = Motion::kSolved;
  return field;
}

Field& Roster::field(const World& world, const Rosters& rosters, const std::string& name, bool before) {
  // A part that a statement added hides the one whose name it took.
  if (entities_.front() == kScenario && world.added.find(name) != nullptr) throw Unfit{};
  std::map<std::string, Field>& fields = before ? earlier_fields_ : fields_;
  auto found = fields.find(name);
  if (found == fields.end()) found = fields.emplace(name, survey(world, name)).first;
  Field& field = found->second;
  const std::uint64_t stamp =
      before || field.motion != Motion::kStill ? rosters.pass() : rosters.last_edit(*field.declaration);
  if (field.stamp != stamp) read_cells(world, field, before);
  field.stamp = stamp;
  return field;
}

const std::vector<double>& Roster::in_mode(const World& world, const Rosters& rosters, const std::string& mode) {
  auto& [stamp, truths] = modes_[mode];
  if (std::exchange(stamp, rosters.pass()) == rosters.pass()) return truths;
  std::vector<int> scopes;
  scopes.reserve(layouts_.size());
  for (const std::shared_ptr<const Layout>& layout : layouts_) {
    const auto scope = layout->scope_of_mode.find(mode);
    scopes.push_back(scope == layout->scope_of_mode.end() ? kNone : scope->second);
  }
  truths.resize(size());
  for (int part = 0; part < size(); ++part) {
    const int scope = scopes[layout_of_part_[part]];
    truths[part] = scope != kNone && is_in_force(world, world.entities[entities_[part]], scope) ? 1 : 0;
  }
  return truths;
}

const std::vector<int>& Roster::items(const Member& member) {
  std::vector<int>& items = items_[&member];
  if (!items.empty()) return items;
  std::vector<int> of_layout;
  of_layout.reserve(layouts_.size());
  for (const std::shared_ptr<const Layout>& layout : layouts_) {
    const auto item = std::ranges::find(layout->items, &member, &Layout::Item::member);
    of_layout.push_back(static_cast<int>(item - layout->items.begin()));
  }
  for (const int layout : layout_of_part_) items.push_back(of_layout[layout]);
  return items;
}

std::shared_ptr<Roster> Rosters::of(const World& world, std::span<const double> references) {
  const auto same = std::ranges::find_if(
      rosters_, [&](const std::shared_ptr<Roster>& one) { return std::ranges::equal(one->references(), references); });
  if (same != rosters_.end()) {
    std::rotate(same, same + 1, rosters_.end());
  } else {
    rosters_.push_back(std::make_shared<Roster>(world, std::vector(references.begin(), references.end())));
    if (rosters_.size() > kMostRosters) rosters_.erase(rosters_.begin());
  }
  return rosters_.back();
}

std::shared_ptr<Roster> Rosters::of(const World& world, const Definition& type) {
  auto& [changes, roster] = populations_[&type];
  const double now = world.cells[world.globals.first_population + type.index].value();
  if (roster && changes == now) return roster;
  std::vector<double> references;
  for (const int instance : instances_of(world, type)) references.push_back(world.entities[instance].reference);
  roster = of(world, references);
  changes = now;
  return roster;
}

}  // namespace isqs::unison
