#include "procedure/study.hpp"

namespace isqs::procedure {
namespace {

using Steps = std::vector<std::string>;

std::string with_line(const std::string& members) { return kLine + "scenario Job {\nline: Line\n" + members + "\n}"; }

TEST_CASE("steps that are left out, swapped, early and late do what arithmetic says") {
  const Study study(kOven + R"(scenario Bakery {
    oven: Oven
    script { oven.on := true; wait 20 s; oven.on := false; wait 20 s; oven.open := true }
  })",
                    "script");
  // Without 1 or 2 it never gets hot. With 1 and 3 swapped it is on from 20 s, and at 320 K when it is opened.
  CHECK(study.findings() == Lines{"3 left out: Scorching", "3 left out: Burn", "3 late: Scorching", "3 late: Burn",
                                  "4 left out: Burn", "5 early: Burn", "1 3 swapped: Burn", "1 3 swapped: Scorching",
                                  "3 5 swapped: Burn", "3 5 swapped: Scorching"});
  // There are 12 s to spare in heating, and 4 s in cooling.
  CHECK(study.finding("5", Mistake::Kind::kEarly).margin == 3);
  CHECK(study.finding("3", Mistake::Kind::kLeftOut).harms.front().time == doctest::Approx(32));
  CHECK(study.finding("3", Mistake::Kind::kLate).margin == 3);
  CHECK(study->guarded_by(study->outline.numbered[1]).empty());
  CHECK(study->is_sound());
}

TEST_CASE("a check is critical only under the faults that it catches") {
  const Study study(with_line("action job() { isolate(line); bleed(line); assert line.gauge < 1 bar; unbolt(line) }"),
                    "job");
  CHECK(study.findings() ==
        Lines{"1 left out, line.gauge_dead=true: Spray", "2 left out, line.gauge_dead=true: Spray",
              "1 2 swapped, line.gauge_dead=true: Spray", "3 left out, line.valve_passes=true: Spray",
              "3 left out, line.bleeder_blocked=true: Spray", "3 4 swapped, line.valve_passes=true: Spray",
              "3 4 swapped, line.bleeder_blocked=true: Spray"});
  CHECK(study.weaknesses().empty());
  CHECK(study->lapses.at(study->outline.numbered[1]).starts_with("the procedure stops at step 3"));
}

TEST_CASE("what the unchanged procedure meets under a fault is blamed on no step") {
  const Study study(with_line("action job() { isolate(line); bleed(line); unbolt(line) }"), "job");
  CHECK(study.weaknesses() == Lines{"line.valve_passes=true: Spray", "line.bleeder_blocked=true: Spray"});
  CHECK(study.findings() ==
        Lines{"1 left out: Spray", "2 left out: Spray", "1 2 swapped: Spray", "2 3 swapped: Spray"});
  CHECK(study->is_sound());

  const Study rash(with_line("action job() { isolate(line); unbolt(line) }"), "job");
  CHECK(rash.weaknesses() == Lines{": Spray"});
  CHECK(rash.findings().empty());
  CHECK_FALSE(rash->is_sound());
}

TEST_CASE("a hazard that comes with time alone is not blamed on a late step") {
  const Study study("hazard Nightfall when time > 15 min\nscenario Day { input a = 0; script { a := 1; a := 2 } }",
                    "script");
  CHECK(study.findings().empty());
}

TEST_CASE("a step that is safe at once and much later is still tried in between") {
  const Study study(R"(
    part Gate { input open = false; discrete opened_at = 0 s; when open { opened_at := time } }
    hazard Struck(gate: Gate) when gate.opened_at > 30 s and gate.opened_at < 2 min
    scenario Crossing { gate: Gate; script { gate.open := true } })",
                    "script");
  CHECK(study.findings() == Lines{"1 late: Struck"});
}

TEST_CASE("actions are opened with their arguments, and each call is varied by itself") {
  const std::string model = kLine + R"(
    action make_safe(one: Line) { isolate(one); bleed(one) }
    action service(first: Line, second: Line) {
      requires not first.opened
      prepare first.p < 1 bar by make_safe(first)
      make_safe(second)
      unbolt(first)
      ensures first.opened
    }
    scenario Job { a: Line; b: Line })";
  const Study study(model, {.procedure = "service(b, second = a)", .faults = {"none"}});
  CHECK(study.steps() == Steps{"1 if not (b.p < 1 bar) { make_safe(b) }", "1.1 isolate(b)", "1.2 bleed(b)",
                               "2 make_safe(a)", "2.1 isolate(a)", "2.2 bleed(a)", "3 unbolt(b)"});
  CHECK(study.findings() ==
        Lines{"1 left out: Spray", "1.1 left out: Spray", "1.2 left out: Spray", "1.1 1.2 swapped: Spray"});
  CHECK(study->lapses.contains(study->outline.numbered.back()));
}

