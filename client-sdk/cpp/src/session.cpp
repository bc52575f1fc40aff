#include <google/protobuf/util/time_util.h>

#include <atomic>
#include <thread>

#include "connection.hpp"
#include "isqs/client.hpp"
#include "presence.hpp"

namespace isqs::client {
namespace {

using namespace std::chrono_literals;
using Stub = Connection::Stub;

constexpr auto kLeaveTimeout = 2s;

v1::ActRequest structural(v1::StructuralAction::Target* (v1::StructuralAction::*kind)(), const std::string& path) {
  v1::ActRequest request;
  (request.mutable_structural()->*kind)()->set_path(path);
  return request;
}

v1::Clock clock_of(v1::Clock::Mode mode) {
  v1::Clock clock;
  clock.set_mode(mode);
  return clock;
}

}  // namespace

struct Session::State {
  State() = default;
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    try {
      if (const auto request = farewell(false)) connection->call_once(&Stub::LeaveSession, *request, kLeaveTimeout);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the server drops one that could not say goodbye.
    }
  }

  /// Fills in who is calling, and in which session.
  template <class Request>
  Request signed_by_us(Request request) const {
    request.set_session_id(id);
    request.set_participant_id(participant.id());
    return request;
  }

  /// There is none if it has left already.
  std::optional<v1::LeaveSessionRequest> farewell(bool keep_actions) {
    if (participant.id().empty() || left.exchange(true)) return std::nullopt;
    v1::LeaveSessionRequest request;
    request.set_keep_actions(keep_actions);
    return signed_by_us(request);
  }

  std::string new_request_id() { return participant.id() + "/" + std::to_string(++requests); }

  std::shared_ptr<Connection> connection;
  std::string id;
  v1::Participant participant;
  std::atomic<std::uint64_t> requests = 0;
  std::atomic<bool> left = false;
  std::jthread presence;
};

Session::Session(std::shared_ptr<Connection> connection, const std::string& id, const JoinOptions& options)
    : state_(std::make_unique<State>()) {
  state_->connection = std::move(connection);
  state_->id = id;
  v1::JoinSessionRequest join;
  join.set_session_id(id);
  join.set_name(options.name);
  join.set_role(options.role);
  join.set_body(options.body);
  join.set_stepper(options.stepper);
  *join.mutable_idle_timeout() = google::protobuf::util::TimeUtil::MillisecondsToDuration(options.idle_timeout.count());
  state_->participant = state_->connection->call(&Stub::JoinSession, join);
  state_->presence = stay_present(state_->connection, state_->signed_by_us(v1::InteractRequest::Open{}));
}

Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;
Session::~Session() = default;

const std::string& Session::id() const { return state_->id; }

const v1::Participant& Session::participant() const { return state_->participant; }

v1::Session Session::info() const {
  return state_->connection->call(&Stub::GetSession, state_->signed_by_us(v1::GetSessionRequest{}));
}

v1::Description Session::describe() const {
  return state_->connection->call(&Stub::Describe, state_->signed_by_us(v1::DescribeRequest{}));
}

v1::ActResponse Session::act(v1::ActRequest request, const std::stop_token& stop) {
  request = state_->signed_by_us(std::move(request));
  // To look twice does no harm, and the server remembers only so many answers.
  if (request.request_id().empty() && !request.has_sensory() && !request.has_cognitive()) {
    request.set_request_id(state_->new_request_id());
  }
  return state_->connection->call(&Stub::Act, request, {}, stop);
}

v1::Action Session::execute(const std::string& statements) {
  v1::ActRequest request;
  request.set_statements(statements);
  return act(std::move(request)).action();
}

v1::Action Session::instruct(const std::string& instruction) {
  v1::ActRequest request;
  request.set_instruction(instruction);
  return act(std::move(request)).action();
}

v1::Action Session::set(const std::string& variable, const Value& value) {
  v1::ActRequest request;
  v1::OperationalAction::Set* set = request.mutable_operational()->mutable_set();
  set->set_variable(variable);
  *set->mutable_value() = value.message();
  return act(std::move(request)).action();
}

