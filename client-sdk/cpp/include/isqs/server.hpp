#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>

#include "isqs/client.hpp"

namespace isqs::client {

struct ServerOptions {
  /// The `isqs` program. If empty, the one that `ISQS_BINARY` names, or else the one on the `PATH`.
  std::filesystem::path binary;
  /// Where sessions are kept. If empty, in a temporary file that goes with the server.
  std::filesystem::path database;
};

/// An `isqs serve` of this program's own, on a free port of this machine. It stops when this is dropped, and also if
/// this program dies.
class Server {
 public:
  /// It throws `Error` if the server does not start.
  explicit Server(const ServerOptions& options = {});
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  /// `HOST:PORT`.
  const std::string& address() const { return address_; }
  Client client() const { return Client(address_, {}); }

 private:
  void start(const ServerOptions& options);
  void stop();

  std::filesystem::path folder_;
  pid_t process_ = 0;
  int socket_ = -1;  ///< The server's standard input and output.
  std::string address_;
};

}  // namespace isqs::client