TEST_CASE("a step that only a fault calls for is tried under that fault") {
  const Study study(with_line(R"(action job() {
    isolate(line)
    bleed(line)
    if line.gauge > 1 bar { return }
    unbolt(line)
  })"),
                    {.procedure = "job", .faults = {"line.bleeder_blocked"}});
  CHECK(study.findings() ==
        Lines{"3 left out, line.bleeder_blocked=true: Spray", "3 4 swapped, line.bleeder_blocked=true: Spray"});
}

TEST_CASE("each turn of a known loop is a step, and any other loop is varied in all its turns") {
  const Study counted(kLine + R"(scenario Job {
    for i in 1..2 { line[i]: Line }
    script { for one in Line { isolate(one) }; for i in 1..2 { bleed(line[i]) }; unbolt(line[1]) }
  })",
                      {.procedure = "script", .faults = {"none"}});
  CHECK(counted.steps() ==
        Steps{"1 isolate(line[1])", "2 isolate(line[2])", "3 bleed(line[1])", "4 bleed(line[2])", "5 unbolt(line[1])"});
  CHECK(counted.findings() == Lines{"1 left out: Spray", "3 left out: Spray"});

  const Study repeated(kOven + R"(scenario Bakery {
    oven: Oven
    discrete loaves: Int = 0
    script { while loaves < 3 { loaves := loaves + 1; hold oven.on = true until oven.heat > 320 K; wait 25 s } }
  })",
                       "script");
  CHECK(repeated.steps().front() == "1 while loaves < 3 { … }");
  CHECK(repeated.findings().empty());
  CHECK(repeated->lapses.size() == 1);
}

TEST_CASE("steps side by side keep their actors, and are swapped only within a branch") {
  const Study study(kLine + R"(
    part Fitter { resource hands }
    action work_on(line: Line) { uses actor.hands; isolate(line); wait 2 s; bleed(line) }
    scenario Job {
      a: Line; b: Line; ann: Fitter; bob: Fitter
      script {
        together { as ann { work_on(a) }; as bob { isolate(b); bleed(b) } }
        as bob { unbolt(a) }
      }
    })",
                    {.procedure = "script", .faults = {"none"}});
  CHECK(study.steps() == Steps{"1 together { … }", "1.1 as ann { work_on(a) }", "1.1.1 as ann { isolate(a) }",
                               "1.1.2 as ann { wait 2 s }", "1.1.3 as ann { bleed(a) }", "1.2 as bob { isolate(b) }",
                               "1.3 as bob { bleed(b) }", "2 as bob { unbolt(a) }"});
  CHECK(study.findings() == Lines{"1 left out: Spray", "1.1 left out: Spray", "1.1.1 left out: Spray",
                                  "1.1.3 left out: Spray", "1.1.1 1.1.3 swapped: Spray", "1 2 swapped: Spray",
                                  "2 early: Spray"});
}

TEST_CASE("steps that cover for each other are found where they share a block") {
  const Study study(with_line("script { isolate(line); { bleed(line); bleed(line) }; unbolt(line) }"),
                    {.procedure = "script", .faults = {"none"}});
  CHECK(study.findings() == Lines{"1 left out: Spray", "2 3 left out: Spray"});
}

TEST_CASE("a step that only shares a block with those is not blamed") {
  const Study study(with_line("input lamp = false\n"
                              "script { isolate(line); { bleed(line); lamp := true; bleed(line) }; unbolt(line) }"),
                    {.procedure = "script", .faults = {"none"}});
  CHECK(study.findings() == Lines{"1 left out: Spray", "2 4 left out: Spray"});
}

