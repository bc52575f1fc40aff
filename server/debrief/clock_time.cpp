#include "debrief/clock_time.hpp"

#include <fmt/core.h>

#include <cmath>

namespace isqs::debrief {

std::string clock_time(double seconds) {
  const long long tenths = std::llround(seconds * 10);
  const long long whole = tenths / 10;
  const std::string fraction = tenths % 10 == 0 ? "" : fmt::format(".{}", tenths % 10);
  if (whole < 3600) return fmt::format("{}:{:02}{}", whole / 60, whole % 60, fraction);
  return fmt::format("{}:{:02}:{:02}{}", whole / 3600, whole / 60 % 60, whole % 60, fraction);
}

}  // namespace isqs::debrief
