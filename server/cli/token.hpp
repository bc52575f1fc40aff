#pragma once

#include <optional>
#include <string>

#include "cli/remote.hpp"

// `isqs token`. Each gives the exit status.
namespace isqs {

struct TokenOptions {
  std::string session;
  std::string id;  ///< Of the one to revoke.
  std::string role;
  std::string body;
  std::string label;
  bool keeps_time = false;
  std::optional<double> lifetime;
  std::string viewer;  ///< If given, a link to it is printed in place of the bare token.
  bool json = false;
};

int create_token(const Remote& remote, const TokenOptions& options);
int list_tokens(const Remote& remote, const TokenOptions& options);
int revoke_token(const Remote& remote, const TokenOptions& options);

}  // namespace isqs
