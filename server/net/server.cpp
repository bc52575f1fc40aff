#include "net/server.hpp"

#include <absl/synchronization/mutex.h>
#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <spdlog/spdlog.h>

#include "isqs/v1/simulator.grpc.pb.h"
#include "isqs/v1/tokens.grpc.pb.h"
#include "net/address.hpp"
#include "net/cluster.hpp"
#include "net/environment_service.hpp"
#include "net/gateway.hpp"
#include "net/grpc_guard.hpp"
#include "net/listener.hpp"
#include "net/methods.hpp"
#include "net/status.hpp"
#include "net/streams.hpp"
#include "net/vitals.hpp"
#include "session/sessions.hpp"

namespace isqs {
namespace {

using Context = grpc::CallbackServerContext;
using Reactor = grpc::ServerUnaryReactor;

/// gRPC refuses a message with no reason of ours, so it is left to refuse only those that are this far past the limit.
constexpr int kMessageLeeway = 64 << 20;
/// gRPC takes in a whole message before anybody can look at its token, and sheds calls when its buffers pass this.
constexpr std::size_t kMostBufferBytes = std::size_t{1} << 30;
/// How many times as long as its handshake a connection may be without a call. A client then connects again by itself.
constexpr int kIdleFactor = 10;
/// How long a surplus connection is kept, to be told so.
constexpr int kSurplusMs = 1000;
/// A client whose machine or network has gone says no goodbye. It is found out within the sum of these.
constexpr int kPingPeriodMs = 10'000;
constexpr int kPingTimeoutMs = 20'000;
/// How long clients that do not read can delay the end.
constexpr std::chrono::seconds kShutdownGrace{2};

class UnaryCall final : public Reactor {
 public:
  UnaryCall(Guard& guard, const Method& method, Context& context, const Method::Message& request,
            Method::Message& response) {
    const auto done = [this, &context](const Result<void>& outcome) {
      Finish(outcome ? grpc::Status::OK : failure(context, outcome.error()));
    };
    if (const Result<Caller> caller = caller_of(guard, context)) {
      abandon_ = guard.call(method, *caller, request, response, done);
    } else {
      done(caller.error());
    }
  }

 private:
  void OnCancel() override {
    if (abandon_) abandon_();
  }
  void OnDone() override { delete this; }

