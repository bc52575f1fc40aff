#include "schematic/path_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace isqs::schematic {
namespace {

constexpr int kSamples = 24;
constexpr double kLetterWidth = 0.56;

Point point_at(const Segment& segment, std::size_t index) {
  return {segment.numbers[index], segment.numbers[index + 1]};
}

// The centre is found as in SVG 1.1, appendix F.6.5.
void include_arc(Box& box, Point from, const Segment& arc) {
  const double tilt = arc.numbers[2];
  const Point to = point_at(arc, 5);
  double rx = std::fabs(arc.numbers[0]);
  double ry = std::fabs(arc.numbers[1]);
  const Point half = turned((from - to) * 0.5, -tilt);
  const double reach = std::hypot(half.x / rx, half.y / ry);
  if (!(reach > 1e-9) || !std::isfinite(reach)) return;
  const bool clockwise = arc.numbers[4] != 0;
  const double off = std::sqrt(std::max(0.0, 1 / (reach * reach) - 1)) * ((arc.numbers[3] != 0) != clockwise ? 1 : -1);
  rx *= std::max(reach, 1.0);
  ry *= std::max(reach, 1.0);
  const Point centre{off * rx * half.y / ry, -off * ry * half.x / rx};
  const double start = std::atan2((half.y - centre.y) / ry, (half.x - centre.x) / rx);
  double sweep = std::atan2((-half.y - centre.y) / ry, (-half.x - centre.x) / rx) - start;
  if ((sweep > 0) != clockwise) sweep += (clockwise ? 2 : -2) * std::numbers::pi;
  for (int i = 1; i < kSamples; ++i) {
    const double angle = start + sweep * i / kSamples;
    box.include((from + to) * 0.5 + turned(centre + Point{rx * std::cos(angle), ry * std::sin(angle)}, tilt));
  }
}

void include_curve(Box& box, Point from, const Segment& curve) {
  for (int i = 1; i < kSamples; ++i) {
    std::vector<Point> points{from};
    for (std::size_t k = 0; k < curve.numbers.size(); k += 2) points.push_back(point_at(curve, k));
    for (; points.size() > 1; points.pop_back()) {
      for (std::size_t k = 0; k + 1 < points.size(); ++k)
        points[k] = points[k] + (points[k + 1] - points[k]) * (static_cast<double>(i) / kSamples);
    }
    box.include(points.front());
  }
}

}  // namespace

Outline polyline(const std::vector<Point>& points, bool closed) {
  Outline outline;
  for (const Point point : points) outline.push_back({outline.empty() ? 'M' : 'L', {point.x, point.y}});
  if (closed) outline.push_back({'Z'});
  return outline;
}

Outline rectangle(const Box& box, double radius) {
  const auto [left, top, right, bottom] = box;
  const double r = std::min({radius, box.width() / 2, box.height() / 2});
  if (r <= 0) return polyline({{left, top}, {right, top}, {right, bottom}, {left, bottom}}, true);
  const auto corner = [r](double x, double y) { return Segment{'A', {r, r, 0, 0, 1, x, y}}; };
  return {{'M', {left + r, top}},    {'L', {right - r, top}},
          corner(right, top + r),    {'L', {right, bottom - r}},
          corner(right - r, bottom), {'L', {left + r, bottom}},
          corner(left, bottom - r),  {'L', {left, top + r}},
          corner(left + r, top),     {'Z'}};
}

Outline circle(Point centre, double radius) {
  const auto half = [&](double x) { return Segment{'A', {radius, radius, 0, 0, 1, x, centre.y}}; };
  return {{'M', {centre.x - radius, centre.y}}, half(centre.x + radius), half(centre.x - radius), {'Z'}};
}

Outline moved(Outline outline, Point by) {
  for (Segment& segment : outline) {
    for (std::size_t i = segment.command == 'A' ? 5 : 0; i < segment.numbers.size(); i += 2) {
      segment.numbers[i] += by.x;
      segment.numbers[i + 1] += by.y;
    }
  }
  return outline;
}

Box bounds_of(const Outline& outline) {
  Box box;
  Point at;
  Point start;
  for (const Segment& segment : outline) {
    if (segment.command == 'A') include_arc(box, at, segment);
    if (segment.command == 'C' || segment.command == 'Q') include_curve(box, at, segment);
    at = segment.command == 'Z' ? start : point_at(segment, segment.numbers.size() - 2);
    if (segment.command == 'M') start = at;
    box.include(at);
  }
  return box;
}

Box bounds_of(std::string_view text, Point middle, double size) {
  const auto letters = std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
  return Box::around(middle, kLetterWidth * size * static_cast<double>(letters), size);
}

std::string path_data(const Outline& outline) {
  std::string data;
  for (const Segment& segment : outline) {
    data += segment.command;
    for (std::size_t i = 0; i < segment.numbers.size(); ++i) data += (i == 0 ? "" : " ") + measure(segment.numbers[i]);
  }
  return data;
}

std::string measure(double number) {
  std::string text = fmt::format("{:.2f}", number);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text == "-0" ? "0" : text;
}

}  // namespace isqs::schematic
