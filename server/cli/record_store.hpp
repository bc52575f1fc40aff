#pragma once

#include <span>
#include <string>

#include "language/error.hpp"

namespace isqs {

/// A learning record store that speaks xAPI 1.0.
struct RecordStore {
  std::string url;          ///< Its base, to which `/statements` is added.
  std::string credentials;  ///< `USER:PASSWORD`, or empty.
};

/// Refuses what is no HTTP address, or has a password in it.
Result<void> check_record_store(const RecordStore& store);

/// Tries again, for a while, where the store cannot be reached or is busy. The ids of the statements make that safe.
Result<void> send_statements(const RecordStore& store, std::span<const std::string> statements);

}  // namespace isqs
