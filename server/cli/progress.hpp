#pragma once

#include <chrono>
#include <optional>

#include "cli/status_line.hpp"

namespace isqs {

/// A line on a terminal's standard error that shows how far a long run has got.
class ProgressLine {
 public:
  explicit ProgressLine(std::optional<double> end);

  void show(double time);
  /// Call it before anything else is written to the terminal.
  void clear() { line_.clear(); }

 private:
  StatusLine line_;
  std::optional<double> end_;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace isqs
