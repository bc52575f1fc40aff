#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "net/node_options.hpp"
#include "session/census.hpp"
#include "session/wall_time.hpp"

namespace isqs {

/// What a server tells its operator: whether it is ready, and its metrics. Any thread may call it.
class Vitals {
 public:
  /// An `Act` that asks is counted apart from those that act, since it takes so much longer.
  static constexpr std::string_view kQuestion = "Question";

  explicit Vitals(const NodeOptions& options) : database_(options.database), public_(options.public_metrics) {}

  /// Counts a call, and the time from now until `then` is called. `method` must last for ever.
  template <class T>
  std::function<void(Result<T>)> timing(std::string_view method, std::function<void(Result<T>)> then) {
    return [this, method, began = wall_time(), then = std::move(then)](Result<T> outcome) {
      count(method, outcome ? "OK" : reason_name(outcome.error().reason), wall_time() - began);
      then(std::move(outcome));
    };
  }
  void count_bad_token() { ++bad_tokens_; }
  void stop() { stopping_ = true; }

  /// Fails if the server should be given no new sessions.
  Result<void> readiness() const;
  bool is_public() const { return public_; }
  /// In Prometheus's text format.
  std::string metrics(const Census& census) const;

 private:
  /// In seconds. One of them is a frame, at 30 a second.
  static constexpr std::array kBounds = {0.0005, 0.001, 0.0025, 0.005, 0.01, 0.02, 0.033, 0.1, 0.25, 1.0, 5.0, 30.0};

  struct Calls {
    std::map<std::string_view, std::uint64_t> by_outcome;
    std::array<std::uint64_t, kBounds.size() + 1> by_bucket{};
    double seconds = 0;
  };

  void count(std::string_view method, std::string_view outcome, WallSpan taken);
  std::string call_metrics() const;

  const std::string database_;
  const bool public_;
  const std::chrono::system_clock::time_point started_ = std::chrono::system_clock::now();
  std::atomic<bool> stopping_ = false;
  std::atomic<std::uint64_t> bad_tokens_ = 0;
  mutable std::mutex mutex_;
  std::map<std::string_view, Calls> calls_;
};

}  // namespace isqs
