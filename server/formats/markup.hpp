#pragma once

#include <string>
#include <string_view>

// Text for HTML and SVG.
namespace isqs {

/// Safe in an element, and in an attribute within quotes.
std::string escaped(std::string_view text);
/// Likewise for an element, with what stands between backticks set as code.
std::string prose(std::string_view text);

}  // namespace isqs
