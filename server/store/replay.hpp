#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "store/store.hpp"

namespace isqs {

struct ReplayReport {
  // How much was found to match.
  std::int64_t entries = 0;
  std::int64_t events = 0;
  std::int64_t rows = 0;
  double time = 0;

  std::string difference;  ///< The first one, in words; empty if all matches.
};

/// Runs a session's journal on its stored scenario, and compares every event and value, bit for bit.
/// It fails if the session cannot be read, or its world cannot be made.
Result<ReplayReport> replay(const Store& store, std::string_view id);

}  // namespace isqs
