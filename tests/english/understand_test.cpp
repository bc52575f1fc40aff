#include "english/understand.hpp"

#include <random>

#include "bench.hpp"
#include "language/role.hpp"

namespace isqs::testing {
namespace {

const char* const kYard = R"(
enum Manner { normally, slowly, quickly }
part Place { }
part Hand { resource hands }
part Valve extends Place { input opening = 1 in 0..1 }
part Tank extends Place {
  var level = 1 m landmarks { empty = 0, full = 2 m }
  fault cracked = false
  der(level) = 0.1 m/s
}
part Driver extends Place {
  input armed = false
  mode Waiting { }
  mode Arrived { }
}
hazard Overflow(tank: Tank) when tank.level > 3 m

action walk(to: Place, manner: Manner = normally) { agent Hand; says "walk to {to}"; says "go to {to}"; wait 1 s }
action look(at: Place) { says "look at {at}"; wait 1 s }
action close(valve: Valve) { says "close {valve}"; valve.opening := 0 }
action close_by_hand(valve: Valve, manner: Manner = normally) { agent Hand; says "close {valve}"; close(valve) }
action carry(load: Place, to: Place) { says "carry {load} to {to}" }
action pour(span: s) { says "pour for {span}" }
action check(tank: Tank) { says "check that {tank} is whole, and clear of tools and people" }
action halt(driver: Driver) { says "stop {driver}" }

scenario Yard {
  ann: Hand label "Ann"
  bob: Hand
  v1: Valve label "inlet valve"
  outlet: Valve
  tank: Tank
  first: Driver
  second: Driver
  role hand { plays ann; does walk, close_by_hand; sees inputs }
}
)";

struct Yard : Bench {
  Yard() : Bench(kYard) {}

  /// The statements, which must pass the role's check; or the question.
  std::string say(const std::string& text) {
    const Result<std::string> heard = english::understand(text, simulation(), role, discourse);
    if (!heard) {
      CHECK(heard.error().reason == Reason::kUnclear);
      return heard.error().message;
    }
    const auto checked = simulation().check({"instruction", *heard}, role);
    CHECK_MESSAGE(static_cast<bool>(checked), text, (checked ? "" : checked.error().message));
    return *heard;
  }

