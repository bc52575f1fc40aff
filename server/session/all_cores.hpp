#pragma once

#include <functional>

namespace isqs {

/// For `Inquiry::for_each`. Its threads have the caller's priority, and a call from within `work` starts no more.
/// If `work` throws, so does this, once all have ended.
void on_all_cores(int count, const std::function<void(int)>& work);

}  // namespace isqs
