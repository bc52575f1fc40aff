// Agents' queues, the clauses that an action takes from a PAR, and actions that are taught.

#include "actions/sight.hpp"
#include "bench.hpp"

namespace isqs::testing {
namespace {

const char* const kWorkshop = R"(
part Fitter {
  resource hands
  discrete log = 0
  discrete busy = false
  discrete note = 0
  sensor own_note = note when actor == self
}
part Alarm { input ringing = false }

/// Takes 2 s, and then adds its digit to the log.
action job(digit: Int) {
  agent Fitter
  uses actor.hands
  try {
    actor.busy := true
    wait 2 s
    actor.log := 10 * actor.log + digit
  } finally {
    actor.busy := false
  }
}
action round() { job(1); job(2); job(3) }

scenario Workshop {
  ann: Fitter
  bob: Fitter
  bell: Alarm
  input inflow = 0 m/s
  fault leak = 0 m/s
  var level = 0 m
  der(level) = inflow - leak

  action fill() {
    until level >= 3 m
    hold inflow = 1 m/s until false
  }
  action top_up(span: s) {
    purpose level > 1 m
    hold inflow = 1 m/s until time >= span
  }
  role hand { plays ann, bob; does job; sees sensors }
  role boss { does job, order }
}
)";

struct Workshop : Bench {
  Workshop() : Bench(kWorkshop) {}

