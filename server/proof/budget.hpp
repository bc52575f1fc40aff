#pragma once

#include <chrono>

#include "proof/prover.hpp"

namespace isqs::proof {

/// The time that is left for some work.
class Budget {
 public:
  /// Thrown by `check`.
  struct Spent {};

  explicit Budget(const ProofLimits& limits) : limits_(&limits), end_(now() + limits.seconds) {}

  /// For one piece of the work.
  Budget share(double fraction) const {
    Budget piece = *this;
    piece.end_ = now() + (end_ - now()) * fraction;
    return piece;
  }
  bool is_spent() const { return now() >= end_ || (limits_->should_stop && limits_->should_stop()); }
  void check() const {
    if (is_spent()) throw Spent{};
  }
  std::size_t megabytes() const { return limits_->megabytes; }

 private:
  static double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  }

  const ProofLimits* limits_;
  double end_;
};

}  // namespace isqs::proof
