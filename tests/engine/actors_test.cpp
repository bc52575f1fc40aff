// Actors, resources, and sensors that only some see.

#include "actions/sight.hpp"
#include "bench.hpp"

namespace isqs {
namespace {

const std::string kCrew = R"(
  part Fitter {
    resource hands
    discrete place = 0 m
    discrete jobs: Int = 0
    discrete finished_at = 0 s
  }
  part Dog { }
  function near(who: Fitter, dial: Dial): Bool = abs(who.place - dial.place) < 2 m
  part Dial {
    parameter place = 10 m
    resource ladder
    discrete owner: Fitter = none
    sensor reading: bar = 3 bar when near(actor, self)
  }
  action job(span: s = 2 s) {
    uses actor.hands
    wait span
    atomic { actor.jobs := actor.jobs + 1; actor.finished_at := time }
  }
  action first_job() { uses actor.hands; requires actor.jobs == 0 else "one is done"; job() }
  action two_jobs() { uses actor.hands; job(); job() }
  action botch() { uses actor.hands; wait 1 s; fail "dropped it" }
  action climb(dial: Dial) { uses dial.ladder; job() }
  action walk(to: m) { actor.place := to }
  action look(dial: Dial): bar { return dial.reading }
  action claim(dial: Dial) { dial.owner := actor }
  scenario Crew {
    ann: Fitter; bob: Fitter; rex: Dog; dial: Dial
    role crew { plays ann, bob; does actions; sees sensors }
    on emit call_bob { as bob { start job() } }
  })";

struct Crew : Bench {
  Crew() : Bench(kCrew) {}

  const Role* as(const std::string& body) { return *find_role(*simulation().program(), "crew", body); }
  bool may(const std::string& body, const std::string& statements) {
    return static_cast<bool>(check_statements(simulation().program(), {"", statements}, {}, as(body)));
  }
  std::vector<double> dial_for(const std::string& body) {
    for (const PartInfo& part : parts_seen_by(as(body), simulation())) {
      if (part.path == "dial") return simulation().read(part.variables.at(0).id, time()).numbers;
    }
    return {0};
  }
};

TEST_CASE_FIXTURE(Crew, "one pair of hands does its jobs in the order asked, and another works meanwhile") {
  run("together { as ann { job(3 s) }; as ann { job(1 s); emit second }; as bob { job(2 s) } }");
  CHECK(events(EventKind::kEmit, "second").at(0).time == 4);
  CHECK((*this)["bob.finished_at"] == 2);
}

TEST_CASE_FIXTURE(Crew, "people take turns with a resource that they share") {
  run("together { as ann { climb(dial) }; as bob { climb(dial) } }");
  CHECK((*this)["ann.finished_at"] == 2);
  CHECK((*this)["bob.finished_at"] == 4);
}

TEST_CASE_FIXTURE(Crew, "an action keeps a resource to its end, and lends it to those that it calls") {
  run("as ann { together { two_jobs(); { job(1 s); emit last } } }");
  CHECK(events(EventKind::kEmit, "last").at(0).time == 5);
}

TEST_CASE_FIXTURE(Crew, "a resource is freed by failing, and a place in the queue by cancelling") {
  run("as ann { start botch(); start job(); race { job(1 h); wait 0.5 s }; job() }");
  CHECK((*this)["ann.jobs"] == 2);
  CHECK(time() == 1 + 2 + 2);
  CHECK((*this)["ann.hands"] == 0);
}

TEST_CASE_FIXTURE(Crew, "a requirement below a uses is tested when the turn has come") {
  CHECK(attempt("as ann { start job(); first_job() }").value_or(Error{}).open_message == "one is done");
  CHECK(time() == 2);
}

TEST_CASE_FIXTURE(Crew, "the actor goes with what is called or started, and is checked as it runs") {
  run("as ann { start job(); as bob { claim(dial) } }; emit call_bob; wait 3 s");
  CHECK((*this)["dial.owner == bob and ann.jobs == 1 and bob.jobs == 1"] == 1);
  run("claim(dial); assert dial.owner == none");
  CHECK(attempt("job()").value_or(Error{}).message.find("`actor` is none") != std::string::npos);
  CHECK(attempt("as rex { job() }").value_or(Error{}).message.find("there is no `rex.hands`") != std::string::npos);
  CHECK(attempt("as ann { actor.paws := 1 }").value_or(Error{}).reason == Reason::kUnknownName);
  CHECK(attempt("ann.hands := true").value_or(Error{}).reason == Reason::kNotAssignable);
}

TEST_CASE_FIXTURE(Crew, "a sensor is seen only by those for whom its condition holds") {
  CHECK(dial_for("ann").empty());
  CHECK(attempt("as ann { let seen = dial.reading }"));
  run("as ann { assert look(dial) == 3 bar; walk(9 m); assert dial.reading == 3 bar }");
  CHECK(dial_for("ann") == std::vector{3e5});
  CHECK(dial_for("bob").empty());
  CHECK((*this)["dial.reading"] == 3e5);
}

TEST_CASE_FIXTURE(Crew, "a role acts as its own body and no other, also when the past is gone through again") {
  CHECK(may("ann", "as ann { job() }"));
  CHECK(!may("ann", "as bob { job() }"));
  CHECK(!find_role(*simulation().program(), "crew", "rex"));
  simulation().start(*check_statements(simulation().program(), {"", "job()"}, {}, as("bob")), "Robert");
  run("wait 3 s");
  const auto jobs = check_expression(simulation().program(), {"", "[ann.jobs, bob.jobs]"}, {});
  CHECK(simulation().rewound(2.5)->read(**jobs, 2.5)->numbers == std::vector{0.0, 1.0});
}

}  // namespace
}  // namespace isqs
