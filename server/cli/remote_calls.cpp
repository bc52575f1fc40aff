#include "cli/remote_calls.hpp"

namespace isqs {

client::Client client_of(const Remote& remote) {
  client::ClientOptions options = client::ClientOptions::from_environment();
  if (!remote.token.empty() || !remote.token_file.empty()) {
    options.token = remote.token;
    options.token_file = remote.token_file;
  }
  options.tls = options.tls || remote.tls;
  if (!remote.ca_file.empty()) options.ca_file = remote.ca_file;
  return client::Client(remote.address, options);
}

Error from_message(const std::string& reason, const std::string& message) {
  Error error{named(reason, reason_name, Reason::kInternal).value_or(Reason::kShuttingDown), message};
  if (error.reason == Reason::kUnauthenticated)
    error.message += "\nGive a token by --token-file, --token or ISQS_TOKEN.";
  return error;
}

}  // namespace isqs
