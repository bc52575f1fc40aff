#include "model.hpp"

namespace isqs::test {
namespace {

using Kind = Statement::Kind;

Reason reason_of(const Result<std::shared_ptr<const Script>>& result) {
  REQUIRE_FALSE(result);
  return result.error().reason;
}

TEST_CASE("an action tests what it requires before it prepares") {
  const Model model(R"(action b() { }
    action a(n: Int = 1 in 0..9) { says "do {n}"; emit go; ensures n > 3; prepare n > 2 by b(); requires n > 1 })");
  const Action& action = *model.program().vocabulary[1];
  REQUIRE(action.body.size() == 3);
  CHECK(action.body[0].kind == Kind::kAssert);
  CHECK(action.body[0].text == "it requires `n > 1`, which does not hold");
  CHECK(action.body[1].blocks[0].empty());
  CHECK(action.body[1].blocks[1][0].action->name == "b");
  CHECK(action.ensures.size() == 1);
  CHECK(action.phrases == std::vector<std::string>{"do {n}"});
  check_refused("action a(valve: Int) { says \"open {vlave}\" }", "Did you mean `valve`?");
  check_refused(script("requires n > 0"), "only directly in an action");
}

TEST_CASE("an action's value is taken before the statement that needs it") {
  const std::string measure = "action measure(): Int { wait 1 s; return 2 }\n";
  const Model model(measure + script("n := measure() + 1"));
  const Block& block = model.program().scenario->script;
  REQUIRE(block.size() == 2);
  CHECK(block[0].kind == Kind::kCall);
  CHECK(block[1].operands[1]->operands[0]->index == block[0].local);
  check_refused(measure + script("while measure() > 0 { }"), "cannot run in this expression");
  check_refused(measure + script("assert n > 0 and measure() > 0"), "cannot run in this expression");
  check_refused("action a(): m { if time > 1 s { return 1 m } }", "without returning");
  check_refused("action a() { return 1 }", "declares a result");
}

TEST_CASE("branches that run side by side have locals of their own") {
  const Model model(script("together { { let a = 1 }\n { let a = 2 } }"));
  const Statement& together = model.program().scenario->script[0];
  CHECK(together.blocks[0][0].blocks[0][0].local != together.blocks[1][0].blocks[0][0].local);
  check_refused(script("if true { let a = 1 }\nn := a"), "unknown name `a`");
}

TEST_CASE("an atomic block cannot wait") {
  const std::string actions =
      "action slow() { wait 1 s }\naction outer() { slow() }\naction quick() { start slow() }\n";
  check_refused(script("atomic { wait 1 s }"), "an `atomic` block cannot wait");
  check_refused(scenario("v: Valve; when true { ramp v.opening to 1 over 1 s }"), "a `when` block cannot wait");
  check_refused(actions + scenario("mode A { entry { outer() } }"), "Write `start outer()`");
  check_sound(actions + scenario("every 1 s { quick(); start outer() }"));
  CHECK_FALSE(Model(actions + scenario("")).statements("atomic { outer() }"));
}

TEST_CASE("what is computed cannot be assigned") {
  const Model model(script(""));
  for (const char* text : {"tank.gauge := 1 m", "tank.gain := 0", "tank.a.p := 0", "time := 0", "let a = 1; a := 2",
                           "ramp tank.level to 0 over 1 s"}) {
    CHECK(reason_of(model.statements(text)) == Reason::kNotAssignable);
  }
  CHECK(model.statements("tank.level := 0; tank.area := 2 m^2; hold lamp.on = true until n > 0 within 1 s"));
}

TEST_CASE("a refused statement has the reason of its first mistake") {
  const Model model(script(""));
  CHECK(reason_of(model.statements("valve.openign := 1")) == Reason::kUnknownName);
  CHECK(reason_of(model.statements("explode()")) == Reason::kUnknownName);
  CHECK(reason_of(model.statements("connect tank.a, lamp.a")) == Reason::kImpossibleConnection);
  CHECK(reason_of(model.statements("valve.opening := 1 m\nghost := 1")) == Reason::kInvalidStatement);
  CHECK(reason_of(model.statements("wait")) == Reason::kInvalidStatement);
  CHECK(reason_of(model.statements("add n: Tank")) == Reason::kNameTaken);
}

TEST_CASE("an added part has the type of its latest add") {
  check_sound(script("remove tank; add tank: Valve; tank.opening := 1"));
  check_refused(script("remove tank; add tank: Valve; tank.level := 0"), "`Valve` has no member `level`");
  check_sound(script("if n > 0 { add x: Tank } else { add x: Valve }\nx.level := 0; x.opening := 0"));
  check_sound(script("for i in 1..3 { add extra[i]: Tank }\nextra[2].level := 0"));
}

TEST_CASE("the scenario sees the parts that are added later") {
  const Model model("action fit() { add other: Valve }\n" +
                    scenario("goal full: spare.level > 1 m\nscript { add spare: Tank; fit(); other.opening := 1 }"));
  CHECK(model.member("full").condition->operands[0]->operands[0]->operands[0]->kind == Expression::Kind::kScenario);
  CHECK(model.expression("spare.level + other.opening * 1 m"));
  const auto first = model.statements("add third: Lamp");
  REQUIRE(first);
  CHECK_FALSE(model.expression("third.on"));
  CHECK(model.expression("third.on", (*first)->added));
}

TEST_CASE("an action outside the scenario does not see its names") {
  check_refused("action a() { tank.level := 0 }\n" + script(""), "gets its parts as parameters");
}

TEST_CASE("a setting is a number in SI, or carries a unit") {
  const Model model("enum Manner { slowly, quickly }\n" +
                    scenario("parameter tau = 1 min; input on = false; input how = slowly; parameter id = \"a\"\n"
                             "link[\"a=b\"]: Tank; let x = 1; input v = [0, 1 m]"));
  const auto value = [&](std::string_view name, std::string_view text) {
    const auto setting = model.setting(name, text);
    REQUIRE(setting);
    return (*setting)->statements[0].operands[1];
  };
  CHECK(value("tau", "2")->number == 2);
  CHECK(value("tau", "500ms")->number == 0.5);
  CHECK(value("on", "true")->number == 1);
  CHECK(value("how", "quickly")->number == 1);
  CHECK(value("id", "P-7")->name == "P-7");
  CHECK(value("v", "[1, 2]")->operands[1]->number == 2);
  CHECK(value("link[\"a=b\"].level", "-3 cm")->number == -0.03);
  CHECK(reason_of(model.setting("ghost", "1")) == Reason::kUnknownName);
  for (const char* text : {"3 kg", "nan", "", "1 s / 0", "time", "1,5", "1; on := true"}) {
    CHECK(reason_of(model.setting("tau", text)) == Reason::kInvalidArgument);
    CHECK(model.setting("tau", text).error().message.find("`tau`") != std::string::npos);
  }
  CHECK(reason_of(model.setting("x", "1")) == Reason::kInvalidArgument);
}

}  // namespace
}  // namespace isqs::test
