#pragma once

#include <memory>
#include <string>

#include "language/error.hpp"
#include "net/protection.hpp"
#include "net/sites.hpp"

namespace isqs {

class Guard;

/// The way in for browsers: the viewer's files, every unary call over HTTP, and `Interact` over a WebSocket.
///
/// Stop it before its sessions are destroyed, and destroy it after them: their last replies still come here.
class Gateway {
 public:
  /// Port 0 takes any free one. It fails if the address cannot be listened on.
  static Result<std::unique_ptr<Gateway>> start(Guard& guard, Sites sites, const Protection& protection,
                                                const std::string& host, int port);
  ~Gateway();

  int port() const;
  /// Lets what is on its way go out, for a short while, and closes every connection.
  void stop();

  struct State;

 private:
  explicit Gateway(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace isqs
