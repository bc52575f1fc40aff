#include "cli/exercise.hpp"
#include "cli/workspace.hpp"

namespace isqs::testing {
namespace {

struct Exercise : Workspace {
  Exercise() { write("m.isq", kExercise); }

  Outcome play(const std::string& script, const std::string& options) const {
    write("s.isq", script);
    return run("isqs run m.isq --script s.isq --events events " + options);
  }
  Outcome type(const std::string& input, const std::string& role) const {
    write("input", input);
    return run("isqs shell m.isq --as " + role + " <input");
  }
};

TEST_CASE_FIXTURE(Exercise, "a run shows a role only its own columns and events") {
  const Outcome whole = play("connect low.out, capacitor.pin; wait 4 s", "");
  for (const char* kind : {"mode", "jump", "structure", "SecretScaling", "secret_mark", "secret_patience"})
    CHECK_MESSAGE(has(read("events"), kind), kind);
  CHECK(tells_secret(whole.out));

  const Outcome seen = play("connect low.out, capacitor.pin; wait 4 s", "--as trainee");
  CHECK(seen.status == 0);
  CHECK(seen.out.starts_with("time,heater.powered,heater.covered,heater.dial\n0,1,1,355\n"));
  const std::string events = read("events");
  CHECK(has(events, R"("kind":"landmark","name":"red","subject":"heater.dial")"));
  CHECK(std::ranges::count(events, '\n') == 1);
  CHECK(seen.err.empty());
}

TEST_CASE_FIXTURE(Exercise, "what goes beyond a role is refused before anything runs") {
  for (const char* options :
       {"--vars heater.secret_core", "--vars 'heater.dial - heater.secret_offset'", "--stats s"}) {
    CAPTURE(options);
    const Outcome refused = play("wait 1 s", std::string("--as trainee ") + options);
    CHECK(refused.status == 2);
    CHECK(refused.out.empty());
    CHECK(has(refused.err, "the role `trainee` may not see"));
  }
  CHECK(play("isolate(); secret_sabotage()", "--as trainee").status == 2);
  CHECK(run("isqs check m.isq --script s.isq --as trainee").status == 2);
  CHECK(run("isqs check m.isq --script s.isq").status == 0);
  CHECK(has(run("isqs run m.isq --as wizard").err, "instructor, operator, observer, trainee, tutor"));
  // The demonstration is the author's.
  CHECK(run("isqs run m.isq --as observer").status == 0);
}

TEST_CASE_FIXTURE(Exercise, "a failure tells a role the author's reason, and no more") {
  for (const auto& [script, status, told] : {
           std::tuple("touch()", 1, "it failed"),
           {"sniff()", 1, "it is too hot to get near"},
           {"padlock(); isolate()", 1, "the switch is padlocked"},
           {"connect low.out, high.out", 1, "equations conflict"},
           {"wait until heater.dial > 400 K within 1 s", 1, "the time ran out before `heater.dial > 400 K` held"},
           {"wait 200 s", 3, "the world stopped"},
       }) {
    CAPTURE(script);
    const Outcome failed = play(script, "--as trainee");
    CHECK(failed.status == status);
    CHECK_MESSAGE(has(failed.err, told), failed.err);
    CHECK_FALSE(tells_secret(failed.out + failed.err + read("events")));
    const Outcome typed = type(":events on\n" + std::string(script) + "\n", "trainee");
    CHECK(typed.status == status);
    CHECK_FALSE(tells_secret(typed.out + typed.err));
  }
  CHECK(tells_secret(play("touch()", "").err));
}

TEST_CASE_FIXTURE(Exercise, "no answer tells a role what it cannot see") {
  const auto ask = [&](const std::string& question, const std::string& options) {
    return run("isqs ask m.isq --at 2 " + options + " '" + question + "'");
  };
  for (const std::string question :
       {"state", "state heater", "state heater since 0 s", "why heater.dial", "why heater.dial in full",
        "why not opened", "why not LiveWork", "what if { isolate() } for 5 s", "what if { touch() } for 200 s",
        "what if { connect low.out, high.out } for 1 s", "next", "how to opened", "equations", "equations heater",
        "why heater.sekret_core", "wy is the core hot"}) {
    for (const std::string form : {"", " --json"}) {
      CAPTURE(question);
      const Outcome answer = ask(question, "--as scholar" + form);
      CHECK_MESSAGE(answer.status == (has(question, "core") ? 2 : 0), answer.err);
      CHECK_MESSAGE(!tells_secret(answer.out + answer.err), answer.out, answer.err);
    }
  }
  for (const char* question : {"state", "why heater.dial", "next", "equations"})
    CHECK(tells_secret(ask(question, "--as tutor").out));
  for (const char* question : {"why heater.secret_core", "what if { secret_sabotage() } for 1 s",
                               "how to heater.secret_core > 360 K", "diagnose { heater.secret_core = 352 K }"})
    CHECK_MESSAGE(has(ask(question, "--as scholar").err, "the role `scholar` may not"), std::string(question));
  CHECK(has(ask("why heater.dial", "--as trainee").err, "may not ask `why`"));
}

TEST_CASE_FIXTURE(Exercise, "a finish ends the run, and decides its status") {
  const Outcome failed = play("wait 2 s; uncover(); wait 1 h", "--until 9 --every 1 --vars score");
  CHECK(failed.status == 1);
  CHECK(failed.out == "time,score\n0,0\n1,0\n2,-50\n");
  CHECK(has(failed.err, "[2 s] score -50: worked live\n[2 s] the exercise is failed: the heater was live\n"));
  CHECK(has(read("events"), R"("kind":"score","name":"worked live","subject":"","points":-50.0)"));

  const Outcome passed = play("isolate(); wait 1 s; uncover(); wait 1 h", "--as trainee --vars score");
  CHECK(passed.status == 0);
  CHECK(passed.out == "time,score\n0,0\n1,100\n");
}

TEST_CASE_FIXTURE(Exercise, "the first verdict stands, and a failed statement scores nothing") {
  const Outcome typed = type(R"(score 2 * 3 "neat"
try { atomic { score 1000; finish passed; fail "no" } } else { }
finish failed
finish passed
score 1
wait 1 s
score 1000
score
)",
                             "instructor");
  CHECK(typed.out == "[0 s] score +6: neat\n[0 s] the exercise is failed\n[0 s] score +1\n7\n");
  CHECK(typed.status == 1);
}

TEST_CASE_FIXTURE(Exercise, "conditions and handlers follow the score and the finish") {
  write("m.isq", R"(scenario Quiz {
    discrete marks = 0
    every 1 s { score 4 }
    on score { marks := marks + 1 }
    when score >= 10 { finish passed }
    on finish passed { emit cheer }
    on finish failed { emit boo }
  })");
  CHECK(run("isqs run m.isq --until 9 --vars marks,score --events events").out == "time,marks,score\n0,0,0\n3,3,12\n");
  CHECK(has(read("events"), "cheer"));
  CHECK_FALSE(has(read("events"), "boo"));
}

TEST_CASE_FIXTURE(Exercise, "a shell keeps to its role, on its own world and on a server's") {
  const RunningServer server(*this);
  for (const std::string& where : {std::string(), " --server " + server.address()}) {
    CAPTURE(where);
    CHECK(type("heater.dial\n", "trainee" + where).out == "355 K\n");
    for (const char* beyond : {"heater.secret_core\n", "secret_sabotage()\n", "secret_probe()\n", "score 5\n"}) {
      const Outcome refused = type(beyond, "trainee" + where);
      CHECK(refused.status == 1);
      CHECK_MESSAGE(has(refused.err, "the role `trainee` may not"), refused.err);
    }
    const Outcome watched = type(":events on\nwait 4 s\nuncover()\nwait 1 s\n", "trainee" + where);
    CHECK(has(watched.out, "[4 s] the exercise is failed"));
    CHECK_FALSE(tells_secret(watched.out + watched.err));
    CHECK(watched.status == 1);
  }
}

}  // namespace
}  // namespace isqs::testing
