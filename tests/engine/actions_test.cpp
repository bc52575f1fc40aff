#include "bench.hpp"

namespace isqs {
namespace {

using doctest::Approx;

ActionId start(Bench& bench, const std::string& statements) {
  Simulation& simulation = bench.simulation();
  const auto script = check_statements(simulation.program(), {"other.isq", statements}, simulation.added_parts());
  REQUIRE(static_cast<bool>(script));
  return simulation.start(*script, "other");
}

TEST_CASE("a ramp is linear, and stays where it is when it is cancelled") {
  Bench bench{"input v = 1 m/s; var x = 0 m; der(x) = v"};
  bench.run("race { ramp v to 5 m/s over 2 s; wait 1 s }; wait 1 s");
  CHECK(bench["v"] == Approx(3));
  CHECK(bench["x"] == Approx(5));
}

TEST_CASE("an assignment overrides a ramp or hold, and its value stands") {
  Bench bench{"input u = 0; action sweep() { ramp u to 1 over 10 s }; action grip() { hold u = 9 until false }"};
  const ActionId sweep = start(bench, "sweep()");
  bench.run("wait 1 s; u := 0.5; wait 20 s");
  CHECK(bench["u"] == 0.5);
  CHECK(bench.simulation().action(sweep)->state == ActionState::kCancelled);
  bench.run("start grip(); wait 1 s; u := 2; wait 1 s");
  CHECK(bench["u"] == 2);
  CHECK(bench.count(EventKind::kCancelled) == 2);
}

TEST_CASE("a hold puts its input back however it ends") {
  Bench bench{"input key = 1"};
  CHECK(bench.attempt("hold key = 2 until false within 1 s")->reason == Reason::kTimedOut);
  CHECK(bench["key"] == 1);
  const ActionId first = start(bench, "hold key = 2 until false");
  const ActionId second = start(bench, "hold key = 3 until false");
  CHECK(bench["key"] == 3);
  CHECK(!bench.simulation().cancel(first));
  CHECK(bench.simulation().cancel(second));
  CHECK(bench["key"] == 1);
}

TEST_CASE("cancelling reaches every action that is waited for, and runs what is final") {
  Bench bench{R"(discrete tidied = 0 s
    action inner() { try { wait 1 h } finally { wait 1 s; tidied := time } }
    action outer() { together { inner(); wait 1 h }; emit never })"};
  const ActionId id = start(bench, "outer()");
  bench.run("wait 2 s");
  REQUIRE(bench.simulation().cancel(id));
  bench.run("wait 5 s");
  CHECK(bench["tidied"] == 3);
  CHECK(bench.count(EventKind::kCancelled) == 2);
  CHECK(bench.count(EventKind::kEmit) == 0);
  CHECK(bench.simulation().action(id)->state == ActionState::kCancelled);
}

TEST_CASE("a failure ends the actions around it up to a `try`, and cancels its neighbours") {
  Bench bench{R"(discrete done = 0
    action inner() { done := 1; wait 1 s; fail "stuck" }
    action idle() { wait 1 h })"};
  bench.run("try { together { inner(); idle() } } else { emit caught }");
  CHECK(bench.time() == 1);
  CHECK(bench["done"] == 1);
  CHECK(bench.events(EventKind::kFailed, "inner").front().detail.find("stuck") != std::string::npos);
  CHECK(bench.count(EventKind::kCancelled, "idle") == 1);
  CHECK(bench.count(EventKind::kEmit, "caught") == 1);
}

TEST_CASE("contracts are kept, and an action may return a value") {
  Bench bench{R"(input ready = false; discrete got = 0 m
    action get_ready() { wait 2 s; ready := true }
    action twice(x: m in 0..5 m): m { requires x > 1 m else "too short"; prepare ready by get_ready(); return 2 * x; ensures ready })"};
  CHECK(bench.attempt("twice(0.5 m)")->reason == Reason::kActionFailed);
  CHECK(bench.attempt("let x = 6 m; twice(x)")->reason == Reason::kOutOfRange);
  bench.run("let a = twice(2 m); let b = twice(a); got := b");
  CHECK(bench["got"] == 8);
  CHECK(bench.time() == 2);
}

TEST_CASE("an atomic block stands whole or not at all") {
  Bench bench{R"(input a = 0 in 0..1; input locked = false; input b = 0 unless locked else "it is padlocked"
                 var y: Real; y = 4 * a; discrete seen = 9; action note() { emit noted })"};
  CHECK(bench.attempt("atomic { a := 1; start note(); emit first; locked := true; b := 1 }")->reason ==
        Reason::kLocked);
  CHECK(bench["a"] == 0);
  CHECK(bench.count(EventKind::kEmit) == 0);
  bench.run("atomic { a := 1; seen := y; try { a := a + 1 } else { start note() } }");
  CHECK(bench["seen"] == 0);
  CHECK(bench["y"] == 4);
  CHECK(bench.count(EventKind::kEmit, "noted") == 1);
}

TEST_CASE("a ramp on a part that is removed fails") {
  Bench bench{"part Knob { input u = 0 }\nscenario S { knob: Knob }"};
  const ActionId id = start(bench, "ramp knob.u to 1 over 4 s");
  bench.run("wait 1 s; remove knob; wait 1 s");
  CHECK(bench.simulation().action(id)->error.reason == Reason::kPartRemoved);
  CHECK(bench["knob.u"] == 0.25);
}

TEST_CASE("choices follow their weights and the seed") {
  const auto heads = [](std::uint64_t seed) {
    Bench bench{"discrete heads = 0", {.seed = seed}};
    bench.run("for i in 1..4000 { choose { 3: heads := heads + 1; 1: emit tail } }");
    return bench["heads"];
  };
  // Five standard deviations of the binomial distribution.
  CHECK(std::abs(heads(1) - 3000) < 137);
  CHECK(heads(1) == heads(1));
  CHECK(heads(1) != heads(2));
}

TEST_CASE("endless recursion fails, and an endless loop stops the world until a statement stands") {
  Bench bench{"discrete n = 0; action deeper() { deeper() }; action breed() { start breed() }"};
  CHECK(bench.attempt("deeper()")->reason == Reason::kRecursionLimit);
  bench.run("breed()");
  CHECK(bench.count(EventKind::kFailed, "breed") == 1);
  CHECK(bench.attempt("try { while true { n := n + 1 } } else { emit caught }")->reason == Reason::kNeverSettles);
  CHECK(bench.simulation().stopped());
  bench.run("n := 0; wait 1 s");
}

TEST_CASE("recursion that branches without waiting is stopped") {
  Bench bench{"action split(n: Int) { if n > 0 { split(n - 1); split(n - 1) } }"};
  CHECK(bench.attempt("split(60)")->reason == Reason::kNeverSettles);
}

TEST_CASE("a fork goes on bit for bit, running actions and all, however time is cut up") {
  Bench original{
      R"(input drive = 0; var x: Real = 2; var v: Real = 0; der(x) = v; der(v) = 5 * (1 - x^2) * v - x + drive
                    when x < 0 { emit down }; every 0.7 s { v := v + random() / 10 })"};
  start(original, "while true { ramp drive to 1 over 3 s; wait until x > 1; drive := 0 }");
  const auto run_to = [](Bench& bench, double end, double slice) {
    while (bench.time() < end) REQUIRE(bench.simulation().advance(std::min(end, bench.time() + slice)));
  };
  run_to(original, 4.2, 100);
  Bench fork = original;
  run_to(original, 60, 100);
  run_to(fork, 60, 0.013);
  CHECK(fork["x"] == original["x"]);
  CHECK(fork["v"] == original["v"]);
}

}  // namespace
}  // namespace isqs
