#pragma once

#include <functional>
#include <memory>

#include "session/wall_time.hpp"

namespace isqs {

using Task = std::function<void()>;

/// The threads that all sessions share. Asio stays behind this header, since it is slow to compile.
class Pool {
 public:
  Pool();
  ~Pool();

  void post(Task task);
  /// Waits until there is nothing left to do, and no alarm is set.
  void join();

 private:
  friend class Strand;
  struct State;

  std::unique_ptr<State> state_;
};

/// Runs tasks on a pool, one at a time and in order. The pool must outlive it.
class Strand {
 public:
  explicit Strand(Pool& pool);
  ~Strand();

  void post(Task task);
  /// Takes the place of any earlier alarm; `kNever` only clears it. Call it from one of the strand's tasks.
  void set_alarm(WallTime time, Task task);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace isqs
