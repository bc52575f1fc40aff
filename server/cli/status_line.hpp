#pragma once

#include <mutex>
#include <string_view>

namespace isqs {

/// A line on a terminal's standard error that tells what a long command is doing. Any thread may show it.
class StatusLine {
 public:
  StatusLine();
  ~StatusLine() { clear(); }
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;

  /// It is cut to the terminal's width.
  void show(std::string_view text);
  /// Call it before anything else is written to the terminal.
  void clear();

 private:
  std::mutex mutex_;
  bool terminal_;
  bool shown_ = false;
};

}  // namespace isqs
