#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "session/wall_time.hpp"

namespace isqs {

/// A share of something limited, which is given back when the last copy of this is dropped.
using Lease = std::shared_ptr<void>;

/// Keeps a lease until just before `then` is called, so that a client that has its reply finds the share free.
template <class Outcome>
std::function<void(Outcome)> holding(Lease lease, std::function<void(Outcome)> then) {
  return [held = std::make_shared<Lease>(std::move(lease)), then = std::move(then)](Outcome outcome) {
    held->reset();
    then(std::move(outcome));
  };
}

/// Counts what each holder has in use. Any thread may call it, and its leases may outlive it.
class Quota {
 public:
  /// Null if the holder would then have more than `most`.
  Lease take(const std::string& holder, int amount, int most);

 private:
  struct Counts {
    std::mutex mutex;
    std::unordered_map<std::string, int> in_use;
  };

  const std::shared_ptr<Counts> counts_ = std::make_shared<Counts>();
};

/// Holds each client to so many requests a second, all of which it may make at once. Any thread may call it.
class RateLimit {
 public:
  /// A request that is refused does not count.
  bool admits(const std::string& client, int per_second, WallTime now);

 private:
  std::mutex mutex_;
  /// When each client will have earned what it has used, as in the generic cell rate algorithm.
  std::unordered_map<std::string, WallTime> paid_up_;
  WallTime swept_;
};

}  // namespace isqs
