#pragma once

#include <array>
#include <cstdint>
#include <cstring>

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

/// An unrolled loop, for a body so short that counting would be much of its work.
template <class Body>
[[gnu::always_inline]] inline void each(std::size_t count, Body body) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) body(i);
}

/// `std::max`, in the form that is one instruction for a number or a quad.
template <class Number>
[[gnu::always_inline]] inline Number larger(const Number& a, const Number& b) {
  return b > a ? b : a;
}

[[gnu::always_inline]] inline Quad quad_at(const double* numbers) {
  Quad quad;
  std::memcpy(&quad, numbers, sizeof(quad));
  return quad;
}

[[gnu::always_inline]] inline void put_quad(const Quad& quad, double* numbers) {
  std::memcpy(numbers, &quad, sizeof(quad));
}

/// The first, second and third lanes of four quads.
[[gnu::always_inline]] inline std::array<Quad, 3> first_lanes(const Quad* in) {
  const Quad low_even = __builtin_shufflevector(in[0], in[2], 0, 1, 4, 5);
  const Quad low_odd = __builtin_shufflevector(in[1], in[3], 0, 1, 4, 5);
  const Quad high_even = __builtin_shufflevector(in[0], in[2], 2, 3, 6, 7);
  const Quad high_odd = __builtin_shufflevector(in[1], in[3], 2, 3, 6, 7);
  return {__builtin_shufflevector(low_even, low_odd, 0, 4, 2, 6),
          __builtin_shufflevector(low_even, low_odd, 1, 5, 3, 7),
          __builtin_shufflevector(high_even, high_odd, 0, 4, 2, 6)};
}

[[gnu::always_inline]] inline Quad absolute(const Quad& numbers) {
  using Bits [[gnu::vector_size(sizeof(Quad))]] = std::int64_t;
  return reinterpret_cast<Quad>(reinterpret_cast<Bits>(numbers) & INT64_MAX);
}

/// Makes each lane of a quad a weighted sum of three numbers, and a multiple of a fourth.
class Mixer {
 public:
  template <class WeightsOfLane>
  explicit Mixer(WeightsOfLane weights_of, const std::array<double, 4>& fourth = {}) {
    for (int lane = 0; lane < 4; ++lane) {
      const std::array<double, 3> weights = weights_of(lane);
      first_[lane] = weights[0];
      second_[lane] = weights[1];
      third_[lane] = weights[2];
      fourth_[lane] = fourth[lane];
    }
  }

  [[gnu::always_inline]] Quad operator()(double a, double b, double c) const {
    return first_ * a + second_ * b + third_ * c;
  }
  [[gnu::always_inline]] Quad operator()(const Quad& in) const { return (*this)(in[0], in[1], in[2]); }
  [[gnu::always_inline]] Quad operator()(const Quad& in, double fourth) const { return (*this)(in) + fourth_ * fourth; }

 private:
  Quad first_{};
  Quad second_{};
  Quad third_{};
  Quad fourth_{};
};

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
