#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "language/outline.hpp"
#include "schematic/geometry.hpp"

namespace isqs::schematic {

Outline polyline(const std::vector<Point>& points, bool closed = false);
Outline rectangle(const Box& box, double radius);
Outline circle(Point centre, double radius);
Outline moved(Outline outline, Point by);

Box bounds_of(const Outline& outline);
/// Roughly what a text covers, whatever the font.
Box bounds_of(std::string_view text, Point middle, double size);

/// The `d` of an SVG path.
std::string path_data(const Outline& outline);
/// To a hundredth, with no exponent.
std::string measure(double number);

}  // namespace isqs::schematic