TEST_CASE("harm that follows a failure or an endless wait is replayed too") {
  const Study study(kOven + R"(scenario Bakery {
    oven: Oven
    input loaded = false
    input timer = false
    script { loaded := true; timer := true; oven.on := true; assert loaded; wait until timer; oven.on := false }
  })",
                    "script");
  CHECK(study.finding("1", Mistake::Kind::kLeftOut).stopped_at == study->outline.numbered[3]);
  CHECK(study.finding("2", Mistake::Kind::kLeftOut).harms.front().name == "Scorching");
}

TEST_CASE("a fault is put down at the mildest size that does harm") {
  const Study study(R"(
    part Brake { fault wear = 0 in 0..1; input loaded = false }
    hazard Slip(brake: Brake) when brake.loaded and brake.wear > 0.05
    scenario Hoist { brake: Brake; script { brake.loaded := true } })",
                    "script");
  CHECK(study.weaknesses() == Lines{"brake.wear=0.1: Slip"});
}

TEST_CASE("a violated property, a failed exercise and a penalty count as harm") {
  const Study study(R"(scenario Desk {
    input signed = false; input stamped = false; input dated = false; input sent = false
    property signed_first: always (sent implies signed)
    when sent { if not stamped { finish failed "no stamp" }; if not dated { score -1 "no date" } }
    script { signed := true; stamped := true; dated := true; sent := true }
  })",
                    "script");
  CHECK(study.findings() ==
        Lines{"1 left out: signed_first", "2 left out: no stamp", "3 left out: no date", "3 4 swapped: no date"});
  CHECK(study->guarded_by(study->outline.numbered[2]).empty());
}

TEST_CASE("an analysis that is stopped says so, and keeps what it has found") {
  Bench bench(with_line("action job() { isolate(line); bleed(line); unbolt(line) }"));
  bool is_half_done = false;
  const Request request{.procedure = "job",
                        .on_progress = [&](int done, int total) { is_half_done = is_half_done || 2 * done > total; }};
  const Result<Analysis> analysis = analyse(bench.simulation(), request, {.should_stop = [&] { return is_half_done; }});
  REQUIRE(static_cast<bool>(analysis));
  CHECK_FALSE(analysis->complete);
  CHECK(analysis->findings.size() == 4);
}

TEST_CASE("what cannot be analysed is refused with its cause") {
  Bench bench(with_line("action idle() { wait until line.shut }"));
  const auto refusal = [&](const Request& request) {
    const Result<Analysis> analysis = analyse(bench.simulation(), request, {});
    return doctest::String(analysis ? "" : analysis.error().message.c_str());
  };
  CHECK(refusal({.procedure = "script"}) == doctest::Contains("has no script"));
  CHECK(refusal({.procedure = "blead"}) == doctest::Contains("`bleed`"));
  CHECK(refusal({.procedure = "idle"}) == doctest::Contains("has not ended"));
  CHECK(refusal({.procedure = "idle", .until = 10}) == "");
  CHECK(refusal({.procedure = "bleed(line)", .faults = {"line.p"}}) == doctest::Contains("line.valve_passes"));
  CHECK(refusal({.procedure = "bleed(line)", .delay = -1}) == doctest::Contains("more than 0 s"));
}

TEST_CASE("in the pipeline, the order of the valves is critical") {
  const Study study("import pipeline\nscenario Job extends Pipeline {}", {.procedure = "script", .faults = {"none"}});
  CHECK(study.findings().contains("2 3 swapped: SuddenDecompression"));
  CHECK(study.findings().contains("2 left out: Leak"));
}

TEST_CASE("at the pump, the bleed and the check for zero energy are critical") {
  const Study study("import pump_seal\nscenario Job extends PumpSeal {}",
                    {.procedure = "script", .faults = {"breaker.welded"}});
  const auto guarded_by = [&](const std::string& statement) {
    const Sequence& steps = study->outline.numbered;
    const auto step = std::ranges::find(steps, statement, [&](StepId id) { return study->outline.steps[id].code; });
    REQUIRE(step != steps.end());
    const std::vector<std::string> harms = study->guarded_by(*step);
    return Lines(harms.begin(), harms.end());
  };
  CHECK(guarded_by("open(drain)").contains("SuddenDecompression"));
  CHECK(guarded_by("open(vent)").contains("SuddenDecompression"));
  CHECK(guarded_by("try_start(contactor)").contains("FailedIsolation"));
  CHECK(guarded_by("test_dead(breaker)").contains("FailedIsolation"));
  CHECK(study->is_sound());
}

}  // namespace
}  // namespace isqs::procedure
