#include "isqs/client.hpp"

#include <cmath>

#include "connection.hpp"

namespace isqs::client {

using Stub = Connection::Stub;

Error make_error(grpc::StatusCode code, const std::string& reason, const std::string& message) {
  v1::Error error;
  error.set_code(code);
  error.set_reason(reason);
  error.set_message(message);
  return Error(std::move(error));
}

Value Value::text(const std::string& text) {
  v1::Value message;
  message.set_text(text);
  return message;
}

Value Value::vector(const std::vector<double>& elements) {
  v1::Value message;
  message.mutable_vector()->mutable_elements()->Add(elements.begin(), elements.end());
  return message;
}

Client::Client(const std::string& address, const ClientOptions& options)
    : connection_(std::make_shared<Connection>(address, options)) {}

void Client::set_patience(std::chrono::milliseconds patience) const { connection_->patience = patience; }

Session Client::create(const std::string& scenario, const JoinOptions& options) const {
  v1::CreateSessionRequest request;
  request.set_scenario(scenario);
  return create(request, options);
}

Session Client::create(const v1::CreateSessionRequest& request, const JoinOptions& options) const {
  v1::CreateSessionRequest in_role = request;
  if (request.role().empty()) in_role.set_role(options.role);
  const std::string id = connection_->call(&Stub::CreateSession, in_role).id();
  try {
    return join(id, options);
  } catch (const Error& error) {
    // The caller would never learn the id of a session that it was refused a place in.
    if (!error.reason().empty()) erase(id);
    throw;
  }
}

Session Client::join(const std::string& session_id, const JoinOptions& options) const {
  return {connection_, session_id, options};
}

std::vector<v1::Session> Client::sessions(std::set<std::string>* unreachable) const {
  std::vector<v1::Session> sessions;
  v1::ListSessionsRequest request;
  do {
    const v1::ListSessionsResponse page = connection_->call(&Stub::ListSessions, request);
    sessions.insert(sessions.end(), page.sessions().begin(), page.sessions().end());
    if (unreachable != nullptr) unreachable->insert(page.unreachable().begin(), page.unreachable().end());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return sessions;
}

void Client::end(const std::string& session_id) const {
  v1::EndSessionRequest request;
  request.set_session_id(session_id);
  connection_->call(&Stub::EndSession, request);
}

void Client::erase(const std::string& session_id) const {
  v1::DeleteSessionRequest request;
  request.set_session_id(session_id);
  connection_->call(&Stub::DeleteSession, request);
}

std::vector<v1::Event> Client::events(const std::string& session_id, std::int64_t after_sequence,
                                      const std::string& role) const {
  std::vector<v1::Event> events;
  v1::ListEventsRequest request;
  request.set_session_id(session_id);
  request.set_after_sequence(after_sequence);
  request.set_role(role);
  do {
    const v1::ListEventsResponse page = connection_->call(&Stub::ListEvents, request);
    events.insert(events.end(), page.events().begin(), page.events().end());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return events;
}

v1::ListSamplesResponse Client::samples(const std::string& session_id, const std::vector<std::string>& variables,
                                        const std::string& role) const {
  v1::ListSamplesResponse all;
  v1::ListSamplesRequest request;
  request.set_session_id(session_id);
  request.mutable_variables()->Add(variables.begin(), variables.end());
  request.set_role(role);
  do {
    const v1::ListSamplesResponse page = connection_->call(&Stub::ListSamples, request);
    *all.mutable_variables() = page.variables();
    all.mutable_samples()->MergeFrom(page.samples());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  // A running session may have gained variables between two pages.
  for (v1::Sample& sample : *all.mutable_samples()) sample.mutable_values()->Resize(all.variables_size(), std::nan(""));
  return all;
}

Trace Client::trace(const std::string& session_id, const std::vector<std::string>& variables,
                    const std::string& role) const {
  const v1::ListSamplesResponse rows = samples(session_id, variables, role);
  Trace trace;
  for (const v1::Sample& row : rows.samples()) trace.time.push_back(row.time());
  for (int i = 0; i < rows.variables_size(); ++i) {
    std::vector<double> column;
    column.reserve(trace.time.size());
    for (const v1::Sample& row : rows.samples()) column.push_back(row.values(i));
    trace.values[rows.variables(i)] = std::move(column);
  }
  return trace;
}

}  // namespace isqs::client
