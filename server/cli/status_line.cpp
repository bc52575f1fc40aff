#include "cli/status_line.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace isqs {

StatusLine::StatusLine() : terminal_(isatty(STDERR_FILENO) != 0) {}

void StatusLine::show(std::string_view text) {
  if (!terminal_) return;
  winsize size{};
  const std::size_t width = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  std::size_t end = std::min({text.size(), text.find('\n'), width - 1});
  const auto is_within_letter = [&] { return (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U; };
  while (end > 0 && end < text.size() && is_within_letter()) --end;
  const std::lock_guard lock(mutex_);
  shown_ = true;
  // The cursor goes back to the margin, where the next line covers this one.
  std::fputs(fmt::format("\x1b[K{}\r", text.substr(0, end)).c_str(), stderr);
}

void StatusLine::clear() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(shown_, false)) std::fputs("\x1b[K", stderr);
}

}  // namespace isqs
