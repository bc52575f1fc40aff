#pragma once

#include <chrono>
#include <optional>
#include <stop_token>

#include "isqs/client.hpp"

namespace isqs::client {

/// Whether the server is only away: it did not answer, or it is shutting down.
bool is_passing(const Error& error);
/// Whether the request cannot have had any effect.
bool was_never_taken(const Error& error);

/// Paces the tries of one call while its server is away.
class Outage {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Outage(Clock::duration patience) : patience_(patience) {}

  /// Call it after a try has failed. It pauses, and returns whether to try again.
  bool wait_out(const Error& error, const std::stop_token& stop);

 private:
  Clock::duration patience_;
  Clock::time_point tried_ = Clock::now();
  std::optional<Clock::time_point> began_;
};

}  // namespace isqs::client
