#include "model.hpp"

namespace isqs::test {
namespace {

TEST_CASE("types are inferred in any order") {
  const Model model(scenario("let power = force * speed; let force = 2 N; let speed = tank.level / 1 s; tank: Tank"));
  CHECK(model.member("power").type.unit.text == "W");
}

TEST_CASE("a value cannot be defined through itself") {
  check_refused(scenario("let a = b\nlet b = a"), "`a` needs `b` needs `a`");
  check_refused(scenario("parameter a: m = 2 * a"), "defined through itself");
  check_refused(scenario("let a[1] = a[1]"), "defined through itself");
}

TEST_CASE("a value may be defined through its neighbours") {
  const Model model(
      scenario("for i in 1..3 { let a[i] = if i == 1 then 1 m else 2 * a[i - 1] }\nlet b = a[3]\n"
               "for i in 2..3 { let c[i] = c[i - 1] or true }\nlet c[1] = false"));
  CHECK(model.member("b").type.unit.text == "m");
  check_sound("part Node { discrete up: Node = none; let depth = if up == none then 0 else up.depth + 1 }");
  check_sound("part Bus { input fed = false; discrete up: Bus = none; let live = fed or (up != none and up.live) }");
}

TEST_CASE("parameters are constant, and start values are no equations") {
  check_refused(scenario("input u = 1\nparameter k = 2 * u"), "cannot depend on `u`");
  check_refused(scenario("t: Tank(area = 1 m^2/s * time)"), "cannot depend on `time`");
  check_refused(scenario("var x = 1; var y = 2 * x; der(x) = 0; der(y) = 0"), "never an equation");
  check_refused(scenario("a: Tank; b: Tank(level = a.level)"), "never an equation");
  check_sound(scenario("var x = 1; der(x) = 0; mode M { var y = 2 * x; der(y) = 0 }"));
  check_sound("process P(t: Tank) when true { var y = t.level; der(y) = 0 }" + scenario(""));
}

TEST_CASE("arguments set parameters, inputs, faults and start values") {
  const std::string rig = "part Rig { parameter k: m; valve[1]: Valve }\n";
  const Model model(rig + scenario("absent r: Rig(k = 1 m, valve[1].opening = time / 1 h) label \"spare\""));
  CHECK(model.member("r").absent);
  CHECK(model.member("r").text == "spare");
  CHECK(model.member("r").arguments[1].path[1].word == "opening");
  check_refused(rig + scenario("r: Rig"), "needs a value for its parameter `k`");
  check_sound(rig + "part Outer { r: Rig }\npart Set extends Rig(k = 1 m) { }" +
              scenario("o: Outer(r.k = 1 m); s: Set"));
  check_refused(scenario("t: Tank(gauge = 1 m)"), "an argument cannot set");
  check_refused(scenario("t: Tank(aera = 1 m^2)"), "Did you mean `area`?");
  check_refused(scenario("t: Tank(level = 1 m, level = 2 m)"), "set twice");
  check_refused(scenario("t: Tank(1 m)"), "are named");
  check_refused(scenario("v: Valve(opening = 150 %)"), "outside the range of `opening`");
}

TEST_CASE("a part is an instance of all that it extends") {
  const Model model(
      "part A { parameter k = 1; label \"a\" }\npart B extends A(k = 2) { }\npart C extends A(k = 3) { }\n"
      "part D extends B, C { let x = k }\nscenario S { d: D; discrete some: A = d }");
  const Definition& d = model.definition("D");
  CHECK(d.ancestors.size() == 4);
  CHECK(d.members.size() == 2);
  CHECK(d.label == "a");
  CHECK(d.arguments.back().value->number == 3);
  check_refused("part A { let k = 1 }\npart B extends A { let k = 2 }", "already inherits `k`");
  check_refused("part A { let k = 1 }\npart B { let k = 1 }\npart C extends A, B { }", "from both");
  check_refused("part A extends B { }\npart B extends A { }", "extends itself");
  check_refused("part A { }\npart B extends A { }\nscenario S { a: A; discrete b: B = a }", "of type `B`");
}

TEST_CASE("an indexed name may have several types") {
  const std::string links = R"(link["1"]: Tank; link["9"]: Valve; parameter id = "9")"
                            "\n";
  check_sound(
      scenario(links + R"(let a = link["1"].level; let b = link[id].opening; connect link["1"].a, link[id].a)"));
  check_refused(scenario(links + R"(let a = link["9"].level)"), "`Valve` has no member `level`");
  check_refused(scenario(links + R"(let a = link["2"].level)"), R"(there is no `link["2"]`)");
  check_refused(scenario(links + "let a = link.level"), "needs an index");
  check_refused(scenario(links + R"(link["1"]: Valve)"), "already declared");
  check_refused(scenario("for i in 1..2 { t: Tank }"), "`t[i]`");
}

TEST_CASE("a generated network of many members is read") {
  std::string members;
  for (int i = 0; i < 10000; ++i) {
    const std::string id = "[\"" + std::to_string(i) + "\"]";
    members.append("node").append(id).append(": Tank(level = 2 m); link").append(id).append(": Valve\n");
    members.append("connect node").append(id).append(".a, link").append(id).append(".a\n");
  }
  CHECK(Model(scenario(members)).program().scenario->members.size() == 30000);
}

TEST_CASE("one name may be declared in modes that exclude each other") {
  check_sound(scenario("mode A { let x = 1 m } \n mode B { let x = 0 }\nlet y: m = x"));
  check_sound(scenario("mode A { let x = 0 } \n mode B { let x = 1 m }\nlet y: m = x"));
  check_refused(scenario("mode A { let x = 1 m } \n mode B { let x = 1 s }"), "One name has one type");
  check_refused(scenario("let x = 1\nmode A { let x = 2 }"), "already declared");
  check_refused(scenario("region r { mode A { let x = 1 } }\nregion s { mode B { let x = 2 } }"), "already declared");
}

TEST_CASE("modes that stand side by side in a body form one region") {
  const Model model(scenario("mode A { after 1 s -> C }\nlet x = 1\nmode B { mode C { when true -> A } }"));
  const Member& region = *model.program().scenario->members.front();
  CHECK(region.kind == Member::Kind::kRegion);
  CHECK(region.members.size() == 2);
  check_refused(scenario("mode A { mode A { } }"), "already has a mode `A`");
  check_refused(scenario("mode Open { when true -> Opne }"), "Did you mean `Open`?");
  check_refused(scenario("region r { mode A { when true -> B } }\nregion s { mode B { } }"), "another region");
  check_refused(scenario("mode A { }\nwhen true -> A"), "outside a mode");
  check_refused(scenario("v: Valve; let a = v is Shut"), "Its modes are `Closed`, `Open`");
}

TEST_CASE("only parameters decide structure") {
  const Model model(scenario("parameter big = true\nif big { t: Tank }\nif big { let a = 1 }"));
  CHECK(model.program().scenario->members[1]->structural);
  CHECK_FALSE(model.program().scenario->members[2]->structural);
  check_refused(scenario("input big = true\nif big { t: Tank }"), "can change while time passes");
  check_refused(scenario("input on = true\nif on { let big = true } else { let big = false }\nif big { t: Tank }"),
                "can change");
  check_refused(scenario("mode A { input u = 1 }"), "in a mode");
  check_refused(scenario("discrete n = 2\nfor i in 1..n { }"), "can change while time passes");
  check_refused(scenario("for i in 1..2 { mode A { } }"), "in a `for`");
}

TEST_CASE("connections and contributions are typed") {
  check_refused(scenario("t: Tank; l: Lamp; connect t.a, l.a"), "cannot be joined");
  check_refused(scenario("t: Tank; v: Valve; connect t, v.a"), "Name one of its ports");
  check_refused(scenario("t: Tank; t.level += 1 m"), "is not one");
  check_refused(scenario("t: Tank; t.gain += 1 m"), "must be a volume flow");
  check_refused("connector C { potential v: V }", "1 potential and 0 flows");
}

TEST_CASE("a process binds its participants first") {
  const Model model(
      "process Drain(t: Tank, end: Fluid) when full and owner(end) is Open {\n"
      " let full = t.level > 1 m\n for i in 1..2 { t.gain += -i * 1 L/s } }\n"
      "hazard Long(d: Drain) when d.t.level > 2 m\n" +
      scenario("t: Tank; let a = active(Drain(t, t.a))"));
  const Definition& drain = model.definition("Drain");
  CHECK(drain.members[1]->iteration.local == 2);
  CHECK(drain.when->operands[0]->op == Operator::kGreater);
  CHECK(model.definition("Long").hazard);
  check_refused("process P(t: Tank) when age > 1 s { var age = 0 s; der(age) = 1 }" + scenario(""),
                "until the process has started");
  check_refused("process P(x: m) when true", "must be a part, port or process");
}

TEST_CASE("handlers name the subjects of their events") {
  check_sound("hazard Full(t: Tank) when t.level > 2 m\n" +
              scenario("discrete x = 0 m\non start Full(t) { x := t.level }\non mode Open(v) { v.opening := 0 }\n"
                       "on landmark full { }\non emit any { }\non done { }\ngoal g: true\non goal g { }"));
  check_refused(scenario("on begin X { }"), "not a kind of event");
  check_refused(scenario("on emit x(y) { }"), "0 subjects");
  check_refused(scenario("goal b after a: true"), "no goal `a`");
}

TEST_CASE("rules are sorted so that what they negate is finished first") {
  const std::string relations =
      "part Bus { }\nrelation live(b: Bus)\nrelation dark(b: Bus)\nrelation feeds(a: Bus, b: Bus)\n";
  const Model model(relations + "rule dark(b) if not live(b)\nrule live(b) if feeds(a, b) and live(a)");
  const std::vector<Rule>& rules = model.program().rules;
  CHECK(rules[0].head->relation->name == "live");
  CHECK(rules[0].conditions.size() == 2);
  CHECK(rules[0].variables.size() == 2);
  CHECK(rules[1].stratum == 1);
  check_refused(relations + "rule dark(b) if not live(b)\nrule live(b) if dark(b)", "negates `live`");
  check_refused(relations + "function off(b: Bus) = not live(b)\nrule live(b) if off(b)", "negates `live`");
  check_refused("relation r(n: Int)\nrule r(n) if n > 1", "gives `n` a value");
}

TEST_CASE("a file's own names hide imported ones, in that file only") {
  const Files files = {{"a.isq", "import base\nconst k = 2"},
                       {"base", "const k = 1\nconst j = 10 * k\nconst z = 5"},
                       {"b.isq", "import \"a.isq\"\nimport \"b.isq\""},
                       {"c.isq", "const k = 4\nconst z = 6"}};
  CHECK(Model("import \"b.isq\"\nconst k = 3", files).number("k + j") == 13);
  CHECK(Model("import \"b.isq\"\nimport base", files).number("k") == 2);
  CHECK(Model("import base\nimport \"c.isq\"", files).number("z") == 6);
  CHECK(Model("import \"a.isq\"\nimport \"c.isq\"\nconst x = k", files).errors().find("declared both") !=
        std::string::npos);
}

TEST_CASE("a scenario inherits setups, a script and actions") {
  const Files files = {{"base", "scenario Base { action a() { }\n setup { emit one }\n script { emit demo } }"}};
  const Model model("import base\nscenario Mine extends Base { action a(n: Int) { }\n setup { emit two } }", files);
  CHECK(model.program().scenario->setup.size() == 2);
  CHECK(model.program().scenario->script.front().text == "demo");
  REQUIRE(model.program().vocabulary.size() == 1);
  CHECK(model.program().vocabulary.front()->parameters.size() == 1);
  CHECK(Model("import base", files).program().scenario == nullptr);
  check_refused("scenario A { }\nscenario B { }", "already has the scenario `A`");
}

}  // namespace
}  // namespace isqs::test
