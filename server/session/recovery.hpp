#pragma once

#include <atomic>
#include <ctime>
#include <optional>
#include <string>
#include <vector>

#include "session/first_answers.hpp"
#include "session/journalled_world.hpp"

namespace isqs {

/// A session as it was at its last commit.
struct Recovered {
  JournalledWorld world;
  FirstAnswers answers;
  std::vector<StoredParticipant> participants;
  int rewinds = 0;
};

/// Runs a stored session again. If the last server to try that died, a process of its own tries it first.
class Recovery {
 public:
  /// `limit` is in seconds of one core.
  Recovery(Store store, std::string id, double limit) : store_(std::move(store)), id_(std::move(id)), limit_(limit) {}

  /// Call it once. An error's message is the reason to set the session aside, unless `stop` has been called.
  Result<Recovered> run();

  // Any thread may call these.
  void stop() { stopped_ = true; }
  /// Set once `run` has taken longer than its limit.
  std::optional<Error> overdue() const;

 private:
  Result<void> rehearse() const;
  Result<Recovered> replay() const;
  Error too_long() const;

  const Store store_;
  const std::string id_;
  const double limit_;
  std::atomic<bool> stopped_ = false;

  // Of the thread that runs it. The clock is set before the deadline is.
  std::atomic<clockid_t> clock_{};
  std::atomic<double> deadline_ = 0;
};

}  // namespace isqs