  Job abandon_;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define ISQS_UNARY(Name, Request, Response)                                                  \
  Reactor* Name(Context* context, const v1::Request* request, Response* response) override { \
    static const Method& method = *find_method(std::string(kName) + "/" #Name);              \
    return new UnaryCall(guard_, method, *context, *request, *response);                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

class Service final : public v1::Simulator::CallbackService {
 public:
  explicit Service(Guard& guard) : guard_(guard) {}

  ISQS_UNARY(ListScenarios, ListScenariosRequest, v1::ListScenariosResponse)
  ISQS_UNARY(CheckSource, Source, v1::CheckSourceResponse)
  ISQS_UNARY(CreateSession, CreateSessionRequest, v1::Session)
  ISQS_UNARY(GetSession, GetSessionRequest, v1::Session)
  ISQS_UNARY(ListSessions, ListSessionsRequest, v1::ListSessionsResponse)
  ISQS_UNARY(ForkSession, ForkSessionRequest, v1::Session)
  ISQS_UNARY(EndSession, EndSessionRequest, v1::Session)
  ISQS_UNARY(DeleteSession, DeleteSessionRequest, Empty)
  ISQS_UNARY(JoinSession, JoinSessionRequest, v1::Participant)
  ISQS_UNARY(LeaveSession, LeaveSessionRequest, Empty)
  ISQS_UNARY(Act, ActRequest, v1::ActResponse)
  ISQS_UNARY(GetAction, GetActionRequest, v1::Action)
  ISQS_UNARY(WaitAction, WaitActionRequest, v1::Action)
  ISQS_UNARY(CancelAction, CancelActionRequest, v1::Action)
  ISQS_UNARY(Advance, AdvanceRequest, v1::AdvanceResponse)
  ISQS_UNARY(SetClock, SetClockRequest, v1::Session)
  ISQS_UNARY(Describe, DescribeRequest, v1::Description)
  ISQS_UNARY(GetSchematic, GetSchematicRequest, v1::Schematic)
  ISQS_UNARY(CreateSnapshot, SnapshotRequest, v1::Snapshot)
  ISQS_UNARY(DeleteSnapshot, SnapshotRequest, Empty)
  ISQS_UNARY(ListSnapshots, ListSnapshotsRequest, v1::ListSnapshotsResponse)
  ISQS_UNARY(Rewind, RewindRequest, v1::RewindResponse)
  ISQS_UNARY(ListEvents, ListEventsRequest, v1::ListEventsResponse)
  ISQS_UNARY(ListSamples, ListSamplesRequest, v1::ListSamplesResponse)
  ISQS_UNARY(ListJournal, ListJournalRequest, v1::ListJournalResponse)
  ISQS_UNARY(Review, ReviewRequest, v1::ReviewResponse)
  ISQS_UNARY(GetDebrief, GetDebriefRequest, v1::Debrief)

  grpc::ServerWriteReactor<v1::Frame>* Watch(Context* context, const v1::WatchRequest* request) override {
    return start_watch(guard_, *context, *request);
  }
  grpc::ServerBidiReactor<v1::InteractRequest, v1::InteractResponse>* Interact(Context* context) override {
    return start_interact(guard_, *context);
  }

 private:
  static constexpr const char* kName = "Simulator";
  Guard& guard_;
};

class TokenService final : public v1::Tokens::CallbackService {
 public:
  explicit TokenService(Guard& guard) : guard_(guard) {}

  ISQS_UNARY(GetAccess, GetAccessRequest, v1::Access)
  ISQS_UNARY(CreateJoinToken, CreateJoinTokenRequest, v1::JoinToken)
  ISQS_UNARY(ListJoinTokens, ListJoinTokensRequest, v1::ListJoinTokensResponse)
  ISQS_UNARY(RevokeJoinToken, RevokeJoinTokenRequest, Empty)

 private:
  static constexpr const char* kName = "Tokens";
  Guard& guard_;
};

/// Answers every call with one error.
class RefusingService final : public grpc::CallbackGenericService {
 public:
  explicit RefusingService(Error why) : why_(std::move(why)) {}

  grpc::ServerGenericBidiReactor* CreateReactor(grpc::GenericCallbackServerContext* context) override {
    struct Refusal final : grpc::ServerGenericBidiReactor {
      void OnDone() override { delete this; }
    };
    auto* refusal = new Refusal;
    refusal->Finish(failure(*context, why_));
    return refusal;
  }

 private:
  const Error why_;
};

/// A gRPC server that is handed its connections.
struct Grpc {
  void take(int socket) const {
    grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
    connection.fd = socket;
    acceptor->HandleNewConnection(&connection);
  }

  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor;
  std::unique_ptr<grpc::Server> server;
};

std::shared_ptr<grpc::ServerCredentials> credentials_of(const Protection& protection) {
  if (!protection.certificate) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options;
  options.pem_key_cert_pairs.push_back({protection.certificate->key, protection.certificate->chain});
  return grpc::SslServerCredentials(options);
}

Grpc build(grpc::ServerBuilder& builder, const Protection& protection, const Guard& guard) {
  std::vector<std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>> interceptors;
  interceptors.push_back(close_all_but({"grpc.health.v1.Health", v1::Simulator::service_full_name(),
                                        v1::Tokens::service_full_name(), v1::Environments::service_full_name()},
                                       guard));
  builder.experimental().SetInterceptorCreators(std::move(interceptors));
  Grpc built;
  built.acceptor = builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, credentials_of(protection));
  built.server = builder.BuildAndStart();
  return built;
}

void set_limits(grpc::ServerBuilder& builder, const ServerLimits& limits) {
  const int patience_ms = static_cast<int>(limits.client_seconds * 1000);
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, patience_ms);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS, kIdleFactor * patience_ms);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kPingPeriodMs);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kPingTimeoutMs);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, kPingPeriodMs / 2);
  builder.SetMaxReceiveMessageSize(static_cast<int>(limits.message_bytes) + kMessageLeeway);
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(kMostBufferBytes + 4 * limits.message_bytes));
}

void log_for_grpc(gpr_log_func_args* record) {
  // Its tracing shows headers.
  const std::string line = lower_case(record->message);
  if (line.find("bearer") == std::string::npos && line.find("authorization") == std::string::npos) {
    spdlog::debug("gRPC: {}", record->message);
  }
}

}  // namespace

