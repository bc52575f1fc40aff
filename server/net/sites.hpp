#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "language/error.hpp"
#include "net/protection.hpp"

namespace isqs {

/// The names by which browsers may reach a server, and the sites whose pages may call it.
///
/// Any site can have its own name resolve to the server, and its pages then count as the server's own. An address
/// cannot be taken over in that way.
class Sites {
 public:
  /// `host` is what the server listens on. It fails for a name or an origin that is malformed.
  static Result<Sites> of(const std::string& host, const Protection& protection);

  /// Takes a request's `Host` and `Origin`, and fails with `kNotAllowed`.
  Result<void> check(std::string_view host, std::string_view origin) const;
  /// Whether it is another site that has been allowed.
  bool trusts(std::string_view origin) const;

 private:
  bool answers_as(const std::string& name) const;

  bool loopback_ = false;
  bool tls_ = false;
  std::vector<std::string> names_;
  std::vector<std::string> origins_;
};

std::string lower_case(std::string_view text);
/// Takes the port off `HOST:PORT`.
std::string without_port(std::string_view host);

}  // namespace isqs