  Reason refusal(const std::string& text, const char* role, const char* body = "") {
    const auto script = simulation().check({"input", text}, *find_role(*simulation().program(), role, body));
    return script ? Reason::kInternal : script.error().reason;
  }
};

TEST_CASE_FIXTURE(Workshop, "an agent does one job at a time, the most urgent first, while another works beside it") {
  run("order ann { job(1) }; order ann { job(2) }; order ann priority 1 { job(3) }; order bob { job(4) }");
  CHECK(time() == 0);
  run("wait 5 s");
  CHECK((*this)["ann.log"] == 31);
  CHECK((*this)["bob.log"] == 4);
  run("wait 2 s");
  CHECK((*this)["ann.log"] == 312);
  CHECK(count(EventKind::kCancelled) == 0);
}

TEST_CASE_FIXTURE(Workshop, "a job that is pre-empted goes on from the step that was broken off") {
  run("order ann { round() }; wait 3 s; order ann priority 1 { job(9) }; wait 1 s");
  CHECK(events(EventKind::kCancelled, "job").at(0).time == 3);
  Simulation fork = simulation();
  run("wait 6 s");
  CHECK((*this)["ann.log"] == 1923);
  CHECK(events(EventKind::kDone, "round").at(0).time == 9);
  CHECK(count(EventKind::kCancelled) == 1);
  while (fork.time() < 10) REQUIRE(fork.advance(10));
  CHECK(fork.running_actions().empty());
}

TEST_CASE_FIXTURE(Workshop, "a job that fails is reported, and the next begins") {
  run(R"(order ann { fail "stuck" }; order ann { try { fail } else { job(5) } }; wait 3 s)");
  CHECK((*this)["ann.log"] == 5);
  REQUIRE(count(EventKind::kFailed, "order") == 1);
  CHECK(events(EventKind::kFailed, "order")[0].subject == "ann");
}

TEST_CASE_FIXTURE(Workshop, "a standing order comes up each time, but never twice at once, until it is dismissed") {
  run("order ann when bell.ringing { job(7) }");
  const std::string ring = "bell.ringing := true; wait 0.25 s; bell.ringing := false; wait 0.25 s; ";
  run(ring + ring + "wait 5 s; " + ring + "wait 5 s");
  CHECK((*this)["ann.log"] == 77);
  run(ring + "dismiss ann");
  CHECK((*this)["ann.busy"] == 0);
  run(ring + "wait 5 s");
  CHECK((*this)["ann.log"] == 77);
  CHECK(simulation().running_actions().empty());
}

TEST_CASE_FIXTURE(Workshop, "a standing order about any instance takes in those that come later") {
  run("order ann for alarm in Alarm when alarm.ringing { job(1); alarm.ringing := false }");
  run("add horn: Alarm; horn.ringing := true; bell.ringing := true; wait 5 s");
  CHECK((*this)["ann.log"] == 11);
  CHECK((*this)["horn.ringing or bell.ringing"] == 0);
  run("remove horn; dismiss ann");
  CHECK(simulation().running_actions().empty());
}

TEST_CASE_FIXTURE(Workshop, "a body that is taken over leaves its work, and takes it up when handed back") {
  run("order ann { round() }; wait 3 s; race { take over ann; as ann { job(8); wait 10 s } }");
  CHECK((*this)["ann.log"] == 18);
  run("wait 5 s");
  CHECK((*this)["ann.log"] == 1823);
}

TEST_CASE("a block gives orders, and one that gives them without end stops the world") {
  Bench bench(
      "part P { discrete n = 0 }\naction again(p: P) { order p { again(p) } }\n"
      "scenario S { p: P; every 1 s { order p { wait 0.5 s; p.n := p.n + 1 } } }");
  bench.run("wait 3.75 s");
  CHECK(bench["p.n"] == 3);
  CHECK(bench.attempt("again(p)").value().reason == Reason::kNeverSettles);
}

TEST_CASE_FIXTURE(Workshop, "an action has its agent, its termination and its purpose") {
  CHECK(attempt("job(1)").value().message.find("only a `Fitter` can do this") != std::string::npos);
  CHECK(attempt("top_up(0.5 s)").value().message.find("its purpose, `level > 1 m`") != std::string::npos);
  run("fill()");
  CHECK(time() == doctest::Approx(3));
  CHECK((*this)["inflow"] == 0);
  run("top_up(100 s); fill()");
  CHECK(time() == doctest::Approx(3));
}

TEST_CASE_FIXTURE(Workshop, "an action that is taught can be run, ordered, taught anew and replayed") {
  run("action twice(digit: Int) { job(digit); job(digit) }");
  run("action busy_day() { twice(4) }; order ann { busy_day() }");
  run("action twice(digit: Int) { job(0) }; as bob { twice(1); busy_day() }");
  CHECK((*this)["ann.log"] == 44);
  CHECK((*this)["bob.log"] == 44);
  CHECK(simulation().rewound(time())->taught_actions().size() == 2);
  CHECK(attempt("action job() { }").value().reason == Reason::kNameTaken);
  CHECK(attempt("atomic { busy_day() }").value().message.find("takes time") != std::string::npos);
}

TEST_CASE_FIXTURE(Workshop, "neither an order nor a lesson takes a role beyond its rights") {
  const auto allowed = Reason::kInternal;
  CHECK(refusal("order ann { job(1) }; take over ann", "hand", "ann") == allowed);
  CHECK(refusal("order bob { job(1) }", "boss") == allowed);
  for (const char* text :
       {"order bob { job(1) }", "dismiss bob", "take over bob", "order ann { round() }",
        "order ann when level > 1 m { job(1) }", "action sly() { leak := 1 m/s }", "action peek(x: m = level) { }"}) {
    CHECK_MESSAGE(refusal(text, "hand", "ann") == Reason::kNotAllowed, text);
  }
  run("action harm() { leak := 1 m/s }; action read_bob(): Real { return bob.own_note }");
  CHECK(refusal("harm()", "hand", "ann") == Reason::kUnknownName);
  const Role* ann = *find_role(*simulation().program(), "hand", "ann");
  CHECK(vocabulary_of(ann, simulation()).size() == 2);
  const ActionId peek = simulation().start(*simulation().check({"input", "read_bob()"}, ann), "ann");
  CHECK(simulation().action(peek)->state == ActionState::kFailed);
}

}  // namespace
}  // namespace isqs::testing
