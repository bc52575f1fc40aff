#pragma once

#include <optional>
#include <string>

#include "store/store.hpp"

namespace isqs {

inline constexpr int kUsualHttpPort = 8080;

struct ServeOptions {
  std::string host = "127.0.0.1";           ///< `--host`
  int port = 50051;                         ///< `--port`; 0 takes any free one.
  std::optional<int> http_port;             ///< `--http-port`. Unless given, the usual one or else any.
  std::string database = kDefaultDatabase;  ///< `--db`
  std::string log_level = "info";           ///< `--log-level`: debug, info, warn, error or off.
  bool attached = false;                    ///< `--attached`
};

/// `isqs serve`: runs until SIGINT or SIGTERM, and returns the exit status.
int serve(const ServeOptions& options);

}  // namespace isqs
