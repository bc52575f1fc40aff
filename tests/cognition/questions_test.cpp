// The forms of questions, and `state` and `equations`.

#include <cmath>
#include <numbers>
#include <set>

#include "bench.hpp"
#include "cognition/answer.hpp"
#include "language/role.hpp"

namespace isqs {
namespace {

using doctest::Approx;
using Kind = Question::Kind;
using Texts = std::vector<std::string>;

constexpr const char* kKitchen = R"(
connector Pin { potential v: V; flow i: A }
part TwoPin {
  port p: Pin
  port n: Pin
  p.i + n.i = 0
}
part Battery extends TwoPin { p.v - n.v = 10 V }
part Element extends TwoPin {
  input on = true
  mode Glowing {
    p.v - n.v = 5 ohm *  // Ohm's law
      p.i
    when not on -> Cold
  }
  mode Cold { p.i = 0 }
}
part Kettle {
  port p: Pin
  port n: Pin
  element: Element
  connect p, element.p
  connect n, element.n
  fault scale = 0 K
  var water = 290 K landmarks { warm = 310 K }
  total heating: K/s
  sensor dial: K = water + scale
  der(water) = heating
}
process Warming(pot: Kettle) when pot.element is Glowing { pot.heating += 2 K/s }
scenario Kitchen {
  battery: Battery
  kettle: Kettle
  spare: Element
  connect battery.p, kettle.p
  connect battery.n, kettle.n
  goal tea_made: kettle.water > 370 K
  role cook {
    sees sensors, inputs
    asks state, equations
  }
}
)";

Result<Answer> try_asking(Bench& bench, const std::string& question, const std::string& role = "") {
  return answer(bench.simulation(), question, {.role = *find_role(*bench.simulation().program(), role)});
}

template <class T>
T asked(Bench& bench, const std::string& question, const std::string& role = "") {
  const Result<Answer> answered = try_asking(bench, question, role);
  REQUIRE_MESSAGE(static_cast<bool>(answered), (answered ? "" : answered.error().message));
  return std::get<T>(*answered);
}

/// The answer in English, or the error.
std::string reply(Bench& bench, const std::string& question, const std::string& role = "") {
  const Result<Answer> answered = try_asking(bench, question, role);
  return answered ? in_english(*answered) : answered.error().message;
}

bool says(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

EquationInForce written(const EquationsAnswer& answer, const std::string& text) {
  const auto found = std::ranges::find(answer.equations, text, &EquationInForce::text);
  REQUIRE_MESSAGE((found != answer.equations.end()), text, " is not among\n", in_english(answer));
  return *found;
}

TEST_CASE("a question is taken apart at its own words, and not at a model's") {
  const Question why = *parse_question("why not  at.full is Open at 1.5 min in full?");
  CHECK(why.kind == Kind::kWhyNot);
  CHECK(why.subject == "at.full is Open");
  CHECK(why.at == 90);
  CHECK(why.in_full);
  CHECK(parse_question("why at")->subject == "at");
  CHECK(parse_question("state node[\"at 5\"] since 2")->subject == "node[\"at 5\"]");

  const Question trial = *parse_question("what if { if a { note := \"}\" } } or {} for 2 h");
  CHECK(trial.alternatives == Texts{"if a { note := \"}\" }", ""});
  CHECK(trial.duration == 7200);
  CHECK(parse_question("diagnose { a = 1; b = 2 }")->subject == "a = 1; b = 2");

  for (const char* text : {"", "why", "why not", "what if { a := 1 }", "what if { a := 1 for 2 s", "what if {} for 2 m",
                           "next week", "how to", "diagnose a = 1", "why x at 3 bar", "whence"}) {
    CHECK_MESSAGE(!parse_question(text), text);
  }
  for (const char* text : {"next := 2", "state is On", "state is not On", "next.level", "why[1] := 2", "diagnose()",
                           "state + 1", "next and why", "tank.level"}) {
    CHECK_MESSAGE(!is_question(text), text);
  }
  for (const char* text : {"next", "why (a > b)", "why is the tank empty", "equatons pipe", "how do I win", "x?"}) {
    CHECK_MESSAGE(is_question(text), text);
  }
}

TEST_CASE("a question that makes no sense gets the nearest ones that do") {
  Bench bench{kKitchen};
  CHECK(says(reply(bench, "why is the water in the kettle rising?"), "You can ask:\n  why kettle.water"));
  CHECK(says(reply(bench, "stat ketle"), "You can ask:\n  state kettle"));
  CHECK(says(reply(bench, "equations batery"), "You can ask:\n  equations battery"));
  CHECK(says(reply(bench, "how do I win"), "You can ask:\n  how to tea_made"));
  CHECK(says(reply(bench, "what happens next"), "You can ask:\n  next"));
  CHECK(says(reply(bench, "what if the kettle boils"), "what if { STATEMENTS }"));
  CHECK(says(reply(bench, "xyzzy"), "diagnose"));
}

TEST_CASE("a role asks only its own questions, and hears only of what it sees") {
  Bench bench{kKitchen};
  bench.run("kettle.scale := 3 K; wait 5 s");
  CHECK(try_asking(bench, "next", "cook").error().reason == Reason::kNotAllowed);
  CHECK(
      !answer(bench.simulation(), Question{.kind = Kind::kNext}, {*find_role(*bench.simulation().program(), "cook")}));
  CHECK(says(reply(bench, "state kettle", "cook"), "dial is above zero, rising (303 K)"));

  for (const char* question : {"state", "state kettle", "state at 1 s", "state since 0", "equations in full",
                               "equations kettle.dial", "equations Kettle", "state kettle.watr", "stat scal warm"}) {
    const std::string text = reply(bench, question, "cook");
    for (const char* secret : {"water", "scale", "heating", "Glowing", "Warming", "tea_made", "p.i"}) {
      CHECK_MESSAGE(!says(text, secret), question, ": ", text);
    }
  }
  std::string hidden = reply(bench, "state kettle.water", "cook");
  CHECK(hidden.replace(hidden.find("water"), 5, "xxxxx") == reply(bench, "state kettle.xxxxx", "cook"));
}

TEST_CASE("each equation in force comes with its fragment, mode, process or junction") {
  Bench bench{kKitchen};
  const auto kettle = asked<EquationsAnswer>(bench, "equations kettle");
  CHECK(written(kettle, "p.i + n.i = 0").fragment == "TwoPin");
  const EquationInForce law = written(kettle, "p.v - n.v = 5 ohm * p.i");
  CHECK(law.owner == "kettle.element");
  CHECK(law.modes == Texts{"Glowing"});
  CHECK(law.variables == Texts{"kettle.element.p.v", "kettle.element.n.v", "kettle.element.p.i"});
  CHECK(law.position == "bench.isq:12:5");
  const EquationInForce heat = written(kettle, "pot.heating += 2 K/s");
  CHECK(heat.owner == "Warming(kettle)");
  CHECK(heat.variables == Texts{"kettle.heating"});
  CHECK(written(kettle, "battery.p.i + kettle.p.i = 0").ports == Texts{"battery.p", "kettle.p"});
  CHECK(written(kettle, "-kettle.p.i + kettle.element.p.i = 0").fragment == "Pin");
  CHECK(!says(in_english(kettle), "10 V"));
  CHECK(!says(in_english(kettle), "spare"));

  // Two potentials and two flows for each of four parts, the water and its total.
  const auto counts = [](const EquationInForce& equation) {
    return equation.kind != EquationInForce::Kind::kDefinition && equation.kind != EquationInForce::Kind::kContribution;
  };
  CHECK(std::ranges::count_if(asked<EquationsAnswer>(bench, "equations").equations, counts) == 4 * 4 + 2);

  bench.run("kettle.element.on := false; disconnect kettle.n");
  const auto cold = asked<EquationsAnswer>(bench, "equations kettle");
  CHECK(written(cold, "p.i = 0").modes == Texts{"Cold"});
  CHECK(written(cold, "kettle.n.i = 0").ports.size() == 1);
  CHECK(!says(in_english(cold), "ohm"));
  CHECK(!says(in_english(cold), "Warming"));

  std::set<std::string> fragments;
  for (const auto& fragment : asked<EquationsAnswer>(bench, "equations kettle in full").fragments) {
    fragments.insert(fragment.name);
  }
  CHECK(fragments == std::set<std::string>{"Element", "Kettle", "Pin", "Warming"});
  const FragmentText element = asked<EquationsAnswer>(bench, "equations Element").fragments.at(0);
  CHECK(element.extends == Texts{"TwoPin"});
  CHECK(element.members.back().text == "mode Cold");
  CHECK(element.members.back().members.at(0).kind == "equation");
}

TEST_CASE("equations follow loops, branches and the connections of modes") {
  Bench bench{R"(
    connector Pin { potential v: V; flow i: A }
    part Load { port p: Pin; p.v = 1 ohm * p.i }
    part Lag { input u = 0 m; var y = 0 m; 1 s * der(y) = u - y }
    scenario Rack {
      input fast = false
      for k in 1..2 { lag[k]: Lag(u = k * 1 m/s * time); var z[k]: m; z[k] = lag[k].y }
      var w: m
      if fast { w = 1 m } else { w = 2 m }
      a: Load
      b: Load
      mode Apart { when fast -> Joined }
      mode Joined { connect a.p, b.p }
    })"};
  const EquationInForce turn = written(asked<EquationsAnswer>(bench, "equations z[2]"), "z[k] = lag[k].y");
  CHECK(turn.variables == Texts{"z[2]", "lag[2].y"});
  CHECK(turn.bindings.at(0).second == "2");
  CHECK(says(reply(bench, "equations lag[1]"), "lag[1].u = k * 1 m/s * time"));
  CHECK(written(asked<EquationsAnswer>(bench, "equations w"), "w = 2 m").conditions == Texts{"not (fast)"});
  CHECK(says(reply(bench, "equations a"), "a.p.i = 0"));
  bench.run("fast := true");
  CHECK(says(reply(bench, "equations a"), "a.p.i + b.p.i = 0"));
}

TEST_CASE("a history is told as episodes, with each boundary located") {
  Bench bench{kKitchen};
  bench.run("wait 15 s");
  bench.run("kettle.element.on := false; wait 5 s");
  CHECK(reply(bench, "state kettle.water since 2 s").starts_with("From 2 s to 20 s:\nkettle.water\n"));
  const auto water = asked<EpisodesAnswer>(bench, "state kettle.water since 2 s").episodes;
  REQUIRE(water.size() == 3);
  CHECK(water[0].description == "between zero and warm, rising");
  CHECK(water[0].from == 2);
  CHECK(water[1].from == Approx(10).epsilon(1e-4));
  CHECK(water[1].until == 15);
  CHECK(water[2].description == "above warm, steady");
  CHECK(!water[2].until);

  const std::string all = reply(bench, "state since 0");
  CHECK(says(all, "kettle.element\n  0 s to 15 s: Glowing\n  since 15 s: Cold\n"));
  CHECK(says(all, "Warming(kettle)\n  0 s to 15 s: active\n"));
  CHECK(says(all, "kettle.element.on\n  0 s to 15 s: true\n  since 15 s: false\n"));
  CHECK(says(reply(bench, "state kettle.water at 5 s"), "rising (300 K)"));
  CHECK(try_asking(bench, "state since 21 s").error().reason == Reason::kOutOfRange);
  CHECK(try_asking(bench, "state urn since 0").error().reason == Reason::kUnknownName);
  const Result<Answer> stopped = answer(bench.simulation(), "state since 0", {.should_stop = [] { return true; }});
  CHECK(!std::get<EpisodesAnswer>(*stopped).complete);
}

TEST_CASE("a wave has four episodes to a period") {
  Bench bench{"var x = 0 m; var v = 1 m/s; der(x) = v; der(v) = -x / (1 s)^2"};
  bench.run("wait 20 s");
  const auto episodes = asked<EpisodesAnswer>(bench, "state x since 0").episodes;
  REQUIRE(episodes.size() == 13);
  const Texts period = {"above zero, rising", "above zero, falling", "below zero, falling", "below zero, rising"};
  for (int i = 0; i < 13; ++i) {
    CHECK(episodes[i].description == period[i % 4]);
    CHECK(episodes[i].from == Approx(i * std::numbers::pi / 2).epsilon(1e-4));
  }
}

TEST_CASE("a quantity that has settled does not flicker, however late it was disturbed") {
  for (const char* damping : {"0.6", "2", "200"}) {
    for (const char* calm : {"0 s", "1000 s", "10 h"}) {
      INFO(std::string(damping), " after ", std::string(calm));
      Bench bench{std::string("input u = 1 m; var x = 1 m; var v = 0 m/s; var root = 1 m; der(x) = v\n") +
                  "root * abs(root) = x * 1 m; der(v) = (u - x) / (0.1 s)^2 - " + damping + " * v / 0.1 s"};
      bench.run(std::string("wait ") + calm + "; u := 2 m; wait 0.1 s");
      CHECK(bench["rising(x) and rising(root)"] == 1);
      // The slower of the two rates of decay, and the time in which it leaves a third of the tolerance.
      const double ratio = std::stod(damping) / 2;
      const double decay = 10 * (ratio - std::sqrt(std::max(0.0, ratio * ratio - 1)));
      bench.run("wait " + std::to_string(17 / decay) + " s");
      int moving = 0;
      for (int look = 0; look < 200; ++look) {
        bench.run("wait " + std::to_string(0.1 / decay) + " s");
        moving += bench["steady(x) and steady(root)"] == 0 ? 1 : 0;
      }
      CHECK(moving == 0);
    }
  }
}

TEST_CASE("a slow drift beside a fast wave is not taken for rest") {
  Bench bench{
      "var a = 0 m; var b = 1 m/s; var slow = 1 m; der(a) = b; der(b) = -a / (10 ms)^2\n"
      "der(slow) = 1e-5 m/s + 1e-12 * b"};
  for (int look = 0; look < 20; ++look) {
    bench.run("wait 0.25 s");
    CHECK(bench["rising(slow)"] == 1);
  }
}

}  // namespace
}  // namespace isqs
