#pragma once

#include <memory>
#include <string>

#include "store/store.hpp"

namespace isqs {

/// A session in a database, as it was at one moment, though a server may be writing to it.
struct OpenSession {
  Store store;
  std::shared_ptr<void> snapshot;
  StoredSession session;
};

/// `name` is an id, the start of only one, or `last`.
Result<OpenSession> open_session(const std::string& database, const std::string& name);

}  // namespace isqs
