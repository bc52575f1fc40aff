#include <random>

#include "model.hpp"

namespace isqs::test {
namespace {

std::string utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit / 256 : unit % 256);
    bytes += static_cast<char>(big_endian ? unit % 256 : unit / 256);
  }
  return bytes;
}

TEST_CASE("a message gives the place, the line and what to do") {
  CHECK(Model("scenario S {\n  var größe = 1 m\n  der(größe) = größ / 1 s\n}").errors() ==
        "main.isq:3:16: unknown name `größ`\n"
        "  3 |   der(größe) = größ / 1 s\n"
        "    |                ^~~~\n"
        "Did you mean `größe`?");
}

TEST_CASE("files are read however an editor saved them") {
  CHECK(Model("\xEF\xBB\xBF"
              "const a = 2\r\nconst b = a +\r\n 1\r\n")
            .number("b") == 3);
  CHECK(Model("const a = 2\rconst b = a // comment\rconst c = b").number("c") == 2);
  CHECK(Model("const c = 2\u00A0\u00B5F").number("c") == 2e-6);
  CHECK(Model("const gr\xF6\xDF"
              "e = 2 \xB5"
              "F")
            .number("größe") == 2e-6);
  for (const bool big_endian : {false, true}) {
    CHECK(Model(utf16(u"\uFEFFconst 电压 = 2 µV\r\n", big_endian)).number("电压") == 2e-6);
    CHECK(Model(utf16(u"const 𝑥 = 2", big_endian)).number("𝑥") == 2);
  }
}

TEST_CASE("lines are counted alike for every line end") {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    check_refused(std::string("/*").append(end).append("*/").append(end).append("const a = b"), "main.isq:3:11:");
  }
}

TEST_CASE("what documents and other languages bring along is named") {
  check_refused("action a() { says “go” }", "curly quotes");
  check_refused("action a() { says 'go' }", "single quotes");
  check_refused("const c = 0,2 mF", "decimal comma");
  check_refused(scenario("t: Tank(level = 1,5 m)"), "decimal comma");
  check_refused("const a = 2 − 1", "Write `-`");
  check_refused("const a = 2 m²", "Write `^2`");
  check_refused("const a = true && false", "Write `and`");
  check_refused("# a remark\nconst a = 1", "Write `//`");
  check_refused("const a = 2 ** 3", "`x^2`");
  check_refused("const a = 1 < 2 < 3", "cannot be chained");
  check_refused("const a = 1e999", "too large");
  check_refused("const a = \"open", "never closed");
  check_refused("const a = 1 /* open", "never closed");
  check_refused(R"(const a = "\q")", "unknown escape");
  check_refused(scenario("var x = 1 m\nx' = 0"), "`der(x)`");
  check_refused(scenario("var x: m\nx == 1 m"), "single `=`");
  check_refused(scenario("var x: m\nx := 1 m"), "Write `=` for an equation");
  check_refused(script("n = 1"), "`n := ...`");
  check_refused(scenario("paramter k = 1"), "Did you mean `parameter`?");
}

TEST_CASE("a line goes on after an operator or comma, in brackets and before else") {
  const Model model(
      "const a = 1 +\n 2\nconst b = (1\n + 2)\nconst c = max(1,\n 3)\nconst d = if a > 9 then 1\n else 3");
  for (const char* name : {"a", "b", "c", "d"}) CHECK(model.number(name) == 3);
  check_sound(script("if n > 0 { n := 1 }\nelse { n := 2 }\nconnect tank.a,\n valve.a"));
  check_refused(scenario("let a = 1\n + 2\n * 3"), "expected `=`");
}

