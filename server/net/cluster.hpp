#pragma once

#include <memory>
#include <string>

#include "isqs/v1/simulator.pb.h"
#include "net/node_options.hpp"
#include "net/protection.hpp"
#include "session/reply.hpp"

namespace isqs {

class Sessions;

/// The servers behind one proxy. They share only their token, and call each other only to list sessions.
///
/// Any thread may call it.
class Cluster {
 public:
  /// With no peers, it is this server alone.
  Cluster(Sessions& sessions, const std::string& node, const NodeOptions& options, const Protection& protection);
  ~Cluster();

  void list(const v1::ListSessionsRequest& request, const Reply<v1::ListSessionsResponse>& reply);
  /// Waits for no peer any more. Once it returns, no reply comes from one.
  void stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace isqs
