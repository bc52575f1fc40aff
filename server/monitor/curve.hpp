#pragma once

#include <functional>
#include <span>
#include <vector>

// Finds the shape of a function of time over one stretch, and where it changes sign.
namespace isqs::monitoring {

using Function = std::function<double(double time)>;

struct Point {
  double time = 0;
  double value = 0;
};

/// The side of what has no value.
constexpr int kNoSide = 2;

/// A span over which a function keeps to one side of 0, or stays at it.
struct Lobe {
  double from = 0;
  int side = 0;
  double peak = 0;  ///< Its largest size.
};

/// Points between which the function only rises or only falls, and is all but straight. They include the ends, the
/// times `also`, and every turning point. Movement below `noise` is not looked into; `range` is its size so far.
std::vector<Point> trace(const Function& function, double from, double to, double noise, double range,
                         std::span<const double> also = {});

/// -1, 0, 1 or `kNoSide`.
int side_of(double value, double width);
/// The lobes along those points, with their ends located to the last bit. Within `width` it is at 0.
std::vector<Lobe> lobes_of(const Function& function, const std::vector<Point>& points, double width);

}  // namespace isqs::monitoring
