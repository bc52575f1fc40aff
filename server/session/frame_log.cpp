#include "session/frame_log.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "cognition/state.hpp"
#include "session/messages.hpp"
#include "session/path.hpp"
#include "world/observe.hpp"

namespace isqs {
namespace {

/// How far back a watcher can resume, in events and changes to actions.
constexpr std::size_t kMaxNews = 4096;
constexpr std::size_t kMaxViews = 64;

/// The entries of a map by path that are `whole` or in it; all of them if `whole` is empty.
template <class Map, class Visit>
void for_each_within(Map& map, const std::string& whole, Visit visit) {
  for (auto entry = map.lower_bound(whole); entry != map.end() && entry->first.starts_with(whole); ++entry) {
    if (whole.empty() || is_within(entry->first, whole)) visit(*entry);
  }
}

/// The type and the variable in the name of an array.
std::pair<std::string_view, std::string_view> halves_of(std::string_view array) {
  const std::size_t dot = std::min(array.find('.'), array.size());
  return {array.substr(0, dot), array.substr(std::min(dot + 1, array.size()))};
}

bool selects_everything(const v1::Selection& selection) {
  return selection.paths().empty() && selection.arrays().empty();
}

/// For a type of which there may be no part yet. Null if there is none that the role could see.
const Member* declaration_of(std::string_view array, const Program& program, const Role* role) {
  const auto [type, variable] = halves_of(array);
  for (const Definition& definition : program.definitions) {
    if (definition.kind != Definition::Kind::kPart || definition.name != type) continue;
    for (const auto& member : definition.members) {
      const bool named = member->kind < Member::Kind::kPort && member->name.word == variable;
      if (named && sees_variable(role, array, *member)) return member.get();
    }
  }
  return nullptr;
}

}  // namespace

template <class Message>
void FrameLog::Tracked<Message>::update(Message fresh, std::uint64_t revision) {
  if (changed != 0 && fresh.SerializeAsString() == message.SerializeAsString()) return;
  message = std::move(fresh);
  changed = revision;
}

void FrameLog::observe(const Simulation& simulation, std::span<const Event> events, std::span<const ActionId> actions,
                       bool urgent) {
  revise();
  bool news = std::exchange(stopped_, simulation.stopped().has_value()) != simulation.stopped().has_value();
  for (const Event& whole : events) {
    const std::optional<Event> event = sight_.filter(whole, simulation.added_parts());
    if (!event) continue;
    ++last_sequence_;
    remember(event->action, &*event);
    news = true;
  }
  for (const ActionId action : actions) remember(action, nullptr);
  if (news || urgent || !actions.empty()) last_news_ = revision_;
}

void FrameLog::add_news() {
  revise();
  last_news_ = revision_;
}

void FrameLog::succeed(std::uint64_t revision) {
  last_news_ = oldest_resumable_ = revision_ = std::max(revision_, revision) + 1;
  news_.clear();
}

void FrameLog::revise() {
  // A count of all changes would tell a role how much goes on out of its sight.
  if (std::exchange(revision_shown_, false) || sees_everything(role())) ++revision_;
}

void FrameLog::remember(ActionId action, const Event* event) {
  if (!framed_) return;
  news_.push_back({revision_, action});
  if (event != nullptr) {
    news_.back().event = std::make_unique<const std::string>(to_message(*event, last_sequence_).SerializeAsString());
  }
  if (news_.size() <= kMaxNews) return;
  oldest_resumable_ = news_.front().revision;
  news_.pop_front();
}

template <class Visit>
void FrameLog::for_each_row(std::string_view array, Visit visit) const {
  const auto halves = halves_of(array);
  const auto is_named = [&](const Definition* type) { return type->name == halves.first; };
  for (const Listing& part : listed_) {
    if (std::ranges::none_of(part.type->ancestors, is_named)) continue;
    const std::string& path = part.state->path();
    const auto found = slots_.find(path + (path.empty() ? "" : ".") + std::string(halves.second));
    if (found != slots_.end() && found->second.declaration != nullptr) visit(*part.state, found->second);
  }
}

Result<void> FrameLog::check_array(const Simulation& simulation, const std::string& array) const {
  if (arrays_.contains(array)) return {};
  const Member* declaration = nullptr;
  for_each_row(array, [&](const v1::PartState&, const Slot& slot) { declaration = slot.declaration; });
  if (declaration == nullptr) declaration = declaration_of(array, *simulation.program(), role());
  if (declaration == nullptr) {
    return Error{Reason::kUnknownName,
                 quote(array) + " is not a type of part and one of its variables, such as `Boid.position`"};
  }
  if (!PackedArray::can_hold(declaration->type))
    return Error{Reason::kInvalidArgument, quote(array) + " cannot be an array, which holds only numbers"};
  return {};
}

Result<void> FrameLog::check(const Simulation& simulation, const v1::Selection& selection) {
  if (selection.events_only() || selects_everything(selection)) return {};
  refresh_structure(simulation);
  for (const std::string& array : selection.arrays()) {
    if (auto known = check_array(simulation, array); !known) return known;
  }
  for (const std::string& path : selection.paths()) {
    bool found = parts_.contains(path);
    for_each_within(slots_, path, [&](const NamedSlot&) { found = true; });
    if (found) continue;
    // A variable of a mode that is not in force is known only to the checker.
    const auto checked = check_expression(simulation.program(), {"selection", path}, simulation.added_parts(), role());
    if (is_path(path) && checked && (*checked)->expression->kind == Expression::Kind::kMember) continue;
    return Error{Reason::kUnknownName, "there is no part, port or variable " + quote(path) + " to select"};
  }
  return {};
}

v1::Frame FrameLog::frame(const Simulation& simulation, const v1::Selection& selection, std::uint64_t after) {
  if (!std::exchange(framed_, true)) {
    oldest_resumable_ = revision_;
    after = 0;
  }
  if (after < oldest_resumable_ || after > revision_) after = 0;
  revision_shown_ = true;
  v1::Frame frame;
  frame.set_number(revision_);
  frame.set_full(after == 0);
  frame.set_time(simulation.time());
  frame.set_last_event_sequence(last_sequence_);
  if (simulation.stopped()) *frame.mutable_stopped() = to_message(as_seen_by(role(), *simulation.stopped()));

  notice_events(simulation);
  if (!selection.events_only()) {
    refresh_structure(simulation);
    if (selects_everything(selection) || !selection.paths().empty()) add_values(simulation, selection, after, frame);
    add_arrays(simulation, selection, after, frame);
    if (parts_read_ > after) add_parts(selection, after, frame);
  }
  if (situation_.changed > after) *frame.mutable_situation() = situation_.message;

  if (frame.full()) {
    for (const ActionInfo& action : simulation.running_actions()) frame.add_actions()->set_id(action.id);
  } else if (last_news_ > after) {
    add_news_since(after, frame);
  }
  return frame;
}

void FrameLog::notice_events(const Simulation& simulation) {
  const bool has_changed = std::exchange(simulation_revision_, simulation.revision()) != simulation.revision();
  // A property's margin moves, and it can be violated, while nothing happens in the world.
  if (!has_changed && simulation.program()->scenario->properties.empty()) return;
  if (has_changed) views_.clear();
  situation_.update(situation_of(simulation, role()), revision_);
}

void FrameLog::refresh_structure(const Simulation& simulation) {
  if (std::exchange(structure_version_, simulation.structure_version()) == simulation.structure_version()) return;
  views_.clear();
  parts_read_ = revision_;
  if (!refresh_standings(simulation)) list_parts(simulation);
}

/// Returns false, and does nothing, if more has changed than modes and which parts are present.
bool FrameLog::refresh_standings(const Simulation& simulation) {
  const World& world = simulation.world();
  const auto changed = makeup_.follow(world, frame_of(world, role()).actor);
  // Whether such a role knows of an added part can depend on its modes.
  if (!changed || (!sees_structure(role()) && !simulation.added_parts().empty())) return false;
  for (const Makeup::Standing& standing : *changed) {
    const auto part = parts_.find(standing.path);
    if (part == parts_.end()) continue;
    v1::PartState state = part->second.message;
    if (sees_structure(role()) && state.present() != standing.present) {
      state.set_present(standing.present);
      ++listings_;
    }
    state.clear_modes();
    if (sees_modes(role(), standing.path)) append(state.mutable_modes(), standing.modes);
    part->second.update(std::move(state), revision_);
  }
  return true;
}

void FrameLog::list_parts(const Simulation& simulation) {
  ++listings_;
  listed_.clear();
  for (auto& [path, slot] : slots_) slot.declaration = nullptr;
  std::set<std::string> listed;
  for (const PartInfo& part : parts_seen_by(role(), simulation)) {
    listed.insert(part.path);
    Tracked<v1::PartState>& state = parts_[part.path];
    state.update(to_message(part), revision_);
    listed_.push_back({part.definition, &state.message});
    for (const VariableInfo& variable : part.variables) {
      Slot& slot = slots_[variable.path];
      slot.id = variable.id;
      slot.declaration = variable.declaration;
    }
  }
  // The sub-parts of a part whose name another has taken.
  for (auto& [path, part] : parts_) {
    if (listed.contains(path)) continue;
    v1::PartState gone;
    gone.set_path(path);
    part.update(std::move(gone), revision_);
  }
}

FrameLog::View& FrameLog::view_of(const Simulation& simulation, const v1::Selection& selection) {
  for (View& view : views_) {
    if (!std::ranges::equal(view.paths, selection.paths())) continue;
    if (std::exchange(view.read, revision_) != revision_) read_movers(simulation, view);
    return view;
  }
  if (views_.size() == kMaxViews) views_.clear();
  View& view = views_.emplace_back(View{.paths = {selection.paths().begin(), selection.paths().end()}});
  const auto add = [&](NamedSlot& slot) { view.slots.push_back(&slot); };
  if (view.paths.empty()) for_each_within(slots_, "", add);
  for (const std::string& path : view.paths) for_each_within(slots_, path, add);
  std::ranges::stable_partition(view.slots, [](const NamedSlot* slot) { return slot->second.declaration != nullptr; });
  read_all(simulation, view);
  return view;
}

void FrameLog::read_all(const Simulation& simulation, View& view) {
  std::vector<VariableId> variables;
  variables.reserve(view.slots.size());
  for (const NamedSlot* slot : view.slots) {
    if (slot->second.declaration != nullptr) variables.push_back(slot->second.id);
  }
  std::vector<Reading> readings;
  view.readout.emplace(simulation, variables, readings);
  readings.resize(view.slots.size());
  for (std::size_t index = 0; index < readings.size(); ++index)
    put(view.slots[index]->second, std::move(readings[index]));
  view.made = view.read = revision_;
}

void FrameLog::read_movers(const Simulation& simulation, View& view) {
  if (!view.readout->follow(simulation)) return read_all(simulation, view);
  for (const Readout::Mover& mover : view.readout->movers()) {
    Slot& slot = view.slots[mover.variable]->second;
    if (slot.read == revision_) continue;
    if (mover.node < 0 || slot.value.numbers.empty() || !std::isfinite(view.readout->number(mover))) {
      put(slot, simulation.read(slot.id, simulation.time()));
      continue;
    }
    // Adding zero turns -0 into 0.
    const double number = view.readout->number(mover) + 0.0;
    if (std::exchange(slot.value.numbers.front(), number) != number) slot.changed = revision_;
    slot.read = revision_;
  }
}

void FrameLog::put(Slot& slot, Reading value) const {
  if (slot.read == revision_) return;
  if (slot.read == 0 || value != slot.value) slot.changed = revision_;
  slot.value = std::move(value);
  slot.read = revision_;
}

void FrameLog::add_values(const Simulation& simulation, const v1::Selection& selection, std::uint64_t after,
                          v1::Frame& frame) {
  const View& view = view_of(simulation, selection);
  const auto add = [&](const NamedSlot* named) {
    const auto& [path, slot] = *named;
    if (selection.qualitative()) add_quality(simulation, path, slot, after, frame);
    if (slot.changed <= after) return;
    v1::Value value = slot.declaration != nullptr ? to_message(slot.value, slot.declaration->type) : v1::Value{};
    if (frame.full() && value.kind_case() == v1::Value::KIND_NOT_SET) return;
    (*frame.mutable_values())[path] = std::move(value);
  };
  if (selection.qualitative() || after < view.made) return static_cast<void>(std::ranges::for_each(view.slots, add));
  for (const Readout::Mover& mover : view.readout->movers()) add(view.slots[mover.variable]);
}

void FrameLog::add_quality(const Simulation& simulation, const std::string& path, const Slot& slot, std::uint64_t after,
                           v1::Frame& frame) {
  const bool exists = slot.declaration != nullptr && has_quality(*slot.declaration) && !slot.value.numbers.empty();
  if (!exists && !qualities_.contains(path)) return;
  auto& [quality, read] = qualities_[path];
  if (std::exchange(read, revision_) != revision_) {
    quality.update(exists ? to_message(simulation.qualitative(slot.id)) : v1::QualitativeValue(), revision_);
  }
  if (quality.changed > after && (exists || !frame.full())) (*frame.mutable_qualitative())[path] = quality.message;
}

void FrameLog::add_arrays(const Simulation& simulation, const v1::Selection& selection, std::uint64_t after,
                          v1::Frame& frame) {
  for (const std::string& name : selection.arrays()) {
    auto& [array, listing] = arrays_[name];
    if (std::exchange(listing, listings_) != listings_) {
      std::vector<PackedArray::Row> rows;
      for_each_row(name, [&](const v1::PartState& part, const Slot& slot) {
        if (part.present()) rows.push_back({part.path(), slot.id});
      });
      array.set_rows(simulation, std::move(rows), revision_);
    }
    array.read(simulation, revision_);
    if (array.changed() > after && !frame.arrays().contains(name))
      (*frame.mutable_arrays())[name] = array.message(after, selection.single_precision());
  }
}

void FrameLog::add_parts(const v1::Selection& selection, std::uint64_t after, v1::Frame& frame) const {
  const bool all = selection.all_parts() || selects_everything(selection);
  for (const auto& entry : parts_) {
    if (entry.second.changed <= after) continue;
    const auto selects = [&](const std::string& whole) { return whole.empty() || is_within(entry.first, whole); };
    if (all || std::any_of(selection.paths().begin(), selection.paths().end(), selects)) {
      *frame.add_parts() = entry.second.message;
    }
  }
}

void FrameLog::add_news_since(std::uint64_t after, v1::Frame& frame) const {
  std::set<ActionId> actions;
  for (auto news = std::ranges::upper_bound(news_, after, {}, &News::revision); news != news_.end(); ++news) {
    if (news->event) frame.add_events()->ParseFromString(*news->event);
    if (news->action != 0) actions.insert(news->action);
  }
  for (const ActionId action : actions) frame.add_actions()->set_id(action);
}

}  // namespace isqs
