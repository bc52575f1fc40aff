#pragma once

#include <map>
#include <string>

namespace isqs {

/// How a server stands to its operator, and to the other nodes of its cluster.
struct NodeOptions {
  std::map<std::string, std::string> peers;  ///< `HOST:PORT` of each node's gRPC, by name. Its own may be among them.
  std::string authorities;                   ///< In PEM: whom to trust for peers' certificates, if not the system's.
  std::string database;                      ///< The file whose size and disk are reported.
  bool public_metrics = false;
};

}  // namespace isqs
