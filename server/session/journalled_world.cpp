#include "session/journalled_world.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "session/messages.hpp"

namespace isqs {
namespace {

/// What messages call a client's statements.
constexpr const char* kSourceName = "statements";
constexpr std::size_t kMaxResults = 2048;

const Type* result_of(const Script& script) {
  if (script.statements.empty()) return nullptr;
  const Statement& last = script.statements.back();
  if (last.kind == Statement::Kind::kCall && last.action->returns) return &last.action->result;
  if (last.kind == Statement::Kind::kReturn && !last.operands.empty() && last.operands.front()) {
    return &last.operands.front()->type;
  }
  return nullptr;
}

}  // namespace

JournalledWorld::JournalledWorld(Simulation simulation, std::optional<Recorder> recorder)
    : simulation_(std::move(simulation)), recorder_(std::move(recorder)) {
  for (const ActionInfo& action : simulation_.running_actions()) {
    if (action.name.empty()) scripts_.push_back(action.id);
  }
  observe(true);
}

Result<JournalledWorld> JournalledWorld::fork(const std::string& id) {
  std::optional<Recorder> recorder;
  if (recorder_) {
    auto forked = recorder_->fork(id);
    if (!forked) return forked.error();
    recorder = std::move(*forked);
  }
  JournalledWorld copy(simulation_, std::move(recorder));
  copy.results_ = results_;
  return copy;
}

Result<ActionId> JournalledWorld::start(const std::string& statements, const std::string& runner) {
  const auto script = check_statements(simulation_.program(), {kSourceName, statements}, simulation_.added_parts());
  if (!script) return script.error();
  if (auto kept = journal({.runner = runner, .source = kSourceName, .text = statements}); !kept) return kept.error();
  const ActionId id = simulation_.start(*script, runner);
  if (const Type* result = result_of(**script)) {
    if (results_.size() == kMaxResults) results_.erase(results_.begin());
    results_.emplace(id, *result);
  }
  observe(true, id);
  return id;
}

Result<ActionId> JournalledWorld::start_demonstration(const std::string& runner) {
  if (auto kept = journal({.kind = JournalEntry::Kind::kDemonstration, .runner = runner}); !kept) return kept.error();
  const ActionId id = simulation_.start_demonstration(runner);
  observe(true, id);
  return id;
}

Result<void> JournalledWorld::cancel(ActionId id) {
  const std::optional<ActionInfo> action = simulation_.action(id);
  if (!action || action->state != ActionState::kRunning) return {};
  if (auto kept = journal({.kind = JournalEntry::Kind::kCancel, .runner = action->runner, .action = id}); !kept) {
    return kept;
  }
  Result<void> cancelled = simulation_.cancel(id);
  observe(true);
  return cancelled;
}

Result<void> JournalledWorld::release(const std::string& runner) {
  std::vector<ActionInfo> actions = simulation_.running_actions();
  // Callers go first, and take with them those that they wait for.
  std::ranges::sort(actions, {}, &ActionInfo::id);
  for (const ActionInfo& action : actions) {
    if (action.runner != runner) continue;
    if (auto cancelled = cancel(action.id); !cancelled && cancelled.error().reason == Reason::kStorage) {
      return cancelled;
    }
  }
  return {};
}

Result<v1::Action> JournalledWorld::action(ActionId id) const {
  const std::optional<ActionInfo> action = simulation_.action(id);
  if (!action) return Error{Reason::kActionNotFound, fmt::format("there is no action {}, or it ended long ago", id)};
  return to_message(*action, result_type(*action));
}

bool JournalledWorld::running(ActionId id) const {
  const std::optional<ActionInfo> action = simulation_.action(id);
  return action && action->state == ActionState::kRunning;
}

const Type* JournalledWorld::result_type(const ActionInfo& action) const {
  if (const auto script = results_.find(action.id); script != results_.end()) return &script->second;
  const auto& vocabulary = simulation_.program()->vocabulary;
  const auto named = std::ranges::find(vocabulary, action.name, &Action::name);
  return named != vocabulary.end() && (*named)->returns ? &(*named)->result : nullptr;
}

double JournalledWorld::approach(double until) {
  return recorder_ ? recorder_->approach(simulation_, until) : std::min(until, simulation_.horizon());
}

void JournalledWorld::advance(double until) { observe(!simulation_.advance(until)); }

v1::Frame JournalledWorld::frame(const v1::Selection& selection, std::uint64_t after) {
  v1::Frame frame = log_.frame(simulation_, selection, after);
  google::protobuf::RepeatedPtrField<v1::Action> listed;
  listed.Swap(frame.mutable_actions());
  for (const v1::Action& bare : listed) {
    if (auto whole = action(bare.id())) *frame.add_actions() = std::move(*whole);
  }
  return frame;
}

Result<void> JournalledWorld::save() {
  if (!unsaved_) return {};
  Result<void> saved = recorder_->flush();
  unsaved_ = !saved;
  return saved;
}

Result<void> JournalledWorld::close() { return recorder_ ? recorder_->close(simulation_) : Result<void>{}; }

Result<void> JournalledWorld::journal(JournalEntry entry) {
  return recorder_ ? recorder_->journal(simulation_, std::move(entry)) : Result<void>{};
}

void JournalledWorld::observe(bool news, ActionId started) {
  const std::vector<Event> events = simulation_.take_events();
  if (recorder_) recorder_->observe(simulation_, events);
  unsaved_ = recorder_.has_value();

  std::vector<ActionId> changed;
  if (started != 0) {
    scripts_.push_back(started);
    changed.push_back(started);
  }
  std::erase_if(scripts_, [&](ActionId script) {
    if (running(script)) return false;
    if (script != started) changed.push_back(script);
    return true;
  });

  if (news || !events.empty() || !changed.empty()) {
    log_.add_news(events, changed);
  } else {
    log_.time_passed();
  }
}

}  // namespace isqs
