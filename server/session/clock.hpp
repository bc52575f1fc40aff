#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "isqs/v1/world.pb.h"
#include "session/wall_time.hpp"

namespace isqs {

/// Names a call that stays open.
using Ticket = std::uint64_t;

/// Fills in the defaults. With `paused_unless_given`, a clock with no mode is a paused one.
Result<v1::Clock> check_clock(v1::Clock clock, bool paused_unless_given);

/// Decides how far simulated time may go, from the wall clock and from what clients have asked for.
class Clock {
 public:
  /// The settings have been through `check_clock`. `time` is the simulated time.
  Clock(const v1::Clock& settings, double time, WallTime now) { set(settings, time, now); }

  const v1::Clock& settings() const { return settings_; }
  bool real_time() const { return settings_.mode() == v1::Clock::REAL_TIME; }
  void set(const v1::Clock& settings, double time, WallTime now);
  /// Real time goes on from here, with nothing to make up for.
  void restart(double time, WallTime now);

  /// A lockstep clock waits for those who have a seat.
  void seat(const std::string& stepper) { seated_.insert(stepper); }
  void unseat(const std::string& stepper);

  /// Asks for time to go to `until`. `stepper` is empty for any other client.
  void ask(Ticket ticket, double until, const std::string& stepper);
  /// Has time halt at `until` if it gets there, and does nothing to bring that about.
  void await(Ticket ticket, double until) { asks_[ticket] = {.until = until, .drives = false}; }
  void withdraw(Ticket ticket);

  /// How far time may go now. Steppers that have kept others waiting for too long lose their seats.
  double limit(double time, WallTime now);
  /// When real time last ran so far ahead that some was given up.
  WallTime last_lag() const { return last_lag_; }
  /// When `limit` next changes by itself in lockstep.
  WallTime next_timeout() const;

 private:
  struct Ask {
    double until = 0;
    std::string stepper;
    bool single_step = false;  ///< It moves a paused clock.
    bool drives = true;
  };

  double real_time_limit(double time, WallTime now);
  bool anybody_drives() const;
  bool all_have_asked(WallTime now);

  v1::Clock settings_;
  double origin_ = 0;
  WallTime wall_origin_;
  WallTime last_lag_ = WallTime::min();
  std::set<std::string> seated_;
  std::map<Ticket, Ask> asks_;
  std::optional<WallTime> waiting_since_;
};

}  // namespace isqs
