// What the instructor's station and the editor rely on.

#include <algorithm>
#include <cmath>
#include <csignal>
#include <tuple>

#include "wire.hpp"

namespace isqs::test {
namespace {

/// The basin's level rises by 0.05 m/s from 2 s, and by 0.1 m/s from 6 s. It is now 10 s.
struct Station : Wire {
  Station() {
    session.advance(2);
    session.set("basin.inflow", 0.1);
    session.advance(4);
    session.set("basin.inflow", 0.2);
    session.advance(4);
  }

  template <class Request>
  Request about_session() const {
    Request request;
    request.set_session_id(session.id());
    return request;
  }

  v1::RewindResponse rewind(double time, const std::string& branch = "", grpc::StatusCode expected = grpc::OK) {
    auto request = about_session<v1::RewindRequest>();
    request.set_time(time);
    request.set_branch_id(branch);
    return call(&Stub::Rewind, request, expected);
  }
  void return_to(const std::string& snapshot, grpc::StatusCode expected = grpc::OK) {
    auto request = about_session<v1::RewindRequest>();
    request.set_snapshot(snapshot);
    call(&Stub::Rewind, request, expected);
  }
  v1::SnapshotRequest named(const std::string& name) const {
    auto request = about_session<v1::SnapshotRequest>();
    request.set_name(name);
    return request;
  }
  v1::ListSnapshotsResponse snapshots() {
    return call(&Stub::ListSnapshots, about_session<v1::ListSnapshotsRequest>());
  }
  double level_at(double time, const std::string& id) {
    v1::ReviewRequest request;
    request.set_session_id(id);
    request.set_time(time);
    return call(&Stub::Review, request).frame().values().at("basin.level").number();
  }

