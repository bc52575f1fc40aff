#include "monitor/curve.hpp"

#include <algorithm>
#include <cmath>

#include "solver/root.hpp"

namespace isqs::monitoring {
namespace {

// The share of its range by which a function may leave a chord, before that is halved once more.
constexpr double kStraightness = 5e-4;
constexpr int kMostHalvings = 11;
// Off the middle, so that no period of the model's falls in step with the points.
constexpr double kFirstCut = 0.4618;
// Points this near the ends tell which way it leaves the one and reaches the other.
constexpr double kNearEnd = 1e-4;
constexpr int kGoldenSteps = 48;
constexpr int kMostLobesBetweenPoints = 8;

void refine(const Function& function, Point left, Point right, double slack, int depth, std::vector<Point>& points) {
  const double time = left.time + (right.time - left.time) / 2;
  if (!(time > left.time && time < right.time)) return;
  const Point middle{time, function(time)};
  points.push_back(middle);
  if (depth == kMostHalvings || !(std::fabs(middle.value - (left.value + right.value) / 2) > slack)) return;
  refine(function, left, middle, slack, depth + 1, points);
  refine(function, middle, right, slack, depth + 1, points);
}

/// By golden section, which also finds a corner. `best` is beyond both of its neighbours.
Point turning_point(const Function& function, Point left, Point best, Point right, double enough) {
  constexpr double kGolden = 0.3819660112501051;
  const double sense = best.value > left.value ? 1 : -1;
  for (int step = 0; step < kGoldenSteps; ++step) {
    if (std::max(std::fabs(best.value - left.value), std::fabs(best.value - right.value)) <= enough) break;
    const bool goes_right = right.time - best.time > best.time - left.time;
    const double time = best.time + kGolden * ((goes_right ? right : left).time - best.time);
    const Point tried{time, function(time)};
    if (sense * tried.value > sense * best.value) {
      (goes_right ? left : right) = best;
      best = tried;
    } else {
      (goes_right ? right : left) = tried;
    }
  }
  return best;
}

void put_in_order(std::vector<Point>& points) {
  std::ranges::sort(points, {}, &Point::time);
  points.erase(std::ranges::unique(points, {}, &Point::time).begin(), points.end());
}

/// Above 0 while the value is on that side.
double depth_on(int side, double value, double width) {
  if (side == kNoSide || !std::isfinite(value)) return side_of(value, width) == side ? 1 : -1;
  return side != 0 ? side * value - width : std::nextafter(width, HUGE_VAL) - std::fabs(value);
}

}  // namespace

std::vector<Point> trace(const Function& function, double from, double to, double noise, double range,
                         std::span<const double> also) {
  const auto point_at = [&](double time) { return Point{time, function(time)}; };
  const auto share = [&](double part) { return point_at(from + part * (to - from)); };
  const Point first = point_at(from);
  const Point cut = share(kFirstCut);
  const Point last = point_at(to);
  std::vector<Point> points{first, share(kNearEnd), cut, share(1 - kNearEnd), last};
  for (const double time : also) points.push_back(point_at(time));
  for (const Point& point : points) range = std::fmax(range, std::fabs(point.value - first.value));
  refine(function, first, cut, kStraightness * range + noise, 0, points);
  refine(function, cut, last, kStraightness * range + noise, 0, points);
  put_in_order(points);

  const std::size_t count = points.size();
  for (std::size_t i = 1; i + 1 < count; ++i) {
    const double rise = points[i].value - points[i - 1].value;
    const double fall = points[i].value - points[i + 1].value;
    const bool turns = (rise > 0 && fall >= 0) || (rise < 0 && fall <= 0);
    if (turns && std::max(std::fabs(rise), std::fabs(fall)) > noise)
      points.push_back(turning_point(function, points[i - 1], points[i], points[i + 1], 1e-6 * noise));
  }
  if (points.size() > count) put_in_order(points);
  return points;
}

int side_of(double value, double width) {
  if (!std::isfinite(value)) return kNoSide;
  return value > width ? 1 : value < -width ? -1 : 0;
}

std::vector<Lobe> lobes_of(const Function& function, const std::vector<Point>& points, double width) {
  std::vector<Lobe> lobes{{points.front().time, side_of(points.front().value, width)}};
  double known = points.front().time;
  for (const Point& point : points) {
    for (int found = 0; lobes.back().side != side_of(point.value, width); ++found) {
      const int side = lobes.back().side;
      known = found == kMostLobesBetweenPoints
                  ? point.time
                  : find_root(known, point.time, [&](double time) { return depth_on(side, function(time), width); });
      lobes.push_back({known, side_of(known == point.time ? point.value : function(known), width)});
    }
    lobes.back().peak = std::max(lobes.back().peak, std::fabs(point.value));
    known = point.time;
  }
  return lobes;
}

}  // namespace isqs::monitoring
