#include <numbers>

#include "model.hpp"

namespace isqs::test {
namespace {

using doctest::Approx;

TEST_CASE("decimal prefixes are exact") {
  const Model model("");
  CHECK(model.number("1500 ms") == 1.5);
  CHECK(model.number("20 ns") == 20e-9);
  CHECK(model.number("1.1 ms") == 1.1e-3);
  CHECK(model.number("3 cm^2") == 3e-4);
  CHECK(model.number("0.7 L/s/kPa") == 0.7e-6);
  CHECK(model.number("4.7 kohm") == 4700);
  CHECK(model.number("4.7 kΩ") == 4700);
  CHECK(model.number("35 %") == 0.35);
  CHECK(model.number("2 mbar") == 200);
  CHECK(model.number("1 uF + 1 µF - 2 μF") == 0);
}

TEST_CASE("customary units have their defined values") {
  const Model model("");
  const std::map<std::string, double> definitions = {{"1 min + 1 h + 1 day", 90060},
                                                     {"1 t", 1000},
                                                     {"1 atm", 101325},
                                                     {"1 psi", 6894.757293168},
                                                     {"12 inch / 1 ft", 1},
                                                     {"1 gal / 231 inch^3", 1},
                                                     {"1 gpm / 1 gal/min", 1},
                                                     {"1 lbf / 1 lbm", 9.80665},
                                                     {"1 hp", 745.69987158227},
                                                     {"30 rpm", std::numbers::pi},
                                                     {"180 deg", std::numbers::pi},
                                                     {"-5 degC", 268.15},
                                                     {"-40 degF", 233.15},
                                                     {"2 barg", 301325},
                                                     {"0 psig", 101325},
                                                     {"-(5 degC)", -278.15},
                                                     {"9 degF/s", 5},
                                                     {"4.2 kJ/(kg*degC)", 4200}};
  for (const auto& definition : definitions) {
    CAPTURE(definition.first);
    CHECK(model.number(definition.first) == Approx(definition.second).epsilon(1e-12));
  }
}

TEST_CASE("a unit binds tighter than any operator, and ends at a space") {
  const Model model("const s = 4\nconst n = 2");
  CHECK(model.number("12 m / 2 s") == 6);
  CHECK(model.number("12 m/s") == 12);
  CHECK(model.number("12 m / s") == 3);
  CHECK(model.number("12 m/n") == 6);
  CHECK(model.number("12 m/(n + 1)") == 4);
  CHECK(model.number("(3 m)^2 / 3 m^2") == 3);
  CHECK(model.number("2 s^-1 * 1 s + 1 m^(1/2) * 1 m^0.5 / 1 m") == 3);
}

TEST_CASE("mistakes in units are explained") {
  check_refused("const a = 3 glorps", "`glorps` is not a unit");
  check_refused("const a = 3 sec", "Did you mean `s`?");
  check_refused(scenario("var v: m/glorp"), "`glorp` is not a unit");
  check_refused(scenario("var v: m / s"), "no spaces inside");
  check_refused("const a = 20 degC + 5 degC", "20 degC + 5 K");
  check_refused("const g = 9.81 m/s^2\nconst a: m^2/s^3 = 2 m/s*g", "`g` was read as a unit");
  check_refused(scenario("parameter h = 1 m\nlet a = 2 N*h\nlet b = a + 1 J"), "`h` was read as a unit");
}

TEST_CASE("the end of a range lends its unit to a bare start") {
  const Model model(scenario("input t = 20 degC in -10..100 degC"));
  CHECK(model.member("t").low->number == Approx(263.15));
  check_refused(scenario("input t = 2 in 0..1"), "outside the range of `t`");
  check_refused(scenario("input t = 1 in 2..0"), "range is empty");
}

TEST_CASE("operators bind as documented") {
  const Model model("");
  CHECK(model.number("-2^2") == -4);
  CHECK(model.number("2^3^2") == 512);
  CHECK(model.number("2^-1") == 0.5);
  CHECK(model.number("8 / 4 / 2 - 3 - 1") == -3);
  CHECK(model.number("if 1 < 2 then 1 else 2 + 10") == 1);
  CHECK(model.number("not 1 > 2 or true and false") == 1);
  CHECK(model.number("true or false implies false") == 0);
  CHECK(model.number("false implies false implies false") == 1);
  CHECK(model.number("mod(-1, 3) + sum(i * i for i in 1..2 + 2 if i != 2)") == 28);
}

TEST_CASE("a value is shown in its declared unit, else its literal's, else SI") {
  const Model model(scenario("parameter a: bar = 3 atm; parameter b = -5 degC; let c = 2 * a; let d = a / 1 K"));
  CHECK(format_quantity(2e5, model.member("a").type.unit) == "2 bar");
  CHECK(format_quantity(273.15, model.member("b").type.unit) == "0 degC");
  CHECK(model.member("c").type.unit.text == "Pa");
  CHECK(model.member("d").type.unit.text == "kg/m/s^2/K");
}

TEST_CASE("dimensions are checked") {
  check_refused(scenario("var p: Pa\np = 1 m"), "sets a pressure (Pa) equal to a length (m)");
  check_refused(scenario("let a = 1 m + 1"), "Give the number a unit");
  check_refused(scenario("let a = sin(time)"), "must be a pure number");
  check_refused(scenario("let a = max(1 m, 0, 1 s)"), "`max` is given both");
  check_refused(scenario("let a = if true then 1 m else 1 s"), "chooses between");
  check_refused(scenario("let a = table(1 m, [1 s, 2 s], [1, 2])"), "looked up by");
  check_refused(scenario("parameter e = 2\nlet a = (1 m)^e"), "constant exponent");
  check_refused(scenario("var x = 0\nder(x) = 1 m/s"), "this equation sets");
  check_sound("const e = 1.852\n" + scenario("let a: m = ((1 m)^e)^(1 / e) + sqrt(1 m^2) + 0 + (1 m^3)^(1 / 3)"));
}

TEST_CASE("a term with a Real in it fits any dimension, and the other terms are checked") {
  check_sound(scenario("input r: Real = 1\nvar x = 1 m\nder(x) = (1 - r^2) * x + sin(r) + r"));
  check_refused(scenario("input r: Real = 1\nlet a = 1 m + r + 1 s"), "this adds");
  check_refused(scenario("input r: Real = 1\nvar x: m\nx = r + 1 s"), "this equation sets");
}

TEST_CASE("a bare number serves as an Int where it is whole") {
  check_sound(scenario("parameter n = 3\nfor i in 1..n / 3 { let a[i] = i }"));
  check_refused(scenario("discrete n: Int = 0.5"), "whole number");
  check_refused(scenario("var n: Int"), "a real number");
}

TEST_CASE("vectors have sizes") {
  const Model model(scenario("var v: m[1 + 2] = 0\nder(v) = 0"));
  CHECK(model.member("v").value->operands.size() == 3);
  CHECK(model.program().scenario->members[1]->operands[1]->operands.size() == 3);
  check_refused(scenario("let a = [1 m, 0] + [1 m, 0, 0]"), "a vector of 3");
  check_refused(scenario("let a = [1 m, 1 s]"), "mixes");
  check_refused(scenario("let a = [1, 2][3]"), "no element 3");
  check_refused(scenario("let a = [1, 2] * [1, 2]"), "`dot(a, b)`");
  check_refused(scenario("let a = table(1, [2, 1], [1, 2])"), "must rise");
  check_refused(scenario("var v: m[]"), "known size");
}

TEST_CASE("a vector of open size is as long as its value") {
  CHECK(Model("function last(v: m[]): m = v[size(v)]").number("last([1 m, 2 m, 7 m])") == 7);
  check_sound("part Curve { parameter xs: s[]; parameter ys: m[]; let y = table(time, xs, ys) }\n" +
              scenario("c: Curve(xs = [0, 1 s], ys = [0, 2 m])"));
}

TEST_CASE("an enum's value is bare unless that is ambiguous") {
  const std::string enums = "enum Manner { slowly, off }\nenum Power { off, on }\n";
  const Model model(enums +
                    scenario("discrete m: Manner = off; let p = Power.off; let same = off == m and m is slowly"));
  CHECK(model.member("m").value->number == 1);
  CHECK(model.member("p").value->number == 0);
  check_refused(enums + scenario("let a = off"), "`Manner.off`");
  check_refused(enums + scenario("let a = slowly == on"), "this compares");
}

TEST_CASE("a part of any type is a Part, and nothing else is") {
  const std::string parts = "part A { }\npart B { }\nfunction same(a: Part, b: Part): Bool = a == b\n";
  CHECK(Model(parts + scenario("a: A; b: B; let both = same(a, b); let one = same(a, none)")).errors().empty());
  check_refused(parts + scenario("a: A; let both = same(a, 2)"), "must be a part");
}

TEST_CASE("functions take defaults and named arguments, and may recurse") {
  const Model model(
      "function f(a: m, k = 2): m = k * a\nfunction fact(n: Int): Int = if n < 2 then 1 else n * fact(n - 1)");
  CHECK(model.number("f(3 m) + f(k = 5, a = 1 m)") == 11);
  CHECK(model.number("fact(5)") == 120);
  check_refused("function f(a: m): m = a\nconst b = f()", "needs a value for `a`");
  check_refused("function f(a: m) = f(a)", "defined through itself");
  check_refused("const a = b\nconst b = a", "defined through itself");
  check_refused("const a = time", "cannot depend on the running world");
}

TEST_CASE("random numbers are drawn only by statements and start values") {
  check_sound(scenario("var x = random(); der(x) = 0; discrete d = 0; every 1 s { d := random() }"));
  check_refused(scenario("let a = random()"), "only in statements and start values");
  check_refused(script("wait until random() > 0.5"), "only in statements and start values");
}

TEST_CASE("durations are seconds, or carry a unit") {
  CHECK(*parse_duration("90") == 90);
  CHECK(*parse_duration("1.5min") == 90);
  CHECK(*parse_duration("2 h") == 7200);
  for (const char* text : {"", "3 kg", "soon", "1,5", "nan", "1e999", "1 s 2"}) CHECK_FALSE(parse_duration(text));
}

}  // namespace
}  // namespace isqs::test
