#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace isqs {

/// Threads that wait between jobs, for jobs so short that starting threads would take as long.
class Crew {
 public:
  /// `size` counts the caller's thread, which takes its share.
  explicit Crew(int size);

  /// Calls `work` for each number below `count`, side by side. If that throws, so does this, once all have ended.
  void for_each(int count, const std::function<void(int)>& work);

 private:
  void take_turns(std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable_any begun_;
  std::condition_variable ended_;
  const std::function<void(int)>* work_ = nullptr;
  int count_ = 0;
  int next_ = 0;
  int unfinished_ = 0;
  std::exception_ptr fault_;
  std::vector<std::jthread> threads_;  ///< Last, so that they end first.
};

}  // namespace isqs
