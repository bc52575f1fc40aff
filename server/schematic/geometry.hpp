#pragma once

#include <algorithm>
#include <compare>
#include <limits>

// As in SVG, x runs to the right, y runs down, and angles are in degrees, clockwise.
namespace isqs::schematic {

struct Point {
  double x = 0;
  double y = 0;

  Point operator+(Point other) const { return {x + other.x, y + other.y}; }
  Point operator-(Point other) const { return {x - other.x, y - other.y}; }
  Point operator*(double factor) const { return {x * factor, y * factor}; }
  auto operator<=>(const Point&) const = default;
};

/// An upright rectangle. It starts out empty.
struct Box {
  double left = std::numeric_limits<double>::infinity();
  double top = std::numeric_limits<double>::infinity();
  double right = -std::numeric_limits<double>::infinity();
  double bottom = -std::numeric_limits<double>::infinity();

  static Box around(Point middle, double width, double height) {
    return {middle.x - width / 2, middle.y - height / 2, middle.x + width / 2, middle.y + height / 2};
  }

  static Box between(Point a, Point b) {
    return {std::min(a.x, b.x), std::min(a.y, b.y), std::max(a.x, b.x), std::max(a.y, b.y)};
  }

  bool empty() const { return left > right; }
  double width() const { return empty() ? 0 : right - left; }
  double height() const { return empty() ? 0 : bottom - top; }
  Point middle() const { return empty() ? Point{} : Point{(left + right) / 2, (top + bottom) / 2}; }
  Box grown(double margin) const { return {left - margin, top - margin, right + margin, bottom + margin}; }
  Box moved(Point by) const { return {left + by.x, top + by.y, right + by.x, bottom + by.y}; }
  /// Boxes that only touch do not.
  bool overlaps(const Box& other) const {
    return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
  }

  void include(Point point) { include(Box{point.x, point.y, point.x, point.y}); }
  void include(const Box& other) {
    *this = {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
             std::max(bottom, other.bottom)};
  }

  auto operator<=>(const Box&) const = default;
};

/// How a symbol lies in a drawing: it is mirrored, then turned, then scaled, then moved.
struct Pose {
  Point at;
  double turn = 0;
  bool mirrored = false;
  double scale = 1;

  Point apply(Point point) const;
  Box apply(const Box& box) const;
  /// From 0 up to 360.
  double heading(double own) const;

  bool operator==(const Pose&) const = default;
};

/// Exact for right angles.
Point turned(Point point, double degrees);
double distance(Point a, Point b);
/// The distance along upright and level lines.
double blocks_between(Point a, Point b);

/// The nearest of right, down, left and up, as 0 to 3.
int side_of(double heading);
Point step_to(int side);

/// The spacing of the grid on which parts and wires are laid.
constexpr double kPitch = 10;
double snapped(double length);

}  // namespace isqs::schematic
