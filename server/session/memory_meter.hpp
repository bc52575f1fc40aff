#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "cognition/inquiry.hpp"

namespace isqs {

/// Counts what the threads of one question hold from `new`, which it replaces for the whole program. What the sparse
/// solver takes from `malloc` is not seen, but is in proportion to the worlds that are.
class MemoryMeter {
 public:
  /// 0 is no limit.
  explicit MemoryMeter(std::uint64_t limit) : limit_(limit) {}

  /// While it lives, this thread's memory is counted. A large block that would pass the limit is a `std::bad_alloc`.
  class Scope {
   public:
    explicit Scope(MemoryMeter& meter);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    MemoryMeter* outer_;
  };

  /// The same, but it counts its helpers too, and stops at the limit. It must not outlive this.
  Inquiry bound(const Inquiry& inquiry);
  /// Whether the limit has been passed at any time.
  bool exceeded() const { return exceeded_; }

  /// For `new` and `delete`. False if the limit is then passed.
  bool add(std::int64_t bytes);

 private:
  std::uint64_t limit_;
  std::atomic<std::int64_t> held_ = 0;
  std::atomic<bool> exceeded_ = false;
};

}  // namespace isqs
