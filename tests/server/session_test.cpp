// Actions, frames, clocks and forks, through the SDK.

#include <cmath>
#include <future>
#include <limits>
#include <numbers>

#include "fixture.hpp"

namespace isqs::test {
namespace {

using client::Value;
using namespace std::chrono_literals;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

v1::WatchRequest watching(const std::vector<std::string>& paths, std::uint64_t after_frame = 0) {
  v1::WatchRequest request;
  request.mutable_selection()->mutable_paths()->Add(paths.begin(), paths.end());
  request.set_after_frame(after_frame);
  return request;
}

v1::AdvanceRequest to_time(double time) {
  v1::AdvanceRequest request;
  request.set_time(time);
  return request;
}

/// Asks for a time that the clock should not let it have.
bool is_kept_waiting(client::Session& session, double time) {
  return contains(refusal([&] { session.advance(to_time(time), 100ms); }), "Deadline Exceeded");
}

TEST_CASE_FIXTURE(Fixture, "typed values are SI, and arrive exactly") {
  client::Session session = lab();
  for (const double pressure : {0.1 + 0.2, 1e-300, -2.5e22, 303975.00000000006}) {
    session.set("pressure", pressure);
    CHECK(session.read("pressure") == pressure);
  }
  CHECK(session.sense("pressure").shown() == "3.03975 bar");

  const std::string note = "say \"hi\"\\\n\"; remove load // ü";
  session.set("note", Value::text(note));
  session.set("manner", "quickly");
  session.set("lamp", true);
  session.set("aim", Value::vector({1.5, -2}));
  CHECK(session.sense("note").value().text() == note);
  CHECK(session.sense("manner").value().name() == "quickly");
  CHECK(session.holds("lamp and present(load)"));
  CHECK(session.sense("aim").value().vector().elements(1) == -2);

  session.add("spare[2]", "Load", {{"resistance", 4}});
  session.connect("high.out", "spare[2].pin");
  CHECK(session.read("spare[2].pin.i") == near(3));
  session.disconnect("spare[2]");
  CHECK(session.holds("loose(high.out)"));
  session.reconnect("spare[2]");
  CHECK(session.read("high.out.i") == near(-3));
  isqs.end(session.id());
  check_replay(session.id());
}

TEST_CASE_FIXTURE(Fixture, "continuous actions take their time, and return their values") {
  client::Session session = lab({.name = "ann"});
  const v1::Action poured = session.finish(session.call("pour", {"basin", 10}));
  CHECK(poured.runner() == "ann");
  CHECK(poured.ended() == near(10));
  CHECK(poured.value().number() == near(1.5));
  CHECK(poured.shown() == "1.5 m");

  session.finish(session.ramp("basin.inflow", 0.2, 10));
  CHECK(session.read("basin.level") == near(2));
  session.finish(session.hold("basin.inflow", 0.5, "basin.level >= 4 m // over the top"));
  CHECK(session.read("time") == near(28));
  CHECK(session.read("basin.inflow") == near(0.2));

  CHECK(refusal([&] { session.finish(session.execute("wait until false within 1 s")); }) == "TIMED_OUT");
  CHECK(refusal([&] { session.action(999); }) == "ACTION_NOT_FOUND");

  CHECK(matching(isqs.events(session.id()), "emit", "shown").empty());
  v1::ActRequest demonstrate;
  demonstrate.mutable_operational()->mutable_demonstrate();
  session.finish(session.act(demonstrate).action());
  CHECK(matching(isqs.events(session.id()), "emit", "shown").at(0).time() == near(30));
}

TEST_CASE_FIXTURE(Fixture, "a world describes itself, and says what state it is in") {
  client::Session session = lab();
  const v1::Description description = session.describe();
  const auto named = [](const auto& items, const auto& name_of, const std::string& name) {
    const auto found = std::ranges::find(items, name, name_of);
    REQUIRE(found != items.end());
    return *found;
  };
  const v1::Part basin = named(description.parts(), &v1::Part::path, "basin");
  CHECK(basin.types(0) == "Basin");
  CHECK(basin.label() == "basin");
  const v1::Variable inflow = named(basin.variables(), &v1::Variable::path, "basin.inflow");
  CHECK(inflow.kind() == v1::Variable::INPUT);
  CHECK(inflow.type().unit().symbol() == "L/s");
  CHECK(inflow.type().unit().factor() == near(1e-3));
  CHECK(inflow.high() == near(1));
  CHECK(named(basin.variables(), &v1::Variable::path, "basin.level").state());
  CHECK(named(description.parts(), &v1::Part::path, "load").ports(0).connector() == "Pin");
  const v1::ActionDefinition pour = named(description.actions(), &v1::ActionDefinition::name, "pour");
  CHECK(pour.phrases(0) == "pour into {into}");
  CHECK(pour.parameters(0).type().name() == "Basin");
  CHECK(pour.parameters(1).default_expression() == "2 s");
  CHECK(pour.parameters(1).high() == 60);

  session.set("basin.inflow", 0.1);
  const v1::Answer answer = session.ask("state basin");
  CHECK(contains(answer.text(), "rising"));
  const auto level = named(answer.state().parts(0).variables(), &v1::StateAnswer::Variable::path, "basin.level");
  CHECK(level.qualitative().trend() == v1::QualitativeValue::RISING);
  CHECK(level.qualitative().above().name() == "full");
}

TEST_CASE_FIXTURE(Fixture, "a retry gets the first answer, and does nothing") {
  client::Session session = lab();
  v1::ActRequest push;
  push.set_request_id("push");
  push.set_statements("pushes := pushes + 1; wait 1 s");
  const v1::ActResponse first = session.act(push);
  session.advance(5);
  CHECK(session.act(push).DebugString() == first.DebugString());
  CHECK(isqs.join(session.id()).act(push).DebugString() == first.DebugString());
  CHECK(session.read("pushes") == 1);
  push.set_statements("pushes := 7");
  CHECK(refusal([&] { session.act(push); }) == "INVALID_ARGUMENT");

  push.set_request_id("refused");
  push.set_statements("pushes := pushes + 1; assert lamp");
  CHECK(refusal([&] { session.act(push); }) == "ACTION_FAILED");
  session.set("lamp", true);
  CHECK(refusal([&] { session.act(push); }) == "ACTION_FAILED");
  CHECK(session.read("pushes") == 2);
}

TEST_CASE_FIXTURE(Fixture, "a watcher gets a full frame, and then only what has changed") {
  client::Session session = lab();
  client::Watch watch = session.watch();
  const v1::Frame full = *watch.next();
  CHECK(full.full());
  CHECK(full.values().at("load.pin.i").number() == near(0.5));
  CHECK_FALSE(full.situation().goals(0).met());

  session.set("lamp", true);
  const v1::Frame change = *watch.next();
  CHECK_FALSE(change.full());
  CHECK(change.number() > full.number());
  CHECK(change.values_size() == 1);
  CHECK(change.values().at("lamp").boolean());
  CHECK(change.parts().empty());
  CHECK_FALSE(change.has_situation());

  session.disconnect("load");
  const v1::Frame edit = *watch.next();
  CHECK(matching(edit.events(), "structure", "disconnect").size() == 1);
  REQUIRE(edit.parts_size() == 2);
  CHECK(edit.parts(0).path() == "load");
  CHECK(edit.parts(0).ports(0).connected_to().empty());

  session.remove("load");
  session.add("load", "Basin");
  while (!watch.values().contains("load.level")) REQUIRE(watch.next());
  CHECK_FALSE(watch.values().contains("load.resistance"));

  isqs.end(session.id());
  CHECK_FALSE(watch.next());
}

TEST_CASE_FIXTURE(Fixture, "a watcher resumes where it left off, or gets a full frame if that is too long ago") {
  client::Session session = lab();
  const v1::Frame last = *session.watch(watching({"basin"})).next();
  CHECK(last.values_size() == 3);
  const v1::Action pouring = session.call("pour", {"basin", 50});
  session.advance(60);

  const v1::Frame resumed = *session.watch(watching({"basin"}, last.number())).next();
  CHECK_FALSE(resumed.full());
  CHECK(resumed.values().at("basin.level").number() == near(3.5));
  CHECK_FALSE(resumed.values().contains("basin.area"));
  CHECK(resumed.events(0).sequence() == last.last_event_sequence() + 1);
  CHECK(matching(resumed.events(), "goal", "filled").at(0).time() == near(40));
  CHECK(resumed.situation().goals(0).met());
  CHECK(resumed.actions(0).id() == pouring.id());
  CHECK(resumed.actions(0).state() == v1::Action::DONE);

  session.set("ticking", true);
  session.advance(5);
  const v1::Frame late = *session.watch(watching({"basin"}, resumed.number())).next();
  CHECK(late.full());
  CHECK(late.values_size() == 3);
  const auto missed = isqs.events(session.id(), resumed.last_event_sequence());
  CHECK(missed.size() >= 4999);
  CHECK(missed.back().sequence() == late.last_event_sequence());
}

TEST_CASE_FIXTURE(Fixture, "a watcher that does not read holds nothing up, and then catches up in few frames") {
  client::Session session = lab();
  client::Watch stalled = session.watch();
  constexpr int kChanges = 200;
  for (int change = 0; change < kChanges; ++change) {
    session.set("note", Value::text(std::string(100'000, static_cast<char>('a' + change % 26))));
  }
  session.set("lamp", true);

  int frames = 0;
  while (stalled.next() && !stalled.values().at("lamp").boolean()) ++frames;
  CHECK(frames < kChanges);
  CHECK(stalled.values().at("note").text().front() == 'a' + (kChanges - 1) % 26);
}

TEST_CASE_FIXTURE(Fixture, "a registered condition is located each time that it becomes true, and changes nothing") {
  client::Session watched = lab();
  client::Session alone = lab();
  v1::WatchRequest request;
  request.add_conditions()->set_expression("swing > 0.5 m");
  request.mutable_conditions(0)->set_name("high");
  client::Watch watch = watched.watch(request);
  watched.advance(15);
  alone.advance(15);
  for (int turn = 0; turn < 3; ++turn) {
    const v1::Notice notice = watch.next_notice();
    CHECK(notice.name() == "high");
    CHECK(notice.time() == near(std::numbers::pi * (1.0 / 6 + 2 * turn), 1e-4));
  }
  CHECK(watched.read("swing") == alone.read("swing"));

  CHECK(watched.when("time > 1 s").next_notice().time() == 15);
  client::Watch lit = watched.when("lamp");
  watched.set("lamp", true);
  watched.set("lamp", false);
  CHECK(lit.next_notice().time() == 15);
}

TEST_CASE_FIXTURE(Fixture, "an advance stops at the first time that its condition holds") {
  client::Session session = lab();
  session.set("basin.inflow", 0.1);
  CHECK_FALSE(session.advance_until("basin.level >= 2 m", 5));
  CHECK(session.advance_until("basin.level >= 2 m", 100).value() == near(20));
  CHECK(session.read("basin.level") == near(2));
  CHECK(session.advance_until("basin.level > 1 m", 100) == session.read("time"));
  CHECK(session.advance(to_time(3)).frame().time() == near(20));
}

TEST_CASE_FIXTURE(Fixture, "real time passes by itself, and gives the same bits as any other clock") {
  client::Session paced = lab();
  client::Session stepped = lab();
  client::Watch later = paced.when("time >= 20 s");
  paced.run_in_real_time(200);
  CHECK(later.next_notice().time() == near(20));
  paced.pause();
  const double time = paced.read("time");
  CHECK(time >= 20);
  stepped.advance(to_time(time));
  CHECK(paced.read("time") == time);
  CHECK(paced.read("swing") == stepped.read("swing"));

  paced.run_in_real_time(1e-3);
  CHECK(is_kept_waiting(paced, time + 100));
}

TEST_CASE_FIXTURE(Fixture, "in lockstep, time moves when every stepper has asked") {
  client::Session ann = lab({.stepper = true});
  client::Session bob = isqs.join(ann.id(), {.stepper = true});
  CHECK(is_kept_waiting(ann, 1));
  v1::Clock patient;
  patient.set_mode(v1::Clock::LOCKSTEP);
  patient.mutable_stepper_timeout()->set_seconds(3600);
  ann.set_clock(patient);
  CHECK(is_kept_waiting(ann, 1));
  CHECK(ann.read("time") == 0);

  auto long_step = std::async(std::launch::async, [&] { return ann.advance(to_time(3)); });
  for (const double time : {1, 2, 3}) CHECK(bob.advance(to_time(time)).frame().time() == time);
  CHECK(long_step.get().frame().time() == 3);

  SUBCASE("one that leaves is not waited for") { bob.leave(); }
  SUBCASE("one that is late is passed over") {
    patient.mutable_stepper_timeout()->set_seconds(0);
    patient.mutable_stepper_timeout()->set_nanos(50'000'000);
    ann.set_clock(patient);
  }
  CHECK(ann.advance(1).time() == 4);
}

TEST_CASE_FIXTURE(Fixture, "a fork goes on as its original would, goes its own way, and replays") {
  client::Session original = lab();
  const v1::Action pouring = original.call("pour", {"basin", 20});
  original.advance(3.3);
  client::Session twin = original.fork();
  client::Session other = original.fork();
  CHECK(twin.info().parent_id() == original.id());
  CHECK(twin.info().forked_at() == 3.3);
  other.cancel(pouring);
  client::Session grandchild = other.fork();
  grandchild.set("basin.inflow", 0.2);

  for (client::Session* session : {&original, &twin, &other, &grandchild}) session->advance(to_time(30));
  CHECK(twin.read("swing") == original.read("swing"));
  CHECK(twin.action(pouring.id()).value().number() == near(2));
  CHECK(other.read("basin.level") == near(1.165));
  CHECK(grandchild.read("basin.level") == near(3.835));

  isqs.erase(original.id());
  CHECK(refusal([&] { original.info(); }) == "SESSION_NOT_FOUND");
  CHECK(refusal([&] { isqs.events(original.id()); }) == "SESSION_NOT_FOUND");
  for (const client::Session* session : {&twin, &other, &grandchild}) {
    isqs.end(session->id());
    check_replay(session->id());
  }
}

TEST_CASE_FIXTURE(Fixture, "a world that has stopped stays readable, and goes on once it is repaired") {
  client::Session session = lab();
  session.execute("basin.inflow := 100 L/s; fuse.rating := 4 s");
  client::Watch watch = session.watch();
  CHECK(refusal([&] { session.advance(10); }) == "WORLD_STOPPED");
  CHECK(session.info().stopped().reason() == "INVARIANT_BROKEN");
  while (!watch.next().value().has_stopped()) continue;
  CHECK(session.read("basin.level") == near(1.2));
  CHECK(refusal([&] { session.advance(1); }) == "WORLD_STOPPED");

  session.set("fuse.rating", 100);
  CHECK_FALSE(session.info().has_stopped());
  CHECK(session.advance(to_time(10)).frame().values().at("basin.level").number() == near(1.5));
  isqs.end(session.id());
  check_replay(session.id());
}

TEST_CASE_FIXTURE(Fixture, "a world with endless work to do holds up neither its clients nor another session") {
  client::Session busy = lab();
  busy.set("ticking", true);
  busy.set("fuse.rating", 1e12);
  busy.run_in_real_time(1e9);
  CHECK(lab().advance(10).time() == 10);
  busy.pause();
  CHECK(busy.read("time") > 0);
}

TEST_CASE_FIXTURE(Fixture, "a bad request is refused with its reason, and changes nothing") {
  client::Session session = lab();
  client::Session bystander = lab();
  session.advance(1);
  const v1::Frame before = session.advance(0);
  const auto statements = [&](const char* text) { return refusal([&] { session.execute(text); }); };
  const auto setting = [&](const char* path, const Value& to) { return refusal([&] { session.set(path, to); }); };

  CHECK(statements("lamp := := true") == "INVALID_STATEMENT");
  CHECK(statements("lamp := true; nonesuch := 1") == "UNKNOWN_NAME");
  CHECK(statements("basin.inflow := 1 kg") == "INVALID_STATEMENT");
  CHECK(setting("nonesuch", 1) == "UNKNOWN_NAME");
  CHECK(setting("basin.inflow", 2) == "OUT_OF_RANGE");
  CHECK(setting("basin.inflow", true) == "INVALID_STATEMENT");
  CHECK(setting("load.pin.i", 1) == "NOT_ASSIGNABLE");
  CHECK(setting("pressure", kNan) == "OUT_OF_RANGE");
  CHECK(setting("aim", Value::vector({0, kInfinity})) == "OUT_OF_RANGE");
  CHECK(setting("pressure", v1::Value{}) == "INVALID_ARGUMENT");
  CHECK(refusal([&] { session.ramp("pressure", 1, kNan); }) == "OUT_OF_RANGE");
  CHECK(refusal([&] { session.ramp("pressure", 1, -1); }) == "OUT_OF_RANGE");
  CHECK(refusal([&] { session.call("nonesuch"); }) == "UNKNOWN_NAME");
  CHECK(refusal([&] { session.connect("load.pin", "anchor.end"); }) == "IMPOSSIBLE_CONNECTION");
  CHECK(refusal([&] { session.connect("low.out", "high.out"); }) == "CONTRADICTION");
  CHECK(refusal([&] { session.add("load", "Load"); }) == "NAME_TAKEN");
  CHECK(refusal([&] { session.act({}); }) == "INVALID_ARGUMENT");
  CHECK(refusal([&] { session.read("nonesuch"); }) == "UNKNOWN_NAME");
  CHECK(refusal([&] { session.ask("state nonesuch"); }) == "UNKNOWN_NAME");
  CHECK(refusal([&] { session.ask("what gives"); }) == "INVALID_ARGUMENT");
  CHECK(refusal([&] { session.when("basin.level"); }) == "INVALID_STATEMENT");
  CHECK(refusal([&] { session.watch(watching({"basi"})); }) == "UNKNOWN_NAME");
  CHECK(refusal([&] { isqs.join(session.id(), {.role = "wizard"}); }) == "UNKNOWN_NAME");
  CHECK(refusal([&] { isqs.join(session.id(), {.name = "two\nlines"}); }) == "INVALID_ARGUMENT");
  CHECK(refusal([&] { isqs.join("nonesuch"); }) == "SESSION_NOT_FOUND");
  CHECK(refusal([&] { isqs.erase("nonesuch"); }) == "SESSION_NOT_FOUND");
  for (const double bad : {kNan, kInfinity, -1.0}) {
    CHECK(refusal([&] { session.advance(bad); }) == "INVALID_ARGUMENT");
    CHECK(refusal([&] { session.run_in_real_time(bad); }) == "INVALID_ARGUMENT");
  }

  // A field of a typed action is never more than the one thing that it stands for.
  CHECK(setting("remove load; pushes", 1) == "INVALID_ARGUMENT");
  CHECK(setting("manner", "quickly; remove load") == "INVALID_ARGUMENT");
  CHECK(refusal([&] { session.disconnect("load\nremove load"); }) == "INVALID_ARGUMENT");
  CHECK(refusal([&] { session.add("x", "Load\u2028remove\u00a0load"); }) == "INVALID_ARGUMENT");
  CHECK(refusal([&] { session.hold("lamp", true, "true); remove load; assert (true"); }) == "INVALID_STATEMENT");

  const v1::Frame after = session.advance(0);
  CHECK(after.time() == 1);
  CHECK(after.clock().mode() == v1::Clock::PAUSED);
  CHECK(after.last_event_sequence() == before.last_event_sequence());
  REQUIRE(after.values_size() == before.values_size());
  for (const auto& value : before.values()) {
    CHECK(after.values().at(value.first).DebugString() == value.second.DebugString());
  }

  CHECK(refusal([&] { session.call("descend"); }) == "RECURSION_LIMIT");
  CHECK(statements("while true { pushes := pushes + 1 }") == "NEVER_SETTLES");
  CHECK(bystander.advance(1).values().at("swing").number() == before.values().at("swing").number());
  isqs.end(session.id());
  check_replay(session.id());
}

TEST_CASE_FIXTURE(Fixture, "a bad model or option makes no session") {
  const auto changed = [&](const std::function<void(v1::CreateSessionRequest&)>& change) {
    v1::CreateSessionRequest request = from_text(kLab);
    change(request);
    return refusal([&] { isqs.create(request); });
  };
  CHECK(changed([](auto& request) { request.clear_model(); }) == "INVALID_ARGUMENT");
  CHECK(changed([](auto& request) { request.set_scenario("nonesuch"); }) == "UNKNOWN_NAME");
  CHECK(changed([](auto& request) { request.set_tolerance(kNan); }) == "INVALID_ARGUMENT");
  CHECK(changed([](auto& request) { request.mutable_recording()->set_interval(0); }) == "INVALID_ARGUMENT");
  CHECK(changed([](auto& request) { request.mutable_recording()->add_variables("nonesuch"); }) == "UNKNOWN_NAME");
  CHECK(changed([](auto& request) { (*request.mutable_settings())["nonesuch"] = "1"; }) == "UNKNOWN_NAME");
  CHECK_THROWS_WITH(isqs.create(from_text("scenario S {\n var x = \n}")), doctest::Contains("lab.isq:"));
  CHECK(refusal([&] { isqs.create(from_text("\xff\x01 not a model")); }) == "INVALID_MODEL");

  std::string many_mistakes = "scenario S {\n";
  for (int line = 0; line < 300; ++line) many_mistakes += "  größe_" + std::string(200, 'x') + " = 1\n";
  CHECK(refusal([&] { isqs.create(from_text(many_mistakes + "}")); }) == "INVALID_MODEL");

  const std::string on_disk = server.write("private.isq", "part Private { }\n");
  const std::string importer = "import \"" + on_disk + "\"\nscenario S { p: Private }\n";
  CHECK(refusal([&] { isqs.create(from_text(importer)); }) == "INVALID_MODEL");
  CHECK(refusal([&] { isqs.create(server.write("beside.isq", kLab)); }) == "UNKNOWN_NAME");
  CHECK(isqs.sessions().empty());
}

TEST_CASE_FIXTURE(Fixture, "a session chooses its settings, and what is stored of it") {
  v1::CreateSessionRequest request = from_text(kLab);
  (*request.mutable_settings())["low.voltage"] = "20 V";
  request.mutable_recording()->set_interval(0.25);
  request.mutable_recording()->add_variables("load.pin.i");
  client::Session session = isqs.create(request);
  session.advance(1);
  const v1::ListSamplesResponse trace = isqs.samples(session.id(), {"load.pin.i", "swing"});
  REQUIRE(trace.samples_size() == 5);
  CHECK(trace.samples(3).values(0) == near(2));
  CHECK(trace.samples(3).values(1) == near(std::sin(0.75), 1e-4));
  CHECK(refusal([&] { isqs.samples(session.id(), {"load.pin.v"}); }) == "UNKNOWN_NAME");

  request.mutable_recording()->set_disabled(true);
  client::Session unstored = isqs.create(request);
  CHECK(unstored.fork().advance(2).time() == 2);
  CHECK(isqs.sessions().size() == 3);
  CHECK(refusal([&] { isqs.events(unstored.id()); }) == "INVALID_ARGUMENT");
  CHECK_FALSE(contains(server.on_database({"sessions"}).output, unstored.id()));
  isqs.erase(unstored.id());
  CHECK(isqs.sessions().size() == 2);
}

}  // namespace
}  // namespace isqs::test
