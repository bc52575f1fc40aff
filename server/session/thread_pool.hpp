#pragma once

#include <functional>
#include <memory>

#include "session/wall_time.hpp"

namespace isqs {

using Job = std::function<void()>;

/// The threads that all sessions share. Asio stays behind this header, since it is slow to compile.
class ThreadPool {
 public:
  ThreadPool();
  ~ThreadPool();

  void post(Job job);
  /// Runs a long job on threads that no strand needs, and that give way to those which one does.
  void post_aside(Job job);
  /// Waits until there is nothing left to do, and no alarm is set.
  void join();

 private:
  friend class Strand;
  struct State;

  std::unique_ptr<State> state_;
};

/// Runs jobs on a pool, one at a time and in order. The pool must outlive it.
class Strand {
 public:
  explicit Strand(ThreadPool& pool);
  ~Strand();

  void post(Job job);
  /// As the pool does.
  void post_aside(Job job);
  /// Takes the place of any earlier alarm; `kNever` only clears it. Call it from one of the strand's jobs.
  void set_alarm(WallTime time, Job job);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace isqs
