#include "cli/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

namespace isqs {

using namespace std::chrono_literals;

ProgressLine::ProgressLine(std::optional<double> end)
    : end_(end), terminal_(isatty(STDERR_FILENO) != 0), due_(std::chrono::steady_clock::now() + 500ms) {}

void ProgressLine::show(double time) {
  if (!terminal_ || std::chrono::steady_clock::now() < due_) return;
  due_ = std::chrono::steady_clock::now() + 100ms;
  shown_ = true;
  const std::string of = end_ ? fmt::format(" of {:.6g} s", *end_) : "";
  // The cursor goes back to the margin, and the next line, which is longer, covers this one.
  std::fputs(fmt::format("\x1b[K{:.6g} s{}\r", time, of).c_str(), stderr);
}

void ProgressLine::clear() {
  if (shown_) std::fputs("\x1b[K", stderr);
  shown_ = false;
}

}  // namespace isqs
