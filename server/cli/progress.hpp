#pragma once

#include <chrono>
#include <optional>

namespace isqs {

/// A line on a terminal's standard error that shows how far a long run has got.
class ProgressLine {
 public:
  explicit ProgressLine(std::optional<double> end);
  ~ProgressLine() { clear(); }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void show(double time);
  /// Call it before anything else is written to the terminal.
  void clear();

 private:
  std::optional<double> end_;
  bool terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace isqs
