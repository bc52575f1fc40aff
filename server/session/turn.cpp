// How time passes in a session, and who is told.

#include <spdlog/spdlog.h>

#include <algorithm>

#include "session/session.hpp"

namespace isqs {
namespace {

using namespace std::chrono_literals;

/// How long a world may run before the requests that wait, and other sessions, get their turn.
constexpr WallSpan kTurnLength = 4ms;
/// How often a real-time world catches up, if no watcher wants more.
constexpr WallSpan kTick = 40ms;
constexpr WallSpan kSavePeriod = 1s;

bool is_passing(const Clock& clock, const JournalledWorld& world) {
  return clock.real_time() && !world.simulation().stopped();
}

}  // namespace

void Session::turn() {
  if (!world_ || turn_posted_) return;
  try {
    last_turn_ = wall_time();
    drop_the_gone();
    const bool more = pass_time();
    publish();
    report();
    if (world_->unsaved() && save_due_ == kNever) save_due_ = last_turn_ + kSavePeriod;
    if (last_turn_ >= save_due_ && !save_now()) save_due_ = last_turn_ + kSavePeriod;
    if (!more) return set_alarm();
  } catch (const std::exception& fault) {
    return crash(fault);
  }
  turn_posted_ = true;
  strand_.post([self = shared_from_this()] {
    self->turn_posted_ = false;
    self->turn();
  });
}

void Session::drop_the_gone() {
  for (const v1::Participant& participant : roster_.gone(last_turn_)) {
    if (const Result<void> left = dismiss(participant, false); !left) {
      spdlog::error("session {}: cannot yet release the actions of {}: {}", identity_.id(), quote(participant.name()),
                    left.error().message);
      static_cast<void>(roster_.greet(participant.id(), last_turn_));
    }
  }
}

/// Goes as far as the clock allows, or for one turn's length. It returns whether there is further to go.
bool Session::pass_time() {
  const WallTime start = wall_time();
  while (true) {
    pause_at_finish();
    answer_waits();
    answer_advances();
    if (const std::optional<Error>& stopped = world_->simulation().stopped()) {
      if (!advances_.empty()) save_what_happened();
      fail_advances({Reason::kWorldStopped, stopped->message, stopped->open_message});
      clock_.restart(world_->time(), start);
      return false;
    }
    const double limit = clock_.limit(world_->time(), start);
    if (limit <= world_->time()) return false;
    if (wall_time() - start > kTurnLength) return true;
    // Time waits for the disk, so that the trace has no hole and memory stays bounded.
    if (const Result<void> saved = world_->must_save() ? save_now() : Result<void>{}; !saved) {
      fail_advances(saved.error());
      return false;
    }
    roster_.end_grace(start);
    step(limit);
  }
}

/// Goes to the limit, the horizon or the condition that an advance waits for, whichever is first.
void Session::step(double limit) {
  const Simulation& simulation = world_->simulation();
  const double horizon = world_->horizon();
  double until = std::min(limit, horizon);
  for (auto& [ticket, advance] : advances_) {
    if (!advance.condition) continue;
    advance.holds_at = simulation.first_time(*advance.condition, simulation.time(), until);
    until = advance.holds_at.value_or(until);
  }
  until = world_->approach(until);
  for (auto& [ticket, watcher] : watchers_) watcher.scan(simulation, until);
  world_->advance(until);
  if (until == horizon) notice_instant();
  if (simulation.stopped()) {
    spdlog::warn("session {}: stopped at {} s: {}", identity_.id(), simulation.time(),
                 quote(simulation.stopped()->message));
  }
}

/// Tests the conditions after something discrete, which may have changed them with no time passing.
void Session::notice_instant() {
  const Simulation& simulation = world_->simulation();
  const double now = simulation.time();
  for (auto& [ticket, watcher] : watchers_) watcher.scan(simulation, now);
  for (auto& [ticket, advance] : advances_) {
    if (!advance.condition || (advance.holds_at && *advance.holds_at <= now)) continue;
    advance.holds_at = simulation.first_time(*advance.condition, now, now);
  }
}

void Session::pause_at_finish() {
  if (!world_->simulation().verdict() || std::exchange(finished_, true) || !clock_.real_time()) return;
  v1::Clock paused = clock_.settings();
  paused.set_mode(v1::Clock::PAUSED);
  clock_.set(paused, world_->time(), wall_time());
  world_->add_news();
}

void Session::answer_waits() {
  for (auto entry = waits_.begin(); entry != waits_.end();) {
    const auto& [ticket, wait] = *entry++;
    if (world_->running(wait.action)) continue;
    save_what_happened();
    wait.reply(world_->action(wait.action, wait.role));
    close_call(ticket);
  }
}

std::optional<v1::AdvanceResponse::Outcome> Session::outcome_of(const Advance& advance) const {
  const ActionId action = advance.request.until_action_id();
  if (advance.holds_at && *advance.holds_at <= world_->time()) return v1::AdvanceResponse::CONDITION_MET;
  if (action != 0 && !world_->running(action)) return v1::AdvanceResponse::ACTION_ENDED;
  if (world_->simulation().verdict() && !advance.after_finish) return v1::AdvanceResponse::FINISHED;
  if (advance.until <= world_->time()) return v1::AdvanceResponse::LIMIT_REACHED;
  return std::nullopt;
}

void Session::answer_advances() {
  for (auto entry = advances_.begin(); entry != advances_.end();) {
    const auto& [ticket, advance] = *entry++;
    const auto outcome = outcome_of(advance);
    if (!outcome) continue;
    // No restart is to take back a time that a client has been given.
    if (const Result<void> saved = save_now(); !saved) {
      close_call(ticket).outlet.close(saved.error());
      continue;
    }
    v1::AdvanceResponse response;
    response.set_outcome(*outcome);
    *response.mutable_frame() =
        with_clock(world_->frame(advance.role, advance.request.selection(), advance.request.after_frame()));
    advance.reply(std::move(response));
    close_call(ticket);
  }
}

void Session::fail_advances(const Error& why) {
  while (!advances_.empty()) {
    const Error told = as_seen_by(advances_.begin()->second.role, why);
    close_call(advances_.begin()->first).outlet.close(told);
  }
}

v1::Frame Session::with_clock(v1::Frame frame) const {
  *frame.mutable_clock() = clock_.settings();
  frame.set_rewinds(rewinds_);
  return frame;
}

void Session::publish() {
  const WallTime now = wall_time();
  for (auto& [ticket, watcher] : watchers_) {
    if (watcher.due(*world_, is_passing(clock_, *world_)) > now || !watcher.ready()) continue;
    save_what_happened();
    std::optional<v1::Frame> frame = watcher.next_frame(*world_, now);
    if (!frame) continue;
    if (watcher.catch_up(comings_and_goings_) || frame->full()) *frame->mutable_attendance() = roster_.attendance();
    const auto sent = [weak = weak_from_this(), more_waits = watcher.on_sent()] {
      if (const auto self = more_waits() ? weak.lock() : nullptr) self->strand_.post([self] { self->turn(); });
    };
    calls_.at(ticket).outlet.send(with_clock(std::move(*frame)), sent);
  }
}

/// So that no restart takes back an event that a client has been told of. While the disk fails, it is told all the
/// same.
void Session::save_what_happened() {
  if (world_->eventful() && !save_failed_) static_cast<void>(save_now());
}

Result<void> Session::save_now() {
  Result<void> saved = world_->save();
  if (!saved && !save_failed_) spdlog::error("session {}: {}", identity_.id(), saved.error().message);
  if (saved && save_failed_) spdlog::info("session {}: it can be stored again", identity_.id());
  save_failed_ = !saved;
  save_due_ = kNever;
  return saved;
}

void Session::set_alarm() {
  const bool passing = is_passing(clock_, *world_);
  WallTime next = std::min({passing ? last_turn_ + kTick : save_due_, roster_.next_departure(), clock_.next_timeout()});
  for (const auto& [ticket, watcher] : watchers_) next = std::min(next, watcher.due(*world_, passing));
  strand_.set_alarm(std::max(next, last_turn_), [weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->turn();
  });
}

}  // namespace isqs
