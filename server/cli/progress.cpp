#include "cli/progress.hpp"

#include <fmt/core.h>

namespace isqs {

using namespace std::chrono_literals;

ProgressLine::ProgressLine(std::optional<double> end) : end_(end), due_(std::chrono::steady_clock::now() + 500ms) {}

void ProgressLine::show(double time) {
  if (std::chrono::steady_clock::now() < due_) return;
  due_ = std::chrono::steady_clock::now() + 100ms;
  line_.show(fmt::format("{:.6g} s{}", time, end_ ? fmt::format(" of {:.6g} s", *end_) : ""));
}

}  // namespace isqs
