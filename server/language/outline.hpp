#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "language/error.hpp"

namespace isqs {

/// One command of SVG path data, made absolute. `H` and `V` have become `L`, `S` has become `C`, and `T` has become
/// `Q`.
struct Segment {
  char command = 'M';           ///< One of `MLCQAZ`.
  std::vector<double> numbers;  ///< As SVG orders them.

  bool operator==(const Segment&) const = default;
};

using Outline = std::vector<Segment>;

/// Reads the `d` of an SVG path. The error's message says what is wrong, and has no location.
Result<Outline> read_outline(std::string_view data);

}  // namespace isqs
