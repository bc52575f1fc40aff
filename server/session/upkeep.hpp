#pragma once

#include <optional>
#include <thread>

#include "store/store.hpp"

namespace isqs {

/// A thread that deletes the sessions which ended more than `retention` seconds ago, and finishes deletions that were
/// cut short.
std::jthread start_upkeep(Store store, std::optional<double> retention);

}  // namespace isqs
