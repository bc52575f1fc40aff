#include "world/scopes.hpp"

#include <algorithm>

#include "world/builder.hpp"
#include "world/conditions.hpp"
#include "world/islands.hpp"

namespace isqs {
namespace {

using Kind = Member::Kind;

Reader::Kind reader_kind(Kind kind) {
  switch (kind) {
    case Kind::kIf:
      return Reader::Kind::kBranch;
    case Kind::kTransition:
      return Reader::Kind::kTransition;
    case Kind::kInvariant:
      return Reader::Kind::kInvariant;
    case Kind::kWhen:
      return Reader::Kind::kWhen;
    case Kind::kEvery:
      return Reader::Kind::kEvery;
    case Kind::kOn:
      return Reader::Kind::kOn;
    default:
      return Reader::Kind::kGoal;
  }
}

/// Calls `visit` with the offset of each cell that holds a reader of the scope.
template <class Visit>
void for_each_reader_cell(const Layout& layout, int scope, Visit visit) {
  for (const int item : layout.scopes[scope].triggers) visit(layout.items[item].offset);
  for (const int index : layout.scopes[scope].declarations) {
    const Layout::Item& item = layout.items[index];
    for (int i = 0; i < std::ssize(item.member->landmarks); ++i) visit(item.offset + i);
  }
}

/// Enters and leaves the scopes of one entity. With no runner, it runs no blocks.
class Scopes {
 public:
  Scopes(World& world, int entity, const BlockRunner* run)
      : world_(world), entity_(entity), layout_(world.entities[entity].layout), run_(run) {}

  /// Where one of `path` is on offer, it is entered instead of the first mode.
  void enter(int scope, const std::vector<int>& path) {
    const Layout::Scope& contents = layout_->scopes[scope];
    if (scope != 0) choose(contents.choice, scope);
    if (contents.mode != nullptr) {
      announce(world_,
               {.kind = EventKind::kMode, .name = contents.mode->name.word, .subject = path_of(world_, entity_)},
               {Value(world_.entities[entity_].reference)});
    }
    for (const int item : contents.declarations) declare(item);
    run_blocks(contents.entry_blocks);
    for (const int item : contents.triggers) arm(item);
    for (const int item : contents.regions) {
      const std::vector<int>& modes = layout_->choices[layout_->items[item].choice].scopes;
      const auto wanted = std::ranges::find_first_of(modes, path);
      if (!modes.empty() && is_there()) enter(wanted == modes.end() ? modes.front() : *wanted, path);
    }
  }

  void leave(int scope) {
    const Layout::Scope& contents = layout_->scopes[scope];
    for (const auto* items : {&contents.regions, &contents.triggers}) {
      for (const int item : *items) {
        if (const int choice = layout_->items[item].choice; choice != kNone && chosen(choice) != 0)
          leave(chosen(choice));
      }
    }
    run_blocks(contents.exit_blocks);
    for_each_reader_cell(*layout_, scope, [this](int offset) {
      const int reader = static_cast<int>(world_.cells[cell(offset)].value()) - 1;
      if (reader != kNone) remove_reader(world_, reader);
      world_.cells.edit(cell(offset)).values[0] = 0;
    });
    for (const int item : contents.declarations) set_live(layout_->entries[layout_->items[item].entry], false);
    choose(contents.choice, 0);
  }

  int chosen(int choice) const { return static_cast<int>(world_.cells[cell(layout_->choices[choice].offset)].value()); }

  void set_live(const Layout::Entry& entry, bool live) {
    for (int i = 0; i < entry.size; ++i) {
      const int id = cell(entry.offset + i);
      if (!world_.cells[id].has(Cell::kSolved) || world_.cells[id].has(Cell::kLive) == live) continue;
      halt_at_cell(world_, id);
      set_flag(world_, id, Cell::kLive, live);
    }
  }

 private:
  int cell(int offset) const { return world_.entities[entity_].cells[offset]; }
  bool is_there() const { return is_present(world_, entity_); }

  void choose(int choice, int scope) {
    write(world_, cell(layout_->choices[choice].offset), scope);
    mark_stale(world_, world_.entities[entity_].body);
    ++world_.agenda.structure_version;
  }

  void run_blocks(const std::vector<int>& items) {
    for (const int item : items) {
      if (run_ != nullptr) (*run_)(layout_->items[item].member->block, frame_of(world_, entity_, layout_->items[item]));
    }
  }

  int add(Reader::Kind kind, int item, int offset) {
    const int reader = add_reader(
        world_, {.kind = kind, .asleep = !is_there(), .entity = entity_, .item = item, .began = world_.time});
    world_.cells.edit(cell(offset)).values[0] = reader + 1;
    return reader;
  }

