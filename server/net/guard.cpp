#include "net/guard.hpp"

#include <fmt/format.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <cctype>

#include "net/secret.hpp"
#include "net/vitals.hpp"
#include "session/sessions.hpp"

namespace isqs {
namespace {

using Message = Method::Message;
using google::protobuf::FieldDescriptor;

/// What a question has unless it says otherwise.
constexpr double kUsualQuestionSeconds = 30;

Error past_limit(std::string_view what, std::string_view setting) {
  return {Reason::kLimitExceeded, fmt::format("{} (the server's --{})", what, setting)};
}

Error beyond_token(std::string_view what) { return {Reason::kNotAllowed, fmt::format("this join token {}", what)}; }

std::string_view bearer_of(std::string_view authorization) {
  constexpr std::string_view kScheme = "bearer ";
  const auto alike = [](unsigned char given, char wanted) { return std::tolower(given) == wanted; };
  if (!std::ranges::equal(authorization.substr(0, kScheme.size()), kScheme, alike)) return {};
  return authorization.substr(std::min(authorization.find_first_not_of(' ', kScheme.size()), authorization.size()));
}

Result<void> check_audience(const JoinToken& token, Audience audience) {
  switch (audience) {
    case Audience::kGuests:
      return {};
    case Audience::kTimekeepers:
      return token.keeps_time ? Result<void>{} : beyond_token("gives no say over the clock");
    case Audience::kInstructors:
      return token.instructs ? Result<void>{} : beyond_token("is not for a role that does everything");
    case Audience::kOwner:
      break;
  }
  return beyond_token("is for taking part in one session; this needs the server's token");
}

const FieldDescriptor* field_of(const Message& message, const char* name) {
  return message.GetDescriptor()->FindFieldByName(name);
}

/// Empty if the message has no such field.
std::string text_of(const Message& message, const char* name) {
  const FieldDescriptor* field = field_of(message, name);
  return field != nullptr ? message.GetReflection()->GetString(message, field) : "";
}

/// Gives the value to a field that is empty. It is false if the field has another.
bool fix(Message& message, const char* name, const std::string& value) {
  const FieldDescriptor* field = field_of(message, name);
  if (field == nullptr) return true;
  if (const std::string given = text_of(message, name); !given.empty()) return given == value;
  message.GetReflection()->SetString(&message, field, value);
  return true;
}

/// The error would otherwise repeat it, as the id of a session that there is not.
Result<void> check_session_id(const Message& request) {
  if (!is_join_token(text_of(request, "session_id"))) return {};
  return Error{Reason::kInvalidArgument, "a join token was given in place of a session's id"};
}

void hide_other_sessions(Message& response, const JoinToken& token) {
  auto* session = dynamic_cast<v1::Session*>(&response);
  if (session == nullptr) return;
  session->clear_parent_id();
  session->clear_branch_of();
  session->set_role(token.role);
}

}  // namespace

Guard::Guard(Sessions& sessions, Cluster& cluster, Vitals& vitals, Store store, std::string_view token,
             const ServerLimits& limits)
    : sessions_(sessions),
      cluster_(cluster),
      vitals_(vitals),
      token_hash_(token.empty() ? "" : hash_of(token)),
      limits_(limits),
      tokens_(std::move(store), [this](const JoinToken& withdrawn) {
        if (const auto session = sessions_.find(withdrawn.session)) (*session)->expel(withdrawn.id);
      }) {}

Result<Caller> Guard::identify(std::string_view authorization, std::string address) const {
  const std::string_view token = bearer_of(authorization);
  if (is_join_token(token)) {
    if (const auto pass = tokens_.find(token)) return Caller{pass, pass->token.id};
    vitals_.count_bad_token();
    return Error{Reason::kUnauthenticated, "the join token has expired, has been revoked, or is mistyped"};
  }
  if (!requires_token() || hash_of(token) == token_hash_) return Caller{nullptr, std::move(address)};
  if (!token.empty()) vitals_.count_bad_token();
  return Error{Reason::kUnauthenticated,
               token.empty() ? "this server needs a token" : "the token is not this server's"};
}

Job Guard::call(const Method& method, const Caller& caller, const Message& request, Message& response,
                Method::Done done) {
  const auto* act = dynamic_cast<const v1::ActRequest*>(&request);
  done = vitals_.timing(act != nullptr && act->has_cognitive() ? Vitals::kQuestion : method.name, std::move(done));
  const auto refuse = [&](const Error& why) {
    done(why);
    return Job();
  };
  if (auto counted = count(caller, request.ByteSizeLong()); !counted) return refuse(counted.error());
  Result<Lease> opened = open_call(caller, method.audience);
  if (!opened) return refuse(opened.error());
  if (auto sound = check_session_id(request); !sound) return refuse(sound.error());
  const std::unique_ptr<Message> confined(caller.pass ? request.New() : nullptr);
  if (confined) {
    confined->CopyFrom(request);
    if (auto within = confine(caller, *confined); !within) return refuse(within.error());
  }
  if (caller.pass) {
    done = [pass = caller.pass, &response, done = std::move(done)](const Result<void>& outcome) {
      hide_other_sessions(response, pass->token);
      done(outcome);
    };
  }
  return method.begin({*this, caller}, confined ? *confined : request, response,
                      holding(std::move(*opened), std::move(done)));
}

Result<Lease> Guard::open_call(const Caller& caller, Audience audience) {
  if (caller.pass) {
    if (auto allowed = check_audience(caller.pass->token, audience); !allowed) return allowed.error();
  }
  if (Lease lease = calls_.take(caller.name, 1, limits_.open_calls)) return lease;
  return past_limit(fmt::format("a client may have {} calls open at once", limits_.open_calls), "max-open-calls");
}

Result<void> Guard::count(const Caller& caller, std::size_t bytes) {
  if (caller.pass && caller.pass->withdrawal.stop_requested()) return token_withdrawn();
  if (std::cmp_greater(bytes, limits_.message_bytes)) return too_large();
  const int rate = caller.pass ? limits_.join_request_rate : limits_.request_rate;
  if (rate_.admits(caller.name, rate, wall_time())) return {};
  return past_limit(fmt::format("a client may make {} requests a second", rate),
                    caller.pass ? "max-join-request-rate" : "max-request-rate");
}

Result<void> Guard::confine(const Caller& caller, Message& request) {
  if (auto sound = check_session_id(request); !sound || !caller.pass) return sound;
  const JoinToken& token = caller.pass->token;
  if (!fix(request, "session_id", token.session)) return beyond_token("is for another session");
  if (!fix(request, "role", token.role)) return beyond_token(fmt::format("is for the role `{}`", token.role));
  if (!token.body.empty() && !fix(request, "body", token.body)) {
    return beyond_token(fmt::format("is for the body `{}`", token.body));
  }
  if (const FieldDescriptor* stepper = field_of(request, "stepper");
      stepper != nullptr && request.GetReflection()->GetBool(request, stepper)) {
    if (auto allowed = check_audience(token, Audience::kTimekeepers); !allowed) return allowed;
  }
  // With no participant, a call would have the session's own role.
  if (!fix(request, "participant_id", token.id) && !belongs_to(text_of(request, "participant_id"), token.id)) {
    return beyond_token("is not the one by which that participant joined");
  }
  if (text_of(request, "participant_id") == token.id) {
    if (const auto session = sessions_.find(token.session)) (*session)->welcome(token.id, token.role, token.body);
  }
  return {};
}

Admission Guard::admission(const Caller& caller) const {
  return {caller.pass ? caller.pass->token.id : "", limits_.participants};
}

Result<Lease> Guard::take_worlds(int count) {
  // The running ones are counted afterwards, so that one which starts to run meanwhile is not missed.
  Lease lease = worlds_.take("", count, limits_.sessions);
  if (lease && worlds_.take("", 0, limits_.sessions - sessions_.census().running)) return lease;
  return past_limit(fmt::format("at most {} sessions and worlds of environments may run at once", limits_.sessions),
                    "max-sessions");
}

Result<Lease> Guard::take_watcher(const std::string& session) {
  if (Lease lease = watchers_.take(session, 1, limits_.watchers)) return lease;
  return past_limit(fmt::format("a session may have {} watchers", limits_.watchers), "max-watchers");
}

Result<void> Guard::check_conditions(const v1::WatchRequest& request) const {
  if (request.conditions_size() <= limits_.conditions) return {};
  return past_limit(fmt::format("a watch may register {} conditions", limits_.conditions), "max-conditions");
}

Result<Lease> Guard::take_question(const std::string& session, v1::CognitiveAction& question) {
  const double longest = limits_.question_seconds;
  if (static_cast<double>(question.time_limit().seconds()) + question.time_limit().nanos() / 1e9 > longest) {
    return past_limit(fmt::format("a question's time_limit may be {} s", longest), "max-question-time");
  }
  if (!question.has_time_limit() && longest < kUsualQuestionSeconds) {
    *question.mutable_time_limit() = google::protobuf::util::TimeUtil::NanosecondsToDuration(longest * 1e9);
  }
  if (std::cmp_greater(question.memory_limit(), limits_.question_bytes)) {
    return past_limit(fmt::format("a question's memory_limit may be {} bytes", limits_.question_bytes),
                      "max-question-memory");
  }
  if (question.memory_limit() == 0) question.set_memory_limit(limits_.question_bytes);
  if (Lease lease = questions_.take(session, 1, limits_.questions)) return lease;
  return past_limit(fmt::format("a session may have {} questions open at once", limits_.questions), "max-questions");
}

Error Guard::too_large() const {
  return past_limit(fmt::format("a request may have {} bytes", limits_.message_bytes), "max-message-size");
}

}  // namespace isqs
