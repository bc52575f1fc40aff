#include "session/memory_meter.hpp"

#include <malloc.h>

#include <cstdlib>
#include <new>
#include <utility>

namespace isqs {
namespace {

/// Smaller blocks are never refused, so that code which cannot fail has what it needs to come to a stop.
constexpr std::size_t kLargeBlock = 1U << 20U;
/// A thread keeps its own count up to this, so that threads seldom write to the same place.
constexpr std::int64_t kOwnCount = 1U << 16U;

thread_local MemoryMeter* thread_meter = nullptr;
thread_local std::int64_t untold_bytes = 0;

bool tell_meter() { return thread_meter == nullptr || thread_meter->add(std::exchange(untold_bytes, 0)); }

std::int64_t size_of_block(void* block) { return static_cast<std::int64_t>(malloc_usable_size(block)); }

void give_block(void* block) {
  if (thread_meter != nullptr) untold_bytes -= size_of_block(block);
  std::free(block);
}

void* take_block(std::size_t size) {
  void* block = std::malloc(size == 0 ? 1 : size);
  if (thread_meter == nullptr) return block;
  untold_bytes += size_of_block(block);
  if (std::abs(untold_bytes) < kOwnCount || tell_meter() || size < kLargeBlock) return block;
  give_block(block);
  return nullptr;
}

void* demand_block(std::size_t size) {
  if (void* block = take_block(size)) return block;
  throw std::bad_alloc();
}

}  // namespace

MemoryMeter::Scope::Scope(MemoryMeter& meter) : outer_(thread_meter) {
  tell_meter();
  thread_meter = &meter;
}

MemoryMeter::Scope::~Scope() {
  tell_meter();
  thread_meter = outer_;
}

bool MemoryMeter::add(std::int64_t bytes) {
  const bool within = std::cmp_less_equal(held_ += bytes, limit_) || limit_ == 0;
  if (!within) exceeded_ = true;
  return within;
}

Inquiry MemoryMeter::bound(const Inquiry& inquiry) {
  const auto for_each = [this, spread = inquiry.for_each](int count, const std::function<void(int)>& work) {
    spread(count, [&](int index) {
      const Scope counted(*this);
      work(index);
    });
  };
  return {.role = inquiry.role,
          .should_stop = [this, otherwise = inquiry.should_stop] { return exceeded() || otherwise(); },
          .for_each = for_each};
}

}  // namespace isqs

// Inlined, these would look to the compiler like a `new` that is paired with a `free`.
[[gnu::noinline]] void* operator new(std::size_t size) { return isqs::demand_block(size); }
[[gnu::noinline]] void* operator new[](std::size_t size) { return isqs::demand_block(size); }
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return isqs::take_block(size);
}
[[gnu::noinline]] void* operator new[](std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return isqs::take_block(size);
}
[[gnu::noinline]] void operator delete(void* block) noexcept { isqs::give_block(block); }
[[gnu::noinline]] void operator delete[](void* block) noexcept { isqs::give_block(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t /*size*/) noexcept { isqs::give_block(block); }
[[gnu::noinline]] void operator delete[](void* block, std::size_t /*size*/) noexcept { isqs::give_block(block); }
