#pragma once

#include <functional>
#include <memory>

#include "session/wall_time.hpp"

namespace isqs {

using Job = std::function<void()>;

/// The threads that all sessions share.
///
/// No job can hold up the others, even one that never returns: when it has run for some milliseconds and another
/// waits, a new thread takes its place, and the system shares the cores out between them.
class ThreadPool {
 public:
  ThreadPool();
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  void post(Job job);
  /// For a job that may well take long. It waits in a queue of its own, whose threads give way to the quick jobs'.
  void post_long(Job job);
  /// Likewise, but only so many of these run at once, and the rest wait.
  void post_aside(Job job);
  /// Waits until there is nothing left to do.
  void join();

 private:
  friend class Strand;
  struct State;

  std::shared_ptr<State> state_;
};

/// Runs jobs on a pool, one at a time and in order. While it is seldom idle, they count as long ones.
class Strand {
 public:
  explicit Strand(ThreadPool& pool);
  ~Strand();
  Strand(const Strand&) = delete;
  Strand& operator=(const Strand&) = delete;

  void post(Job job);
  /// As the pool does.
  void post_long(Job job);
  /// As the pool does, but one strand gets no more than half of its places.
  void post_aside(Job job);
  /// Takes the place of any earlier alarm that has yet to ring; `kNever` only clears it.
  void set_alarm(WallTime time, Job job);

 private:
  struct State;

  std::shared_ptr<State> state_;
};

}  // namespace isqs
