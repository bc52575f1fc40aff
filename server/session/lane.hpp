#pragma once

#include <sys/types.h>

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <list>
#include <mutex>
#include <thread>

#include "session/thread_pool.hpp"

namespace isqs {

/// A queue of jobs with its threads. A thread whose job runs long can be made to give up its place to a new one.
class Lane {
 public:
  /// `niceness` is how far its threads give way to others. `patience` is how long a job may keep its place.
  Lane(std::size_t places, int niceness, WallSpan patience);
  ~Lane() { stop(); }
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;

  /// Returns whether a thread is free for it.
  bool post(Job job);
  /// Fills the places of jobs that have run long, if others wait, and returns whether any do. A thread inherits the
  /// niceness of its maker and cannot lower it, so only one that has none may call this.
  bool relieve(WallTime now);
  /// Waits until there is nothing to do, and gives the count of all jobs so far.
  std::uint64_t drain();
  /// Waits for the jobs that have begun, and drops the rest.
  void stop();

 private:
  struct Worker {
    std::thread thread;
    pid_t id = 0;
    WallTime began = kNever;  ///< Its job, if it has one.
    bool demoted = false;     ///< It leaves after this job.
    bool gone = false;
  };

  void hire();
  void work(Worker& worker);

  const std::size_t places_;
  const int niceness_;
  const WallSpan patience_;

  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable drained_;
  std::deque<Job> jobs_;
  std::list<Worker> workers_;
  std::size_t staff_ = 0;  ///< Those who have not gone, and will not after this job.
  std::size_t idle_ = 0;
  std::size_t busy_ = 0;
  std::uint64_t done_ = 0;
  bool stopping_ = false;
};

}  // namespace isqs
