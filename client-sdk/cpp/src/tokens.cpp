#include <google/protobuf/util/time_util.h>

#include "connection.hpp"
#include "isqs/client.hpp"

namespace isqs::client {

using Tokens = v1::Tokens::Stub;

v1::Access Client::access() const { return connection_->call(&Tokens::GetAccess, v1::GetAccessRequest{}); }

v1::JoinToken Client::create_join_token(const std::string& session_id, const std::string& role,
                                        const JoinTokenOptions& options) const {
  v1::CreateJoinTokenRequest request;
  request.set_session_id(session_id);
  request.set_role(role);
  request.set_body(options.body);
  request.set_label(options.label);
  request.set_keeps_time(options.keeps_time);
  if (options.lifetime) {
    *request.mutable_lifetime() = google::protobuf::util::TimeUtil::MillisecondsToDuration(options.lifetime->count());
  }
  return connection_->call(&Tokens::CreateJoinToken, request);
}

std::vector<v1::JoinToken> Client::join_tokens(const std::string& session_id) const {
  v1::ListJoinTokensRequest request;
  request.set_session_id(session_id);
  const v1::ListJoinTokensResponse response = connection_->call(&Tokens::ListJoinTokens, request);
  return {response.join_tokens().begin(), response.join_tokens().end()};
}

void Client::revoke_join_token(const std::string& session_id, const std::string& id) const {
  v1::RevokeJoinTokenRequest request;
  request.set_session_id(session_id);
  request.set_id(id);
  connection_->call(&Tokens::RevokeJoinToken, request);
}

std::string Client::invited_to() const {
  const std::size_t mark = connection_->token.find(".join_");
  return mark != std::string::npos ? connection_->token.substr(0, mark) : "";
}

}  // namespace isqs::client
