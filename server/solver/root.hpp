#pragma once

#include <cmath>

namespace isqs {

/// The first time at which `margin` is no longer positive, to the last bit, between one where it is and one where it
/// is not. It uses the Illinois method, and halves whenever that is slow.
template <class Margin>
double find_root(double inside, double outside, Margin margin) {
  constexpr int kMostIterations = 200;
  double at_inside = margin(inside);
  double at_outside = margin(outside);
  int last_moved = 0;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    const double middle = inside + (outside - inside) / 2;
    if (middle <= inside || middle >= outside) break;
    double time = inside + (outside - inside) * (at_inside / (at_inside - at_outside));
    if (iteration % 4 == 3 || !std::isfinite(time)) time = middle;
    if (time <= inside) time = std::nextafter(inside, outside);
    if (time >= outside) time = std::nextafter(outside, inside);
    const double value = margin(time);
    if (value <= 0) {
      outside = time;
      at_outside = value;
      if (last_moved < 0) at_inside /= 2;
      last_moved = -1;
    } else {
      inside = time;
      at_inside = value;
      if (last_moved > 0) at_outside /= 2;
      last_moved = 1;
    }
  }
  return outside;
}

}  // namespace isqs
