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

/// What decides the side of a watch that is at its boundary.
enum class Grip : std::uint8_t {
  kFree,     ///< Its heading.
  kKept,     ///< The side that it had, for one restart.
  kWaiting,  ///< The side that it had, until it is clear of the boundary.
  kSliding,  ///< It keeps its side while it is there, and its crossings do not count.
  kTwin,     ///< It has the same boundary as a sliding one, and goes with that.
  kResting,  ///< It keeps its side wherever it is, and its crossings do not count.
  kIgnored,  ///< Likewise, with nothing to hold it there.
};

struct Watch {
  WatchKind kind = WatchKind::kSign;
  Grip grip = Grip::kFree;
  bool grazes = false;  ///< At `touched`, it was within the tolerance of a turning point of its path.
  double side = std::numeric_limits<double>::quiet_NaN();  ///< Not a number until it is first decided.
  double peak = 0;                                         ///< The largest size that the value has had.
  double touched = -1;                                     ///< When it was last found at its boundary.
  double heading = 0;                                      ///< Where it was going then.

  bool operator==(const Watch&) const = default;
};

/// A watch that something infinite carries to one side.
struct Drive {
  int watch = 0;
  double side = 0;
  int level = 0;        ///< 1 for an impulse, 2 for its derivative.
  double distance = 0;  ///< How much of that it takes to reach the boundary.
};

/// The side that a value is on, with no regard for tolerance or heading.
double plain_side(WatchKind kind, double value);

/// The side of a value that lies within `band` of a boundary at zero. `path` is where it goes from here.
/// `old_side` may be not a number.
double side_by_heading(double value, double band, double old_side, const std::array<double, 3>& path);

}  // namespace isqs
