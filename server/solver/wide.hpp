#pragma once

#include <cstdint>

#include "kernels/quad.hpp"

namespace isqs {

#ifdef __x86_64__
template <class Loops>
[[gnu::target("avx2"), gnu::flatten]] auto with_avx2(const Loops& loops) {
  return loops();
}
#endif

/// Runs `loops`, compiled for AVX2 if the processor has it. The operations are the same, and so are the bits.
template <class Loops>
auto widely(const Loops& loops) {
#ifdef __x86_64__
  if (has_avx2()) return with_avx2(loops);
#endif
  return loops();
}

/// `std::max`, in the form that is one instruction for a number or a quad.
template <class Number>
[[gnu::always_inline]] inline Number larger(const Number& a, const Number& b) {
  return b > a ? b : a;
}

[[gnu::always_inline]] inline Quad absolute(const Quad& numbers) {
  using Bits [[gnu::vector_size(sizeof(Quad))]] = std::int64_t;
  return reinterpret_cast<Quad>(reinterpret_cast<Bits>(numbers) & INT64_MAX);
}

/// A quad as two complex numbers, each its real and then its imaginary part.
namespace pairs {

[[gnu::always_inline]] inline Quad swapped(const Quad& a) { return __builtin_shufflevector(a, a, 1, 0, 3, 2); }

[[gnu::always_inline]] inline Quad product(const Quad& a, const Quad& b) {
  const Quad straight = __builtin_shufflevector(a, a, 0, 0, 2, 2) * b;
  const Quad crossed = __builtin_shufflevector(a, a, 1, 1, 3, 3) * swapped(b);
  return __builtin_shufflevector(straight - crossed, straight + crossed, 0, 5, 2, 7);
}

[[gnu::always_inline]] inline Quad reciprocal(const Quad& a) {
  // Scaled first, since a square may be out of range.
  const Quad scale = 1 / larger(absolute(a), swapped(absolute(a)));
  const Quad unit = a * scale;
  const Quad squares = unit * unit;
  return unit * Quad{1, -1, 1, -1} * (scale / (squares + swapped(squares)));
}

}  // namespace pairs
}  // namespace isqs
