// The builder's first stage: unrolling a definition into a layout.

#include <fmt/format.h>

#include <algorithm>

#include "world/budget.hpp"
#include "world/builder.hpp"

namespace isqs {
namespace {

using Kind = Member::Kind;

constexpr std::size_t kMostItems = 1'000'000;

bool is_declaration(Kind kind) { return kind <= Kind::kPart; }

void check_room(const Layout& layout, const Member& member) {
  if (layout.items.size() < kMostItems) return;
  throw Failure(Reason::kLimitExceeded, member.location, fmt::format("this part has more than {} members", kMostItems));
}

int cells_of(const Member& declaration) {
  const bool stored =
      declaration.kind != Kind::kLet && declaration.kind != Kind::kSensor && declaration.kind != Kind::kPart;
  return stored ? std::max(declaration.type.size, 1) : 0;
}

bool needs_values(const Member& member) {
  if (member.kind == Kind::kFor || (member.kind == Kind::kIf && member.structural)) return true;
  return is_declaration(member.kind) &&
         (!member.name.indices.empty() || (member.type.size == kOpenSize && cells_of(member) > 0));
}

bool declares(const Member& member, const std::string& word) {
  const auto within = [&](const auto& inner) { return declares(*inner, word); };
  return is_declaration(member.kind)
             ? member.name.word == word
             : std::ranges::any_of(member.members, within) || std::ranges::any_of(member.otherwise, within);
}

}  // namespace

std::shared_ptr<const Layout> Builder::connector_layout(const Definition& connector) {
  if (auto known = world_.library->layout(connector)) return known;
  auto layout = std::make_shared<Layout>();
  layout->definition = &connector;
  layout->cells = Layout::kExposed + 1;
  for (const auto& field : connector.members) {
    const int index = static_cast<int>(layout->entries.size());
    layout->entry_of_key[field->name.word] = index;
    layout->items.push_back({.member = field.get(), .entry = index});
    layout->entries.push_back({.key = field->name.word,
                               .declaration = field.get(),
                               .items = {index},
                               .offset = layout->cells,
                               .size = cells_of(*field),
                               .is_vector = field->type.size != 0});
    layout->cells += cells_of(*field);
  }
  world_.library->remember(layout);
  return layout;
}

int Builder::take_cells(int entity, int count) {
  Layout& layout = layout_of(entity);
  const int first = layout.cells;
  if (count > kMostCells - first) {
    throw Failure(Reason::kLimitExceeded, layout.definition->location,
                  fmt::format("`{}` has more than {} values", layout.definition->name, kMostCells));
  }
  layout.cells += count;
  return first;
}

void Builder::lay_out(int entity, const Members& members, const Layout::Item& around) {
  for (const auto& member : members) {
    const Layout::Item item{.member = member.get(), .scope = around.scope, .locals = around.locals};
    if (needs_values(*member)) {
      layout_of(entity).shared = false;
      drafts_.at(entity).put_off.push_back(item);
    } else {
      place_member(entity, item);
    }
  }
}

void Builder::place_member(int entity, const Layout::Item& item) {
  const Member& member = *item.member;
  Layout& layout = layout_of(entity);
  const int index = static_cast<int>(layout.items.size());
  check_room(layout, member);
  if (is_declaration(member.kind)) return declare(entity, item, member.name.word, cells_of(member));
  if (member.kind == Kind::kIf || member.kind == Kind::kRegion) return add_choice(entity, item);
  if (member.kind == Kind::kConnect) return add_connection(entity, item);

  layout.items.push_back(item);
  Layout::Scope& scope = layout.scopes[item.scope];
  switch (member.kind) {
    case Kind::kEquation:
    case Kind::kInitial:
    case Kind::kContribution:
      return layout.equations.push_back(index);
    case Kind::kTell:
      return layout.assembly.push_back(index);
    case Kind::kEntry:
      return scope.entry_blocks.push_back(index);
    case Kind::kExit:
      return scope.exit_blocks.push_back(index);
    default:
      scope.triggers.push_back(index);
      layout.items.back().offset = take_cells(entity, member.kind == Kind::kGoal ? 2 : 1);
  }
}

void Builder::add_connection(int entity, const Layout::Item& item) {
  Layout& layout = layout_of(entity);
  const bool comes_and_goes = item.scope != 0 || layout.definition->kind == Definition::Kind::kProcess;
  (comes_and_goes ? layout.equations : layout.assembly).push_back(static_cast<int>(layout.items.size()));
  layout.items.push_back(item);
}

void Builder::add_choice(int entity, Layout::Item item) {
  Layout& layout = layout_of(entity);
  const Member& member = *item.member;
  item.choice = static_cast<int>(layout.choices.size());
  layout.choices.push_back({.parent = item.scope, .offset = take_cells(entity, 1)});
  Layout::Scope& parent = layout.scopes[item.scope];
  (member.kind == Kind::kIf ? parent.triggers : parent.regions).push_back(static_cast<int>(layout.items.size()));
  if (member.kind == Kind::kIf) item.offset = take_cells(entity, 1);
  layout.items.push_back(item);

  const auto add_scope = [&](const Member* mode, const Members& members) {
    Layout::Item inside = item;
    inside.scope = static_cast<int>(layout.scopes.size());
    layout.scopes.push_back(
        {.mode = mode, .choice = item.choice, .depth = layout.scopes[item.scope].depth + (mode ? 1 : 0)});
    layout.choices[item.choice].scopes.push_back(inside.scope);
    if (mode != nullptr) layout.scope_of_mode[mode->name.word] = inside.scope;
    lay_out(entity, members, inside);
  };
  if (member.kind == Kind::kIf) {
    add_scope(nullptr, member.members);
    add_scope(nullptr, member.otherwise);
  } else {
    for (const auto& mode : member.members) add_scope(mode.get(), mode->members);
  }
}

void Builder::declare(int entity, Layout::Item item, std::string key, int size) {
  Layout& layout = layout_of(entity);
  const Member& member = *item.member;
  check_room(layout, member);
  const auto [named, is_new] = layout.entry_of_key.try_emplace(key, static_cast<int>(layout.entries.size()));
  item.entry = named->second;
  if (is_new) {
    Layout::Entry entry{
        .key = std::move(key), .declaration = &member, .size = size, .is_vector = member.type.size != 0};
    if (member.kind == Kind::kPort) {
      entry.size = connector_layout(*member.type.definition)->cells - Layout::kLoose;
      layout.ports.push_back(item.entry);
    }
    if (member.kind == Kind::kPort || member.kind == Kind::kPart) {
      entry.child = static_cast<int>(layout.children.size());
      layout.children.push_back(item.entry);
    }
    entry.offset = take_cells(entity, entry.size);
    layout.entries.push_back(std::move(entry));
  }
  Layout::Entry& entry = layout.entries[item.entry];
  if (std::ranges::any_of(entry.items, [&](int other) { return layout.items[other].scope == item.scope; })) {
    throw Failure(Reason::kInvalidModel, member.location, fmt::format("`{}` is declared twice", entry.key));
  }
  item.offset = take_cells(entity, static_cast<int>(member.landmarks.size()));
  entry.items.push_back(static_cast<int>(layout.items.size()));
  layout.scopes[item.scope].declarations.push_back(entry.items.back());
  layout.items.push_back(std::move(item));
}

void Builder::fix_structure(Evaluator& evaluator) {
  for (const int cell : evaluator.dependencies().structural) world_.cells.edit(cell).flags |= Cell::kDecidesStructure;
}

void Builder::resolve(int entity, const Layout::Item& item) {
  const Member& member = *item.member;
  make_cells(entity);
  Evaluator evaluator(world_, Evaluator::Purpose::kCondition);
  Frame frame = frame_of(world_, entity, item);
  if (member.kind == Kind::kFor) {
    Layout::Item turn = item;
    turn.locals.emplace_back(member.iteration.local, 0);
    for (const double value : evaluator.range(member.iteration, frame)) {
      turn.locals.back().second = value;
      spend(world_, 2, member.location);
      lay_out_whole(entity, member.members, turn);
    }
  } else if (member.kind == Kind::kIf) {
    lay_out_whole(entity, evaluator.holds(*member.condition, frame) ? member.members : member.otherwise, item);
  } else {
    std::string key = evaluator.key(member.name.word, member.name.indices, frame);
    int size = cells_of(member);
    if (member.type.size == kOpenSize && size > 0) {
      const Override* given = override_for(entity, key);
      if (given != nullptr) frame = *given->frame;
      const Expression* value = given != nullptr ? given->value : member.value.get();
      size = value == nullptr ? 0 : Evaluator(world_, Evaluator::Purpose::kValue).evaluate(*value, frame).size();
    }
    declare(entity, item, std::move(key), size);
  }
  fix_structure(evaluator);
}

// What a loop or branch holds is resolved before what follows it, so that parts are made in the order of the text.
void Builder::lay_out_whole(int entity, const Members& members, const Layout::Item& around) {
  std::vector<Layout::Item>& put_off = drafts_.at(entity).put_off;
  const std::size_t first = put_off.size();
  lay_out(entity, members, around);
  for (std::size_t i = first; i < put_off.size(); ++i) resolve_once(entity, i);
  put_off.resize(first);
}

void Builder::resolve_once(int entity, std::size_t index) {
  Layout::Item& waiting = drafts_.at(entity).put_off[index];
  const Layout::Item item = waiting;
  waiting.member = nullptr;
  if (item.member != nullptr) resolve(entity, item);
}

const Layout::Entry* Builder::declare_now(int entity, const std::string& key) {
  const auto draft = drafts_.find(entity);
  if (draft == drafts_.end() || !draft->second.layout) return nullptr;
  const std::string word = key.substr(0, key.find('['));
  const std::vector<Layout::Item>& put_off = draft->second.put_off;
  const Layout& layout = *draft->second.layout;
  for (std::size_t i = 0; i < put_off.size() && layout.find(key) == nullptr; ++i) {
    if (put_off[i].member != nullptr && declares(*put_off[i].member, word)) resolve_once(entity, i);
  }
  make_cells(entity);
  return layout.find(key);
}

}  // namespace isqs
