#include "language/model.hpp"
#include "language/role.hpp"

namespace isqs::test {
namespace {

constexpr const char* kPlant = R"(
connector Pin { potential v: V; flow i: A }
relation tagged(box: Box)
function peek(box: Box): K = box.heat
function glance(box: Box): K = box.gauge

part Box {
  parameter size = 1
  input knob = 0
  input feed: K = 0 K
  fault drift = 0 K
  discrete twin: Box = none
  var heat = 300 K
  sensor gauge: K = heat + drift
  port pin: Pin
  pin.i = 0
  der(heat) = 0
  mode Quiet { }
}
part Decoy { let gauge = 1 K }
process Brewing(box: Box) when box.heat > 0 { }
hazard Boiling(box: Box) when box.heat > 373 K
action turn(box: Box, to: K = 1 K) { box.heat := to }
action wreck(box: Box) { box.drift := 1 K }

scenario Base {
  a: Box(feed = b.gauge)
  ab: Box(feed = b.feed)
  b: Box(feed = a.heat)
  for i in 1..2 { row[i]: Box }
  decoy: Decoy
  role novice { does wreck }
  role reader { sees a, b.heat, row[2].heat, b.drift, Brewing, tagged; asks why, what if, how to }
}
scenario Plant extends Base {
  role novice { does turn; sees sensors }
  role builder { does add; sees inputs }
}
)";

struct Plant {
  Result<std::shared_ptr<const Script>> check(const char* role, const char* text, bool statements) const {
    const auto as = find_role(*program, role);
    REQUIRE(as);
    return statements ? check_statements(program, {"text", text}, {}, *as)
                      : check_expression(program, {"text", text}, {}, *as);
  }

  void check_all(const char* role, bool statements, std::initializer_list<const char*> allowed,
                 std::initializer_list<const char*> refused) const {
    CAPTURE(role);
    for (const char* text : allowed) CHECK_MESSAGE(check(role, text, statements), std::string(text));
    for (const char* text : refused) {
      CAPTURE(std::string(text));
      CHECK(check("instructor", text, statements));
      const auto checked = check(role, text, statements);
      CHECK((!checked && checked.error().reason == Reason::kNotAllowed));
    }
  }

  Model model{kPlant};
  std::shared_ptr<const Program> program = (*model.expression("1"))->program;
};

TEST_CASE_FIXTURE(Plant, "an operator reads instruments, controls, structure and hazards") {
  check_all("operator", false,
            {"a.gauge", "der(a.gauge)", "glance(a)", "a.knob", "a.feed", "row[1].feed", "loose(a.pin)",
             "active(Boiling)", "max(x.gauge for x in Box)", "time", "score"},
            {"a.heat", "a.drift", "a.size", "a.pin.v", "peek(a)", "a is Quiet", "active(Brewing)", "tagged(a)",
             "a.twin.gauge", "row[a.size].gauge", "count(true for x in Brewing)", "sum(1 for i in 1..a.size)",
             "count(true for x in Box if x.heat > 0)", "(if time > 0 then a else b).heat", "decoy.gauge",
             // These follow the heat.
             "b.feed", "ab.feed", "max(x.feed for x in Box)"});
}

TEST_CASE_FIXTURE(Plant, "a path covers what is within it, but for faults and the parts that it refers to") {
  check_all("reader", false,
            {"a.heat", "a.pin.v", "a is Quiet", "a.twin", "b.heat", "b.drift", "row[1 + 1].heat", "active(Brewing)",
             "tagged(b)"},
            {"a.drift", "ab.heat", "b.gauge", "b is Quiet", "row[1].heat", "a.twin.heat", "a.twin is Quiet",
             "active(Boiling)", "present(a)", "count(true for x in Box)"});
}

TEST_CASE_FIXTURE(Plant, "a role does only what it lists") {
  check_all("operator", true,
            {"a.knob := 1", "ramp a.knob to 1 over 1 s", "wreck(a)", "connect a.pin, b.pin", "reconnect a", "remove a",
             "add a", "for x in Box { x.knob := 0 }"},
            {"a.drift := 1 K", "a.heat := 1 K", "a.size := 2", "a.twin := b", "hold a.drift = 1 K until false",
             "add c: Box", "tell tagged(a)", "score 1", "finish passed", "a.knob := a.size", "turn(a, b.heat)",
             "wait 1 s * a.size", "assert a.heat > 0", "row[a.size].knob := 1", "let x = a; let y = x.heat",
             "try { wait 1 s } finally { if a.heat > 0 { emit hot } }", "choose { a.size: emit one }"});
  check_all("novice", true, {"turn(a)", "start turn(a)", "wait until a.gauge > 0", "let x = 1; emit hello"},
            {"wreck(a)", "start wreck(a)", "a.knob := 1", "disconnect a", "for x in Box { turn(x) }"});
  check_all("builder", true, {"add c: Box(size = 2)", "add a"},
            {"add c: Box(drift = 1 K)", "add c: Box(feed = a.heat)"});
  check_all("observer", true, {}, {"wait 1 s", "emit hello", "turn(a)"});
}

TEST_CASE_FIXTURE(Plant, "hints name only what the role may know") {
  for (const auto& [typed, meant] : {std::pair("let x = a.hear", "heat"),
                                     {"let x = a.drifd", "drift"},
                                     {"let x = a is Loud", "Quiet"},
                                     {"let x = active(Brewin)", "Brewing"},
                                     {"let x = taggd(a)", "tagged"},
                                     {"wrick(a)", "wreck"}}) {
    CAPTURE(std::string(typed));
    CHECK(check("instructor", typed, true).error().message.find(meant) != std::string::npos);
    CHECK(check("novice", typed, true).error().message.find(meant) == std::string::npos);
  }
  CHECK(check("novice", "a.gauje", false).error().message.find("`gauge`") != std::string::npos);
}

TEST_CASE_FIXTURE(Plant, "a role asks only what it lists") {
  const Role* reader = *find_role(*program, "reader");
  for (const char* question : {"why", "why not", "what if", "how to"}) CHECK(may_ask(reader, question));
  CHECK_FALSE(may_ask(reader, "state"));
  CHECK(may_ask(*find_role(*program, "observer"), "state"));
  CHECK_FALSE(may_ask(*find_role(*program, "operator"), "why"));
}

TEST_CASE("a mistake in a role, a score or a finish is named") {
  check_refused(scenario("role r { does fly }"), "unknown action `fly`");
  check_refused(scenario("role r { sees sensor }"), "Did you mean `sensors`?");
  check_refused(scenario("tank: Tank; role r { sees tank.levl }"), "has no member `levl`");
  check_refused(scenario("role r { asks how come }"), "`how come` is not a question");
  check_refused(scenario("role r { may fly }"), "`does`, `sees`, `asks` or `plays`");
  check_refused(scenario("role r { }; role r { }"), "already has a role `r`");
  check_refused(scenario("role instructor { }"), "is built in");
  check_refused("part P { role r { } }", "not a scenario");
  check_refused(script("score 5 m"), "a score");
  check_refused(script("finish well"), "`passed` or `failed`");
  check_refused(scenario("on finish early { }"), "cannot finish `early`");
  check_sound(scenario("discrete score = 0; discrete role = 0; when score > 1 { score := 0; role := 1; score 1 }"));
}

}  // namespace
}  // namespace isqs::test