TEST_CASE("keywords are names wherever a name makes sense") {
  check_sound(scenario(R"(
    var initial: m; var on: m; var every: m; var label: m; var connect: m; var invariant: m
    initial = 1 m; on = initial; every * 2 = on; label = 0; connect = 0; invariant - on = 0
    input to = 0; input over = 1 s; input until = 1 s; discrete wait = 0; discrete let = 0
    port: Lamp; goal: Lamp; script: Lamp
    action start(lamp: Lamp) { lamp.on := true }
    action remove(lamp: Lamp) { lamp.on := false }
    script { wait := 1; let := wait; start(port); start start(goal); remove(script); ramp to to to over over; wait until })"));
  check_refused(scenario("var in = 1"), "`in` is reserved");
}

TEST_CASE("a keyword written like a call is still the statement") {
  const Model model(script("connect(tank.a, valve.a); wait(2 s); remove(lamp); assert (n == 0); wait (1 s + 1 s) / 2"));
  std::vector<Statement::Kind> kinds;
  for (const Statement& statement : model.program().scenario->script) kinds.push_back(statement.kind);
  using enum Statement::Kind;
  CHECK(kinds == std::vector{kConnect, kWait, kRemove, kAssert, kWait});
}

TEST_CASE("doc comments and labels reach their declarations") {
  const Model model("/// One.\n// Not this.\n/// Two.\nscenario S {\n label \"rig\"\n /// Gain.\n parameter k = 1 }");
  CHECK(model.program().scenario->doc == "One.\nTwo.");
  CHECK(model.program().scenario->label == "rig");
  CHECK(model.member("k").doc == "Gain.");
}

TEST_CASE("quoted text reads back as it was") {
  const std::string text = "a \"b\" \\ \n\t\r // é";
  CHECK(Model("scenario S { let t = " + quote(text) + " }").member("t").value->name == text);
}

TEST_CASE("one mistake gives one message") {
  check_refused(scenario("parameter k = * 2\nvar x = k\nder(x) = k"), "expected a value");
  check_refused(scenario("parameter k = nothing\nlet a = k\nlet b = a + 1 m"), "`nothing`");
  check_refused(scenario("p: Pomp\nlet a = p.speed\nconnect p.a, p.b"), "`Pomp`");
  check_refused(scenario("let a = (1 + 2\nlet b = a"), "main.isq:2:");
  check_refused(scenario("let a = 1 +\nlet b = a"), "main.isq:2:");
  check_refused("part A {\n mode M {\n var x = 1\n x = 2\npart B { }\nscenario S { a: A; b: B }", "never closed");
  check_refused("scenario S {\n var x = 1 }\n x = 2\n let y = x\n}", "main.isq:3:");
  check_refused("import nowhere\nscenario S { p: Pump; let a = gravity }", "cannot import nowhere");
  check_refused("part A extends Lost { x = y }\nscenario S { a: A; let b = a.z }", "`Lost`");
  check_refused(script("let a = nothing\nn := a\nfor i in 1..2 { n := i }"), "`nothing`");
  check_refused(script("add spare: Vlave\nspare.opening := 1"), "Did you mean `Valve`?");
}

TEST_CASE("separate mistakes are all reported, in the order of the text") {
  const std::string errors = Model(
                                 "part A { var x: m }\npart B { let y = 1 m + 1 s }\npart C { let z = ) }\n"
                                 "scenario S { a: A; b: B; c: C }")
                                 .errors();
  CHECK(mistakes_in(errors) == 3);
  CHECK(errors.find("main.isq:1:") < errors.find("main.isq:2:"));
  CHECK(errors.find("main.isq:2:") < errors.find("main.isq:3:"));
}

TEST_CASE("the check stops at a hundred mistakes") {
  for (const std::string& text :
       {scenario(repeated("t: Tank\n", 20000)), repeated("const a = 1\n", 2000), repeated("$\n", 20000)}) {
    const std::string errors = Model(text).errors();
    CHECK(mistakes_in(errors) == 100);
    CHECK(errors.ends_with("The check stopped after 100 mistakes."));
  }
}

TEST_CASE("nesting is bounded") {
  constexpr int kDeep = 20000;
  for (const char* opener : {"(", "-", "not ", "[", "sin(", "2^", "if true then 1 else "}) {
    check_refused("const a = " + repeated(opener, kDeep) + "1", "levels deep");
  }
  check_refused("const a = 1" + repeated(" * 1", kDeep), "operations deep");
  check_refused("const a = b" + repeated(".c", kDeep), "operations deep");
  check_refused(script(repeated("{", kDeep) + repeated("}", kDeep)), "levels deep");
  check_refused(scenario(repeated("if true {", kDeep) + repeated("}", kDeep)), "levels deep");
  std::string chain;
  for (int i = 0; i < 5000; ++i) chain += "let a" + std::to_string(i) + " = a" + std::to_string(i + 1) + "\n";
  CHECK(Model(scenario(chain + "let a5000 = 1")).errors().find("too long a chain") != std::string::npos);
}

TEST_CASE("a sum may have any length") { CHECK(Model("const a = 0" + repeated(" + 3 - 1", 1500)).number("a") == 3000); }

TEST_CASE("damaged text gets a located message or none") {
  const std::string sound = script("for t in Tank { try { ramp valve.opening to 1 over 2 s } else { emit no } }");
  constexpr std::string_view kDebris = "{}()[]\"\n;:,.=-^/* \xFF\xC3x1";
  std::mt19937 random(1);
  for (int round = 0; round < 1500; ++round) {
    std::string text = sound;
    for (int edit = 0; edit < 3; ++edit) {
      text.replace(random() % text.size(), random() % 6, random() % 2, kDebris[random() % kDebris.size()]);
    }
    const std::string errors = Model(text).errors();
    CHECK((errors.empty() || errors.starts_with("main.isq:")));
  }
}

TEST_CASE("a shell knows when a statement goes on") {
  for (const char* text : {"if n > 0 {", "n := (1", "n := 1 +", "connect a,", "/* so"}) CHECK(is_incomplete(text));
  for (const char* text : {"", "n := 1", "fail \"{\"", "n := 1 // {", "}", "n := 50 %"})
    CHECK_FALSE(is_incomplete(text));
}

}  // namespace
}  // namespace isqs::test
