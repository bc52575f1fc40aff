#pragma once

#include <string>

namespace isqs {

/// How a command reaches a server. What is not given comes from the environment.
struct Remote {
  std::string address;
  std::string token;
  std::string token_file;
  bool tls = false;
  std::string ca_file;
};

}  // namespace isqs
