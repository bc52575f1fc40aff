#pragma once

#include <chrono>
#include <optional>

namespace isqs {

/// A line on a terminal's standard error that shows how far a long run has got.
class Progress {
 public:
  explicit Progress(std::optional<double> end);
  ~Progress() { clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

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