v1::Action Session::ramp(const std::string& variable, const Value& value, double duration) {
  v1::ActRequest request;
  v1::OperationalAction::Ramp* ramp = request.mutable_operational()->mutable_ramp();
  ramp->set_variable(variable);
  *ramp->mutable_value() = value.message();
  ramp->set_duration(duration);
  return act(std::move(request)).action();
}

v1::Action Session::hold(const std::string& variable, const Value& value, const std::string& until) {
  v1::ActRequest request;
  v1::OperationalAction::Hold* hold = request.mutable_operational()->mutable_hold();
  hold->set_variable(variable);
  *hold->mutable_value() = value.message();
  hold->set_until(until);
  return act(std::move(request)).action();
}

v1::Action Session::call(const std::string& action, const std::vector<Value>& arguments) {
  v1::ActRequest request;
  v1::OperationalAction::Call* call = request.mutable_operational()->mutable_call();
  call->set_action(action);
  for (const Value& argument : arguments) *call->add_arguments() = argument.message();
  return act(std::move(request)).action();
}

v1::Action Session::connect(const std::string& port, const std::string& other_port) {
  v1::ActRequest request;
  request.mutable_structural()->mutable_connect()->add_ports(port);
  request.mutable_structural()->mutable_connect()->add_ports(other_port);
  return act(std::move(request)).action();
}

v1::Action Session::disconnect(const std::string& part_or_port) {
  return act(structural(&v1::StructuralAction::mutable_disconnect, part_or_port)).action();
}

v1::Action Session::reconnect(const std::string& part_or_port) {
  return act(structural(&v1::StructuralAction::mutable_reconnect, part_or_port)).action();
}

v1::Action Session::add(const std::string& name, const std::string& type,
                        const std::map<std::string, Value>& arguments) {
  v1::ActRequest request;
  v1::StructuralAction::Add* add = request.mutable_structural()->mutable_add();
  add->set_name(name);
  add->set_type(type);
  for (const auto& [path, value] : arguments) (*add->mutable_arguments())[path] = value.message();
  return act(std::move(request)).action();
}

v1::Action Session::remove(const std::string& part) {
  return act(structural(&v1::StructuralAction::mutable_remove, part)).action();
}

v1::Action Session::restore(const std::string& part) {
  return act(structural(&v1::StructuralAction::mutable_restore, part)).action();
}

v1::Action Session::action(std::uint64_t id) const {
  v1::GetActionRequest request;
  request.set_action_id(id);
  return state_->connection->call(&Stub::GetAction, state_->signed_by_us(request));
}

v1::Action Session::cancel(const v1::Action& action) {
  v1::CancelActionRequest request;
  request.set_action_id(action.id());
  return state_->connection->call(&Stub::CancelAction, state_->signed_by_us(request));
}

v1::Action Session::wait(const v1::Action& action) const {
  v1::WaitActionRequest request;
  request.set_action_id(action.id());
  return state_->connection->call(&Stub::WaitAction, state_->signed_by_us(request));
}

v1::Action Session::finish(const v1::Action& action, double within) {
  v1::Action last = action;
  if (action.state() == v1::Action::RUNNING) {
    v1::AdvanceRequest request;
    request.set_duration(within);
    request.set_until_action_id(action.id());
    request.mutable_selection()->set_events_only(true);
    if (advance(request).outcome() == v1::AdvanceResponse::FINISHED) advance(request);
    last = this->action(action.id());
  }
  if (last.state() == v1::Action::DONE) return last;
  if (last.has_error()) throw Error(last.error());
  throw make_error(grpc::FAILED_PRECONDITION, "TIMED_OUT", "the action is still running");
}

v1::Reading Session::sense(const std::string& expression) {
  v1::ActRequest request;
  request.mutable_sensory()->add_expressions(expression);
  return act(std::move(request)).readings(0);
}

