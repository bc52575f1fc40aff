#include "world/grid.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

#include "kernels/quad.hpp"

namespace isqs {
namespace {

constexpr double kFurthestCube = 1e9;
constexpr double kCubesForEachPoint = 8;
constexpr int kMostRanked = 128;

bool is_finite(const Point3& at) { return std::isfinite(at[0] + at[1] + at[2]); }

#ifdef __x86_64__
/// Counts how many are below each, which for a few numbers is quicker than to branch on them.
[[gnu::target("avx2")]] void sort_by_rank(int* numbers, int count) {
  using Eight [[gnu::vector_size(32)]] = int;
  std::fill_n(numbers + count, Grid::kSpare, std::numeric_limits<int>::max());
  std::array<int, kMostRanked + Grid::kSpare> padded;
  for (int first = 0; first < count; first += 8) std::memcpy(&padded[first], numbers + first, sizeof(Eight));
  for (int first = 0; first < count; first += 8) {
    Eight some;
    std::memcpy(&some, &padded[first], sizeof(some));
    Eight ranks{};
#pragma GCC unroll 4
    for (int i = 0; i < count; ++i) ranks -= padded[i] < some;
    // The padding has the rank `count`, for which there is room.
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) numbers[ranks[i]] = padded[first + i];
  }
}

/// For each choice from four numbers, the shuffle of bytes that brings those to the front.
constexpr auto kPackings = [] {
  std::array<std::array<char, 16>, 16> packings{};
  for (unsigned choice = 0; choice < 16; ++choice) {
    for (unsigned byte = 0, next = 0; byte < 16; ++byte) {
      if ((choice >> (byte / 4) & 1U) != 0) packings[choice][next++] = static_cast<char>(byte);
    }
  }
  return packings;
}();
#endif

}  // namespace

double spacing_for(double radius) {
  const double spacing = std::exp2(std::ceil(4 * std::log2(radius)) / 4);
  return std::isnormal(spacing) ? spacing : 1;
}

