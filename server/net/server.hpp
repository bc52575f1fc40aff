#pragma once

#include <memory>
#include <string>

#include "net/node_options.hpp"
#include "net/protection.hpp"
#include "session/sessions_options.hpp"
#include "store/store.hpp"

namespace isqs {

/// The sessions of one store, served over gRPC with health and reflection, and over HTTP.
class Server {
 public:
  /// Port 0 takes any free one. It fails if the address cannot be listened on.
  static Result<std::unique_ptr<Server>> start(Store store, const std::string& host, int port,
                                               const SessionsOptions& sessions, Protection protection,
                                               const NodeOptions& node);
  /// Stores every session for the next server, and tells the clients that are still there.
  ~Server();

  /// Serves browsers too, and gives the port that it got.
  Result<int> open_gateway(const std::string& host, int port);

  /// `HOST:PORT`, with the port that it got.
  const std::string& address() const;

 private:
  struct State;
  explicit Server(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace isqs
