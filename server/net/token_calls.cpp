#include "net/token_calls.hpp"

#include <fmt/format.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>

#include "net/guard.hpp"
#include "session/sessions.hpp"

namespace isqs {
namespace {

using std::chrono::milliseconds;

constexpr std::size_t kMaxLabelBytes = 100;
constexpr std::chrono::seconds kLongestLife = std::chrono::years(10);

google::protobuf::Timestamp to_message(JoinToken::Time time) {
  return google::protobuf::util::TimeUtil::MillisecondsToTimestamp(time.time_since_epoch().count());
}

v1::JoinToken to_message(const JoinToken& token) {
  v1::JoinToken message;
  message.set_id(token.id);
  message.set_session_id(token.session);
  message.set_role(token.role);
  message.set_body(token.body);
  message.set_label(token.label);
  message.set_keeps_time(token.keeps_time);
  *message.mutable_create_time() = to_message(token.created);
  if (token.expires) *message.mutable_expire_time() = to_message(*token.expires);
  return message;
}

Result<JoinToken> terms_of(const v1::CreateJoinTokenRequest& request) {
  if (request.role().empty()) return Error{Reason::kInvalidArgument, "a join token needs a role"};
  const std::string& label = request.label();
  if (label.size() > kMaxLabelBytes || std::ranges::any_of(label, [](unsigned char letter) { return letter < ' '; })) {
    return Error{Reason::kInvalidArgument, fmt::format("a label is one line of at most {} bytes", kMaxLabelBytes)};
  }
  JoinToken terms{.session = request.session_id(),
                  .role = request.role(),
                  .body = request.body(),
                  .label = label,
                  .keeps_time = request.keeps_time(),
                  .created = std::chrono::floor<milliseconds>(std::chrono::system_clock::now())};
  if (!request.has_lifetime()) return terms;
  const google::protobuf::Duration& life = request.lifetime();
  if (life.seconds() < 0 || life.seconds() > kLongestLife.count() || life.nanos() < 0 ||
      span_of(life) == WallSpan::zero()) {
    return Error{Reason::kInvalidArgument, "a token's lifetime must be above 0 and at most ten years"};
  }
  terms.expires = terms.created + std::chrono::ceil<milliseconds>(span_of(life));
  return terms;
}

}  // namespace

void get_access(const CallContext& call, const v1::GetAccessRequest&, const Reply<v1::Access>& reply) {
  v1::Access access;
  access.set_token_required(call.guard.requires_token());
  if (call.caller.pass) *access.mutable_join_token() = to_message(call.caller.pass->token);
  reply(std::move(access));
}

void create_join_token(const CallContext& call, const v1::CreateJoinTokenRequest& request,
                       const Reply<v1::JoinToken>& reply) {
  const auto session = call.guard.sessions().find(request.session_id());
  if (!session) return reply(session.error());
  const Result<JoinToken> asked = terms_of(request);
  if (!asked) return reply(asked.error());
  const auto issue = [&tokens = call.guard.tokens(), asked, reply](const Result<bool>& instructs) {
    if (!instructs) return reply(instructs.error());
    JoinToken terms = *asked;
    terms.instructs = *instructs;
    terms.keeps_time = terms.keeps_time || terms.instructs;
    const Result<std::string> token = tokens.issue(terms);
    if (!token) return reply(token.error());
    v1::JoinToken message = to_message(terms);
    message.set_token(*token);
    reply(std::move(message));
  };
  (*session)->vouch(request.role(), request.body(), issue);
}

void list_join_tokens(const CallContext& call, const v1::ListJoinTokensRequest& request,
                      const Reply<v1::ListJoinTokensResponse>& reply) {
  const auto session = call.guard.sessions().find(request.session_id());
  if (!session && session.error().reason != Reason::kSessionEnded) return reply(session.error());
  v1::ListJoinTokensResponse response;
  for (const JoinToken& token : call.guard.tokens().of_session(request.session_id())) {
    *response.add_join_tokens() = to_message(token);
  }
  reply(std::move(response));
}

void revoke_join_token(const CallContext& call, const v1::RevokeJoinTokenRequest& request, const Reply<Empty>& reply) {
  if (request.session_id().empty()) return reply(Error{Reason::kInvalidArgument, "session_id is missing"});
  const Result<void> revoked = call.guard.tokens().revoke(request.session_id(), request.id());
  reply(revoked ? Result<Empty>(Empty{}) : revoked.error());
}

}  // namespace isqs
