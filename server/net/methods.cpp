#include "net/methods.hpp"

#include <map>

#include "net/cluster.hpp"
#include "net/guard.hpp"
#include "net/token_calls.hpp"
#include "session/sessions.hpp"

namespace isqs {
namespace {

template <class Request, class Response, class Begin>
Method typed(Begin begin) {
  const auto untyped = [begin](const CallContext& call, const Method::Message& request, Method::Message& response,
                               Method::Done done) {
    Reply<Response> reply = [&response, done = std::move(done)](Result<Response> result) {
      if (!result) return done(result.error());
      static_cast<Response&>(response) = std::move(*result);
      done({});
    };
    return begin(call, static_cast<const Request&>(request), std::move(reply));
  };
  return {&Request::default_instance(), &Response::default_instance(), untyped};
}

/// `begin` gets the running session that the request names.
template <class Request, class Response, class Begin>
Method in_session(Begin begin) {
  return typed<Request, Response>(
      [begin](const CallContext& call, const Request& request, Reply<Response> reply) -> Job {
        const auto session = call.guard.sessions().find(request.session_id());
        if (session) return begin(call, *session, request, std::move(reply));
        reply(session.error());
        return {};
      });
}

/// Begins a call that may stay open for long, and so must hear that its client has gone.
template <class Request, class Response>
Job keep_open(const std::shared_ptr<Session>& session, void (Session::*begin)(Ticket, const Request&, Reply<Response>),
              const Request& request, Reply<Response> reply) {
  const Ticket ticket = session->new_ticket();
  ((*session).*begin)(ticket, request, std::move(reply));
  return [session, ticket] { session->abandon(ticket); };
}

template <class Request, class Response>
Method method(void (*begin)(const CallContext&, const Request&, const Reply<Response>&)) {
  return typed<Request, Response>(
      [begin](const CallContext& call, const Request& request, const Reply<Response>& reply) {
        begin(call, request, reply);
        return Job();
      });
}

template <class Request, class Response>
Method method(void (Sessions::*begin)(const Request&, Reply<Response>)) {
  return typed<Request, Response>([begin](const CallContext& call, const Request& request, Reply<Response> reply) {
    (call.guard.sessions().*begin)(request, std::move(reply));
    return Job();
  });
}

template <class Request, class Response>
Method method(void (Session::*begin)(const Request&, Reply<Response>)) {
  return in_session<Request, Response>([begin](const CallContext&, const std::shared_ptr<Session>& session,
                                               const Request& request, Reply<Response> reply) {
    ((*session).*begin)(request, std::move(reply));
    return Job();
  });
}

template <class Request, class Response>
Method method(void (Session::*begin)(Ticket, const Request&, Reply<Response>)) {
  return in_session<Request, Response>(
      [begin](const CallContext&, const std::shared_ptr<Session>& session, const Request& request,
              Reply<Response> reply) { return keep_open(session, begin, request, std::move(reply)); });
}

Method open_to(Audience audience, Method method) {
  method.audience = audience;
  return method;
}

/// Has a method take its share of the limit on sessions.
Method making_session(Method method) {
  method.begin = [begin = std::move(method.begin)](const CallContext& call, const Method::Message& request,
                                                   Method::Message& response, Method::Done done) -> Job {
    Result<Lease> room = call.guard.take_worlds(1);
    if (room) return begin(call, request, response, holding(std::move(*room), std::move(done)));
    done(room.error());
    return {};
  };
  return method;
}

void list_sessions(const CallContext& call, const v1::ListSessionsRequest& request,
                   const Reply<v1::ListSessionsResponse>& reply) {
  call.guard.cluster().list(request, reply);
}

void delete_session(const CallContext& call, const v1::DeleteSessionRequest& request, const Reply<Empty>& reply) {
  call.guard.sessions().remove(
      request, [&tokens = call.guard.tokens(), id = request.session_id(), reply](Result<Empty> removed) {
        if (removed) tokens.forget(id);
        reply(std::move(removed));
      });
}

Job join(const CallContext& call, const std::shared_ptr<Session>& session, const v1::JoinSessionRequest& request,
         Reply<v1::Participant> reply) {
  session->join(request, call.guard.admission(call.caller), std::move(reply));
  return {};
}

Job act_or_ask(const CallContext& call, const std::shared_ptr<Session>& session, const v1::ActRequest& request,
               Reply<v1::ActResponse> reply) {
  if (!request.has_cognitive()) {
    session->act(request, std::move(reply));
    return {};
  }
  v1::ActRequest question = request;
  Result<Lease> room = call.guard.take_question(request.session_id(), *question.mutable_cognitive());
  if (room) return keep_open(session, &Session::ask, question, holding(std::move(*room), std::move(reply)));
  reply(room.error());
  return {};
}

Job advance_or_await(const CallContext& call, const std::shared_ptr<Session>& session,
                     const v1::AdvanceRequest& request, Reply<v1::AdvanceResponse> reply) {
  const bool keeps_time = !call.caller.pass || call.caller.pass->token.keeps_time;
  return keep_open(session, keeps_time ? &Session::advance : &Session::await, request, std::move(reply));
}

std::map<std::string_view, Method> named(std::map<std::string_view, Method> methods) {
  for (auto& [path, method] : methods) method.name = path.substr(path.find('/') + 1);
  return methods;
}

}  // namespace

const Method* find_method(std::string_view name) {
  using enum Audience;
  // A method is closed to join tokens unless it says otherwise. One that is open must name its session in `session_id`,
  // and its role in `role` or `participant_id`.
  static const std::map<std::string_view, Method> kMethods = named({
      {"Simulator/ListScenarios", method(&Sessions::list_scenarios)},
      {"Simulator/CheckSource", method(&Sessions::check_source)},
      {"Simulator/CreateSession", making_session(method(&Sessions::create))},
      {"Simulator/GetSession", open_to(kGuests, method(&Sessions::get))},
      {"Simulator/ListSessions", method(list_sessions)},
      {"Simulator/ForkSession", making_session(method(&Sessions::fork))},
      {"Simulator/EndSession", open_to(kInstructors, method(&Sessions::end))},
      {"Simulator/DeleteSession", method(delete_session)},
      {"Simulator/JoinSession", open_to(kGuests, in_session<v1::JoinSessionRequest, v1::Participant>(join))},
      {"Simulator/LeaveSession", open_to(kGuests, method(&Session::leave))},
      {"Simulator/Act", open_to(kGuests, in_session<v1::ActRequest, v1::ActResponse>(act_or_ask))},
      {"Simulator/GetAction", open_to(kGuests, method(&Session::get_action))},
      {"Simulator/WaitAction", open_to(kGuests, method(&Session::wait_action))},
      {"Simulator/CancelAction", open_to(kGuests, method(&Session::cancel_action))},
      {"Simulator/Advance", open_to(kGuests, in_session<v1::AdvanceRequest, v1::AdvanceResponse>(advance_or_await))},
      {"Simulator/SetClock", open_to(kTimekeepers, method(&Session::set_clock))},
      {"Simulator/Describe", open_to(kGuests, method(&Session::describe))},
      {"Simulator/GetSchematic", open_to(kGuests, method(&Session::get_schematic))},
      {"Simulator/CreateSnapshot", open_to(kInstructors, method(&Session::create_snapshot))},
      {"Simulator/DeleteSnapshot", open_to(kInstructors, method(&Session::delete_snapshot))},
      {"Simulator/ListSnapshots", open_to(kInstructors, method(&Session::list_snapshots))},
      {"Simulator/Rewind", open_to(kInstructors, method(&Sessions::rewind))},
      {"Simulator/ListEvents", open_to(kGuests, method(&Sessions::list_events))},
      {"Simulator/ListSamples", open_to(kGuests, method(&Sessions::list_samples))},
      {"Simulator/ListJournal", open_to(kGuests, method(&Sessions::list_journal))},
      {"Simulator/Review", open_to(kGuests, method(&Sessions::review))},
      {"Simulator/GetDebrief", open_to(kGuests, method(&Sessions::debrief))},

      {"Tokens/GetAccess", open_to(kGuests, method(get_access))},
      {"Tokens/CreateJoinToken", method(create_join_token)},
      {"Tokens/ListJoinTokens", method(list_join_tokens)},
      {"Tokens/RevokeJoinToken", method(revoke_join_token)},
  });
  const auto found = kMethods.find(name);
  return found != kMethods.end() ? &found->second : nullptr;
}

}  // namespace isqs
