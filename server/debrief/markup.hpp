#pragma once

#include <string>
#include <string_view>

namespace isqs::debrief {

/// Safe in an element, and in an attribute within quotes.
std::string escaped(std::string_view text);
/// Likewise for an element, with what stands between backticks set as code.
std::string prose(std::string_view text);
/// `1:05`, `1:05.5` or `2:01:05`.
std::string clock_time(double seconds);

}  // namespace isqs::debrief
