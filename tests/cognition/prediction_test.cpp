#include <cmath>
#include <numbers>

#include "asking.hpp"
#include "cognition/next.hpp"
#include "cognition/what_if.hpp"

namespace isqs {
namespace {

using doctest::Approx;

const std::string kBath = R"(
  part Bath {
    input drain = 1 in 0..1
    var level = 0.3 m
    sensor dipstick: cm = level
    der(level) = 2 cm/s * (1 - drain)
  }
  part Timer {
    var sand = 1
    der(sand) = -sand / 7 s
    mode Trickling { after 15 s -> Spent }
    mode Spent { }
  }
  /// Water runs over the side. Mop it up.
  hazard Flooding(tub: Bath) when tub.level > 0.5 m
  scenario Bathroom { bath: Bath; hourglass: Timer })";

Alternative tried(Bench& bench, const std::string& statements, double duration, const Inquiry& inquiry = {}) {
  return answered(what_if(bench.simulation(), {statements}, duration, inquiry)).alternatives.at(0);
}

NextAnswer next_of(const std::string& model, const Inquiry& inquiry = {}) {
  return answered(next_change(Bench(model).simulation(), inquiry));
}

TEST_CASE("what if tells what differs, and leaves out what happens anyway") {
  Bench bench{kBath};
  bench.run("wait 2 s");
  CHECK(in_english(answered(what_if(bench.simulation(), {"bath.drain := 0"}, 30, {}))) ==
        "With { bath.drain := 0 } at 2 s, in the next 30 s:\n"
        "  This happens:\n"
        "    at 12 s, hazard Flooding starts at bath (Water runs over the side)\n"
        "  At 32 s:\n"
        "    bath.dipstick is 90 cm, not 30 cm\n"
        "    bath.level is 0.9 m, not 0.3 m\n"
        "    bath.drain is 0, not 1\n");
  CHECK(tried(bench, "bath.drain := 0", 5).events.empty());
  CHECK(tried(bench, "bath.drain := 1", 30).differences.empty());
  CHECK(bench["bath.level"] == 0.3);
}

TEST_CASE("running actions go on in both copies, and what is averted or put off is told") {
  Bench bench{kBath};
  Simulation& simulation = bench.simulation();
  simulation.start(answered(check_statements(simulation.program(), {"", "wait 5 s; bath.drain := 0"}, {})), "ann");
  const Alternative later = tried(bench, "wait 6 s; bath.drain := 0.5", 30);
  REQUIRE((later.events.size() == 1 && later.averted.size() == 1));
  CHECK(later.averted[0].event.time == Approx(15));
  CHECK(later.events[0].event.time == Approx(24));
}

TEST_CASE("alternatives in bulk stand alone, on any number of threads") {
  Bench bench{kBath};
  std::vector<std::string> alternatives{"bath.plug := 0",
                                        "bath.drain := 0; wait 1 s; bath.drain := 2 * bath.drain + 2"};
  for (int i = 0; i < 10; ++i) alternatives.push_back("bath.drain := 0." + std::to_string(i));
  const WhatIfAnswer answer = answered(what_if(bench.simulation(), alternatives, 10, on_threads()));
  CHECK(answer.alternatives[0].failure->reason == Reason::kUnknownName);
  CHECK(answer.alternatives[1].failure->reason == Reason::kOutOfRange);
  for (int i = 0; i < 10; ++i)
    CHECK(answer.alternatives[2 + i].differences.at(0).value.numbers[0] == Approx(0.3 + 0.2 * (1 - i / 10.0)));
  CHECK(in_english(answer) == in_english(answered(what_if(bench.simulation(), alternatives, 10, {}))));
  CHECK(!what_if(bench.simulation(), {"bath.plug := 0"}, 10, {}));
  CHECK(!what_if(bench.simulation(), {"bath.drain := 0"}, -1, {}));
}

TEST_CASE("copies are compared at the last time that both reach") {
  Bench bench{"input rate = 1; var x = 0; der(x) = rate / 1 s; mode Whole { invariant x < 10 }"};
  const Alternative faster = tried(bench, "rate := 2", 8);
  CHECK(faster.stopped);
  CHECK(faster.reached == Approx(5));
  CHECK(faster.differences.at(0).otherwise.numbers[0] == Approx(5));
  const WhatIfAnswer slower = answered(what_if(bench.simulation(), {"rate := 0.1"}, 20, {}));
  CHECK((slower.stopped && !slower.alternatives[0].stopped));
  CHECK(slower.alternatives[0].differences.at(0).value.numbers[0] == Approx(1));
}

TEST_CASE("a prediction that is stopped says so") {
  Bench bench{kBath};
  const WhatIfAnswer answer = answered(what_if(bench.simulation(), {"bath.drain := 0"}, 30, stopped_after(2)));
  CHECK(!answer.alternatives[0].complete);
  CHECK(mentions(in_english(answer), "cut short"));
  CHECK(mentions(in_english(next_of(kBath, stopped_after(2))), "cut short"));
}

TEST_CASE("predictions stay within the role") {
  Bench bench{kBath};
  const Inquiry inquiry = asked_by(bench, "operator");
  const std::string text = in_english(answered(what_if(bench.simulation(), {"bath.drain := 0"}, 30, inquiry)));
  CHECK((mentions(text, "dipstick") && mentions(text, "Flooding") && !mentions(text, "level")));
  CHECK(what_if(bench.simulation(), {"bath.level := 0"}, 1, inquiry).error().reason == Reason::kNotAllowed);
  CHECK(mentions(in_english(answered(next_change(bench.simulation(), {}))), "hourglass becomes Spent"));
  CHECK(!mentions(in_english(answered(next_change(bench.simulation(), inquiry))), "hourglass"));
}

TEST_CASE("the next change is the first event") {
  const NextAnswer answer = next_of("var level = 1 m landmarks { reserve = 0.626 m }; der(level) = -1 cm/s");
  CHECK(in_english(answer) == "At 37.4 s, in 37.4 s:\n  level reaches reserve\n");
  CHECK(in_english(next_of("var level = 1 m landmarks { empty = 0 }; der(level) = -1 cm/s")) ==
        "At 100 s, in 100 s:\n  level reaches empty\n");
}

TEST_CASE("a turn, a passage through zero and a sudden stop are changes too") {
  const NextAnswer apex = next_of("var h = 0 m; var v = 20 m/s; der(h) = v; der(v) = -10 m/s^2");
  CHECK(in_english(apex) == "At 2 s, in 2 s:\n  h stops rising and starts falling\n  v passes zero, falling\n");
  CHECK(next_of("var h = 5 m; var v = 0 m/s; der(h) = v; der(v) = -10 m/s^2").reached == Approx(1));
  CHECK(next_of("let y = 2 + sin(time / 1 s)").reached == Approx(std::numbers::pi / 2));
  CHECK(in_english(next_of("var x = 1 m; der(x) = if x < 3 m then 1 m/s else 0")) ==
        "At 2 s, in 2 s:\n  x stops rising\n");
  CHECK(in_english(next_of("var x = 1 m; der(x) = 1 m/s; let high = x > 4 m")) ==
        "At 3 s, in 3 s:\n  high becomes true\n");
}

TEST_CASE("to meet or leave a limit is a change") {
  const std::string clamped = "var x = 1; der(x) = 1 / 1 s; let y = ";
  CHECK(in_english(next_of(clamped + "min(x, 4)")) == "At 3 s, in 3 s:\n  y stops rising\n");
  CHECK(in_english(next_of(clamped + "max(x, 4)")) == "At 3 s, in 3 s:\n  y starts rising\n");
}

TEST_CASE("an approach to rest is the next change only if nothing else comes") {
  CHECK(next_of("var x = 1; der(x) = -x / 1 s; mode A { after 500 s -> B }; mode B { }").reached == 500);
  const NextAnswer cooling = next_of("var t = 80 degC; der(t) = (20 degC - t) / 1 min");
  CHECK(cooling.changes.at(0).text == "t has become steady at 20 degC");
  CHECK(60 * std::exp(-cooling.reached / 60) < 1e-3);
  const NextAnswer never = next_of("var x = 1 m; der(x) = 1 m/s; discrete n: Int = 1; every 1e6 s { n := n + 1 }");
  CHECK((never.complete && never.events.empty() && never.changes.empty()));
}

}  // namespace
}  // namespace isqs
