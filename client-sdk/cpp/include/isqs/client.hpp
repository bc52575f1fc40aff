#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

#include "isqs/v1/simulator.pb.h"
#include "isqs/v1/tokens.pb.h"

/// A blocking client for an isqs server. Quantities are in SI, and times in simulated seconds.
namespace isqs::client {

/// What every call throws when it fails.
class Error : public std::runtime_error {
 public:
  explicit Error(v1::Error error) : std::runtime_error(error.message()), error_(std::move(error)) {}

  /// The canonical gRPC status code.
  int code() const { return error_.code(); }
  /// Such as `OUT_OF_RANGE`. It is empty if the server did not answer.
  const std::string& reason() const { return error_.reason(); }

 private:
  v1::Error error_;
};

/// What can be given to a variable or an action.
class Value {
 public:
  Value(double number) { message_.set_number(number); }
  Value(int number) : Value(static_cast<double>(number)) {}
  Value(bool boolean) { message_.set_boolean(boolean); }
  /// The path of a part or port, or an enum's value.
  Value(const std::string& name) { message_.set_name(name); }
  Value(const char* name) : Value(std::string(name)) {}
  Value(v1::Value message) : message_(std::move(message)) {}
  static Value text(const std::string& text);
  static Value vector(const std::vector<double>& elements);

  const v1::Value& message() const { return message_; }

 private:
  v1::Value message_;
};

/// What a client needs to be let in, and to know that the server is the right one.
struct ClientOptions {
  /// The server's token, or a join token.
  std::string token;
  /// Holds the token, if none is given.
  std::filesystem::path token_file;
  /// Uses TLS, and trusts the system's authorities.
  bool tls = false;
  /// Uses TLS, and trusts only the authorities in this PEM file.
  std::filesystem::path ca_file;

  /// From `ISQS_TOKEN`, `ISQS_TOKEN_FILE`, `ISQS_TLS` and `ISQS_TLS_CA`.
  static ClientOptions from_environment();
};

struct JoinTokenOptions {
  /// The one body that its holders may have. If empty, any of the role's.
  std::string body;
  /// Whom or what it is for.
  std::string label;
  /// Lets its holders set the clock, make time pass, and be steppers.
  bool keeps_time = false;
  /// Unless given, it works for as long as the session is kept.
  std::optional<std::chrono::milliseconds> lifetime;
};

struct JoinOptions {
  std::string name = "client";
  /// `instructor`, `operator`, `observer` or one of the scenario's. If empty, the one that the session was made with.
  std::string role;
  /// The part that is its `actor`: one that the role plays. If empty, the first that nobody has.
  std::string body;
  /// Whether a lockstep clock waits for this client.
  bool stepper = false;
  /// How long after this program dies, or loses its connection, the server cancels its actions.
  std::chrono::milliseconds idle_timeout = std::chrono::seconds(2);
};

/// Samples as arrays of one length. A time comes twice where values jump: before the events, and after.
struct Trace {
  std::vector<double> time;
  /// By path. A `Bool` is 0 or 1, and what did not exist then is NaN.
  std::map<std::string, std::vector<double>> values;

  const std::vector<double>& operator[](const std::string& variable) const { return values.at(variable); }
};

struct Connection;

/// A stream of frames, and the values that they add up to. It goes on after a broken connection or a restart of the
/// server, and the next frame then has the events that it missed.
class Watch {
 public:
  Watch(Watch&& other) noexcept;
  Watch& operator=(Watch&& other) noexcept;
  ~Watch();

  /// Waits for the next frame. There is none after `stop`, or once the session has ended.
  std::optional<v1::Frame> next();
  /// Reads frames until there is a notice that this call has not yet given. It throws if the stream ends first.
  v1::Notice next_notice();
  /// Any thread may call it.
  void stop();

  /// As of the last frame read, by path.
  const std::map<std::string, v1::Value>& values() const;
  /// The number of the last frame read, from which a new watch can resume.
  std::uint64_t last_frame() const;

 private:
  friend class Session;
  struct State;
  Watch(std::shared_ptr<Connection> connection, const v1::WatchRequest& request, const std::string& role);

  std::unique_ptr<State> state_;
};

/// One participant's place in a session. Dropping it leaves the session, which cancels its running actions.
///
/// Several threads may make calls at once.
class Session {
 public:
  Session(Session&& other) noexcept;
  Session& operator=(Session&& other) noexcept;
  ~Session();

  const std::string& id() const;
  const v1::Participant& participant() const;
  v1::Session info() const;
  v1::Description describe() const;

  // Acting. Each returns at once, with an action that is done or still running. A refusal throws.

  v1::Action execute(const std::string& statements);
  /// An instruction in English. The action has the statements that it became. An unclear one throws `UNCLEAR`.
  v1::Action instruct(const std::string& instruction);
  v1::Action set(const std::string& variable, const Value& value);
  v1::Action ramp(const std::string& variable, const Value& value, double duration);
  /// With no condition, until it is cancelled.
  v1::Action hold(const std::string& variable, const Value& value, const std::string& until = {});
  v1::Action call(const std::string& action, const std::vector<Value>& arguments = {});
  v1::Action connect(const std::string& port, const std::string& other_port);
  v1::Action disconnect(const std::string& part_or_port);
  v1::Action reconnect(const std::string& part_or_port);
  v1::Action add(const std::string& name, const std::string& type, const std::map<std::string, Value>& arguments = {});
  v1::Action remove(const std::string& part);
  v1::Action restore(const std::string& part);
  /// Any action. It gets a `request_id` if it has none, and is sent again if the connection breaks.
  v1::ActResponse act(v1::ActRequest request, const std::stop_token& stop = {});

