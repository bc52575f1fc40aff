#include "net/server.hpp"

#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <spdlog/spdlog.h>

#include "isqs/v1/simulator.grpc.pb.h"
#include "net/status.hpp"
#include "net/streams.hpp"
#include "session/sessions.hpp"

namespace isqs {
namespace {

using Context = grpc::CallbackServerContext;
using Reactor = grpc::ServerUnaryReactor;

/// Room for the text of a large network.
constexpr int kMaxRequestBytes = 64 << 20;
/// A client whose machine or network has gone says no goodbye. It is found out within the sum of these.
constexpr int kPingPeriodMs = 10'000;
constexpr int kPingTimeoutMs = 20'000;
/// How long clients that do not read can delay the end.
constexpr std::chrono::seconds kShutdownGrace{2};

template <class Response>
Reply<Response> finishing(Context* context, Reactor* reactor, Response* response) {
  return [context, reactor, response](Result<Response> result) {
    if (result) *response = std::move(*result);
    reactor->Finish(result ? grpc::Status::OK : failure(*context, result.error()));
  };
}

/// A unary call that may stay open for long, and so must notice that its client has gone.
class OpenCall final : public Reactor {
 public:
  explicit OpenCall(std::shared_ptr<Session> session) : session_(std::move(session)), ticket_(session_->new_ticket()) {}

  Ticket ticket() const { return ticket_; }

 private:
  void OnCancel() override { session_->abandon(ticket_); }
  void OnDone() override { delete this; }

  std::shared_ptr<Session> session_;
  Ticket ticket_;
};

class Service final : public v1::Simulator::CallbackService {
 public:
  explicit Service(Sessions& sessions) : sessions_(sessions) {}

  Reactor* CreateSession(Context* context, const v1::CreateSessionRequest* request, v1::Session* response) override {
    return call(&Sessions::create, context, request, response);
  }
  Reactor* GetSession(Context* context, const v1::GetSessionRequest* request, v1::Session* response) override {
    return call(&Sessions::get, context, request, response);
  }
  Reactor* ListSessions(Context* context, const v1::ListSessionsRequest* request,
                        v1::ListSessionsResponse* response) override {
    return call(&Sessions::list, context, request, response);
  }
  Reactor* ForkSession(Context* context, const v1::ForkSessionRequest* request, v1::Session* response) override {
    return call(&Sessions::fork, context, request, response);
  }
  Reactor* EndSession(Context* context, const v1::EndSessionRequest* request, v1::Session* response) override {
    return call(&Sessions::end, context, request, response);
  }
  Reactor* DeleteSession(Context* context, const v1::DeleteSessionRequest* request, Empty* response) override {
    return call(&Sessions::remove, context, request, response);
  }
  Reactor* ListEvents(Context* context, const v1::ListEventsRequest* request,
                      v1::ListEventsResponse* response) override {
    return call(&Sessions::list_events, context, request, response);
  }
  Reactor* ListSamples(Context* context, const v1::ListSamplesRequest* request,
                       v1::ListSamplesResponse* response) override {
    return call(&Sessions::list_samples, context, request, response);
  }

  Reactor* JoinSession(Context* context, const v1::JoinSessionRequest* request, v1::Participant* response) override {
    return call(&Session::join, context, request, response);
  }
  Reactor* LeaveSession(Context* context, const v1::LeaveSessionRequest* request, Empty* response) override {
    return call(&Session::leave, context, request, response);
  }
  Reactor* Act(Context* context, const v1::ActRequest* request, v1::ActResponse* response) override {
    if (request->has_cognitive()) return call(&Session::ask, context, request, response);
    return call(&Session::act, context, request, response);
  }
  Reactor* GetAction(Context* context, const v1::GetActionRequest* request, v1::Action* response) override {
    return call(&Session::get_action, context, request, response);
  }
  Reactor* WaitAction(Context* context, const v1::WaitActionRequest* request, v1::Action* response) override {
    return call(&Session::wait_action, context, request, response);
  }
  Reactor* CancelAction(Context* context, const v1::CancelActionRequest* request, v1::Action* response) override {
    return call(&Session::cancel_action, context, request, response);
  }
  Reactor* Advance(Context* context, const v1::AdvanceRequest* request, v1::AdvanceResponse* response) override {
    return call(&Session::advance, context, request, response);
  }
  Reactor* SetClock(Context* context, const v1::SetClockRequest* request, v1::Session* response) override {
    return call(&Session::set_clock, context, request, response);
  }
  Reactor* Describe(Context* context, const v1::DescribeRequest* request, v1::Description* response) override {
    return call(&Session::describe, context, request, response);
  }

