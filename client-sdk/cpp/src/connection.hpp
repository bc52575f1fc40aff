#pragma once

#include <grpcpp/client_context.h>

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "isqs/client.hpp"
#include "isqs/v1/simulator.grpc.pb.h"

namespace isqs::client {

struct Connection {
  using Stub = v1::Simulator::Stub;

  explicit Connection(std::string server);

  /// The error of a call that has finished and failed.
  Error error(const grpc::Status& status, const grpc::ClientContext& context) const;

  template <class Request, class Response>
  Response call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*), const Request& request,
                std::optional<std::chrono::milliseconds> timeout = {}, const std::stop_token& stop = {}) const {
    grpc::ClientContext context;
    const std::stop_callback cancel(stop, [&context] { context.TryCancel(); });
    if (timeout) context.set_deadline(std::chrono::system_clock::now() + *timeout);
    Response response;
    const grpc::Status status = ((*stub).*method)(&context, request, &response);
    if (!status.ok()) throw error(status, context);
    return response;
  }

  std::string address;
  std::unique_ptr<Stub> stub;
};

Error make_error(grpc::StatusCode code, const std::string& reason, const std::string& message);

}  // namespace isqs::client
