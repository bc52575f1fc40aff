// What a client with only gRPC and the generated code relies on.

#include <google/protobuf/unknown_field_set.h>

#include "wire.hpp"

namespace isqs::test {
namespace {

struct Interaction {
  Interaction(Stub& stub, const std::string& session) : stream(stub.Interact(&context)) {
    v1::InteractRequest request;
    request.mutable_open()->set_session_id(session);
    request.mutable_open()->set_name("dee");
    REQUIRE(ask(request).opened().name() == "dee");
  }

  v1::InteractResponse ask(const v1::InteractRequest& request) {
    REQUIRE(stream->Write(request));
    v1::InteractResponse response;
    while (stream->Read(&response) && response.has_frame()) frames.push_back(response.frame());
    return response;
  }

  v1::InteractResponse act(const std::string& statements) {
    v1::InteractRequest request;
    request.mutable_act()->set_statements(statements);
    return ask(request);
  }

  v1::InteractResponse watch(const std::string& path) {
    v1::InteractRequest request;
    request.mutable_watch()->mutable_selection()->add_paths(path);
    return ask(request);
  }

  /// Reads until some frame has had a value for that path.
  v1::Value value(const std::string& path) {
    for (v1::InteractResponse response;; frames.push_back(response.frame())) {
      for (const v1::Frame& frame : std::exchange(frames, {})) {
        if (frame.values().contains(path)) return frame.values().at(path);
      }
      REQUIRE(stream->Read(&response));
    }
  }

  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientReaderWriter<v1::InteractRequest, v1::InteractResponse>> stream;
  std::vector<v1::Frame> frames;
};

std::string field(const std::string& message, int number) {
  google::protobuf::UnknownFieldSet fields;
  REQUIRE(fields.ParseFromString(message));
  for (int index = 0; index < fields.field_count(); ++index) {
    if (fields.field(index).number() == number) return fields.field(index).length_delimited();
  }
  return {};
}

TEST_CASE_FIXTURE(Wire, "a failure has a canonical code, and its reason in an ErrorInfo and a trailer") {
  v1::DescribeRequest request;
  request.set_session_id("nonesuch");
  v1::Description response;
  grpc::ClientContext context;
  const grpc::Status status = stub.Describe(&context, request, &response);
  CHECK(status.error_code() == grpc::NOT_FOUND);
  CHECK(contains(status.error_message(), "nonesuch"));
  const auto trailer = context.GetServerTrailingMetadata().find("isqs-reason");
  REQUIRE((trailer != context.GetServerTrailingMetadata().end()));
  CHECK(std::string(trailer->second.begin(), trailer->second.end()) == "SESSION_NOT_FOUND");

  CHECK(status.error_details().starts_with("\x08\x05"));
  CHECK(field(status.error_details(), 2) == status.error_message());
  const std::string any = field(status.error_details(), 3);
  CHECK(field(any, 1) == "type.googleapis.com/google.rpc.ErrorInfo");
  CHECK(field(field(any, 2), 1) == "SESSION_NOT_FOUND");
  CHECK(field(field(any, 2), 2) == "isqs");

  call(&Stub::Describe, {}, grpc::INVALID_ARGUMENT);
}

TEST_CASE_FIXTURE(Wire, "the server answers for its health, and lists its service") {
  const std::string serving = "\x08\x01";
  CHECK(call_with_bytes("/grpc.health.v1.Health/Check", "\x0a\x11isqs.v1.Simulator") == serving);
  const std::string list_services = "\x3a\x01*";
  CHECK(contains(call_with_bytes("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", list_services),
                 "isqs.v1.Simulator"));
}

TEST_CASE_FIXTURE(Wire, "one stream acts, cancels and watches, and an error does not end it") {
  client::Session session = lab();
  Interaction dee(stub, session.id());
  CHECK(dee.watch("lamp").has_watching());
  CHECK_FALSE(dee.value("lamp").boolean());
  const v1::Action holding = dee.act("hold lamp = true until false").acted().action();
  CHECK(holding.runner() == "dee");
  CHECK(dee.value("lamp").boolean());

  CHECK(dee.act("nonesuch()").error().reason() == "UNKNOWN_NAME");
  CHECK(dee.watch("nonesuch").error().code() == grpc::NOT_FOUND);
  CHECK(dee.ask({}).error().reason() == "INVALID_ARGUMENT");
  v1::InteractRequest cancel;
  cancel.mutable_cancel()->set_action_id(holding.id());
  CHECK(dee.ask(cancel).cancelled().state() == v1::Action::CANCELLED);
  CHECK_FALSE(dee.value("lamp").boolean());

  CHECK(dee.watch("pushes").has_watching());
  CHECK(dee.value("pushes").number() == 0);
  dee.stream->WritesDone();
  session.set("pushes", 3);
  CHECK(dee.value("pushes").number() == 3);
  isqs.end(session.id());
  for (v1::InteractResponse rest; dee.stream->Read(&rest);) continue;
  CHECK(dee.stream->Finish().error_code() == grpc::FAILED_PRECONDITION);
}

TEST_CASE_FIXTURE(Wire, "what a stream holds is let go when it ends, and the journal knows") {
  client::Session car = isqs.create("ignition");
  Interaction dee(stub, car.id());
  const v1::Action cranking = dee.act("start_engine()").acted().action();
  car.advance(0.25);
  CHECK(car.read("key.position") == 2);
  SUBCASE("by breaking") { dee.context.TryCancel(); }
  SUBCASE("in good order") {
    dee.stream->WritesDone();
    CHECK(dee.stream->Finish().ok());
  }
  CHECK(car.wait(cranking).state() == v1::Action::CANCELLED);
  CHECK(car.read("key.position") == 1);
  car.advance(5);
  CHECK_FALSE(car.holds("engine is Running"));
  isqs.end(car.id());
  check_replay(car.id());
}

TEST_CASE_FIXTURE(Wire, "a stepper that falls silent loses its seat and its hold, and an anonymous action goes on") {
  client::Session session = lab();
  v1::Clock patient;
  patient.set_mode(v1::Clock::LOCKSTEP);
  patient.mutable_stepper_timeout()->set_seconds(3600);
  session.set_clock(patient);

  v1::ActRequest act;
  act.set_session_id(session.id());
  act.set_statements("hold basin.inflow = 100 L/s until false");
  CHECK(call(&Stub::Act, act).action().runner() == "anonymous");

  v1::JoinSessionRequest join;
  join.set_session_id(session.id());
  join.set_stepper(true);
  join.mutable_idle_timeout()->set_seconds(2);
  act.set_participant_id(call(&Stub::JoinSession, join).id());
  act.set_statements("hold lamp = true until false");
  const v1::Action holding = call(&Stub::Act, act).action();

  CHECK(session.advance(10).values().at("basin.level").number() == near(1.5));
  CHECK(session.action(holding.id()).state() == v1::Action::CANCELLED);
  CHECK(session.action(holding.id()).ended() == 0);
  call(&Stub::Act, act, grpc::NOT_FOUND);
}

TEST_CASE_FIXTURE(Wire, "pages of any size add up to the whole") {
  client::Session session = lab();
  for (int second = 0; second < 3; ++second) {
    for (int push = 0; push < 3; ++push) session.execute("pushes := pushes + 1; lamp := not lamp; emit pushed");
    session.advance(1);
    lab();
  }
  const auto check_pages = [&](auto method, auto request, auto items) {
    const auto whole = call(method, request);
    CHECK(whole.next_page_token().empty());
    CHECK(items(whole).size() > 3);
    std::string expected;
    for (const auto& item : items(whole)) expected += item.DebugString();
    for (const int size : {1, 2, 3}) {
      std::string joined;
      request.set_page_size(size);
      do {
        const auto page = call(method, request);
        CHECK(items(page).size() <= size);
        for (const auto& item : items(page)) joined += item.DebugString();
        request.set_page_token(page.next_page_token());
      } while (!request.page_token().empty());
      CHECK(joined == expected);
    }
    request.set_page_token("nonsense");
    call(method, request, grpc::INVALID_ARGUMENT);
    request.clear_page_token();
    request.set_page_size(-1);
    call(method, request, grpc::INVALID_ARGUMENT);
  };

  v1::ListEventsRequest events;
  events.set_session_id(session.id());
  check_pages(&Stub::ListEvents, events, [](const auto& page) { return page.events(); });
  v1::ListSamplesRequest samples;
  samples.set_session_id(session.id());
  check_pages(&Stub::ListSamples, samples, [](const auto& page) { return page.samples(); });
  check_pages(&Stub::ListSessions, v1::ListSessionsRequest{}, [](const auto& page) { return page.sessions(); });

  samples.set_start_time(1);
  samples.set_end_time(2);
  const v1::ListSamplesResponse stretch = call(&Stub::ListSamples, samples);
  CHECK(stretch.samples(0).time() == 1);
  CHECK(stretch.samples().rbegin()->time() == 2);
}

}  // namespace
}  // namespace isqs::test
