#include "cli/protection.hpp"

#include <spdlog/spdlog.h>

#include "net/address.hpp"
#include "net/server_token.hpp"

namespace isqs {
namespace {

/// Empty if the server needs none.
Result<std::string> token_for(const ServeOptions& options) {
  if (!options.token.empty() && !options.token_file.empty()) {
    return Error{.message = "both `token` and `token-file` are set; keep one"};
  }
  if (!options.token.empty()) return check_server_token(options.token);
  if (options.token_file.empty() && !options.require_token && is_loopback(options.host)) return std::string();
  const std::string file = options.token_file.empty() ? options.database + ".token" : options.token_file;
  Result<std::string> token = server_token_in(file);
  if (token) spdlog::info("clients need the token in {}, or a join token", quote(file));
  return token;
}

}  // namespace

Result<Protection> protection_for(const ServeOptions& options) {
  Protection protection{.hosts = options.allowed_hosts, .origins = options.allowed_origins, .limits = options.limits};
  if (options.tls_cert.empty() != options.tls_key.empty()) {
    return Error{.message = "TLS needs both --tls-cert and --tls-key"};
  }
  if (!options.tls_cert.empty()) {
    Result<Certificate> certificate = Certificate::load(options.tls_cert, options.tls_key);
    if (!certificate) return certificate.error();
    protection.certificate = std::move(*certificate);
  }
  Result<std::string> token = token_for(options);
  if (!token) return token.error();
  protection.token = std::move(*token);

  if (!protection.certificate && !is_loopback(options.host)) {
    spdlog::warn("with no TLS, here or in a proxy, whoever can listen to the network can read tokens");
  }
  if (protection.token.empty() && !(protection.hosts.empty() && protection.origins.empty())) {
    spdlog::warn("whoever comes by an allowed host or origin can do everything; --require-token prevents that");
  }
  return protection;
}

}  // namespace isqs