  void declare(int index) {
    const Layout::Item& item = layout_->items[index];
    const Member& member = *item.member;
    const Layout::Entry& entry = layout_->entries[item.entry];
    if (item.scope != 0 && entry.size > 0) {
      const bool preset = world_.cells[cell(entry.offset)].has(Cell::kPreset);
      for (int i = 0; i < entry.size; ++i) world_.cells.edit(cell(entry.offset + i)).flags &= ~Cell::kPreset;
      Frame frame = frame_of(world_, entity_, item);
      const Value value =
          member.value ? Evaluator(world_, Evaluator::Purpose::kValue).numbers(*member.value, frame) : Value();
      set_live(entry, is_there());
      if (!preset) start_afresh(world_, {entity_, &entry}, member.value ? &value : nullptr);
    }
    for (int i = 0; i < std::ssize(member.landmarks); ++i) {
      Reader& landmark = world_.readers.edit(add(Reader::Kind::kLandmark, index, item.offset + i));
      landmark.count = i;
      landmark.acted = kUnseen;
    }
  }

  void arm(int index) {
    const Layout::Item& item = layout_->items[index];
    const int reader = add(reader_kind(item.member->kind), index, item.offset);
    if (item.member->kind == Kind::kOn) world_.listeners.set(reader, true);
    if (item.member->kind != Kind::kIf) return;
    // The equations need one branch or the other before anything can be solved.
    evaluate(world_, reader);
    const double value = world_.readers.edit(reader).acted = world_.readers[reader].value;
    enter(layout_->choices[item.choice].scopes[value != 0 ? 0 : 1], {});
  }

  World& world_;
  int entity_;
  std::shared_ptr<const Layout> layout_;
  const BlockRunner* run_;
};

/// A scope and those around it, outermost first, without the body.
std::vector<int> path_to(const Layout& layout, int scope) {
  std::vector<int> path;
  for (; scope != 0; scope = layout.choices[layout.scopes[scope].choice].parent) path.insert(path.begin(), scope);
  return path;
}

}  // namespace

void enter_body(World& world, int entity, const BlockRunner& run) { Scopes(world, entity, &run).enter(0, {}); }

bool is_idle_transition(const World& world, int reader) {
  const Entity& entity = world.entities[world.readers[reader].entity];
  const Layout::Item& item = entity.layout->items[world.readers[reader].item];
  const auto target = entity.layout->scope_of_mode.find(item.member->text);
  if (target == entity.layout->scope_of_mode.end()) return true;
  return is_in_force(world, entity, target->second) &&
         std::ranges::count(path_to(*entity.layout, item.scope), target->second) == 0;
}

void take_transition(World& world, int reader, const BlockRunner& run) {
  const int entity = world.readers[reader].entity;
  const std::shared_ptr<const Layout> layout = world.entities[entity].layout;
  const Layout::Item& item = layout->items[world.readers[reader].item];
  world.readers.edit(reader).rung = false;
  const std::vector<int> path = path_to(*layout, layout->scope_of_mode.at(item.member->text));
  const auto first_new =
      std::ranges::find_if(path, [&](int scope) { return !is_in_force(world, world.entities[entity], scope); });
  const int top = first_new == path.end() ? path.back() : *first_new;

  Scopes scopes(world, entity, &run);
  if (const int current = scopes.chosen(layout->scopes[top].choice); current != 0) scopes.leave(current);
  run(item.member->block, frame_of(world, entity, item));
  scopes.enter(top, path);
}

void switch_branch(World& world, int reader) {
  const int entity = world.readers[reader].entity;
  const std::shared_ptr<const Layout> layout = world.entities[entity].layout;
  const int choice = layout->items[world.readers[reader].item].choice;
  const double value = world.readers.edit(reader).acted = world.readers[reader].value;
  Scopes scopes(world, entity, nullptr);
  scopes.leave(scopes.chosen(choice));
  scopes.enter(layout->choices[choice].scopes[value != 0 ? 0 : 1], {});
}

std::vector<int> readers_of(const World& world, int entity) {
  const Entity& record = world.entities[entity];
  std::vector<int> readers = record.bindings;
  for (int scope = 0; scope < std::ssize(record.layout->scopes); ++scope) {
    for_each_reader_cell(*record.layout, scope, [&](int offset) {
      const int reader = static_cast<int>(world.cells[record.cells[offset]].value()) - 1;
      if (reader != kNone) readers.push_back(reader);
    });
  }
  if (record.body != kNone) readers.push_back(record.body);
  return readers;
}

void update_liveness(World& world, int entity, bool present) {
  Scopes scopes(world, entity, nullptr);
  const Layout& layout = *world.entities[entity].layout;
  for (const Layout::Entry& entry : layout.entries) {
    const auto in_force = [&](int item) {
      return is_in_force(world, world.entities[entity], layout.items[item].scope);
    };
    scopes.set_live(entry, present && std::ranges::any_of(entry.items, in_force));
  }
}

}  // namespace isqs