Grid::Grid(std::span<const Point3> points, double spacing) : per_length_(1 / spacing), wide_(has_avx2()) {
  Point3 low;
  Point3 high;
  low.fill(std::numeric_limits<double>::max());
  high.fill(std::numeric_limits<double>::lowest());
  for (const Point3& at : points) {
    if (!is_finite(at)) continue;
    for (int i = 0; i < 3; ++i) {
      low[i] = std::min(low[i], at[i]);
      high[i] = std::max(high[i], at[i]);
    }
  }
  for (int i = 0; i < 3; ++i) {
    axes_[i] = {.origin = low[i], .last = static_cast<int>(kFurthestCube)};
    axes_[i].last = cube(i, high[i]);
    axes_[i].cubes = axes_[i].last + 1;
  }
  const auto cubes = [this] { return static_cast<double>(axes_[0].cubes) * axes_[1].cubes * axes_[2].cubes; };
  while (cubes() > kCubesForEachPoint * static_cast<double>(points.size() + 1)) {
    int& longest = std::ranges::max_element(axes_, {}, &Axis::cubes)->cubes;
    longest = (longest + 1) / 2;
  }

  const auto nowhere = static_cast<int>(cubes());
  starts_.assign(nowhere + 3, 0);
  std::vector<int> places(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    int place = 0;
    for (int axis = 2; axis >= 0; --axis) {
      const int along = cube(axis, points[i][axis]);
      place = place * axes_[axis].cubes + (along < axes_[axis].cubes ? along : along % axes_[axis].cubes);
    }
    places[i] = is_finite(points[i]) ? place : nowhere;
    ++starts_[places[i] + 2];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  numbers_.resize(points.size() + kSpare);
  for (std::vector<double>& along : coordinates_) along.resize(numbers_.size());
  for (int i = 0; i < std::ssize(points); ++i) {
    const int entry = starts_[places[i] + 1]++;
    numbers_[entry] = i;
    for (int axis = 0; axis < 3; ++axis) coordinates_[axis][entry] = points[i][axis];
  }
}

int Grid::cube(int axis, double coordinate) const {
  const double along = (coordinate - axes_[axis].origin) * per_length_;
  return along > 0 ? static_cast<int>(std::min<double>(along, axes_[axis].last)) : 0;
}

int Grid::scan(const Search& search, int from, int to, int* found) const {
  int count = 0;
  for (int entry = from; entry < to; ++entry) {
    const auto offset = [&](int axis) { return coordinates_[axis][entry] - search.centre[axis]; };
    const double square = offset(0) * offset(0) + offset(1) * offset(1) + offset(2) * offset(2);
    found[count] = numbers_[entry];
    count += static_cast<int>(std::sqrt(square) <= search.radius);
  }
  return count;
}

#ifdef __x86_64__
// NOLINTBEGIN(portability-simd-intrinsics): `scan` is the portable form.
[[gnu::target("avx2,popcnt")]] int Grid::scan_wide(const Search& search, int from, int to, int* found) const {
  const std::array along{coordinates_[0].data(), coordinates_[1].data(), coordinates_[2].data()};
  const int* const numbers = numbers_.data();
  const auto [x, y, z] = search.centre;
  const __m256d limit = _mm256_set1_pd(search.limit);
  const __m256d sure = _mm256_set1_pd(search.sure);
  int count = 0;
  unsigned doubts = 0;
  for (int entry = from; entry < to; entry += 4) {
    const __m256d dx = _mm256_loadu_pd(along[0] + entry) - x;
    const __m256d dy = _mm256_loadu_pd(along[1] + entry) - y;
    const __m256d dz = _mm256_loadu_pd(along[2] + entry) - z;
    const __m256d square = dx * dx + dy * dy + dz * dz;
    const unsigned lanes = (1U << static_cast<unsigned>(std::min(to - entry, 4))) - 1;
    const unsigned near = static_cast<unsigned>(_mm256_movemask_pd(_mm256_cmp_pd(square, limit, _CMP_LE_OQ))) & lanes;
    doubts |= static_cast<unsigned>(_mm256_movemask_pd(_mm256_cmp_pd(square, sure, _CMP_GE_OQ))) & near;
    const __m128i four = _mm_loadu_si128(reinterpret_cast<const __m128i*>(numbers + entry));
    const __m128i packing = _mm_loadu_si128(reinterpret_cast<const __m128i*>(kPackings[near].data()));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(found + count), _mm_shuffle_epi8(four, packing));
    count += __builtin_popcount(near);
  }
  return doubts == 0 ? count : scan(search, from, to, found);
}
// NOLINTEND(portability-simd-intrinsics)
#else
int Grid::scan_wide(const Search& search, int from, int to, int* found) const { return scan(search, from, to, found); }
#endif

int Grid::find(const Point3& centre, double radius, int* found) const {
  std::array<int, 3> first{};
  std::array<int, 3> length{};
  for (int i = 0; i < 3; ++i) {
    const double reach = radius + 1e-12 * (radius + std::fabs(centre[i]));
    const int low = cube(i, centre[i] - reach);
    length[i] = std::min(cube(i, centre[i] + reach) - low + 1, axes_[i].cubes);
    first[i] = low < axes_[i].cubes ? low : low % axes_[i].cubes;
  }
  if (!(radius >= 0)) return 0;

  const Search search{centre, radius, radius * radius * (1 - 1e-15), radius * radius * (1 + 1e-15)};
  int count = 0;
  const auto scan_cubes = [&](int from, int to) {
    count += wide_ ? scan_wide(search, starts_[from], starts_[to], found + count)
                   : scan(search, starts_[from], starts_[to], found + count);
  };
  const auto wrapped = [this](int axis, int along) {
    return along - (along < axes_[axis].cubes ? 0 : axes_[axis].cubes);
  };
  const int width = axes_[0].cubes;
  const int end = first[0] + length[0];
  for (int layer = first[2]; layer < first[2] + length[2]; ++layer) {
    for (int line = first[1]; line < first[1] + length[1]; ++line) {
      const int row = (wrapped(2, layer) * axes_[1].cubes + wrapped(1, line)) * width;
      scan_cubes(row + first[0], row + std::min(end, width));
      if (end > width) scan_cubes(row, row + end - width);
    }
  }
#ifdef __x86_64__
  if (wide_ && count <= kMostRanked) {
    sort_by_rank(found, count);
    return count;
  }
#endif
  std::sort(found, found + count);
  return count;
}

}  // namespace isqs