  // Running actions.

  v1::Action action(std::uint64_t id) const;
  v1::Action cancel(const v1::Action& action);
  /// Waits for it to end, however it ends, while something else makes time pass.
  v1::Action wait(const v1::Action& action) const;
  /// Advances until it ends. It throws if the action fails or is cancelled, or still runs after `within`.
  v1::Action finish(const v1::Action& action, double within = 3600);

  // Sensing and asking.

  /// A path or any other expression that comes to a number.
  double read(const std::string& expression);
  bool holds(const std::string& condition);
  v1::Reading sense(const std::string& expression);
  /// Any question, as it is typed at the shell. A request to stop ends the server's work, and this throws `CANCELLED`.
  v1::Answer ask(const std::string& question, const std::stop_token& stop = {});
  v1::Answer ask(const v1::CognitiveAction& question, const std::stop_token& stop = {});
  /// Tries each text of statements on a copy for `duration`, side by side. The answers are in the same order.
  v1::WhatIfAnswer what_if(const std::vector<std::string>& alternatives, double duration,
                           const std::stop_token& stop = {});
  /// It returns once the server has taken the request, so that nothing done afterwards is missed.
  Watch watch(v1::WatchRequest request = {}) const;
  /// Registers one condition, and watches no values.
  Watch when(const std::string& condition) const;

  // The stored trace, as this role sees it.

  std::vector<v1::Event> events(std::int64_t after_sequence = 0) const;
  v1::ListSamplesResponse samples(const std::vector<std::string>& variables = {}) const;
  Trace trace(const std::vector<std::string>& variables = {}) const;

  // Time. An advance also ends when the exercise finishes.

  v1::Frame advance(double duration);
  /// The first time at which the condition holds, where time then stands; nothing if `within` passes first.
  std::optional<double> advance_until(const std::string& condition, double within);
  /// With a timeout, it throws `DEADLINE_EXCEEDED` after that much real time, and time goes no further for it.
  v1::AdvanceResponse advance(v1::AdvanceRequest request, std::optional<std::chrono::milliseconds> timeout = {});
  void pause();
  void run_in_real_time(double speed = 1);
  void run_in_lockstep();
  void set_clock(const v1::Clock& clock);

  /// Joins a paused copy of the session, in this role unless the options name another.
  Session fork(const JoinOptions& options = {}) const;
  /// Leaves now. With `keep_actions`, what it has started goes on.
  void leave(bool keep_actions = false);

 private:
  friend class Client;
  struct State;
  Session(std::shared_ptr<Connection> connection, const std::string& id, const JoinOptions& options);

  std::unique_ptr<State> state_;
};

/// A server. Copies share one connection, which is made at the first call.
class Client {
 public:
  /// `HOST:PORT`.
  explicit Client(const std::string& address, const ClientOptions& options = ClientOptions::from_environment());

  /// How long a call or a watch waits for a server that has gone away, as in a restart, before it throws: 15 s unless
  /// set. Nothing is done twice. It holds for all copies, and for their sessions.
  void set_patience(std::chrono::milliseconds patience) const;

  /// Makes a paused session of a bundled scenario, and joins it. The role becomes the session's, unless it has one.
  Session create(const std::string& scenario, const JoinOptions& options = {}) const;
  Session create(const v1::CreateSessionRequest& request, const JoinOptions& options = {}) const;
  Session join(const std::string& session_id, const JoinOptions& options = {}) const;

  /// The id of the session that this client's join token is for; empty if it has no such token.
  std::string invited_to() const;
  /// What this client's token is good for.
  v1::Access access() const;
  /// Only this result has the `token` itself.
  v1::JoinToken create_join_token(const std::string& session_id, const std::string& role,
                                  const JoinTokenOptions& options = {}) const;
  std::vector<v1::JoinToken> join_tokens(const std::string& session_id) const;
  /// Its holders' open calls end, and they leave the session.
  void revoke_join_token(const std::string& session_id, const std::string& id) const;

  /// Oldest first. `unreachable` gets the nodes of a cluster that did not answer, and whose sessions are missing.
  std::vector<v1::Session> sessions(std::set<std::string>* unreachable = nullptr) const;
  /// Stops a session for good, and keeps its trace.
  void end(const std::string& session_id) const;
  /// Ends a session, and erases its trace.
  void erase(const std::string& session_id) const;

  // The stored trace of a session, running or ended, with all its pages, as that role or else the session's own sees
  // it.
  std::vector<v1::Event> events(const std::string& session_id, std::int64_t after_sequence = 0,
                                const std::string& role = {}) const;
  v1::ListSamplesResponse samples(const std::string& session_id, const std::vector<std::string>& variables = {},
                                  const std::string& role = {}) const;
  Trace trace(const std::string& session_id, const std::vector<std::string>& variables = {},
              const std::string& role = {}) const;

 private:
  friend class Session;
  explicit Client(std::shared_ptr<Connection> connection) : connection_(std::move(connection)) {}

  std::shared_ptr<Connection> connection_;
};

}  // namespace isqs::client
