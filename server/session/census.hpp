#pragma once

#include <mutex>

namespace isqs {

/// Counts of a server's sessions, and of who is in them.
struct Census {
  int running = 0;  ///< With those that are yet to be recovered.
  int real_time = 0;
  int behind = 0;  ///< Those in real time that have lost time to the wall clock in the last few seconds.
  int participants = 0;
  int watchers = 0;
  int set_aside = 0;  ///< Until they are ended or deleted.

  bool operator==(const Census&) const = default;
};

/// The sum of what each session has said of itself. Any thread may call it.
class Tally {
 public:
  void amend(const Census& before, const Census& after) {
    const std::scoped_lock lock(mutex_);
    for (int Census::* count : {&Census::running, &Census::real_time, &Census::behind, &Census::participants,
                                &Census::watchers, &Census::set_aside}) {
      sum_.*count += after.*count - before.*count;
    }
  }

  Census sum() const {
    const std::scoped_lock lock(mutex_);
    return sum_;
  }

 private:
  mutable std::mutex mutex_;
  Census sum_;
};

}  // namespace isqs
