#pragma once

#include <string>

namespace isqs::debrief {

/// `1:05`, `1:05.5` or `2:01:05`.
std::string clock_time(double seconds);

}  // namespace isqs::debrief
