#include "world/grid.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

namespace isqs {
namespace {

constexpr double kFurthestCube = 1e9;
constexpr double kCubesForEachPoint = 8;
constexpr int kMostRanked = 64;

bool is_finite(const Point3& at) { return std::isfinite(at[0] + at[1] + at[2]); }

/// Counts how many are below each, which for a few numbers is quicker than to branch on them.
void sort_distinct(int* numbers, int count) {
  if (count > kMostRanked) return std::sort(numbers, numbers + count);
  using Four [[gnu::vector_size(16)]] = int;
  std::array<int, kMostRanked + 4> padded;
  std::copy_n(numbers, count, padded.begin());
  std::fill_n(padded.begin() + count, 4, std::numeric_limits<int>::max());
  for (int first = 0; first < count; first += 4) {
    Four some;
    std::memcpy(&some, &padded[first], sizeof(some));
    Four ranks{};
    for (int i = 0; i < count; ++i) ranks -= padded[i] < some;
    // The padding has the rank `count`, for which there is room.
    for (int i = 0; i < 4; ++i) numbers[ranks[i]] = some[i];
  }
}

}  // namespace

double spacing_for(double radius) {
  const double spacing = std::exp2(std::ceil(4 * std::log2(radius)) / 4);
  return std::isnormal(spacing) ? spacing : 1;
}

Grid::Grid(std::span<const Point3> points, double spacing) : per_length_(1 / spacing) {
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
  entries_.resize(points.size());
  for (int i = 0; i < std::ssize(points); ++i) entries_[starts_[places[i] + 1]++] = {points[i], i};
}

int Grid::cube(int axis, double coordinate) const {
  const double along = (coordinate - axes_[axis].origin) * per_length_;
  return along > 0 ? static_cast<int>(std::min<double>(along, axes_[axis].last)) : 0;
}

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

  // Only a square that is next to the radius's own needs its root taken.
  const double square = radius * radius;
  const double limit = square * (1 + 1e-15);
  const double sure = square * (1 - 1e-15);
  const auto [x, y, z] = centre;
  int count = 0;
  const auto scan = [&](int from, int to) {
    const Entry* const end = entries_.data() + starts_[to];
    for (const Entry* entry = entries_.data() + starts_[from]; entry != end; ++entry) {
      const double dx = entry->at[0] - x;
      const double dy = entry->at[1] - y;
      const double dz = entry->at[2] - z;
      const double distance = dx * dx + dy * dy + dz * dz;
      const int before = count;
      found[count] = entry->number;
      count += static_cast<int>(distance <= limit);
      if (count - before > static_cast<int>(distance < sure) && std::sqrt(distance) > radius) [[unlikely]] {
        --count;
      }
    }
  };
  const auto wrapped = [this](int axis, int along) {
    return along - (along < axes_[axis].cubes ? 0 : axes_[axis].cubes);
  };
  const int width = axes_[0].cubes;
  const int end = first[0] + length[0];
  for (int layer = first[2]; layer < first[2] + length[2]; ++layer) {
    for (int line = first[1]; line < first[1] + length[1]; ++line) {
      const int row = (wrapped(2, layer) * axes_[1].cubes + wrapped(1, line)) * width;
      scan(row + first[0], row + std::min(end, width));
      if (end > width) scan(row, row + end - width);
    }
  }
  sort_distinct(found, count);
  return count;
}

}  // namespace isqs
