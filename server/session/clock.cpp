#include "session/clock.hpp"

#include <algorithm>
#include <limits>

namespace isqs {
namespace {

constexpr double kMaxSpeed = 1e9;
/// In seconds of real time. A world that falls further behind runs slow, and does not rush afterwards.
constexpr double kMaxLag = 0.5;

}  // namespace

Result<v1::Clock> check_clock(v1::Clock clock, bool paused_unless_given) {
  if (clock.mode() == v1::Clock::MODE_UNSPECIFIED && paused_unless_given) clock.set_mode(v1::Clock::PAUSED);
  if (clock.mode() == v1::Clock::MODE_UNSPECIFIED || !v1::Clock::Mode_IsValid(clock.mode())) {
    return Error{Reason::kInvalidArgument, "a clock's mode must be PAUSED, REAL_TIME or LOCKSTEP"};
  }
  if (!clock.has_speed()) clock.set_speed(1);
  if (!(clock.speed() > 0 && clock.speed() <= kMaxSpeed)) {
    return Error{Reason::kInvalidArgument, "a clock's speed must be above 0 and at most 1e9"};
  }
  const auto timeout = timeout_from("stepper_timeout", clock.has_stepper_timeout(), clock.stepper_timeout());
  if (!timeout) return timeout.error();
  *clock.mutable_stepper_timeout() = *timeout;
  return clock;
}

void Clock::set(const v1::Clock& settings, double time, WallTime now) {
  settings_ = settings;
  waiting_since_.reset();
  for (auto& [ticket, ask] : asks_) ask.single_step = false;
  restart(time, now);
}

void Clock::restart(double time, WallTime now) {
  origin_ = time;
  wall_origin_ = now;
}

void Clock::unseat(const std::string& stepper) { seated_.erase(stepper); }

void Clock::ask(Ticket ticket, double until, const std::string& stepper) {
  if (!stepper.empty()) seat(stepper);
  asks_[ticket] = {until, stepper, stepper.empty() && settings_.mode() == v1::Clock::PAUSED};
}

void Clock::withdraw(Ticket ticket) {
  asks_.erase(ticket);
  if (!anybody_drives()) waiting_since_.reset();
}

double Clock::limit(double time, WallTime now) {
  // Time halts at each ask on its way, so that the reply shows exactly the time asked for.
  double nearest = std::numeric_limits<double>::infinity();
  bool single_step = false;
  for (const auto& [ticket, ask] : asks_) {
    nearest = std::min(nearest, ask.until);
    single_step = single_step || ask.single_step;
  }
  if (real_time()) return std::min(nearest, real_time_limit(time, now));
  if (settings_.mode() == v1::Clock::PAUSED) return single_step ? nearest : time;
  return anybody_drives() && all_have_asked(now) ? nearest : time;
}

WallTime Clock::next_timeout() const {
  return waiting_since_ ? *waiting_since_ + span_of(settings_.stepper_timeout()) : kNever;
}

double Clock::real_time_limit(double time, WallTime now) {
  const double due = origin_ + settings_.speed() * std::chrono::duration<double>(now - wall_origin_).count();
  const double furthest = time + settings_.speed() * kMaxLag;
  if (due <= furthest) return due;
  restart(furthest, now);
  last_lag_ = now;
  return furthest;
}

bool Clock::anybody_drives() const {
  return std::ranges::any_of(asks_, [](const auto& entry) { return entry.second.drives; });
}

bool Clock::all_have_asked(WallTime now) {
  const auto late = [&](const std::string& stepper) {
    return std::ranges::none_of(asks_, [&](const auto& entry) { return entry.second.stepper == stepper; });
  };
  if (now >= next_timeout()) std::erase_if(seated_, late);
  if (std::ranges::none_of(seated_, late)) {
    waiting_since_.reset();
    return true;
  }
  if (!waiting_since_) waiting_since_ = now;
  return false;
}

}  // namespace isqs
