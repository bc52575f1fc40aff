#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <string>

#include "isqs/v1/environment.grpc.pb.h"
#include "net/guard.hpp"
#include "store/store.hpp"

namespace isqs {

/// Gives each stream a thread, on which it reads, steps and writes, so that a step changes hands as seldom as it can.
class EnvironmentService final : public v1::Environments::Service {
 public:
  using Stream = grpc::ServerReaderWriter<v1::EnvironmentResponse, v1::EnvironmentRequest>;

  EnvironmentService(Guard& guard, Store store, std::function<std::string()> new_session_id)
      : guard_(guard), store_(std::move(store)), new_session_id_(std::move(new_session_id)) {}

  grpc::Status Run(grpc::ServerContext* context, Stream* stream) override;
  /// Cancels the streams that are open, and refuses later ones.
  void shut_down();

 private:
  Result<void> converse(grpc::ServerContext& context, Stream& stream);

  Guard& guard_;
  const Store store_;
  const std::function<std::string()> new_session_id_;
  std::mutex mutex_;
  std::set<grpc::ServerContext*> open_;
  bool shutting_down_ = false;
};

}  // namespace isqs
