#include "net/server.hpp"

#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <spdlog/spdlog.h>

#include "isqs/v1/simulator.grpc.pb.h"
#include "net/address.hpp"
#include "net/environment_service.hpp"
#include "net/gateway.hpp"
#include "net/methods.hpp"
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

class UnaryCall final : public Reactor {
 public:
  UnaryCall(Sessions& sessions, const Method& method, Context& context, const Method::Message& request,
            Method::Message& response)
      : abandon_(method.begin(sessions, request, response, [this, &context](const Result<void>& done) {
          Finish(done ? grpc::Status::OK : failure(context, done.error()));
        })) {}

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
    static const Method& method = *find_method(#Name);                                       \
    return new UnaryCall(sessions_, method, *context, *request, *response);                  \
  }
// NOLINTEND(bugprone-macro-parentheses)

class Service final : public v1::Simulator::CallbackService {
 public:
  explicit Service(Sessions& sessions) : sessions_(sessions) {}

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
    return start_watch(sessions_, *context, *request);
  }
  grpc::ServerBidiReactor<v1::InteractRequest, v1::InteractResponse>* Interact(Context* context) override {
    return start_interact(sessions_, *context);
  }

 private:
  Sessions& sessions_;
};

void log_for_grpc(gpr_log_func_args* record) { spdlog::debug("gRPC: {}", record->message); }

}  // namespace

struct Server::State {
  State(Store store, const SessionsOptions& options)
      : sessions(store, options),
        service(sessions),
        environments(std::move(store), [this] { return sessions.new_id(); }) {}

  std::unique_ptr<Gateway> gateway;
  Sessions sessions;
  Service service;
  EnvironmentService environments;
  std::unique_ptr<grpc::Server> server;
  std::string address;
};

Result<std::unique_ptr<Server>> Server::start(Store store, const std::string& host, int port,
                                              const SessionsOptions& sessions) {
  if (host.empty()) return Error{Reason::kInvalidArgument, "the host to listen on is empty"};
  gpr_set_log_function(log_for_grpc);
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();

  auto state = std::make_unique<State>(std::move(store), sessions);
  if (auto taken = state->sessions.take_up_stored(); !taken) return taken.error();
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
  builder.RegisterService(&state->environments);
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
  state_->environments.shut_down();
  state_->sessions.shut_down();
  if (state_->gateway) state_->gateway->stop();
  state_->server->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
}

Result<int> Server::open_gateway(const std::string& host, int port) {
  auto gateway = Gateway::start(state_->sessions, host, port);
  if (!gateway) return gateway.error();
  state_->gateway = std::move(*gateway);
  return state_->gateway->port();
}

const std::string& Server::address() const { return state_->address; }

}  // namespace isqs
