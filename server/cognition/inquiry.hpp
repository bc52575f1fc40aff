#pragma once

#include <functional>

namespace isqs {

struct Role;

/// Who asks a question, and what may be spent on the answer. The caller lends the threads and the clock.
struct Inquiry {
  const Role* role = nullptr;  ///< Null for one who sees and may do everything.
  /// Whether to give up: the question was cancelled, or its deadline has passed. Any thread may call it.
  std::function<bool()> should_stop = [] { return false; };
  /// Calls `work` for each number below `count`, perhaps side by side, and returns when all have ended.
  std::function<void(int count, const std::function<void(int)>& work)> for_each = [](int count, const auto& work) {
    for (int i = 0; i < count; ++i) work(i);
  };
};

}  // namespace isqs
