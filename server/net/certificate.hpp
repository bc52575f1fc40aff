#pragma once

#include <string>
#include <vector>

#include "language/error.hpp"

namespace isqs {

/// What a server needs for TLS.
struct Certificate {
  std::string chain;               ///< In PEM: its own first, then those of its issuers.
  std::string key;                 ///< In PEM.
  std::vector<std::string> names;  ///< The hosts that it is for.

  /// Fails, naming the file and the cause, unless the two can serve now. They may be one file.
  static Result<Certificate> load(const std::string& chain_file, const std::string& key_file);
};

}  // namespace isqs
