#include "net/methods.hpp"

#include <map>

#include "session/sessions.hpp"

namespace isqs {
namespace {

template <class Request, class Response, class Begin>
Method typed(Begin begin) {
  const auto untyped = [begin](Sessions& sessions, const Method::Message& request, Method::Message& response,
                               Method::Done done) {
    Reply<Response> reply = [&response, done = std::move(done)](Result<Response> result) {
      if (!result) return done(result.error());
      static_cast<Response&>(response) = std::move(*result);
      done({});
    };
    return begin(sessions, static_cast<const Request&>(request), std::move(reply));
  };
  return {&Request::default_instance(), &Response::default_instance(), untyped};
}

template <class Request, class Response>
Method method(void (Sessions::*call)(const Request&, Reply<Response>)) {
  return typed<Request, Response>([call](Sessions& sessions, const Request& request, Reply<Response> reply) {
    (sessions.*call)(request, std::move(reply));
    return Job();
  });
}

template <class Request, class Response>
Method method(void (Session::*call)(const Request&, Reply<Response>)) {
  return typed<Request, Response>([call](Sessions& sessions, const Request& request, Reply<Response> reply) {
    if (const auto session = sessions.find(request.session_id())) {
      ((**session).*call)(request, std::move(reply));
    } else {
      reply(session.error());
    }
    return Job();
  });
}

/// One that may stay open for long, and so must hear that its client has gone.
template <class Request, class Response>
Method method(void (Session::*call)(Ticket, const Request&, Reply<Response>)) {
  return typed<Request, Response>([call](Sessions& sessions, const Request& request, Reply<Response> reply) -> Job {
    const auto session = sessions.find(request.session_id());
    if (!session) {
      reply(session.error());
      return {};
    }
    const Ticket ticket = (*session)->new_ticket();
    ((**session).*call)(ticket, request, std::move(reply));
    return [open = *session, ticket] { open->abandon(ticket); };
  });
}

Method act_or_ask() {
  Method either = method(&Session::act);
  either.begin = [act = either.begin, ask = method(&Session::ask).begin](
                     Sessions& sessions, const Method::Message& request, Method::Message& response, Method::Done done) {
    const bool asks = static_cast<const v1::ActRequest&>(request).has_cognitive();
    return (asks ? ask : act)(sessions, request, response, std::move(done));
  };
  return either;
}

}  // namespace

const Method* find_method(std::string_view name) {
  static const std::map<std::string_view, Method> kMethods = {
      {"ListScenarios", method(&Sessions::list_scenarios)},
      {"CheckSource", method(&Sessions::check_source)},
      {"CreateSession", method(&Sessions::create)},
      {"GetSession", method(&Sessions::get)},
      {"ListSessions", method(&Sessions::list)},
      {"ForkSession", method(&Sessions::fork)},
      {"EndSession", method(&Sessions::end)},
      {"DeleteSession", method(&Sessions::remove)},
      {"JoinSession", method(&Session::join)},
      {"LeaveSession", method(&Session::leave)},
      {"Act", act_or_ask()},
      {"GetAction", method(&Session::get_action)},
      {"WaitAction", method(&Session::wait_action)},
      {"CancelAction", method(&Session::cancel_action)},
      {"Advance", method(&Session::advance)},
      {"SetClock", method(&Session::set_clock)},
      {"Describe", method(&Session::describe)},
      {"GetSchematic", method(&Session::get_schematic)},
      {"CreateSnapshot", method(&Session::create_snapshot)},
      {"DeleteSnapshot", method(&Session::delete_snapshot)},
      {"ListSnapshots", method(&Session::list_snapshots)},
      {"Rewind", method(&Sessions::rewind)},
      {"ListEvents", method(&Sessions::list_events)},
      {"ListSamples", method(&Sessions::list_samples)},
      {"ListJournal", method(&Sessions::list_journal)},
      {"Review", method(&Sessions::review)},
      {"GetDebrief", method(&Sessions::debrief)},
  };
  const auto found = kMethods.find(name);
  return found != kMethods.end() ? &found->second : nullptr;
}

}  // namespace isqs
