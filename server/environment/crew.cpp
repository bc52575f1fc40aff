#include "environment/crew.hpp"

#include <algorithm>
#include <utility>

namespace isqs {

Crew::Crew(int size) {
  for (int i = 1; i < size; ++i) {
    threads_.emplace_back([this](const std::stop_token& stop) {
      std::unique_lock lock(mutex_);
      while (begun_.wait(lock, stop, [this] { return next_ < count_; })) take_turns(lock);
    });
  }
}

void Crew::for_each(int count, const std::function<void(int)>& work) {
  std::unique_lock lock(mutex_);
  work_ = &work;
  count_ = unfinished_ = count;
  next_ = 0;
  begun_.notify_all();
  take_turns(lock);
  ended_.wait(lock, [this] { return unfinished_ == 0; });
  if (fault_) std::rethrow_exception(std::exchange(fault_, nullptr));
}

void Crew::take_turns(std::unique_lock<std::mutex>& lock) {
  while (next_ < count_) {
    // Shares shrink as the work runs out, so that the lock is seldom taken and yet all end together.
    const int share = std::max(1, (count_ - next_) / (4 * (static_cast<int>(threads_.size()) + 1)));
    const int first = std::exchange(next_, next_ + share);
    lock.unlock();
    std::exception_ptr fault;
    try {
      for (int i = first; i < first + share; ++i) (*work_)(i);
    } catch (...) {
      fault = std::current_exception();
    }
    lock.lock();
    if (fault) fault_ = fault;
    unfinished_ -= share;
    if (unfinished_ == 0) ended_.notify_one();
  }
}

}  // namespace isqs
