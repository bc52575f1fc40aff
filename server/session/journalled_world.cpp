#include "session/journalled_world.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "session/inspection.hpp"
#include "session/messages.hpp"
#include "store/past.hpp"

namespace isqs {
namespace {

/// What messages call a client's statements.
constexpr const char* kSourceName = "statements";
constexpr std::size_t kMaxOrigins = 2048;
constexpr std::size_t kMaxShownBytes = 1024;

std::optional<Type> result_of(const Script& script) {
  if (script.statements.empty()) return std::nullopt;
  const Statement& last = script.statements.back();
  if (last.kind == Statement::Kind::kCall && last.action->returns) return last.action->result;
  if (last.kind == Statement::Kind::kReturn && !last.operands.empty() && last.operands.front()) {
    return last.operands.front()->type;
  }
  return std::nullopt;
}

}  // namespace

JournalledWorld::JournalledWorld(Simulation simulation, std::optional<Recorder> recorder)
    : simulation_(std::move(simulation)), recorder_(std::move(recorder)) {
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
  JournalledWorld copy(simulation_, std::move(recorder));
  copy.origins_ = origins_;
  return copy;
}

Result<JournalledWorld> JournalledWorld::rewound(const Store& store, const std::string& id, const std::string& branch,
                                                 const Moment& moment) {
  const auto session = store.session(id);
  if (!session) return session.error();
  const auto entries = store.journal(moment.session);
  if (!entries) return entries.error();
  const SessionSetup& setup = session->setup;
  auto simulation = Simulation::create(simulation_.program(), {setup.tolerance, setup.seed, setup.settings});
  if (!simulation) return simulation.error();
  auto recorder = recorder_->branch(branch);
  if (!recorder) return recorder.error();

  JournalledWorld earlier(std::move(*simulation), std::move(*recorder));
  Result<void> done =
      earlier.follow(std::span(*entries).first(std::min(moment.journal, std::ssize(*entries))), moment.time);
  if (done) done = store.switch_to(id, branch, moment);
  if (!done) {
    std::ignore = store.remove(branch);
    return done.error();
  }
  // Only its last row is at stake.
  std::ignore = close();
  for (auto& [script, origin] : earlier.origins_) {
    const auto known = origins_.find(script);
    // The journal may have put its sender's body around it. In another branch the id may be another script's.
    if (known == origins_.end() || origin.statements.find(known->second.statements) == std::string::npos) continue;
    if (moment.session == id || !known->second.statements.empty()) origin = known->second;
  }
  for (FrameLog& fresh : earlier.logs_) fresh.succeed(log(fresh.role()));
  return earlier;
}

Result<void> JournalledWorld::follow(std::span<const JournalEntry> entries, double end) {
  const auto move = [this](double until) {
    advance(approach(until));
    return must_save() ? save() : Result<void>{};
  };
  const auto obey = [this](const JournalEntry& entry) -> Result<void> {
    if (entry.kind == JournalEntry::Kind::kCancel) {
      const Result<void> cancelled = cancel(entry);
      return !cancelled && cancelled.error().reason == Reason::kStorage ? cancelled : Result<void>{};
    }
    const auto id = entry.kind == JournalEntry::Kind::kStatements ? start(entry, nullptr) : demonstrate(entry, nullptr);
    return id ? Result<void>{} : id.error();
  };
  if (auto played = play({simulation_, move, obey}, entries, end); !played) return played;
  return save();
}

Result<ActionId> JournalledWorld::start(const std::string& statements, const std::string& runner, const Role* role) {
  return start({.runner = runner, .source = kSourceName, .text = statements}, role);
}

Result<ActionId> JournalledWorld::start(const JournalEntry& entry, const Role* role) {
  const auto script = simulation_.check({entry.source, entry.text}, role);
  if (!script) return script.error();
  JournalEntry embodied = entry;
  embodied.text = for_replay(**script).text;
  if (auto kept = journal(std::move(embodied)); !kept) return kept.error();
  const ActionId id = simulation_.start(*script, entry.runner);
  note_script(id, {role, result_of(**script), entry.text.size() <= kMaxShownBytes ? entry.text : ""});
  observe(true, id);
  return id;
}

Result<ActionId> JournalledWorld::start_demonstration(const std::string& runner, const Role* role) {
  if (!may_demonstrate(role, simulation_.program())) return not_allowed(role, "do all that the demonstration does");
  return demonstrate({.kind = JournalEntry::Kind::kDemonstration, .runner = runner}, role);
}

Result<ActionId> JournalledWorld::demonstrate(const JournalEntry& entry, const Role* role) {
  if (auto kept = journal(entry); !kept) return kept.error();
  const ActionId id = simulation_.start_demonstration(entry.runner);
  note_script(id, {role});
  observe(true, id);
  return id;
}

void JournalledWorld::note_script(ActionId id, Origin origin) {
  if (origins_.size() >= kMaxOrigins + scripts_.size()) {
    origins_.erase(std::ranges::find_if(
        origins_, [&](const auto& entry) { return std::ranges::find(scripts_, entry.first) == scripts_.end(); }));
  }
  origins_[id] = std::move(origin);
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
  // It may read any order that it could have given.
  if (action->order && message.statements().empty() && simulation_.check({"order", action->order->text}, role))
    message.set_statements(action->order->text);
  if (const auto origin = origins_.find(id); origin != origins_.end())
    message.set_statements(origin->second.statements);
  return message;
}

bool JournalledWorld::running(ActionId id) const {
  const std::optional<ActionInfo> action = simulation_.action(id);
  return action && action->state == ActionState::kRunning;
}

const Type* JournalledWorld::result_type(const ActionInfo& action, const Role* role) const {
  if (const auto origin = origins_.find(action.id); origin != origins_.end())
    return origin->second.result ? &*origin->second.result : nullptr;
  const auto vocabulary = vocabulary_of(sees_everything(role) ? nullptr : role, simulation_);
  const auto named = std::ranges::find(vocabulary, action.name, &Action::name);
  return named != vocabulary.end() && (*named)->returns ? &(*named)->result : nullptr;
}

double JournalledWorld::approach(double until) {
  return recorder_ ? recorder_->approach(simulation_, until) : std::min(until, simulation_.horizon());
}

void JournalledWorld::advance(double until) { observe(!simulation_.advance(until)); }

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

  for (FrameLog& log : logs_) {
    std::vector<ActionId> known = changed;
    std::erase_if(known, [&](ActionId script) { return !knows_of(log.role(), {.id = script}); });
    log.observe(simulation_, events, known, news && sees_everything(log.role()));
  }
}

}  // namespace isqs