  grpc::ServerWriteReactor<v1::Frame>* Watch(Context* context, const v1::WatchRequest* request) override {
    return start_watch(sessions_, *context, *request);
  }
  grpc::ServerBidiReactor<v1::InteractRequest, v1::InteractResponse>* Interact(Context* context) override {
    return start_interact(sessions_, *context);
  }

 private:
  template <class Request, class Response>
  Reactor* call(void (Sessions::*method)(const Request&, Reply<Response>), Context* context, const Request* request,
                Response* response) {
    Reactor* reactor = context->DefaultReactor();
    (sessions_.*method)(*request, finishing(context, reactor, response));
    return reactor;
  }

  template <class Request, class Response>
  Reactor* call(void (Session::*method)(const Request&, Reply<Response>), Context* context, const Request* request,
                Response* response) {
    const auto session = sessions_.find(request->session_id());
    if (!session) return refuse(context, session.error());
    Reactor* reactor = context->DefaultReactor();
    ((**session).*method)(*request, finishing(context, reactor, response));
    return reactor;
  }

  template <class Request, class Response>
  Reactor* call(void (Session::*method)(Ticket, const Request&, Reply<Response>), Context* context,
                const Request* request, Response* response) {
    const auto session = sessions_.find(request->session_id());
    if (!session) return refuse(context, session.error());
    auto* reactor = new OpenCall(*session);
    ((**session).*method)(reactor->ticket(), *request, finishing(context, reactor, response));
    return reactor;
  }

  static Reactor* refuse(Context* context, const Error& error) {
    Reactor* reactor = context->DefaultReactor();
    reactor->Finish(failure(*context, error));
    return reactor;
  }

  Sessions& sessions_;
};

void log_for_grpc(gpr_log_func_args* record) { spdlog::debug("gRPC: {}", record->message); }

std::string join_address(const std::string& host, int port) {
  const bool bare_ipv6 = host.find(':') != std::string::npos && !host.starts_with('[');
  return bare_ipv6 ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

}  // namespace

struct Server::State {
  explicit State(Store store) : sessions(std::move(store)), service(sessions) {}

  Sessions sessions;
  Service service;
  std::unique_ptr<grpc::Server> server;
  std::string address;
};

Result<std::unique_ptr<Server>> Server::start(Store store, const std::string& host, int port) {
  if (host.empty()) return Error{Reason::kInvalidArgument, "the host to listen on is empty"};
  gpr_set_log_function(log_for_grpc);
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();

  auto state = std::make_unique<State>(std::move(store));
  int bound = 0;
  grpc::ServerBuilder builder;
  builder.AddListeningPort(join_address(host, port), grpc::InsecureServerCredentials(), &bound);
  // Otherwise a second server would share the port in silence, and take half of the calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kPingPeriodMs);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingTimeoutMs);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, kPingPeriodMs / 2);
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  builder.RegisterService(&state->service);
  state->server = builder.BuildAndStart();
  if (!state->server || bound == 0) {
    return Error{Reason::kInvalidArgument,
                 fmt::format("cannot listen on {}: the port is in use or not allowed, or the host is not this machine",
                             join_address(host, port))};
  }
  state->server->GetHealthCheckService()->SetServingStatus(v1::Simulator::service_full_name(), true);
  state->address = join_address(host, bound);
  return std::unique_ptr<Server>(new Server(std::move(state)));
}

Server::Server(std::unique_ptr<State> state) : state_(std::move(state)) {}

Server::~Server() {
  state_->server->GetHealthCheckService()->Shutdown();
  state_->sessions.shut_down();
  state_->server->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
}

const std::string& Server::address() const { return state_->address; }

}  // namespace isqs
