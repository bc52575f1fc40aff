#include "cli/token.hpp"

#include <fmt/format.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>

#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "cli/remote_calls.hpp"
#include "formats/json.hpp"

namespace isqs {
namespace {

std::string to_the_second(google::protobuf::Timestamp time) {
  time.clear_nanos();
  return google::protobuf::util::TimeUtil::ToString(time);
}

/// The token is in the fragment, which a browser never sends, and so no log can hold.
std::string link_to(std::string viewer, const v1::JoinToken& token) {
  if (!viewer.ends_with('/')) viewer += '/';
  return fmt::format("{}#/s/{}?token={}", viewer, token.session_id(), token.token());
}

std::vector<JsonField> fields_of(const v1::JoinToken& token) {
  std::vector<JsonField> fields = {{"id", token.id()},
                                   {"session", token.session_id()},
                                   {"role", token.role()},
                                   {"body", token.body()},
                                   {"label", token.label()},
                                   {"keeps_time", token.keeps_time()},
                                   {"created", to_the_second(token.create_time())}};
  if (token.has_expire_time()) fields.push_back({"expires", to_the_second(token.expire_time())});
  return fields;
}

std::string line_of(const v1::JoinToken& token) {
  return fmt::format("{}  {}{}{}  {}{}\n", token.id(), token.role(), token.body().empty() ? "" : " as " + token.body(),
                     token.keeps_time() ? ", keeps time" : "",
                     token.has_expire_time() ? "until " + to_the_second(token.expire_time()) : "never expires",
                     token.label().empty() ? "" : "  " + token.label());
}

template <class Call>
int print_outcome(const Remote& remote, Call call) {
  const Result<std::string> text = attempt<std::string>([&] { return call(client_of(remote)); });
  return text ? print(*text) : refuse(text.error());
}

}  // namespace

int create_token(const Remote& remote, const TokenOptions& options) {
  client::JoinTokenOptions terms{.body = options.body, .label = options.label, .keeps_time = options.keeps_time};
  // The server refuses a time of this size, which is within the type's range.
  constexpr double kTooLong = 1e10;
  if (options.lifetime) {
    terms.lifetime = std::chrono::ceil<std::chrono::milliseconds>(
        std::chrono::duration<double>(std::clamp(*options.lifetime, -kTooLong, kTooLong)));
  }
  return print_outcome(remote, [&](const client::Client& server) {
    const v1::JoinToken made = server.create_join_token(options.session, options.role, terms);
    if (!options.json) return (options.viewer.empty() ? made.token() : link_to(options.viewer, made)) + "\n";
    std::vector<JsonField> fields = fields_of(made);
    fields.push_back({"token", made.token()});
    if (!options.viewer.empty()) fields.push_back({"link", link_to(options.viewer, made)});
    return json_line(fields);
  });
}

int list_tokens(const Remote& remote, const TokenOptions& options) {
  return print_outcome(remote, [&](const client::Client& server) {
    std::string text;
    for (const v1::JoinToken& token : server.join_tokens(options.session)) {
      text += options.json ? json_line(fields_of(token)) : line_of(token);
    }
    return text;
  });
}

int revoke_token(const Remote& remote, const TokenOptions& options) {
  return print_outcome(remote, [&](const client::Client& server) {
    server.revoke_join_token(options.session, options.id);
    return std::string();
  });
}

}  // namespace isqs
