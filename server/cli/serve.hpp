#pragma once

#include <optional>
#include <string>
#include <vector>

#include "net/limits.hpp"
#include "net/node_options.hpp"
#include "session/sessions_options.hpp"
#include "store/store.hpp"

namespace isqs {

inline constexpr int kUsualHttpPort = 8080;

/// What the table in serve_settings.cpp fills in.
struct ServeOptions {
  std::string config;
  std::string host = "127.0.0.1";
  int port = 50051;              ///< 0 takes any free one.
  std::optional<int> http_port;  ///< Unless given, the usual one or else any.
  std::string database = kDefaultDatabase;
  SessionsOptions sessions;

  std::string token;
  std::string token_file;
  bool require_token = false;
  std::string tls_cert;
  std::string tls_key;
  std::string tls_ca;
  std::vector<std::string> allowed_hosts;
  std::vector<std::string> allowed_origins;
  ServerLimits limits;

  NodeOptions node;
  std::string log_level = "info";
  std::string log_format = "text";
  bool attached = false;
};

}  // namespace isqs