struct Server::State {
  State(Store store, const SessionsOptions& options, Protection terms, Sites known, const NodeOptions& node)
      : protection(std::move(terms)),
        sites(std::move(known)),
        vitals(node),
        cluster(sessions, options.node, node, protection),
        guard(sessions, cluster, vitals, store, protection.token, protection.limits),
        sessions(store, options),
        service(guard),
        tokens(guard),
        environments(guard, std::move(store), [this] { return sessions.new_id(); }) {}

  Result<void> serve();

  const Protection protection;
  const Sites sites;
  Vitals vitals;
  Cluster cluster;
  Guard guard;
  std::unique_ptr<Gateway> gateway;
  Sessions sessions;
  Service service;
  TokenService tokens;
  EnvironmentService environments;
  std::optional<RefusingService> refusing;
  Grpc served;
  Grpc surplus;
  std::unique_ptr<Listener> listener;
  std::string address;
};

Result<void> Server::State::serve() {
  grpc::ServerBuilder builder;
  set_limits(builder, protection.limits);
  builder.RegisterService(&service);
  builder.RegisterService(&tokens);
  builder.RegisterService(&environments);
  served = build(builder, protection, guard);

  grpc::ServerBuilder refuser;
  for (const char* span :
       {GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, GRPC_ARG_MAX_CONNECTION_AGE_MS, GRPC_ARG_MAX_CONNECTION_AGE_GRACE_MS}) {
    refuser.AddChannelArgument(span, kSurplusMs);
  }
  refuser.RegisterCallbackGenericService(&refusing.emplace(listener->refusal()));
  surplus = build(refuser, protection, guard);
  if (!served.server || !surplus.server) {
    return Error{Reason::kInvalidArgument, "gRPC cannot start; `--log-level debug` shows why"};
  }

  if (auto started = guard.start(); !started) return started;
  served.server->GetHealthCheckService()->SetServingStatus(v1::Simulator::service_full_name(), true);
  listener->start(
      [this](const Listener::Arrival& arrival) { (arrival.surplus ? surplus : served).take(arrival.socket); });
  return {};
}

Result<std::unique_ptr<Server>> Server::start(Store store, const std::string& host, int port,
                                              const SessionsOptions& sessions, Protection protection,
                                              const NodeOptions& node) {
  if (host.empty()) return Error{Reason::kInvalidArgument, "the host to listen on is empty"};
  if (protection.token.empty() && !is_loopback(host)) {
    return Error{Reason::kInvalidArgument, "a server that listens beyond loopback needs a token"};
  }
  Result<Sites> sites = Sites::of(host, protection);
  if (!sites) return sites.error();
  auto listener = Listener::open(host, port, protection.limits.connections);
  if (!listener) {
    return Error{Reason::kInvalidArgument,
                 fmt::format("cannot listen on {}: {}", join_address(host, port), listener.error().message)};
  }
  gpr_set_log_function(log_for_grpc);
  // Debian's Abseil is built to look for cycles at every lock that gRPC takes, under one lock of its own.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();

  auto state = std::make_unique<State>(std::move(store), sessions, std::move(protection), std::move(*sites), node);
  if (auto taken = state->sessions.take_up_stored(); !taken) return taken.error();
  state->listener = std::move(*listener);
  state->address = join_address(host, state->listener->port());
  if (auto serving = state->serve(); !serving) return serving.error();
  return std::unique_ptr<Server>(new Server(std::move(state)));
}

Server::Server(std::unique_ptr<State> state) : state_(std::move(state)) {}

Server::~Server() {
  state_->served.server->GetHealthCheckService()->Shutdown();
  state_->vitals.stop();
  state_->cluster.stop();
  state_->guard.stop();
  state_->environments.shut_down();
  state_->sessions.shut_down();
  if (state_->gateway) state_->gateway->stop();
  state_->listener->stop();
  state_->surplus.server->Shutdown(std::chrono::system_clock::now());
  state_->served.server->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
}

Result<int> Server::open_gateway(const std::string& host, int port) {
  auto gateway = Gateway::start(state_->guard, state_->sites, state_->protection, host, port);
  if (!gateway) return gateway.error();
  state_->gateway = std::move(*gateway);
  return state_->gateway->port();
}

const std::string& Server::address() const { return state_->address; }

}  // namespace isqs
