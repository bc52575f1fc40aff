// Every road by which a client might learn what its role does not see.

#include "cli/exercise.hpp"
#include "fixture.hpp"

namespace isqs::test {
namespace {

struct Class : Fixture {
  client::Session instructor = isqs.create(from_text(kExercise), {.name = "ida"});
  client::Session trainee = isqs.join(instructor.id(), {.name = "tom", .role = "trainee"});
};

/// The message with which a call is refused.
std::string complaint(const std::function<void()>& call) {
  try {
    call();
  } catch (const client::Error& error) {
    return error.what();
  }
  FAIL("it was not refused");
  return {};
}

template <class Messages>
std::string all_text(const Messages& messages) {
  std::string text;
  for (const auto& message : messages) text += message.DebugString();
  return text;
}

v1::Frame since(client::Session& session, const v1::Frame& last, double duration) {
  v1::AdvanceRequest request;
  request.set_duration(duration);
  request.set_after_frame(last.number());
  return session.advance(request).frame();
}

TEST_CASE_FIXTURE(Class, "frames and descriptions hold only what the role sees") {
  const v1::Frame first = trainee.advance(0);
  CHECK(first.values().size() == 3);
  CHECK(first.values().at("heater.dial").number() == near(355));

  instructor.execute("connect low.out, capacitor.pin; add secret_spare: Cell; secret_probe()");
  const v1::Frame next = since(trainee, first, 4);
  REQUIRE(next.events_size() == 1);
  CHECK(next.events(0).name() == "red");
  CHECK(next.events(0).sequence() == 1);
  CHECK(next.number() == first.number() + 1);
  CHECK(next.actions().empty());
  CHECK(next.parts().empty());
  CHECK_FALSE(next.has_situation());

  const v1::Description description = trainee.describe();
  CHECK(description.actions_size() == 6);
  CHECK(description.roles(3).doc() == "Learns the job.");
  CHECK_FALSE(tells_secret(first.DebugString() + trainee.advance(0).DebugString() + description.DebugString()));

  const std::string whole = isqs.join(instructor.id(), {.role = "tutor"}).advance(0).DebugString();
  for (const char* name :
       {"secret_core", "secret_offset", "SecretWarm", "SecretScaling", "secretly_hot", "secret_spare"})
    CHECK_MESSAGE(contains(whole, name), name);
}

TEST_CASE_FIXTURE(Class, "a watcher is not woken by what it cannot see") {
  client::Watch watch = trainee.watch();
  REQUIRE(watch.next()->full());
  instructor.execute("heater.secret_lock := true");
  instructor.execute("heater.secret_lock := false");
  instructor.call("secret_probe");
  instructor.set("heater.powered", false);
  const v1::Frame frame = *watch.next();
  CHECK(frame.values().contains("heater.powered"));
  CHECK_FALSE(tells_secret(frame.DebugString()));
  CHECK(frame.actions().empty());
}

TEST_CASE_FIXTURE(Class, "no expression, condition, selection or statement reaches beyond the role") {
  const std::string hot = "heater.secret_core > 351 K";
  v1::ActRequest demonstrate;
  demonstrate.mutable_operational()->mutable_demonstrate();
  for (int road = 0; const auto& call : std::vector<std::function<void()>>{
                         [&] { trainee.sense("heater.secret_core"); },
                         [&] { trainee.sense("heater.secret_feedback"); },
                         [&] { trainee.when(hot); },
                         [&] { trainee.advance_until(hot, 9); },
                         [&] { trainee.hold("heater.powered", false, hot); },
                         [&] { trainee.execute("isolate(); wait until " + hot); },
                         [&] { trainee.set("heater.secret_offset", 0); },
                         [&] { trainee.call("secret_probe"); },
                         [&] { trainee.remove("low"); },
                         [&] { trainee.act(demonstrate); },
                     }) {
    CAPTURE(road++);
    CHECK(refusal(call) == "NOT_ALLOWED");
  }
  v1::WatchRequest selecting;
  selecting.mutable_selection()->add_paths("heater.secret_core");
  CHECK(refusal([&] { trainee.watch(selecting); }) == "UNKNOWN_NAME");
  CHECK(trainee.holds("heater.powered and time == 0"));
  CHECK(*trainee.advance_until("heater.dial > 357 K", 9) == near(2));
}

TEST_CASE_FIXTURE(Class, "errors tell a role nothing that it cannot see") {
  using Call = std::function<void(client::Session&)>;
  for (int road = 0; const Call& call : std::vector<Call>{
                         [](auto& session) { session.sense("heater.sekret_core"); },
                         [](auto& session) { session.set("heater.sekret_offset", 0); },
                         [](auto& session) { session.when("heater is Hot"); },
                         [](auto& session) { session.execute("sekret_probe()"); },
                         [](auto& session) { session.connect("low.out", "high.out"); },
                         [](auto& session) { session.call("touch"); },
                         [](auto& session) { session.advance(200); },
                     }) {
    CAPTURE(road++);
    CHECK_FALSE(tells_secret(complaint([&] { call(trainee); })));
    CHECK(tells_secret(complaint([&] { call(instructor); })));
  }
  CHECK(tells_secret(instructor.info().stopped().message()));
  CHECK(trainee.info().stopped().reason() == "INVARIANT_BROKEN");
  CHECK_FALSE(tells_secret(trainee.info().DebugString() + trainee.advance(0).DebugString()));
  CHECK_FALSE(tells_secret(trainee.fork().info().DebugString() + all_text(trainee.events())));
}

TEST_CASE_FIXTURE(Class, "the statements of others, and their answers, are not a role's to read or cancel") {
  v1::ActRequest probe;
  probe.set_request_id("once");
  probe.mutable_sensory()->add_expressions("heater.secret_core");
  instructor.act(probe);
  CHECK(refusal([&] { trainee.act(probe); }) == "INVALID_ARGUMENT");

  const v1::Action measured = instructor.call("secret_probe");
  CHECK(refusal([&] { trainee.action(measured.id()); }) == "ACTION_NOT_FOUND");
  CHECK(refusal([&] { trainee.action(measured.id() + 1); }) == "ACTION_NOT_FOUND");
  CHECK_FALSE(isqs.join(trainee.id(), {.role = "observer"}).action(measured.id() + 1).has_value());

  const v1::Action script = instructor.call("watch");
  CHECK(refusal([&] { trainee.wait(script); }) == "ACTION_NOT_FOUND");
  CHECK(refusal([&] { trainee.finish(script); }) == "ACTION_NOT_FOUND");
  CHECK(refusal([&] { trainee.cancel(script); }) == "ACTION_NOT_FOUND");
  CHECK(refusal([&] { trainee.cancel(trainee.action(script.id() + 1)); }) == "NOT_ALLOWED");
  CHECK(trainee.cancel(trainee.call("watch")).state() == v1::Action::CANCELLED);

  instructor.call("secret_sabotage");
  const std::string overheard = all_text(isqs.events(trainee.id(), 0, "operator"));
  CHECK(contains(overheard, "secret_probe"));
  CHECK_FALSE(contains(overheard, "secret_sabotage"));
}

TEST_CASE_FIXTURE(Class, "a fork, and a session made in a role, keep that role") {
  client::Session made = isqs.create(from_text(kExercise), {.role = "trainee"});
  client::Session fork = trainee.fork();
  for (client::Session* session : {&made, &fork}) {
    CHECK(session->participant().role() == "trainee");
    CHECK_FALSE(tells_secret(session->advance(4).DebugString()));
    CHECK(isqs.join(session->id()).participant().role() == "trainee");
    isqs.end(session->id());
    CHECK_FALSE(tells_secret(all_text(isqs.events(session->id())) + isqs.samples(session->id()).DebugString()));
    CHECK(tells_secret(all_text(isqs.events(session->id(), 0, "instructor"))));
  }
  CHECK(refusal([&] { isqs.create(from_text(kExercise), {.role = "wizard"}); }) == "UNKNOWN_NAME");
  CHECK(isqs.sessions().size() == 3);
}

TEST_CASE_FIXTURE(Class, "a stored trace and its export are the role's, and show no gaps") {
  const v1::Frame first = trainee.advance(0);
  instructor.execute("add spare: Heater; connect low.out, capacitor.pin");
  trainee.advance(2.5);
  CHECK(refusal([&] { trainee.call("sniff"); }) == "ACTION_FAILED");
  trainee.advance(2);
  trainee.call("isolate");
  const v1::Frame last = since(trainee, first, 0.5);

  const std::vector<v1::Event> events = trainee.events();
  CHECK(all_text(events) == all_text(last.events()));
  CHECK(matching(events, "failed", "sniff").at(0).detail() == "it is too hot to get near");
  CHECK(trainee.events(2).at(0).DebugString() == events.at(2).DebugString());

  const v1::ListSamplesResponse samples = trainee.samples({"heater.powered", "spare.dial"});
  std::vector<double> times;
  for (const v1::Sample& sample : samples.samples()) times.push_back(sample.time());
  CHECK(times == std::vector<double>{0, 0, 1, 2, 3, 4, 4.5, 4.5, 5});
  CHECK(refusal([&] { trainee.samples({"heater.secret_core"}); }) == "UNKNOWN_NAME");

  for (const char* what : {"values", "events"}) {
    const Process::Outcome seen = server.on_database({"export", trainee.id(), what, "--as", "trainee"});
    CHECK(contains(seen.output, "heater.dial"));
    CHECK_FALSE(contains(seen.output, "secret_core"));
    CHECK_FALSE(contains(seen.output, "heater.secret"));
    CHECK(contains(server.on_database({"export", trainee.id(), what}).output, "heater.secret_core"));
  }
  CHECK(server.on_database({"export", trainee.id(), "journal", "--as", "trainee"}).status == 2);
  check_replay(trainee.id());
}

TEST_CASE_FIXTURE(Class, "a finish ends an advance, and pauses real time") {
  trainee.execute("wait 2 s; uncover()");
  client::Session paced = trainee.fork();
  v1::AdvanceRequest request;
  request.set_duration(50);
  const v1::AdvanceResponse response = trainee.advance(request);
  CHECK(response.outcome() == v1::AdvanceResponse::FINISHED);
  CHECK(response.frame().time() == 2);
  const v1::Situation& situation = response.frame().situation();
  CHECK(situation.score() == -50);
  CHECK(situation.verdict().reason() == "the heater was live");
  CHECK_FALSE(situation.verdict().passed());
  CHECK(matching(trainee.events(), "score", "worked live").at(0).points() == -50);
  CHECK(trainee.advance(1).time() == 3);
  check_replay(trainee.id());

  client::Watch watch = paced.when("score < 0");
  paced.run_in_real_time(1000);
  watch.next_notice();
  CHECK(paced.info().clock().mode() == v1::Clock::PAUSED);
  CHECK(paced.info().time() == 2);
}

}  // namespace
}  // namespace isqs::test