  const Role* role = nullptr;
  english::Discourse discourse;
};

TEST_CASE_FIXTURE(Yard, "an instruction becomes an order, with its pronouns and adverbs") {
  CHECK(say("Ann, walk to the inlet valve and close it slowly.") ==
        "order ann { walk(v1); close_by_hand(v1, slowly) }");
  CHECK(say("now quickly go to the tank, then look at it") == "order ann { walk(tank, quickly); look(tank) }");
  CHECK(say("tell bob to close both valves at once") ==
        "order bob priority 2 { close_by_hand(v1); close_by_hand(outlet) }");
  CHECK(say("Look at them") == "order bob { look(v1); look(outlet) }");
  CHECK(say("Ann and Bob: go to the outlet valve; close the valve") ==
        "order ann { walk(outlet) }; order bob { walk(outlet) }; "
        "order ann { close_by_hand(outlet) }; order bob { close_by_hand(outlet) }");
  CHECK(say("bob, check that the tank is whole and clear of tools and people, then wait two minutes") ==
        "order bob { check(tank); wait 2 min }");
}

TEST_CASE_FIXTURE(Yard, "steps run while, until and once") {
  CHECK(say("ann, look at the tank while walking to the outlet") ==
        "order ann { together { look(tank); walk(outlet) } }");
  CHECK(say("look at the tank until it is full") == "order ann { race { wait until tank.level >= 2 m; look(tank) } }");
  CHECK(say("look at the tank while its level is below 150 cm") ==
        "order ann { race { wait until not (tank.level < 150 cm); look(tank) } }");
  CHECK(say("once the tank’s level reaches 1.5 m, close the outlet") ==
        "order ann { wait until tank.level >= 1.5 m; close_by_hand(outlet) }");
  CHECK(say("if the first driver is not armed, walk to him and stop him") ==
        "order ann { if not (first.armed) { { walk(first); halt(first) } } }");
  CHECK(say("pour for half a minute") == "order ann { pour(0.5 min) }");
  CHECK(say("look at the tank for 5 s") == "order ann { race { wait 5 s; look(tank) } }");
}

TEST_CASE("with nobody to tell, an instruction is carried out at once") {
  Bench plant("part Pump { input on = false; input speed = 0 rpm }\nscenario S { feed: Pump }");
  english::Discourse discourse;
  const auto say = [&](const char* text) { return *english::understand(text, plant.simulation(), nullptr, discourse); };
  CHECK(say("turn the feed pump on and set its speed to 900 rpm") == "feed.on := true; feed.speed := 900 rpm");
  CHECK(say("take out the pump, then put it back") == "remove feed; add feed");
  CHECK(say("switch it off when its speed is above 1000 rpm") ==
        "order actor priority 1 when feed.speed > 1000 rpm { feed.on := false }");
}

TEST_CASE_FIXTURE(Yard, "a standing order is given, obeyed and withdrawn") {
  const std::string order = say("Bob, when the tank is full, close the inlet");
  CHECK(order == "order bob priority 1 when tank.level >= 2 m { close_by_hand(v1) }");
  run(order + "; wait until v1.opening == 0");
  CHECK(time() == doctest::Approx(10));
  CHECK(say("whenever a driver arrives and he is armed, stop him") ==
        "order bob priority 1 for that_driver in Driver when that_driver is Arrived and that_driver.armed "
        "{ halt(that_driver) }");
  CHECK(say("close the outlet when there is an overflow") ==
        "order bob priority 1 when active(Overflow) { close_by_hand(outlet) }");
  CHECK(say("look at the tank whenever it is empty") == "order bob priority 1 when tank.level <= 0 m { look(tank) }");
  CHECK(say("forget your standing orders") == "dismiss bob");
}

TEST_CASE_FIXTURE(Yard, "what is unclear gets a question, and the answer completes it") {
  CHECK(say("walk to the tank") == "Who is to do that: Ann or bob?");
  CHECK(say("Bob") == "order bob { walk(tank) }");
  CHECK(say("close the valve and look at it") == "Which do you mean by \"the valve\": the inlet valve or outlet?");
  CHECK(say("the inlet valve") == "order bob { close_by_hand(v1); look(v1) }");
  CHECK(say("carry the tank to the outlet and look at it") == "What do you mean by \"it\": tank or outlet?");
  CHECK(say("pour for 5") == "What do you mean by \"5\"? That needs a time (s), such as \"5 s\".");
  CHECK(say("5 seconds") == "order bob { pour(5 s) }");
  CHECK(say("close the door") == "I know nothing called \"the door\". Do you mean the inlet valve or outlet?");
  CHECK(say("close the tank") == "That needs a valve, and \"the tank\" is none.");
  CHECK(say("look at the tank slowly") == "\"look at <at>\" cannot be done \"slowly\".");
  CHECK(say("clsoe the outlet") ==
        "I do not understand \"clsoe the outlet\". The nearest that I know is \"close <valve>\".");
  CHECK(say("when the tank is warm, close the outlet").starts_with("I cannot tell when that is \"warm\"."));
  for (const char* text : {"do not close the outlet", "don't close the outlet", "never close the outlet", "", "?",
                           "close the outlet unless the tank is full", "close the outlet or the inlet"}) {
    CHECK_MESSAGE(!say(text).starts_with("order"), text);
  }
}

TEST_CASE_FIXTURE(Yard, "a role speaks only of what it may do and see") {
  role = *find_role(*simulation().program(), "hand", "ann");
  CHECK(say("walk to the outlet and close it") == "walk(outlet); close_by_hand(outlet)");
  CHECK(say("when a driver is armed, go to him").starts_with("Which do you mean"));
  CHECK(say("when the tank is cracked, close the outlet") == "I cannot tell when that is \"cracked\".");
  CHECK(say("when the tank is full, close the outlet") == "I cannot tell when that is \"full\".");
  CHECK(say("carry the tank to the outlet").find("carry <") == std::string::npos);
}

TEST_CASE_FIXTURE(Yard, "any jumble of words is either sound statements or a question") {
  const std::vector<std::string> words = {
      "ann,", "walk to", "look at", "close", "the tank", "the outlet", "a driver", "it",   "him",  "and",
      "then", "while",   "until",   "when",  "if",       ",",          "is full",  "'s",   "5",    "slowly",
      "is",   "armed",   "level",   "above", "2 m",      "for",        "wait",     "\"",   "both", "valves",
      "set",  "opening", "to",      "its",   ".",        "stop",       "of",       "\xff", "you",  "not"};
  // Until somebody has been addressed, the answer to most is a question.
  REQUIRE(say("Ann, look at the tank") == "order ann { look(tank) }");
  std::mt19937 random(6);
  int understood = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    std::string text = words[1 + random() % 3];
    text += " " + words[4 + random() % 4];
    for (auto count = random() % 6; count > 0; --count) text += " " + words[random() % words.size()];
    understood +=
        say(trial % 3 == 0 ? "bob, when " + text.substr(text.find(' ')) + ", look at it" : text).starts_with("order")
            ? 1
            : 0;
  }
  CHECK(understood > 100);
}

}  // namespace
}  // namespace isqs::testing
