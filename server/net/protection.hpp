#pragma once

#include <optional>
#include <string>
#include <vector>

#include "net/certificate.hpp"
#include "net/limits.hpp"

namespace isqs {

/// Whom a server lets in, and how much it lets them do.
struct Protection {
  std::string token;  ///< If empty, a client with no token may do everything.
  std::optional<Certificate> certificate;
  std::vector<std::string> hosts;    ///< Names that browsers may use, besides those that the server knows as its own.
  std::vector<std::string> origins;  ///< Other sites whose pages may call it.
  ServerLimits limits;
};

}  // namespace isqs
