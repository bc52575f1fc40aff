// Questions on a server: both forms of the answer, and what they must leave alone.

#include <future>
#include <thread>

#include "fixture.hpp"

namespace isqs::test {
namespace {

using namespace std::chrono_literals;

/// Without this the lab stops after 1000 s.
constexpr const char* kStrongFuse = "fuse.rating := 1e12 s";

/// The lab's pendulum keeps the solver's steps short, so this would take days.
v1::CognitiveAction endless(std::chrono::milliseconds limit = 1h) {
  v1::CognitiveAction action;
  for (int i = 0; i < 3; ++i) action.mutable_what_if()->add_alternatives("pace := 2 m/s");
  action.mutable_what_if()->set_duration(1e10);
  action.mutable_time_limit()->set_seconds(limit.count() / 1000);
  action.mutable_time_limit()->set_nanos(static_cast<int>(limit.count() % 1000 * 1'000'000));
  return action;
}

std::future<std::string> keep_asking(client::Session& session, const std::stop_source& stop) {
  return std::async(std::launch::async, [&session, token = stop.get_token()] {
    try {
      return session.ask(endless(), token).text();
    } catch (const client::Error& error) {
      return error.code() == 1 ? std::string("cancelled") : error.reason();
    }
  });
}

bool has_runner(const v1::Cause& cause, const std::string& runner) {
  return cause.runner() == runner || std::any_of(cause.causes().begin(), cause.causes().end(),
                                                 [&](const v1::Cause& own) { return has_runner(own, runner); });
}

TEST_CASE_FIXTURE(Fixture, "two trainees change the seal by sending what their hints say") {
  client::Session instructor = isqs.create("pump_seal");
  client::Session ann = isqs.join(instructor.id(), {.name = "Ann", .role = "trainee"});
  client::Session bob = isqs.join(instructor.id(), {.name = "Bob", .role = "trainee"});
  v1::CognitiveAction action;
  action.mutable_hint();
  v1::HintAnswer hint = ann.ask(action).hint();
  CHECK(hint.goal().name() == "announced");
  int for_bob = 0;
  for (int step = 0; step < 60 && !hint.statement().empty(); ++step) {
    for_bob += hint.body() == "bob" ? 1 : 0;
    (hint.body() == "bob" ? bob : ann).execute(hint.statement());
    instructor.advance(5);
    hint = ann.ask(action).hint();
  }
  CHECK(hint.advice() == "The exercise is passed.");
  CHECK(hint.hazards().empty());
  CHECK(for_bob == 6);
}

TEST_CASE_FIXTURE(Fixture, "a question as text and as a message get one answer, in English and typed") {
  client::Session session = lab({.name = "ann"});
  session.set("basin.inflow", 0.1);
  session.advance(10);
  const auto both = [&](const std::string& text, const v1::CognitiveAction& action) {
    const v1::Answer answer = session.ask(action);
    CHECK(answer.text() == session.ask(text).text());
    CHECK(answer.time() == 10);
    return answer;
  };
  v1::CognitiveAction action;

  action.mutable_why()->set_subject("basin.level");
  action.mutable_why()->set_at(4);
  const v1::Cause effect = both("why basin.level at 4 s", action).why().effect();
  CHECK(effect.value().number() == near(1.2));
  CHECK(has_runner(effect, "ann"));

  action.mutable_state()->set_path("basin.level");
  action.mutable_state()->set_since(0);
  CHECK(both("state basin.level since 0", action).episodes().episodes(0).qualitative().above().name() == "full");

  action.mutable_next();
  CHECK(both("next", action).next().reached() == near(3.5 * 3.14159265, 1e-3));

  action.mutable_how_to()->set_goal("filled");
  CHECK(both("how to filled", action).how_to().verdict() == v1::HowToAnswer::FOUND);

  action.mutable_equations()->set_path("basin");
  action.mutable_equations()->set_in_full(true);
  const v1::EquationsAnswer equations = both("equations basin in full", action).equations();
  CHECK(equations.equations(0).text() == "area * der(level) = inflow");
  CHECK(equations.fragments(0).doc() == "The level rises by inflow / area.");

  action.mutable_diagnose()->add_readings("basin.level = 1.5 m");
  CHECK(both("diagnose { basin.level = 1.5 m }", action).diagnose().healthy());

  CHECK(refusal([&] { session.ask(v1::CognitiveAction()); }) == "INVALID_ARGUMENT");
  CHECK(refusal([&] { session.ask(endless(0s)); }) == "INVALID_ARGUMENT");
  CHECK(refusal([&] { session.what_if({"lamp := true"}, -1); }) != "not refused");
  CHECK(refusal([&] { session.ask("why basin.level at 11 s"); }) == "OUT_OF_RANGE");
}

TEST_CASE_FIXTURE(Fixture, "one call tries many alternatives, and answers each in its place") {
  client::Session session = lab();
  std::vector<std::string> alternatives;
  for (int litres = 1; litres <= 40; ++litres) {
    alternatives.push_back("basin.inflow := " + std::to_string(litres) + " L/s");
  }
  alternatives.emplace_back("basin.inflow := 5 V");
  const v1::WhatIfAnswer answer = session.what_if(alternatives, 10);
  REQUIRE(answer.alternatives_size() == 41);
  for (int i = 0; i < 40; ++i) {
    double level = 0;
    for (const auto& difference : answer.alternatives(i).differences()) {
      if (difference.path() == "basin.level") level = difference.value().number();
    }
    CHECK(level == near(1 + (i + 1) * 1e-3 * 10 / 2));
  }
  CHECK(answer.alternatives(40).failure().reason() == "INVALID_STATEMENT");
  CHECK(session.read("basin.inflow") == 0);
}

TEST_CASE_FIXTURE(Fixture, "a session goes on while it is asked, bit for bit as one that is not") {
  client::Session asked = lab();
  client::Session twin = lab();
  for (client::Session* session : {&asked, &twin}) session->execute(kStrongFuse);
  const std::stop_source stop;
  std::future<std::string> question = keep_asking(asked, stop);
  for (int round = 1; round <= 5; ++round) {
    for (client::Session* session : {&asked, &twin}) {
      session->execute("basin.inflow := random() * 100 L/s");
      session->advance(3);
    }
    for (const char* text :
         {"state since 0", "why basin.level", "next", "what if { pace := random() * 1 m/s } for 5 s"}) {
      asked.ask(text);
    }
    for (const char* path : {"basin.level", "swing", "pace"}) CHECK(asked.read(path) == twin.read(path));
  }
  CHECK(isqs.events(asked.id()).size() == isqs.events(twin.id()).size());

  client::Watch watch = asked.when("time >= 17 s");
  asked.run_in_real_time(10);
  CHECK(watch.next_notice().time() == near(17));
  CHECK(question.wait_for(0s) == std::future_status::timeout);
  stop.request_stop();
  CHECK(question.get() == "cancelled");
  isqs.end(asked.id());
  check_replay(asked.id());
}

TEST_CASE_FIXTURE(Fixture, "a question ends at its time limit, when it is cancelled, or with its session") {
  client::Session session = lab();
  session.execute(kStrongFuse);
  const v1::WhatIfAnswer cut_short = session.ask(endless(50ms)).what_if();
  CHECK_FALSE(cut_short.alternatives(0).complete());
  CHECK(cut_short.alternatives(0).reached() < 1e10);

  // More than the server works on at once, so that none could follow if these went on.
  const std::stop_source stop;
  std::vector<std::future<std::string>> questions(20);
  for (auto& question : questions) question = keep_asking(session, stop);
  std::this_thread::sleep_for(300ms);
  stop.request_stop();
  for (auto& question : questions) CHECK(question.get() == "cancelled");
  CHECK(session.ask("state basin").has_state());

  std::future<std::string> last = keep_asking(session, std::stop_source());
  std::this_thread::sleep_for(100ms);
  isqs.end(session.id());
  CHECK(last.get() == "SESSION_ENDED");
}

TEST_CASE_FIXTURE(Fixture, "frames carry qualitative values, and then only those that change") {
  client::Session session = lab();
  v1::AdvanceRequest request;
  request.set_duration(1);
  request.mutable_selection()->add_paths("basin");
  request.mutable_selection()->set_qualitative(true);
  const auto next = [&] {
    const v1::Frame frame = session.advance(request).frame();
    request.set_after_frame(frame.number());
    return frame.qualitative();
  };
  CHECK(next().at("basin.level").trend() == v1::QualitativeValue::STEADY);
  session.set("basin.inflow", 1.0);
  CHECK(next().at("basin.level").trend() == v1::QualitativeValue::RISING);
  CHECK(next().empty());
  request.set_duration(5);
  const auto past_full = next();
  CHECK(past_full.size() == 1);
  CHECK(past_full.at("basin.level").below().name() == "full");
  CHECK(session.advance(1).qualitative().empty());
}

}  // namespace
}  // namespace isqs::test
