#include "world/builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "language/check.hpp"
#include "world/rules.hpp"
#include "world/wiring.hpp"

namespace isqs {
namespace {

using Kind = Member::Kind;

constexpr int kDeepestPart = 64;
constexpr int kMostEntities = 1'000'000;

bool is_solved(Kind kind) { return kind == Kind::kVariable || kind == Kind::kTotal; }

/// Whether it is an argument by which the scenario gives a part a fault. A setting has no location.
bool is_harmful(const Override& given, const Member& declaration) {
  return declaration.kind == Kind::kFault && given.location.file != nullptr && given.frame->self == kScenario &&
         given.value->variability < Variability::kVarying;
}

}  // namespace

void check_value(World& world, Place place, const Value& value, Location location) {
  const Layout::Entry& entry = *place.entry;
  const Member& declaration = *entry.declaration;
  const auto name = [&] {
    return place.entity == kScenario ? entry.key : path_of(world, place.entity) + "." + entry.key;
  };
  if (value.is_vector() && value.size() != entry.size) {
    throw Failure(Reason::kOutOfRange, location,
                  fmt::format("`{}` has {} elements, not {}", name(), entry.size, value.size()));
  }
  for (const Term& element : value.terms()) {
    if (declaration.type.kind == Type::Kind::kInt && element.number != std::round(element.number)) {
      throw Failure(Reason::kOutOfRange, location,
                    fmt::format("`{}` takes whole numbers, not {}", name(), element.number));
    }
  }
  if (!declaration.low || !declaration.high) return;
  Evaluator evaluator(world, Evaluator::Purpose::kValue);
  Frame frame = frame_of(world, place.entity, world.entities[place.entity].layout->items[entry.items.front()]);
  const double low = evaluator.number(*declaration.low, frame);
  const double high = evaluator.number(*declaration.high, frame);
  for (const Term& element : value.terms()) {
    // Converting units may carry the very end of a range a last bit past it.
    const double slack = 4 * kEpsilon * std::fabs(element.number);
    if (element.number >= low - slack && element.number <= high + slack) continue;
    const Unit& unit = declaration.type.unit;
    throw Failure(Reason::kOutOfRange, location,
                  fmt::format("`{}` takes values from {} to {}, not {}", name(), format_quantity(low, unit),
                              format_quantity(high, unit), format_quantity(element.number, unit)));
  }
}

void start_afresh(World& world, Place place, const Value* value) {
  for (int i = 0; i < place.entry->size; ++i) {
    const int id = world.entities[place.entity].cells[place.entry->offset + i];
    const double number = value != nullptr ? (*value)[i].number : 0;
    if (!world.cells[id].has(Cell::kSolved) && !world.cells[id].has(Cell::kUnset)) {
      write(world, id, number);
      continue;
    }
    Cell& cell = world.cells.edit(id);
    world.shortcuts.note_edit(id, cell);
    cell.values = {number};
    cell.flags &= ~(Cell::kUnset | Cell::kGiven | Cell::kKnown);
    cell.flags |= Cell::kNew | (value != nullptr ? Cell::kGiven : 0) | (number != 0 ? Cell::kSized : 0);
  }
}

Builder::Builder(World& world) : world_(world), outer_(std::exchange(world.builder, this)) {}
Builder::~Builder() { world_.builder = outer_; }

std::vector<Override> Builder::overrides(const std::vector<Argument>& arguments, Frame frame) {
  if (arguments.empty()) return {};
  const auto shared = std::make_shared<const Frame>(frame);
  std::vector<Override> result;
  for (const Argument& argument : arguments) {
    Override& made =
        result.emplace_back(Override{.value = argument.value.get(), .frame = shared, .location = argument.location});
    for (const Name& step : argument.path) {
      made.path.push_back(step.indices.empty()
                              ? step.word
                              : Evaluator(world_, Evaluator::Purpose::kValue).key(step.word, step.indices, frame));
    }
  }
  return result;
}

int Builder::build(Entity blank, const Definition& definition, std::vector<Override> overrides) {
  const int entity = start(std::move(blank), definition, std::move(overrides), 0);
  finish(entity);
  for (const int made : made_) assemble(made);
  return entity;
}

int Builder::start(Entity blank, const Definition& definition, std::vector<Override> given, int depth) {
  const Location location = blank.declaration != nullptr ? blank.declaration->location : definition.location;
  if (depth > kDeepestPart) {
    throw Failure(
        Reason::kRecursionLimit, location,
        fmt::format("parts nest more than {} deep; does `{}` contain itself?", kDeepestPart, definition.name));
  }
  if (world_.entities.in_use() > kMostEntities) {
    throw Failure(Reason::kLimitExceeded, location,
                  fmt::format("there are more than {} parts, ports and process instances", kMostEntities));
  }
  const int entity = world_.entities.add(std::move(blank));
  world_.entities.edit(entity).reference = new_reference(world_, entity);
  made_.push_back(entity);
  Draft& draft = drafts_[entity] = {.depth = depth};
  std::shared_ptr<const Layout> layout = world_.library->layout(definition);
  if (!layout) {
    layout = draft.layout = std::make_shared<Layout>();
    draft.layout->definition = &definition;
  }
  world_.entities.edit(entity).layout = layout;
  draft.overrides = overrides(definition.arguments, frame_of(world_, entity, {}));
  draft.overrides.insert(draft.overrides.end(), given.begin(), given.end());
  if (draft.layout) {
    lay_out_whole(entity, definition.members, {});
    if (layout->shared) world_.library->remember(layout);
    draft.layout.reset();
  }
  make_cells(entity);
  check_overrides(entity);
  return entity;
}

void Builder::make_cells(int entity) {
  Entity& record = world_.entities.edit(entity);
  const Layout& layout = *record.layout;
  record.children.resize(layout.children.size(), kNone);
  const int first = static_cast<int>(record.cells.size());
  if (first == layout.cells) return;
  if (layout.cells - first > kMostCells - world_.cells.in_use()) {
    throw Failure(Reason::kLimitExceeded, layout.definition->location,
                  fmt::format("with `{}`, the world has more than {} values", layout.definition->name, kMostCells));
  }
  if (first == 0) record.cells.reserve(layout.cells);
  for (int offset = first; offset < layout.cells; ++offset) {
    record.cells.push_back(world_.cells.add({.owner = entity, .offset = offset}));
  }
  for (auto entry = layout.entries.rbegin(); entry != layout.entries.rend() && entry->offset >= first; ++entry) {
    for (int i = 0; entry->child == kNone && i < entry->size; ++i) {
      Cell& cell = world_.cells.edit(record.cells[entry->offset + i]);
      cell.declaration = entry->declaration;
      cell.flags = Cell::kUnset | (is_solved(entry->declaration->kind) ? Cell::kSolved : 0);
    }
  }
}

void Builder::check_overrides(int entity) const {
  const Layout& layout = *world_.entities[entity].layout;
  for (const Override& given : drafts_.at(entity).overrides) {
    const std::string& key = given.path.front();
    if (layout.find(key) != nullptr) continue;
    throw Failure(Reason::kUnknownName, given.location, fmt::format("`{}` has no `{}`", layout.definition->name, key));
  }
}

void Builder::finish(int entity) {
  const std::shared_ptr<const Layout> layout = world_.entities[entity].layout;
  for (const Layout::Entry& entry : layout->entries) {
    complete({entity, &entry});
    if (entry.declaration->kind == Kind::kPart) finish(world_.entities[entity].children[entry.child]);
  }
}

void Builder::complete(Place place) {
  if (!drafts_.contains(place.entity)) return;
  const Layout::Entry& entry = *place.entry;
  const Entity& holder = world_.entities[place.entity];
  if (entry.child != kNone) {
    if (holder.children[entry.child] != kNone) return;
    return entry.declaration->kind == Kind::kPort ? make_port(place) : make_part(place);
  }
  if (entry.size == 0 || !world_.cells[holder.cells[entry.offset]].has(Cell::kUnset)) return;
  if (std::ranges::find(setting_, holder.cells[entry.offset]) != setting_.end()) {
    throw Failure(Reason::kInvalidModel, entry.declaration->location, fmt::format("`{}` depends on itself", entry.key));
  }
  setting_.push_back(holder.cells[entry.offset]);
  set_start_value(place);
  setting_.pop_back();
}

void Builder::make_port(Place place) {
  const Layout::Entry& entry = *place.entry;
  const std::vector<int>& cells = world_.entities[place.entity].cells;
  Entity port{.kind = Entity::Kind::kPort,
              .parent = place.entity,
              .name = entry.key,
              .layout = connector_layout(*entry.declaration->type.definition),
              .declaration = entry.declaration};
  port.cells.reserve(entry.size + 1);
  port.cells.push_back(cells[Layout::kPresence]);
  port.cells.insert(port.cells.end(), cells.begin() + entry.offset, cells.begin() + entry.offset + entry.size);
  for (const Layout::Entry& field : port.layout->entries) {
    for (int i = 0; i < field.size; ++i) {
      Cell& cell = world_.cells.edit(port.cells[field.offset + i]);
      cell.declaration = field.declaration;
      cell.flags = Cell::kSolved | Cell::kNew;
    }
  }
  const int id = world_.entities.add(std::move(port));
  world_.entities.edit(id).reference = new_reference(world_, id);
  world_.entities.edit(place.entity).children[entry.child] = id;
  open_port(world_, id);
}

void Builder::make_part(Place place) {
  const Layout::Entry& entry = *place.entry;
  const Member& declaration = *entry.declaration;
  const Layout::Item& item = world_.entities[place.entity].layout->items[entry.items.front()];
  std::vector<Override> given = overrides(declaration.arguments, frame_of(world_, place.entity, item));
  for (const Override& outer : drafts_.at(place.entity).overrides) {
    if (outer.path.size() < 2 || outer.path.front() != entry.key) continue;
    given.push_back(outer);
    given.back().path.erase(given.back().path.begin());
  }
  Entity blank{.kind = Entity::Kind::kPart,
               .parent = place.entity,
               .name = entry.key,
               .declaration = &declaration,
               .removed = declaration.absent};
  const int part =
      start(std::move(blank), *declaration.type.definition, std::move(given), drafts_.at(place.entity).depth + 1);
  world_.entities.edit(place.entity).children[entry.child] = part;
}

const Override* Builder::override_for(int entity, const std::string& key) const {
  const std::vector<Override>& all = drafts_.at(entity).overrides;
  const auto found = std::find_if(all.rbegin(), all.rend(), [&](const Override& given) {
    return given.element == kNone && given.path.size() == 1 && given.path.front() == key;
  });
  return found == all.rend() ? nullptr : &*found;
}

void Builder::set_start_value(Place place) {
  const Layout::Entry& entry = *place.entry;
  const Member& declaration = *entry.declaration;
  const Layout::Item& item = world_.entities[place.entity].layout->items[entry.items.front()];
  const auto cell = [&](int i) { return world_.entities[place.entity].cells[entry.offset + i]; };
  const Override* given = override_for(place.entity, entry.key);
  if (given != nullptr && world_.unharmed && is_harmful(*given, declaration)) given = nullptr;
  const Expression* source = given != nullptr ? given->value : item.scope == 0 ? declaration.value.get() : nullptr;
  Frame frame = frame_of(world_, place.entity, item);
  if (declaration.nominal) {
    const Value nominal = Evaluator(world_, Evaluator::Purpose::kValue).numbers(*declaration.nominal, frame);
    for (int i = 0; i < entry.size; ++i) world_.cells.edit(cell(i)).nominal = std::fabs(nominal[i].number);
  }
  if (source == nullptr && declaration.kind == Kind::kParameter) {
    const Member* instance = world_.entities[place.entity].declaration;
    throw Failure(Reason::kInvalidModel, (instance != nullptr ? instance : &declaration)->location,
                  fmt::format("the parameter `{}` needs a value", path_of_cell(world_, cell(0))));
  }
  if (source == nullptr) return start_afresh(world_, place, nullptr);
  if (given != nullptr) frame = *given->frame;

  const bool is_control = declaration.kind == Kind::kInput || declaration.kind == Kind::kFault;
  const bool follows = is_control && source->variability >= Variability::kVarying && source->op != Operator::kOpen;
  const bool derived = declaration.kind == Kind::kParameter && source->variability == Variability::kParameter;
  Evaluator evaluator(world_, derived ? Evaluator::Purpose::kCondition : Evaluator::Purpose::kValue);
  const std::uint64_t draws = world_.agenda.random;
  Value value = follows ? Value() : evaluator.numbers(*source, frame);
  if (!value.is_vector() && entry.is_vector) value = Value(std::vector<Term>(entry.size, value.scalar()));
  bool patched = false;
  for (const Override& patch : drafts_.at(place.entity).overrides) {
    if (patch.element == kNone || patch.path.size() != 1 || patch.path.front() != entry.key) continue;
    if (patch.element >= value.size()) throw Failure(Reason::kOutOfRange, patch.location, "there is no such element");
    Frame outside = *patch.frame;
    value.terms()[patch.element] = {evaluator.number(*patch.value, outside)};
    patched = true;
  }
  if (value.size() == entry.size) start_afresh(world_, place, &value);
  if (!follows) check_value(world_, place, value, given != nullptr ? given->location : declaration.location);
  for (int i = 0; item.scope != 0 && i < entry.size; ++i) world_.cells.edit(cell(i)).flags |= Cell::kPreset;

  if (!follows && (patched || evaluator.dependencies().structural.empty() || draws != world_.agenda.random)) return;
  Reader binding{.kind = Reader::Kind::kBinding,
                 .entity = place.entity,
                 .item = entry.items.front(),
                 .expression = source,
                 .frame = given != nullptr ? given->frame : std::make_shared<const Frame>(std::move(frame))};
  for (int i = 0; i < entry.size; ++i) binding.cells.push_back(cell(i));
  const int reader = world_.readers.add(std::move(binding));
  world_.entities.edit(place.entity).bindings.push_back(reader);
  for (int i = 0; i < entry.size; ++i) {
    world_.cells.edit(cell(i)).driver = reader;
    if (follows) world_.cells.edit(cell(i)).flags |= Cell::kMoving;
  }
  if (derived) depend(world_, reader, {.structural = std::move(evaluator.dependencies().structural)});
}

void Builder::assemble(int entity) {
  const std::shared_ptr<const Layout> layout = world_.entities[entity].layout;
  for (const int index : layout->assembly) {
    const Layout::Item& item = layout->items[index];
    Evaluator evaluator(world_, Evaluator::Purpose::kCondition);
    Frame frame = frame_of(world_, entity, item);
    if (item.member->kind == Kind::kTell) {
      set_fact(world_, *item.member->operands.front(), frame, true);
      continue;
    }
    std::vector<Terminal> terminals;
    terminals.reserve(item.member->operands.size());
    for (const ExpressionPtr& operand : item.member->operands) {
      terminals.push_back(terminal_from(world_, entity, evaluator.entity(*operand, frame)));
    }
    connect_as_built(world_, entity, terminals, item.member->location);
    fix_structure(evaluator);
  }
}

}  // namespace isqs
