#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>

namespace isqs {

/// A thread that does a chore, rests, and does it again, until it is dropped.
inline std::jthread periodically(std::chrono::milliseconds rest, std::function<void(const std::stop_token&)> chore) {
  return std::jthread([rest, chore = std::move(chore)](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any stopped;
    std::unique_lock lock(mutex);
    while (!stop.stop_requested()) {
      chore(stop);
      stopped.wait_for(lock, stop, rest, [] { return false; });
    }
  });
}

}  // namespace isqs
