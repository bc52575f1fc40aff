#pragma once

#include <array>
#include <cstdint>
#include <limits>

namespace isqs {

enum class WatchKind : std::uint8_t {
  kSign,   ///< Its side is -1, 0 or 1. Within the tolerance of zero, it is where the value is heading.
  kFloor,  ///< Its side is the whole number below it, decided likewise.
  kTrend,  ///< Its side is -1, 0 or 1, and 0 all through the tolerance.
};

struct Watch {
  WatchKind kind = WatchKind::kSign;
  double side = std::numeric_limits<double>::quiet_NaN();  ///< Not a number until it is first decided.
  double peak = 0;                                         ///< The largest size that the value has had.
};

/// The side that a value is on, with no regard for tolerance or heading.
double plain_side(WatchKind kind, double value);

/// The side of a value that lies within `band` of a boundary at zero. `path` is where it goes from here.
/// `old_side` may be not a number.
double side_by_heading(double value, double band, double old_side, const std::array<double, 3>& path);

}  // namespace isqs
