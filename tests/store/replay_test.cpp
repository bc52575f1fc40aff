#include "store/replay.hpp"

#include "store/recording.hpp"

namespace isqs::testing {
namespace {

void record_busy_session(Recording& recording) {
  recording.demonstrate();
  recording.run_to(0.7);
  const ActionId lingering = recording.act("linger()");
  recording.act("add spare: Cistern");
  recording.run_to(1.9);
  recording.cancel(lingering);
  recording.act("ramp spare.rate to 0.1 m/s over 2 s");
  recording.run_to(5.5);
}

TEST_CASE_FIXTURE(Archive, "a session replays, with its seed, settings and cancels") {
  Recording recording(store, "a", SessionSetup{.seed = 7, .settings = {{"cistern.rate", "0.2"}}});
  record_busy_session(recording);
  recording.close();

  const ReplayReport report = must(replay(store, "a"));
  CHECK(report.difference == "");
  CHECK(report.entries == 5);
  CHECK(report.events == std::ssize(must(store.events("a", 0, 1000))));
  CHECK(report.rows == std::ssize(rows_of(store, "a")));
  CHECK(report.time == 5.5);
}

TEST_CASE_FIXTURE(Archive, "a record that the journal does not lead to is found out") {
  Recording recording(store, "a");
  record_busy_session(recording);
  recording.close();

  std::string named;
  SUBCASE("another value") {
    tamper(file, "UPDATE sessions SET seed = 1");
    named = "cistern.rate";
  }
  SUBCASE("another event") {
    tamper(file, "UPDATE events SET name = 'loiter' WHERE kind = 'cancelled'");
    named = "loiter";
  }
  SUBCASE("an event too many") {
    tamper(file, "INSERT INTO events SELECT 1, max(number) + 1, 5.5, 'emit', 'extra', '', 0, 0, '', 0, '' FROM events");
    named = "extra";
  }
  SUBCASE("a statement that is refused") {
    tamper(file, "UPDATE journal SET text = 'dawdle()' WHERE text = 'linger()'");
    named = "dawdle";
  }
  const std::string difference = must(replay(store, "a")).difference;
  CHECK_MESSAGE(has(difference, named), difference);
}

TEST_CASE_FIXTURE(Archive, "damaged values are an error, not a difference") {
  Recording(store, "a").close();
  tamper(file, "UPDATE chunks SET data = x'00'");
  CHECK(replay(store, "a").error().reason == Reason::kStorage);
}

TEST_CASE_FIXTURE(Archive, "a fork of a fork replays after its ancestors are deleted") {
  Recording parent(store, "parent");
  record_busy_session(parent);
  Recording child(parent, "child");
  child.act("spare.level := 0.2 m");
  child.run_to(7);
  Recording grandchild(child, "grandchild");
  grandchild.run_to(20);
  for (Recording* recording : {&parent, &child, &grandchild}) recording->close();
  CHECK(must(replay(store, "child")).difference == "");

  must(store.remove("parent"));
  must(store.remove("child"));
  const StoredSession session = must(store.sessions()).at(0);
  CHECK(session.parent == "child");
  CHECK(session.forked_at == 7);
  CHECK(rows_of(store, "grandchild").front().time == 7);
  const ReplayReport report = must(replay(store, "grandchild"));
  CHECK(report.difference == "");
  CHECK(report.time == 20);
}

TEST_CASE_FIXTURE(Archive, "a session whose server died replays as far as it was stored") {
  Recording recording(store, "a");
  record_busy_session(recording);
  recording.act("emit unflushed");
  CHECK(must(replay(store, "a")).difference == "");
}

TEST_CASE_FIXTURE(Archive, "a world that stopped and was repaired replays") {
  const char* text =
      "scenario S { input rate = 1 m/s\n var x = 0 m\n der(x) = rate\n mode Low { invariant x <= 2 m } }";
  Recording recording(store, "a", must(load_model_text({"s.isq", text})));
  recording.run_to(5);
  REQUIRE(recording.simulation.stopped());
  recording.act("atomic { x := 0; rate := 0.1 m/s }");
  recording.run_to(5);
  REQUIRE(recording.simulation.time() == 5);
  recording.close();
  CHECK(must(replay(store, "a")).difference == "");
}

TEST_CASE_FIXTURE(Archive, "a session replays from the store alone, once its files are gone") {
  write("plant/parts.isq", std::string("import hydraulics\n") + kCistern);
  write("plant/main.isq", "import \"parts.isq\"\nscenario Main { cistern: Cistern }");
  Recording recording(store, "a", must(load_model(path("plant/main.isq"))));
  recording.run_to(3);
  recording.close();
  std::filesystem::remove_all(path("plant"));
  CHECK(must(replay(store, "a")).difference == "");
}

TEST_CASE_FIXTURE(Workspace, "a model that is given as text cannot import from the disk") {
  write("parts.isq", "part Weight { parameter mass = 1 kg }");
  const SourceFile main{path("main.isq"), "import \"parts.isq\"\nscenario S { w: Weight }"};
  CHECK_FALSE(load_model_text(main));
  CHECK(load_model_text(main, {{path("parts.isq"), read("parts.isq")}}));
}

}  // namespace
}  // namespace isqs::testing
