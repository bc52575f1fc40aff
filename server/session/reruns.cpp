// How a journalled world is run again: to rewind it, and to recover it.

#include <fmt/format.h>

#include <chrono>
#include <tuple>

#include "session/journalled_world.hpp"
#include "session/shared_models.hpp"
#include "store/past.hpp"
#include "store/retrace.hpp"

namespace isqs {
namespace {

/// No session is revised a million times a second, so this is above all that an earlier server gave.
std::uint64_t fresh_frame_number() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(now).count();
}

}  // namespace

Result<JournalledWorld> JournalledWorld::rewound(const Store& store, const std::string& id, const std::string& branch,
                                                 const Moment& moment, const ShouldStop& should_stop) {
  const auto session = store.session(id);
  if (!session) return session.error();
  const auto entries = store.journal(moment.session, moment.journal);
  if (!entries) return entries.error();
  auto simulation = build_world(simulation_.program(), session->setup);
  if (!simulation) return simulation.error();
  auto recorder = recorder_->branch(branch);
  if (!recorder) return recorder.error();

  JournalledWorld earlier(std::move(*simulation), std::move(*recorder));
  Result<void> done = earlier.follow(*entries, moment.time, should_stop);
  if (done) done = earlier.save();
  if (done) done = store.switch_to(id, branch, moment);
  if (!done) {
    std::ignore = store.erase(branch);
    return done.error();
  }
  // Only its last row is at stake.
  std::ignore = close();
  for (FrameLog& fresh : earlier.logs_) fresh.succeed(log(fresh.role()).revision());
  return earlier;
}

Result<JournalledWorld> JournalledWorld::recovered(const Store& store, Retrace& retrace, Simulation simulation,
                                                   const ShouldStop& should_stop, const OnAnswer& on_answer) {
  const StoredSession& session = retrace.session();
  const std::span<const JournalEntry> entries = retrace.journal();
  JournalledWorld world(std::move(simulation), std::nullopt, &retrace);
  if (!session.parent.empty()) {
    Result<void> forked = world.follow(entries.first(session.inherited), session.forked_at, should_stop);
    if (forked) forked = world.finish_instant(session.events_before, false);
    if (!forked) return forked.error();
    world = world.copy(std::nullopt);
  }
  Result<void> done = world.follow(entries.subspan(session.inherited), session.time, should_stop, on_answer);
  if (done) done = world.finish_instant(retrace.expected(), session.stopped);
  if (!done) return done.error();

  world.retrace_ = nullptr;
  world.recorder_ = Recorder::resume(store, retrace, world.simulation_);
  world.recorder_->relieve(world.simulation_);
  world.unsaved_ = true;
  world.advances_.assign(retrace.end().advances.begin(), retrace.end().advances.end());
  for (FrameLog& log : world.logs_) log.succeed(fresh_frame_number());
  return world;
}

Result<void> JournalledWorld::follow(std::span<const JournalEntry> entries, double end, const ShouldStop& should_stop,
                                     const OnAnswer& on_answer) {
  const auto go_on = [&]() -> Result<void> {
    if (should_stop()) return Error{Reason::kCancelled, "the session is being stopped"};
    if (retrace_ != nullptr) return retrace_->agreement();
    return must_save() ? save() : Result<void>{};
  };
  const auto move = [&](double until) {
    advance(approach(until));
    return go_on();
  };
  const auto obey = [&](const JournalEntry& entry) {
    const Result<void> repeated = repeat(entry, on_answer);
    return repeated ? go_on() : repeated;
  };
  return play({simulation_, move, obey}, entries, end);
}

Result<void> JournalledWorld::repeat(const JournalEntry& entry, const OnAnswer& on_answer) {
  if (entry.kind == JournalEntry::Kind::kCancel) {
    const Result<void> cancelled = cancel(entry);
    return !cancelled && cancelled.error().reason == Reason::kStorage ? cancelled : Result<void>{};
  }
  const Result<const Role*> role = find_role(*simulation_.program(), entry.role, entry.body);
  if (!role) return role.error();
  const auto id = entry.kind == JournalEntry::Kind::kStatements ? start(entry, *role) : demonstrate(entry, *role);
  if (!id) return id.error();
  if (on_answer && entry.request.id != 0) on_answer(entry.request, answer(*id, *role));
  return {};
}

/// An instant can have several rounds, and a world may stop only when asked to leave it. So a time does not say how far
/// a session had got; the count of its events does.
Result<void> JournalledWorld::finish_instant(std::int64_t events, bool stopped) {
  const auto short_of_it = [&] { return retrace_->seen() < events || stopped; };
  while (short_of_it() && !simulation_.stopped() && horizon() == time()) advance(time());
  if (!retrace_->agreement() || retrace_->seen() >= events) return retrace_->agreement();
  return Error{Reason::kStorage, fmt::format("run again, it does not do all that it did by {:.6g} s", time())};
}

}  // namespace isqs
