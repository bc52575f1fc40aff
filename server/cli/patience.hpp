#pragma once

#include <atomic>
#include <chrono>
#include <optional>

#include "cli/interruption.hpp"

namespace isqs {

/// How long a search may go on: until Ctrl-C, or for so many real seconds from now. Any thread may ask.
class Patience {
 public:
  explicit Patience(std::optional<double> seconds) : seconds_(seconds) {}

  bool is_over() {
    if (interruption_.take()) interrupted_ = true;
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began_;
    return interrupted_ || (seconds_ && spent.count() >= *seconds_);
  }
  bool was_interrupted() const { return interrupted_; }

 private:
  std::optional<double> seconds_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  Interruption interruption_;
  std::atomic<bool> interrupted_ = false;
};

}  // namespace isqs
