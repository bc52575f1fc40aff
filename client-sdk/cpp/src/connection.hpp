#pragma once

#include <grpcpp/client_context.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

#include "isqs/client.hpp"
#include "isqs/v1/simulator.grpc.pb.h"
#include "isqs/v1/tokens.grpc.pb.h"
#include "outage.hpp"

namespace isqs::client {

Error make_error(grpc::StatusCode code, const std::string& reason, const std::string& message);

struct Connection {
  using Stub = v1::Simulator::Stub;

  Connection(std::string server, const ClientOptions& options);

  /// Every call needs this. It adds the token, and the session's id, by which a proxy finds its server.
  void sign(grpc::ClientContext& context, const std::string& session) const;

  /// The error of a call that has finished and failed.
  Error error(const grpc::Status& status, const grpc::ClientContext& context) const;

  template <class Service, class Request, class Response>
  using Method = grpc::Status (Service::*)(grpc::ClientContext*, const Request&, Response*);

  /// A server that has never answered is not waited for, since its address is likelier to be wrong.
  Outage outage() const { return Outage(reached ? patience.load() : std::chrono::milliseconds::zero()); }

  /// It tries again while the server is away.
  template <class Service, class Request, class Response>
  Response call(Method<Service, Request, Response> method, const Request& request,
                std::optional<std::chrono::milliseconds> timeout = {}, const std::stop_token& stop = {}) const {
    // A second try of these would make a second session or token.
    constexpr bool kRepeatable = !std::is_same_v<Request, v1::CreateSessionRequest> &&
                                 !std::is_same_v<Request, v1::ForkSessionRequest> &&
                                 !std::is_same_v<Request, v1::CreateJoinTokenRequest>;
    const auto start = Outage::Clock::now();
    const auto left = [&] {
      return *timeout - std::chrono::ceil<std::chrono::milliseconds>(Outage::Clock::now() - start);
    };
    for (Outage away = outage();;) {
      try {
        return call_once(method, request, timeout ? std::optional(left()) : std::nullopt, stop);
      } catch (const Error& error) {
        if ((kRepeatable || was_never_taken(error)) && away.wait_out(error, stop)) continue;
        if (stop.stop_requested() && is_passing(error)) throw make_error(grpc::CANCELLED, "", "the call was cancelled");
        throw;
      }
    }
  }

  template <class Service, class Request, class Response>
  Response call_once(Method<Service, Request, Response> method, const Request& request,
                     std::optional<std::chrono::milliseconds> timeout = {}, const std::stop_token& stop = {}) const {
    grpc::ClientContext context;
    sign(context, session_of(request));
    const std::stop_callback cancel(stop, [&context] { context.TryCancel(); });
    if (timeout) context.set_deadline(std::chrono::system_clock::now() + *timeout);
    Response response;
    const grpc::Status status = (stub_of<Service>().*method)(&context, request, &response);
    if (!status.ok()) throw error(status, context);
    reached = true;
    return response;
  }

  template <class Service>
  Service& stub_of() const {
    return *std::get<Service*>(std::tuple(stub.get(), tokens.get()));
  }

  template <class Request>
  static std::string session_of(const Request& request) {
    if constexpr (requires { request.session_id(); }) return request.session_id();
    return {};
  }

  std::string address;
  std::string token;
  bool tls;
  std::unique_ptr<Stub> stub;
  std::unique_ptr<v1::Tokens::Stub> tokens;
  std::atomic<std::chrono::milliseconds> patience{std::chrono::seconds(15)};
  mutable std::atomic<bool> reached = false;
};

}  // namespace isqs::client
