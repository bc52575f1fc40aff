#include <cmath>

#include "bench.hpp"

namespace isqs {
namespace {

using doctest::Approx;

TEST_CASE("exits run from the inside out, then the block, then entries from the outside in") {
  Bench bench{R"(discrete order: Int = 0
    mode A { exit { order := order * 10 + 2 }; mode A1 { exit { order := order * 10 + 1 }; after 1 s -> B2 { order := order * 10 + 3 } } }
    mode B { entry { order := order * 10 + 4 }; mode B1 { entry { order := 0 } }; mode B2 { entry { order := order * 10 + 5 } } })"};
  bench.run("wait 2 s");
  CHECK(bench["order"] == 12345);
  CHECK(bench["self is B and self is B2"] == 1);
}

TEST_CASE("outer transitions go first, and conditions on set values come before solving") {
  Bench bench{R"(input go = false; var x: Real
    mode Outer { x = 1 / (if go then 0 else 1); mode Inner { when go -> Other }; mode Other { }; when go -> Safe }
    mode Safe { x = 7 })"};
  bench.run("go := true");
  CHECK(bench["x"] == 7);
  CHECK(bench.count(EventKind::kMode, "Other") == 0);
}

TEST_CASE("a variable of a mode starts afresh at each entry") {
  Bench bench{"mode Timing { var age = 10 s; der(age) = 1; after 2 s -> Timing }"};
  bench.run("wait 5 s");
  CHECK(bench["age"] == Approx(11));
}

TEST_CASE("`when` runs on each rising edge, and `every` does not drift") {
  Bench bench{"discrete last = 0 s; when cos(time / 1 s) > 0.5 { emit edge }; every 0.1 s { last := time }"};
  bench.run("wait 100.05 s");
  CHECK(bench.count(EventKind::kEmit) == 17);
  CHECK(bench["last"] == 100);
}

TEST_CASE("`pre` differs from the value only within the instant of a change") {
  Bench bench{"discrete n = 0; when n != pre(n) { emit changed }"};
  bench.run("wait 1 s; n := 1; wait 1 s; n := 2; wait 1 s");
  CHECK(bench.count(EventKind::kEmit) == 2);
}

TEST_CASE("derived parameters follow, unless they decide structure") {
  Bench bench{R"(part Box { parameter side = 1 m; parameter area = side^2 }
    scenario S { parameter size = 2 m; parameter n: Int = 2; box: Box(side = 2 * size); for i in 1..n { let x[i] = i } })"};
  bench.run("size := 3 m");
  CHECK(bench["box.area"] == 36);
  bench.run("box.side := 1 m; size := 5 m");
  CHECK(bench["box.area"] == 1);
  CHECK(bench.attempt("n := 3")->reason == Reason::kNotAssignable);
}

TEST_CASE("an index that names nothing is a mistake, wherever it stands") {
  for (const std::string use : {"let y = x[n + 1]", "when x[n + 1] > 0 { emit never }", "var y: Real; y = x[n + 1]"}) {
    const auto model =
        load_model_text({"a.isq", "scenario S { parameter n: Int = 2; for i in 1..n { let x[i] = i }; " + use + " }"});
    REQUIRE(static_cast<bool>(model));
    const Result<Simulation> made = Simulation::create(model->program, {});
    REQUIRE(!made);
    CHECK(made.error().message.find("there is no `x[3]`") != std::string::npos);
  }
}

TEST_CASE("an input follows what it is given, whether that is set, ramped or continuous") {
  Bench bench{R"(part Meter { input rate = 0; var sum = 0 s; der(sum) = rate }
    scenario S { input lever = 1; meter: Meter(rate = 2 * lever); alarm: Meter(rate = if meter.sum > 2 s then 1 else 0) })"};
  bench.run("wait 1 s; ramp lever to 3 over 1 s; lever := 0; wait 1 s");
  CHECK(bench["meter.sum"] == Approx(6));
  CHECK(bench["alarm.sum"] == Approx(2));
  CHECK(bench.attempt("meter.rate := 1")->reason == Reason::kNotAssignable);
}

TEST_CASE("a process runs for each pair that meets its condition, and ends with a participant") {
  Bench bench{R"(part Body { var t = 300 K; total heat: K/s; der(t) = heat }
    process Flow(hot: Body, cold: Body) when hot.t > cold.t + 1 K { hot.heat += (cold.t - hot.t) / 1 s; cold.heat += (hot.t - cold.t) / 1 s }
    hazard Long(flow: Flow) when time > 0.5 s
    scenario S { a: Body(t = 400 K); b: Body; on start Flow(from, to) { emit heard } })"};
  bench.run("wait 1 s; remove b");
  CHECK(bench["a.t"] == Approx(350 + 50 * std::exp(-2.0)).epsilon(1e-6));
  CHECK(bench.events(EventKind::kStart, "Flow").front().subject == "a, b");
  CHECK(bench.count(EventKind::kEmit, "heard") == 1);
  CHECK(bench.count(EventKind::kEnd) == 2);
  CHECK(bench["active(Long)"] == 0);
}

TEST_CASE("a process's own block runs in the round in which it ends") {
  Bench bench{R"(process Count() when time < 3 s { discrete n = 0; when time >= 3 s { n := n + 1; emit last } }
    scenario S { })"};
  bench.run("wait 5 s");
  CHECK(bench.count(EventKind::kEmit, "last") == 1);
}

TEST_CASE("a part that is removed and put back in one block has its processes once") {
  Bench bench{"part T { total h: W }\nprocess Heat(t: T) when true { t.h += 1 W }\nscenario S { t: T }"};
  bench.run("atomic { remove t; add t }");
  CHECK(bench["t.h"] == 1);
  bench.run("atomic { remove t; add t: T }");
  CHECK(bench["t.h"] == 1);
  CHECK(bench.events(EventKind::kEnd).back().subject == "t");
}

TEST_CASE("a transition's block reads the names of the mode that it leaves") {
  Bench bench{"discrete saved = 0 s; mode A { let twice = 2 * time; after 2 s -> B { saved := twice } }; mode B { }"};
  bench.run("wait 3 s");
  CHECK(bench["saved"] == 4);
}

TEST_CASE("a condition can compare a solved value with what it was just before") {
  Bench bench{"input u = 0; var z: Real; z = 2 * u; when z > pre(z) + 1 { emit leap }"};
  bench.run("wait 1 s; u := 1; wait 1 s; u := 1.1; wait 1 s; u := 3; wait 1 s");
  CHECK(bench.count(EventKind::kEmit) == 2);
}

TEST_CASE("a value that would take a following input out of its range is refused") {
  Bench bench{"part P { input x = 0 in 0..1 }\nscenario S { input u = 0; p: P(x = 2 * u) }"};
  CHECK(bench.attempt("u := 1")->reason == Reason::kOutOfRange);
  CHECK(bench["p.x"] == 0);
}

TEST_CASE("a hazard that lasts no time is reported, unless the world never sees it") {
  Bench bench{"part Lid { input open = false }\nhazard Open(lid: Lid) when lid.open\nscenario S { lid: Lid }"};
  bench.run("atomic { lid.open := true; lid.open := false }");
  CHECK(bench.count(EventKind::kStart) == 0);
  bench.run("lid.open := true; lid.open := false");
  CHECK(bench.count(EventKind::kEnd, "Open") == 1);
}

TEST_CASE("a derived fact needs support that is not circular") {
  Bench bench{R"(part Bus { var v = 0 V; der(v) = -v / 1 s }
    relation feeds(a: Bus, b: Bus)
    relation live(b: Bus)
    rule live(b) if b.v > 1 V
    rule live(b) if feeds(a, b) and live(a)
    scenario S { plant: Bus(v = 10 V); p: Bus; q: Bus; tell feeds(plant, p); tell feeds(p, q); tell feeds(q, p) })"};
  CHECK(bench["live(q)"] == 1);
  bench.run("retract feeds(plant, p)");
  CHECK(bench["live(p) or live(q)"] == 0);
  bench.run("tell feeds(plant, q); wait until not live(p)");
  CHECK(bench.time() == Approx(std::log(10.0)).epsilon(1e-5));
}

TEST_CASE("a landmark is reached once, also by something that stops on it") {
  Bench bench{R"(var level = 0 m landmarks { empty = 0, full = 2 m }
    mode Filling { der(level) = 1 m/s; when level >= 2 m -> Full }
    mode Full { der(level) = 0 })"};
  bench.run("wait 5 s");
  REQUIRE(bench.count(EventKind::kLandmark) == 1);
  CHECK(bench.events(EventKind::kLandmark, "full").front().time == Approx(2));
}

TEST_CASE("a goal is met only after the one before it") {
  Bench bench{"input open = false; goal opened: open; goal shut after opened: not open"};
  CHECK(bench.count(EventKind::kGoal) == 0);
  bench.run("open := true; open := false; open := true");
  CHECK(bench.count(EventKind::kGoal) == 2);
}

TEST_CASE("a broken invariant stops the world at its last good state, until a statement repairs it") {
  Bench bench{"input rate = 1 m/s; var x = 0 m; mode Only { der(x) = rate; invariant x <= 2 m }"};
  CHECK(bench.attempt("wait 5 s")->reason == Reason::kInvariantBroken);
  CHECK(bench["x"] == Approx(2));
  CHECK(bench.attempt("rate := 3 m/s"));
  bench.run("rate := -1 m/s; wait 1 s");
  CHECK(bench["x"] == Approx(1));
}

TEST_CASE("what never settles is named") {
  Bench bench{"mode Idle { after 1 s -> Ping }; mode Ping { when true -> Pong }; mode Pong { when true -> Ping }"};
  const std::optional<Error> error = bench.attempt("wait 2 s");
  REQUIRE(error);
  CHECK(error->reason == Reason::kNeverSettles);
  CHECK(error->message.find("Ping") != std::string::npos);
  CHECK(error->message.find("Pong") != std::string::npos);
  CHECK(bench["self is Idle"] == 1);
}

TEST_CASE("a long chain of different changes is no cycle") {
  Bench bench{R"(part Domino { input pushed = false; mode Up { when pushed -> Down }; mode Down { } }
    scenario S { d[1]: Domino; for i in 2..500 { d[i]: Domino(pushed = d[i - 1] is Down) } })"};
  bench.run("d[1].pushed := true");
  CHECK(bench["d[500] is Down"] == 1);
}

}  // namespace
}  // namespace isqs
