#include "schematic/geometry.hpp"

#include <cmath>
#include <numbers>

namespace isqs::schematic {

Point turned(Point point, double degrees) {
  const double angle = degrees * std::numbers::pi / 180;
  const bool right = std::fmod(degrees, 90) == 0;
  const double cosine = right ? std::round(std::cos(angle)) : std::cos(angle);
  const double sine = right ? std::round(std::sin(angle)) : std::sin(angle);
  return {point.x * cosine - point.y * sine, point.x * sine + point.y * cosine};
}

double distance(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

double blocks_between(Point a, Point b) { return std::fabs(a.x - b.x) + std::fabs(a.y - b.y); }

int side_of(double heading) { return static_cast<int>(std::lround(std::fmod(heading, 360) / 90) + 4) % 4; }

Point step_to(int side) { return {side == 0 ? 1.0 : side == 2 ? -1.0 : 0.0, side == 1 ? 1.0 : side == 3 ? -1.0 : 0.0}; }

double snapped(double length) { return std::round(length / kPitch) * kPitch; }

Point Pose::apply(Point point) const { return at + turned({mirrored ? -point.x : point.x, point.y}, turn) * scale; }

Box Pose::apply(const Box& box) const {
  Box result;
  if (box.empty()) return result;
  for (const double x : {box.left, box.right}) {
    for (const double y : {box.top, box.bottom}) result.include(apply(Point{x, y}));
  }
  return result;
}

double Pose::heading(double own) const {
  return std::fmod(std::fmod((mirrored ? 180 - own : own) + turn, 360) + 360, 360);
}

}  // namespace isqs::schematic