double Session::read(const std::string& expression) {
  const v1::Value value = sense(expression).value();
  if (value.has_number()) return value.number();
  throw make_error(grpc::INVALID_ARGUMENT, "INVALID_ARGUMENT", expression + " is not a number, or does not exist now");
}

bool Session::holds(const std::string& condition) {
  const v1::Value value = sense(condition).value();
  if (value.has_boolean()) return value.boolean();
  throw make_error(grpc::INVALID_ARGUMENT, "INVALID_ARGUMENT", condition + " is not a Bool, or does not exist now");
}

v1::Answer Session::ask(const std::string& question, const std::stop_token& stop) {
  v1::CognitiveAction action;
  action.set_question(question);
  return ask(action, stop);
}

v1::Answer Session::ask(const v1::CognitiveAction& question, const std::stop_token& stop) {
  v1::ActRequest request;
  *request.mutable_cognitive() = question;
  return act(std::move(request), stop).answer();
}

v1::WhatIfAnswer Session::what_if(const std::vector<std::string>& alternatives, double duration,
                                  const std::stop_token& stop) {
  v1::CognitiveAction action;
  action.mutable_what_if()->mutable_alternatives()->Add(alternatives.begin(), alternatives.end());
  action.mutable_what_if()->set_duration(duration);
  return ask(action, stop).what_if();
}

Watch Session::watch(v1::WatchRequest request) const {
  return {state_->connection, state_->signed_by_us(std::move(request)), participant().role()};
}

Watch Session::when(const std::string& condition) const {
  v1::WatchRequest request;
  request.mutable_selection()->set_events_only(true);
  request.add_conditions()->set_expression(condition);
  request.set_frame_rate(1);
  return watch(std::move(request));
}

std::vector<v1::Event> Session::events(std::int64_t after_sequence) const {
  return Client(state_->connection).events(id(), after_sequence, participant().role());
}

v1::ListSamplesResponse Session::samples(const std::vector<std::string>& variables) const {
  return Client(state_->connection).samples(id(), variables, participant().role());
}

Trace Session::trace(const std::vector<std::string>& variables) const {
  return Client(state_->connection).trace(id(), variables, participant().role());
}

v1::AdvanceResponse Session::advance(v1::AdvanceRequest request, std::optional<std::chrono::milliseconds> timeout) {
  if (request.has_duration() && request.request_id().empty()) request.set_request_id(state_->new_request_id());
  return state_->connection->call(&Stub::Advance, state_->signed_by_us(std::move(request)), timeout);
}

v1::Frame Session::advance(double duration) {
  v1::AdvanceRequest request;
  request.set_duration(duration);
  return advance(std::move(request)).frame();
}

std::optional<double> Session::advance_until(const std::string& condition, double within) {
  v1::AdvanceRequest request;
  request.set_duration(within);
  request.set_until_condition(condition);
  request.mutable_selection()->set_events_only(true);
  const v1::AdvanceResponse response = advance(std::move(request));
  if (response.outcome() != v1::AdvanceResponse::CONDITION_MET) return std::nullopt;
  return response.frame().time();
}

void Session::pause() { set_clock(clock_of(v1::Clock::PAUSED)); }

void Session::run_in_real_time(double speed) {
  v1::Clock clock = clock_of(v1::Clock::REAL_TIME);
  clock.set_speed(speed);
  set_clock(clock);
}

void Session::run_in_lockstep() { set_clock(clock_of(v1::Clock::LOCKSTEP)); }

void Session::set_clock(const v1::Clock& clock) {
  v1::SetClockRequest request;
  *request.mutable_clock() = clock;
  state_->connection->call(&Stub::SetClock, state_->signed_by_us(request));
}

Session Session::fork(const JoinOptions& options) const {
  const v1::ForkSessionRequest request = state_->signed_by_us(v1::ForkSessionRequest{});
  return {state_->connection, state_->connection->call(&Stub::ForkSession, request).id(), options};
}

void Session::leave(bool keep_actions) {
  if (const auto request = state_->farewell(keep_actions))
    state_->connection->call(&Stub::LeaveSession, *request, kLeaveTimeout);
}

}  // namespace isqs::client
