#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace isqs {

/// Four numbers that are computed side by side, each with the bits that it would have alone.
using Quad [[gnu::vector_size(32)]] = double;

/// Code for narrow registers takes a quad to need less alignment than code for wide ones relies on.
template <class T>
struct QuadAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{sizeof(Quad)};

  T* allocate(std::size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), kAlignment)); }
  void deallocate(T* items, std::size_t /*count*/) { ::operator delete(items, kAlignment); }
  bool operator==(const QuadAllocator&) const = default;
};

using Quads = std::vector<Quad, QuadAllocator<Quad>>;

inline bool has_avx2() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2");
#else
  return false;
#endif
}

}  // namespace isqs