  client::Session session = lab({.name = "ina"});
};

TEST_CASE_FIXTURE(Station, "a rewind goes on from the past, and keeps the branch that it leaves") {
  session.run_in_lockstep();
  const v1::Branch left = rewind(4).abandoned();
  CHECK(left.time() == 10);
  CHECK(session.info().clock().mode() == v1::Clock::PAUSED);
  CHECK(session.read("basin.level") == near(1.1));
  session.advance(6);
  CHECK(session.read("basin.level") == near(1.4));
  CHECK(session.samples({"basin.level"}).samples(0).time() == 0);

  CHECK(level_at(10, left.id()) == near(1.6));
  CHECK(snapshots().branches(0).rewound_to() == 4);
  check_replay(session.id());
  check_replay(left.id());
  CHECK(contains(server.on_database({"sessions"}).output, "branch of " + session.id()));

  rewind(8, left.id());
  CHECK(session.read("basin.level") == near(1.4));
  CHECK(session.read("basin.inflow") == 0.2);
  CHECK(isqs.sessions().size() == 3);
  isqs.erase(session.id());
  CHECK(isqs.sessions().empty());
}

TEST_CASE_FIXTURE(Station, "after a rewind the same statements give the same bits") {
  const double swing = session.read("swing");
  rewind(5.5);
  session.advance(0.5);
  session.set("basin.inflow", 0.2);
  session.advance(4);
  CHECK(session.read("swing") == swing);
}

TEST_CASE_FIXTURE(Station, "a rewind brings back running actions, and a world that had not yet stopped") {
  session.call("pour", {"basin", 4});
  session.set("fuse.rating", 20);
  CHECK(refusal([&] { session.advance(20); }) == "WORLD_STOPPED");
  rewind(11);
  CHECK(!session.info().has_stopped());
  CHECK(session.read("basin.inflow") == 0.1);
  session.advance(4);
  CHECK(session.read("basin.inflow") == 0.2);
  CHECK(matching(session.events(), "done", "pour").size() == 1);
}

TEST_CASE_FIXTURE(Station, "a watcher is given the rewound world whole") {
  const client::Session other = isqs.join(session.id(), {.role = "operator"});
  client::Watch watch = other.watch();
  const v1::Frame first = *watch.next();
  rewind(3);
  v1::Frame frame;
  while (frame.rewinds() == 0) frame = *watch.next();
  CHECK(frame.full());
  CHECK(frame.time() == 3);
  CHECK(frame.number() > first.number());
  CHECK(frame.values().at("basin.inflow").number() == 0.1);
  CHECK(!frame.values().contains("basin.level"));

  v1::WatchRequest resumed;
  resumed.set_after_frame(first.number());
  CHECK(other.watch(resumed).next()->full());
}

TEST_CASE_FIXTURE(Station, "a snapshot is a moment, also within an instant and in an abandoned branch") {
  call(&Stub::CreateSnapshot, named("dark'; --"));
  session.set("lamp", true);
  call(&Stub::CreateSnapshot, named("lit"));
  call(&Stub::CreateSnapshot, named("lit"), grpc::ALREADY_EXISTS);
  call(&Stub::CreateSnapshot, named(""), grpc::INVALID_ARGUMENT);
  return_to("dark'; --");
  CHECK(!session.holds("lamp"));
  CHECK(snapshots().snapshots(0).branch_id().empty());
  CHECK(snapshots().snapshots(1).branch_id() == snapshots().branches(0).id());

  rewind(0);
  return_to("lit");
  CHECK(session.holds("lamp and time == 10 s"));
  CHECK(snapshots().snapshots(1).branch_id().empty());
  call(&Stub::DeleteSnapshot, named("lit"));
  return_to("lit", grpc::NOT_FOUND);
}

TEST_CASE_FIXTURE(Station, "a rewind that is refused changes nothing") {
  rewind(10.5, "", grpc::OUT_OF_RANGE);
  rewind(-1, "", grpc::OUT_OF_RANGE);
  rewind(std::nan(""), "", grpc::OUT_OF_RANGE);
  rewind(0, lab().id(), grpc::NOT_FOUND);
  const client::Session other = isqs.join(session.id(), {.role = "operator"});
  auto request = about_session<v1::RewindRequest>();
  call(&Stub::Rewind, request, grpc::INVALID_ARGUMENT);
  request.set_time(1);
  request.set_participant_id(other.participant().id());
  call(&Stub::Rewind, request, grpc::PERMISSION_DENIED);
  CHECK(session.info().time() == 10);
  CHECK(snapshots().branches().empty());
}

TEST_CASE_FIXTURE(Station, "any time can be reviewed in any order, also after a rewind and a restart") {
  for (const double time : {9.0, 1.0, 6.0, 3.25, 3.5, 0.0, 10.0, 7.0}) {
    CHECK(level_at(time, session.id()) == near(1 + 0.05 * std::max(time - 2, 0.0) + 0.05 * std::max(time - 6, 0.0)));
  }
  rewind(5);
  session.advance(7);
  CHECK(level_at(9, session.id()) == near(1.35));

  const std::string id = session.id();
  session.leave();
  server.stop(SIGTERM);
  server.start();
  Stub again(channel_to(server.address()));
  v1::ReviewRequest request;
  request.set_session_id(id);
  request.set_time(1e9);
  request.set_role("observer");
  request.set_in_full(true);
  grpc::ClientContext context;
  v1::ReviewResponse response;
  REQUIRE(again.Review(&context, request, &response).ok());
  CHECK(response.end_time() == 12);
  CHECK(response.frame().values().at("basin.inflow").number() == 0.1);
  CHECK(!response.frame().values().contains("basin.level"));
  CHECK(response.description().role() == "observer");
  CHECK(response.schematic().figures_size() > 0);
}

TEST_CASE_FIXTURE(Station, "the journal is listed in pages, to those who see everything") {
  auto request = about_session<v1::ListJournalRequest>();
  request.set_page_size(1);
  request.set_page_token(call(&Stub::ListJournal, request).next_page_token());
  const v1::ListJournalResponse page = call(&Stub::ListJournal, request);
  CHECK(page.entries(0).time() == 6);
  CHECK(page.entries(0).runner() == "ina");
  CHECK(page.next_page_token().empty());
  request.set_role("operator");
  call(&Stub::ListJournal, request, grpc::PERMISSION_DENIED);
}

TEST_CASE_FIXTURE(Station, "watchers hear who comes and goes, and what is detached outlasts its sender") {
  client::Watch watch = session.watch();
  CHECK(watch.next()->attendance().attendees_size() == 1);
  client::Session other = isqs.join(session.id(), {.name = "abe", .role = "operator"});
  CHECK(watch.next()->attendance().attendees(0).role() == "operator");

  v1::ActRequest request;
  request.set_statements("wait 1 s; lamp := true");
  request.set_detached(true);
  CHECK(other.act(request).action().statements() == request.statements());
  other.execute("wait 1 s; ticking := true");
  other.leave();
  while (watch.next()->attendance().attendees_size() != 1) {
  }
  session.advance(2);
  CHECK(session.holds("lamp and not ticking"));
}

TEST_CASE_FIXTURE(Station, "a what-if gives the courses of both futures") {
  v1::CognitiveAction question;
  question.mutable_what_if()->add_alternatives("basin.inflow := 0");
  question.mutable_what_if()->set_duration(5);
  question.mutable_what_if()->add_traced("basin.level");
  const v1::WhatIfAnswer answer = session.ask(question).what_if();
  const v1::WhatIfAnswer::Trace& without = answer.traces(0);
  REQUIRE(without.times_size() > 100);
  CHECK(std::ranges::is_sorted(without.times()));
  CHECK(*without.times().rbegin() == 15);
  for (int i = 0; i < without.times_size(); i += 50) {
    CHECK(without.values(i) == near(1.6 + 0.1 * (without.times(i) - 10)));
    CHECK(answer.alternatives(0).traces(0).values(i) == near(1.6));
  }
  question.mutable_what_if()->add_traced("note");
  CHECK(refusal([&] { session.ask(question); }) == "INVALID_ARGUMENT");
}

TEST_CASE_FIXTURE(Wire, "a description says what each role may do, and what can be added") {
  const v1::Description description = isqs.create("pipeline").describe();
  const auto lists = [](const auto& words, const std::string& word) { return std::ranges::count(words, word) == 1; };
  const v1::RoleDefinition& operating = *std::ranges::find(description.roles(), "operator", &v1::RoleDefinition::name);
  CHECK(lists(operating.does(), "disconnect"));
  CHECK(!lists(operating.does(), "add"));
  CHECK(!lists(operating.asks(), "why"));
  CHECK(lists(description.roles(0).asks(), "what if"));

  client::Session session = isqs.create("pipeline");
  std::vector<std::string> types;
  for (const v1::PartType& type : description.part_types()) {
    types.push_back(type.name());
    if (std::ranges::any_of(type.parameters(), [](const auto& one) { return one.default_expression().empty(); }))
      continue;
    INFO(type.name());
    CHECK(refusal([&] { session.add("new_" + type.name(), type.name()); }) == "not refused");
  }
  CHECK(lists(types, "Cap"));
  CHECK(!lists(types, "ValveBody"));
}

TEST_CASE_FIXTURE(Wire, "an author is given each mistake at its place") {
  v1::Source source;
  source.mutable_main()->set_name("C:1:2.isq");
  source.mutable_main()->set_content(
      "scenario S {\n  var level = 1 m\n  der(level) = levle / 1 s\n  let é = 1 m + 2 s\n}\n");
  const v1::CheckSourceResponse response = call(&Stub::CheckSource, source);
  REQUIRE(response.mistakes_size() == 2);
  const v1::Mistake& first = response.mistakes(0);
  CHECK(first.file() == "C:1:2.isq");
  CHECK(std::tuple(first.line(), first.column(), first.length()) == std::tuple(3, 16, 5));
  CHECK(first.hint() == "Did you mean `level`?");
  CHECK(response.mistakes(1).line() == 4);

  source.mutable_main()->set_content("part P { }");
  CHECK(contains(call(&Stub::CheckSource, source).mistakes(0).message(), "no scenario"));
  const v1::ListScenariosResponse bundled = call(&Stub::ListScenarios, v1::ListScenariosRequest());
  for (const v1::Scenario& scenario : bundled.scenarios()) {
    source.mutable_main()->set_content(scenario.source());
    CHECK(call(&Stub::CheckSource, source).mistakes().empty());
  }
}

}  // namespace
}  // namespace isqs::test
