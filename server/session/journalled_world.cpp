#include "session/journalled_world.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "actions/commands.hpp"
#include "session/inspection.hpp"
#include "session/messages.hpp"
#include "store/retrace.hpp"

namespace isqs {
namespace {

/// What messages call a client's statements.
constexpr const char* kSourceName = "statements";
/// As many as a simulation remembers of actions that have ended.
constexpr std::size_t kMaxOrigins = 1024;
constexpr std::size_t kMaxReadableOrders = 1024;
constexpr std::size_t kMaxShownBytes = 1024;

std::shared_ptr<const Type> result_of(const Script& script) {
  if (script.statements.empty()) return nullptr;
  const Statement& last = script.statements.back();
  if (last.kind == Statement::Kind::kCall && last.action->returns) return std::make_shared<Type>(last.action->result);
  if (last.kind == Statement::Kind::kReturn && !last.operands.empty() && last.operands.front()) {
    return std::make_shared<Type>(last.operands.front()->type);
  }
  return nullptr;
}

JournalEntry entry_from(const Sender& sender, JournalEntry::Kind kind) {
  return {.kind = kind,
          .runner = sender.runner,
          .role = std::string(name_of(sender.role)),
          .body = std::string(body_of(sender.role)),
          .request = sender.request};
}

}  // namespace

JournalledWorld::JournalledWorld(Simulation simulation, std::optional<Recorder> recorder)
    : JournalledWorld(std::move(simulation), std::move(recorder), nullptr) {}

JournalledWorld::JournalledWorld(Simulation simulation, std::optional<Recorder> recorder, Retrace* retrace)
    : simulation_(std::move(simulation)), recorder_(std::move(recorder)), retrace_(retrace) {
  logs_.emplace_back(nullptr, simulation_.program());
  for (const auto& role : simulation_.program()->roles) logs_.emplace_back(role.get(), simulation_.program());
  for (const ActionInfo& action : simulation_.running_actions()) {
    if (action.name.empty()) scripts_.push_back(action.id);
  }
  observe(true);
}

Result<JournalledWorld> JournalledWorld::fork(const std::string& id, const Role* role) {
  std::optional<Recorder> recorder;
  if (recorder_) {
    auto forked = recorder_->fork(id, std::string(name_of(role)));
    if (!forked) return forked.error();
    recorder = std::move(*forked);
  }
  return copy(std::move(recorder));
}

Simulation JournalledWorld::bare_copy() const {
  Simulation other = simulation_;
  // What the copy fetches of the past then goes when it does.
  if (recorder_) recorder_->relieve(other);
  return other;
}

JournalledWorld JournalledWorld::copy(std::optional<Recorder> recorder) const {
  JournalledWorld other(simulation_, std::move(recorder), retrace_);
  other.origins_ = origins_;
  other.ended_scripts_ = ended_scripts_;
  return other;
}

Result<ActionId> JournalledWorld::start(const std::string& statements, const Sender& sender) {
  JournalEntry entry = entry_from(sender, JournalEntry::Kind::kStatements);
  entry.source = kSourceName;
  entry.text = statements;
  return start(std::move(entry), sender.role);
}

Result<ActionId> JournalledWorld::start(JournalEntry entry, const Role* role) {
  const auto script = simulation_.check({entry.source, entry.sent.empty() ? entry.text : entry.sent}, role);
  if (!script) return script.error();
  const std::string& sent = (*script)->file.text;
  const std::string runner = entry.runner;
  entry.text = for_replay(**script).text;
  entry.sent = entry.text == sent ? "" : sent;
  if (auto kept = journal(std::move(entry)); !kept) return kept.error();
  const ActionId id = simulation_.start(*script, runner);
  origins_[id] = {role, result_of(**script), sent.size() <= kMaxShownBytes ? sent : ""};
  readable_orders_.clear();
  observe(true, id);
  return id;
}

Result<ActionId> JournalledWorld::start_demonstration(const Sender& sender) {
  if (!may_demonstrate(sender.role, simulation_.program())) {
    return not_allowed(sender.role, "do all that the demonstration does");
  }
  return demonstrate(entry_from(sender, JournalEntry::Kind::kDemonstration), sender.role);
}

Result<ActionId> JournalledWorld::demonstrate(const JournalEntry& entry, const Role* role) {
  if (auto kept = journal(entry); !kept) return kept.error();
  const ActionId id = simulation_.start_demonstration(entry.runner);
  origins_[id] = {role};
  observe(true, id);
  return id;
}

void JournalledWorld::note_end(ActionId script) {
  ended_scripts_.push_back(script);
  if (ended_scripts_.size() <= kMaxOrigins) return;
  origins_.erase(ended_scripts_.front());
  ended_scripts_.pop_front();
}

bool JournalledWorld::knows_of(const Role* role, const ActionInfo& action) const {
  if (sees_everything(role)) return true;
  if (!action.name.empty()) return sees_action(role, action.name, action.runner);
  const auto origin = origins_.find(action.id);
  return origin != origins_.end() && name_of(origin->second.role) == name_of(role);
}

Result<void> JournalledWorld::cancel(ActionId id) {
  const std::optional<ActionInfo> action = simulation_.action(id);
  if (!action || action->state != ActionState::kRunning) return {};
  return cancel({.kind = JournalEntry::Kind::kCancel, .runner = action->runner, .action = id});
}

Result<void> JournalledWorld::cancel(const JournalEntry& entry) {
  if (auto kept = journal(entry); !kept) return kept;
  Result<void> cancelled = simulation_.cancel(entry.action);
  observe(true);
  return cancelled;
}

Result<void> JournalledWorld::release(const std::string& runner) {
  std::vector<ActionInfo> actions = simulation_.running_actions();
  // Callers go first, and take with them those that they wait for.
  std::ranges::sort(actions, {}, &ActionInfo::id);
  for (const ActionInfo& action : actions) {
    if (action.runner != runner || action.ordered) continue;
    if (auto cancelled = cancel(action.id); !cancelled && cancelled.error().reason == Reason::kStorage) {
      return cancelled;
    }
  }
  return {};
}

Result<v1::Action> JournalledWorld::action(ActionId id, const Role* role) const {
  const std::optional<ActionInfo> action = simulation_.action(id);
  if (!action || !knows_of(role, *action))
    return Error{Reason::kActionNotFound, fmt::format("there is no action {}, or it ended long ago", id)};
  v1::Action message = to_message(as_seen_by(role, *action), result_type(*action, role));
  if (action->order && message.statements().empty() && may_read(role, *action))
    message.set_statements(action->order->text);
  if (const auto origin = origins_.find(id); origin != origins_.end())
    message.set_statements(origin->second.statements);
  return message;
}

// It may read any order that it could have given.
bool JournalledWorld::may_read(const Role* role, const ActionInfo& order) const {
  if (readable_orders_.size() >= kMaxReadableOrders) readable_orders_.clear();
  const auto [known, is_new] = readable_orders_.try_emplace({role, order.order->text});
  if (is_new) known->second = static_cast<bool>(simulation_.check({"order", order.order->text}, role));
  return known->second;
}

Result<v1::ActResponse> JournalledWorld::answer(ActionId id, const Role* role) const {
  const std::optional<ActionInfo> info = simulation_.action(id);
  if (info && info->state == ActionState::kFailed) return as_seen_by(role, info->error);
  Result<v1::Action> started = action(id, role);
  if (!started) return started.error();
  v1::ActResponse response;
  response.set_time(time());
  *response.mutable_action() = std::move(*started);
  return response;
}

bool JournalledWorld::running(ActionId id) const {
  const std::optional<ActionInfo> action = simulation_.action(id);
  return action && action->state == ActionState::kRunning;
}

const Type* JournalledWorld::result_type(const ActionInfo& action, const Role* role) const {
  if (const auto origin = origins_.find(action.id); origin != origins_.end()) return origin->second.result.get();
  const auto& bundled = simulation_.program()->vocabulary;
  const auto declared = std::ranges::find(bundled, action.name, &Action::name);
  const auto taught = simulation_.taught_actions().find(action.name);
  const Action* named = declared != bundled.end() ? *declared : nullptr;
  if (named == nullptr && taught != simulation_.taught_actions().end()) named = taught->second.get();
  return named != nullptr && named->returns && (sees_everything(role) || may_run(role, *named)) ? &named->result
                                                                                                : nullptr;
}

double JournalledWorld::first_target(Digest request, double until) {
  const auto known = std::ranges::find(advances_, request, &AdvanceMark::request);
  if (known != advances_.end()) return known->until;
  advances_.push_back({advances_.empty() ? 1 : advances_.back().number + 1, request, until});
  if (std::ssize(advances_) > kMostAdvanceMarks) advances_.pop_front();
  if (recorder_) recorder_->note(advances_.back());
  return until;
}

double JournalledWorld::approach(double until) {
  return recorder_ ? recorder_->approach(simulation_, until) : std::min(until, simulation_.horizon());
}

void JournalledWorld::advance(double until) {
  const bool stopped = !simulation_.advance(until);
  if (observe(stopped) || stopped) eventful_ = recorder_.has_value();
}

FrameLog& JournalledWorld::log(const Role* role) { return *std::ranges::find(logs_, role, &FrameLog::role); }

void JournalledWorld::add_news() {
  for (FrameLog& log : logs_) log.add_news();
}

v1::Frame JournalledWorld::frame(const Role* role, const v1::Selection& selection, std::uint64_t after) {
  // Trends need a step, which would otherwise be taken anew for each variable.
  if (selection.qualitative()) simulation_.horizon();
  v1::Frame frame = log(role).frame(simulation_, selection, after);
  google::protobuf::RepeatedPtrField<v1::Action> listed;
  listed.Swap(frame.mutable_actions());
  for (const v1::Action& bare : listed) {
    if (auto whole = action(bare.id(), role)) *frame.add_actions() = std::move(*whole);
  }
  if (listed.empty()) return frame;
  // An order loses or gains its turn with no event, but only as some other action starts or ends.
  for (const ActionInfo& other : simulation_.running_actions()) {
    if (!other.order || std::ranges::count(listed, other.id, &v1::Action::id) > 0) continue;
    if (auto whole = action(other.id, role)) *frame.add_actions() = std::move(*whole);
  }
  return frame;
}

Result<void> JournalledWorld::save() {
  if (!unsaved_) return {};
  Result<void> saved = recorder_->flush();
  if (saved) unsaved_ = eventful_ = false;
  return saved;
}

Result<void> JournalledWorld::close() { return recorder_ ? recorder_->close(simulation_) : Result<void>{}; }

Result<void> JournalledWorld::journal(JournalEntry entry) {
  Result<void> kept = recorder_ ? recorder_->journal(simulation_, std::move(entry)) : Result<void>{};
  if (kept) eventful_ = false;
  if (kept && recorder_ && simulation_.commands().heavy()) recorder_->relieve(simulation_);
  return kept;
}

bool JournalledWorld::observe(bool news, ActionId started) {
  const std::vector<Event> events = simulation_.take_events();
  if (recorder_) recorder_->observe(simulation_, events);
  if (retrace_ != nullptr) retrace_->observe(events);
  unsaved_ = recorder_.has_value();

  std::vector<ActionId> changed;
  if (started != 0) {
    scripts_.push_back(started);
    changed.push_back(started);
  }
  std::erase_if(scripts_, [&](ActionId script) {
    if (running(script)) return false;
    if (script != started) changed.push_back(script);
    note_end(script);
    return true;
  });

  for (FrameLog& log : logs_) {
    std::vector<ActionId> known = changed;
    std::erase_if(known, [&](ActionId script) { return !knows_of(log.role(), {.id = script}); });
    log.observe(simulation_, events, known, news && sees_everything(log.role()));
  }
  if (std::ranges::count(events, EventKind::kStructure, &Event::kind) > 0) readable_orders_.clear();
  return !events.empty() || !changed.empty();
}

}  // namespace isqs
