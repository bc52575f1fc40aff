// How a session that an earlier server left comes back, and how one is left for the next.

#include <spdlog/spdlog.h>

#include <utility>

#include "session/recovery.hpp"
#include "session/session.hpp"

namespace isqs {
namespace {

using namespace std::chrono_literals;

constexpr WallSpan kLookAtRecoveryEvery = 250ms;
/// How long participants have to find the server again, before their idle timeouts begin to run.
constexpr WallSpan kGrace = 60s;

Error not_recovered(const std::string& id, const std::string& reason) {
  return {Reason::kSessionEnded,
          fmt::format("the session {} has been set aside, and only its trace remains: {}", id, reason)};
}

}  // namespace

std::shared_ptr<Session> Session::take_up(const Surroundings& surroundings, v1::Session identity,
                                          const StoredSession& stored, double recovery_limit) {
  std::shared_ptr<Session> session(new Session(surroundings, std::move(identity), *check_clock({}, true)));
  session->time_without_world_ = stored.time;
  session->set_aside_ = stored.set_aside;
  if (stored.set_aside.empty()) {
    session->recovery_ = std::make_shared<Recovery>(surroundings.store, stored.id, recovery_limit);
  } else {
    session->ended_ = not_recovered(stored.id, stored.set_aside);
  }
  session->report();
  return session;
}

void Session::when_awake(Job job) {
  strand_.post([this, self = shared_from_this(), job = std::move(job)]() mutable {
    if (!recovery_) return job();
    deferred_.push_back(std::move(job));
    if (deferred_.size() == 1) wake();
  });
}

void Session::wake() {
  strand_.post_long([self = shared_from_this(), recovery = recovery_] {
    const auto outcome = std::make_shared<Result<Recovered>>(recovery->run());
    self->strand_.post([self, outcome] {
      if (!self->recovery_) return;
      if (*outcome) return self->come_back(std::move(**outcome));
      self->set_aside(outcome->error().message, not_recovered(self->identity_.id(), outcome->error().message));
    });
  });
  watch_recovery();
}

// From outside, since one step of it may never return.
void Session::watch_recovery() {
  if (!recovery_) return;
  if (const std::optional<Error> overdue = recovery_->overdue()) {
    return set_aside(overdue->message, not_recovered(identity_.id(), overdue->message));
  }
  strand_.set_alarm(wall_time() + kLookAtRecoveryEvery, [weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->watch_recovery();
  });
}

void Session::come_back(Recovered recovered) {
  take_world(std::move(recovered.world));
  first_answers_ = std::move(recovered.answers);
  rewinds_ = recovered.rewinds;
  for (const StoredParticipant& participant : recovered.participants) {
    const bool back = roster_.restore(participant, *world_->simulation().program(), wall_time() + kGrace);
    if (back && participant.stepper) clock_.seat(participant.id);
  }
  spdlog::info("session {}: recovered at {} s", identity_.id(), world_->time());
  static_cast<void>(save_now());
  stop_waiting();
  turn();
}

void Session::stop_waiting() {
  if (recovery_) std::exchange(recovery_, nullptr)->stop();
  for (const Job& job : std::exchange(deferred_, {})) job();
}

void Session::set_aside(const std::string& reason, const Error& why) {
  spdlog::error("session {}: set aside: {}", identity_.id(), quote(reason));
  set_aside_ = reason;
  if (auto kept = store_.set_aside(identity_.id(), reason); !kept) {
    spdlog::error("session {}: {}", identity_.id(), kept.error().message);
  }
  drop_world(why);
}

void Session::suspend(Error why, Job done) {
  leaving_ = true;
  strand_.post([this, self = shared_from_this(), why = std::move(why), done = std::move(done)] {
    if (const Result<void> saved = world_ ? world_->suspend() : Result<void>{}; !saved) {
      spdlog::error("session {}: it will go on from its last commit: {}", identity_.id(), saved.error().message);
    }
    drop_world(why);
    done();
  });
}

void Session::discard(Error why, Job done) {
  leaving_ = true;
  strand_.post([this, self = shared_from_this(), why = std::move(why), done = std::move(done)] {
    closed_ = true;
    drop_world(why);
    done();
  });
}

}  // namespace isqs
