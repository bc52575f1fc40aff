#include "model.hpp"

namespace isqs::test {
namespace {

/// A part with these members, and one instance of it.
std::string part(std::string_view members, std::string_view arguments = "") {
  return "part P {\n" + std::string(members) + "\n}\n" + scenario("p: P" + std::string(arguments));
}

TEST_CASE("the unknown that is left over is named") {
  check_refused(part("var x = 1 m; var v: m/s; der(x) = v"), "`P` has 1 equation for 2 unknowns: none is left for `v`");
  check_refused(part("port a: Fluid; port b: Fluid; a.p = 1 bar"), "none is left for `b.q`");
  check_refused(part("var v: m[2]; norm(v) = 1 m"), "none is left for `v[2]`");
  check_refused(part("var x: m; initial x = 0"), "none is left for `x`");
  check_refused(part("for i in 1..3 { var x[i]: m }\nfor i in 1..2 { x[i] = 0 }"), "none is left for `x[3]`");
}

TEST_CASE("the equation that is one too many is named") {
  check_refused(part("var x: m; x = 1 m; x = 2 m"), "`x = 2 m` is one too many");
  check_refused(part("var x: m; var y: m; x = 1 m; x = 2 m"), "none is left for `y`");
  check_refused(scenario("t: Tank; t.level = 1 m"), "`t.level = 1 m` is one too many");
}

TEST_CASE("every mode and branch is counted") {
  check_refused(part("var x: m; mode A { x = 0 }\nmode B { mode C { x = 0 }\nmode D { } }"), "in modes `B` and `D`");
  check_refused(part("var x: m; if time > 1 s { x = 0 }"), "while `time > 1 s` does not hold");
  check_sound(part("var x: m; mode A { var y: m; x = y; y = 0 }\nmode B { x = 0 }"));
}

TEST_CASE("conditions that complement each other are counted together") {
  check_sound(part("input on = true; var x: m\nif on { x = 0 }\nif not on { x = 1 m }"));
  check_sound(part("var x: m\nif time < 1 s { x = 0 }\nif time >= 1 s { x = 1 m }"));
  check_sound(part("var x: m\nmode A { x = 0 }\nmode B { }\nif self is B { x = 1 m }"));
  check_sound(part("var x: m\nmode A { }\nmode B { }\nif self is A { x = 0 }\nif self is B { x = 1 m }"));
}

TEST_CASE("many regions do not multiply the work") {
  std::string members;
  for (int i = 0; i < 60; ++i) {
    const std::string n = std::to_string(i);
    members.append("var x").append(n).append(": m\nregion r").append(n).append(" { mode A").append(n).append(" { x");
    members.append(n).append(" = 0 }\nmode B").append(n).append(i == 41 ? " { } }\n" : " { x" + n + " = 0 } }\n");
  }
  check_refused(part(members), "in mode `B41`: none is left for `x41`");
}

TEST_CASE("parameters decide what is counted") {
  const std::string members = "parameter n = 2\nfor i in 1..n { var x[i]: m\n if i < 3 { x[i] = 0 } }";
  check_sound(part(members));
  check_refused(part(members, "(n = 3)"), "`x[3]`");
  check_refused("part P {\n" + members + "\n}\npart Q { p: P }" + scenario("a: Q; b: Q(p.n = 3)"), "`x[3]`");
  check_refused(
      "part P {\n" + members + "\n}\npart Q extends P(n = k + 1) { parameter k = 1 }" + scenario("a: Q; b: Q(k = 2)"),
      "`x[3]`");
}

TEST_CASE("a port that is passed on needs no equation, but a process's own does") {
  check_sound(part("port a: Fluid; t: Tank; connect a, t.a"));
  check_sound(part("port a: Fluid; port b: Fluid; connect a, b"));
  check_sound(part("port a: Fluid; t: Tank; mode In { connect a, t.a }\nmode Out { a.q = 0 }"));
  check_refused(part("port a: Fluid; t: Tank; connect a, t.a; a.q = 0"), "one too many");
  check_refused("process Spill(end: Fluid) when loose(end) { port hole: Fluid; connect hole, end }" + scenario(""),
                "`hole.q`");
}

TEST_CASE("an equation may determine a value through another part") {
  check_sound(scenario("var u: 1; v: Valve(opening = u); v.a.q = 1 L/s"));
}

TEST_CASE("only what is instantiated is counted") {
  const std::string half = "part Half { var x: m }\n";
  check_sound(half + scenario(""));
  check_sound(half + "part Whole extends Half { x = 0 }" + scenario("w: Whole"));
  check_refused(half + scenario("absent h: Half"), "`Half`");
  check_refused(half + script("add h: Half"), "`Half`");
  CHECK_FALSE(Model(half + scenario("")).statements("add h: Half"));
}

TEST_CASE("a library's parts are counted, but one may be left for others to complete") {
  check_refused("part P { var x: m }", "none is left for `x`");
  check_refused("part P { var x: m; x = 0; x = 1 m }", "one too many");
  check_refused("part P { var x: m; mode A { x = 0 }\nmode B { } }", "in mode `B`");
  check_sound("part Base { var x: m; var y: m; x = y }");
}

TEST_CASE("a part contains itself only under a condition") {
  check_refused("part A { b: B }\npart B { a: A }\nscenario S { a: A }", "`A` contains itself");
  check_sound(
      "part Tree { parameter n = 40\n if n > 0 { left: Tree(n = n - 1); right: Tree(n = n - 1) } }\nscenario S { t: "
      "Tree }");
}

}  // namespace
}  // namespace isqs::test
