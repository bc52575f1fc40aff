#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "language/error.hpp"

namespace isqs {

/// Takes the connections to one port, and keeps their number bounded. gRPC's own has no bound, and gives up for good
/// once the process has been out of descriptors.
class Listener {
 public:
  struct Arrival {
    int socket = -1;       ///< It does not block, and is the receiver's to close.
    std::string address;   ///< The client's, with no port.
    bool surplus = false;  ///< It is past the limit, and is only to be told so.
  };

  /// Listens on each address of `host`. Port 0 takes any free one. The error gives only the cause.
  static Result<std::unique_ptr<Listener>> open(std::string host, int port, int most_connections);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  int port() const { return port_; }
  /// What a surplus connection is told.
  Error refusal() const;
  /// `receive` is called on a thread of the listener's.
  void start(std::function<void(Arrival)> receive);
  /// Once this returns, `receive` is not called again.
  void stop();

 private:
  /// Sockets that have been handed over, by descriptor. The inode tells one that is still open from a later one that
  /// has its number.
  using Sockets = std::map<int, ino_t>;

  explicit Listener(int most) : most_(most) {}
  static bool find_room(Sockets& sockets, int most, int socket);
  void accept_from(int listening);

  const int most_;
  int port_ = 0;
  std::vector<int> listening_;
  std::function<void(Arrival)> receive_;
  Sockets served_;
  Sockets surplus_;
  std::jthread thread_;
};

}  // namespace isqs
