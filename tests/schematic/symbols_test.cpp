#include "easel.hpp"
#include "formats/bundle.hpp"
#include "language/addable_types.hpp"

namespace isqs::schematic {
namespace {

using Effect = Binding::Effect;

const std::string kDial = R"(
part Dial {
  parameter top = 8 m
  input shown = 2 m
  fault jammed = false
  var depth: m
  sensor reading: m = shown
  depth = 3 * shown
  mode Idle { when shown > 5 m -> Busy }
  mode Busy {}
  symbol {
)";

std::string dial(const std::string& marks, const std::string& members = "") {
  return kDial + marks + "\n}\n}\nscenario Panel {\ndial: Dial at (100, 50)\n" + members + "\n}\n";
}

void check_refused(const std::string& text, std::string_view words) {
  const Result<Model> model = load_model_text({"bench.isq", text});
  REQUIRE_FALSE_MESSAGE(static_cast<bool>(model), text);
  CHECK_MESSAGE(has(model.error().message, words), model.error().message);
}

TEST_CASE("shapes become paths, and the box holds them") {
  Easel easel(
      dial("rect (0, 0), (top / 1 m, 4) fill water\ncircle (20, 0) radius 5\npath \"m0 0 h-3 a4 4 0 0 1 0 -8\""));
  const Symbol symbol = symbol_of(easel.drawing(), "dial");
  REQUIRE(symbol.shapes.size() == 3);
  CHECK(symbol.shapes[0].path == "M0 0L8 0L8 4L0 4Z");
  CHECK(symbol.shapes[0].fill == "water");
  CHECK(symbol.shapes[2].path == "M0 0L-3 0A4 4 0 0 1 -3 -8");
  CHECK(symbol.box.left == doctest::Approx(-7));
  CHECK(symbol.box.top == doctest::Approx(-8));
  CHECK(symbol.box.right == doctest::Approx(25));
  CHECK(symbol.box.bottom == doctest::Approx(5));
}

TEST_CASE("a needle turns in proportion to its variable, and stops at the end of its range") {
  Easel easel(dial("turn -100..100 about (1, 2) with reading in 0..top { line (0, 0), (0, -9) }"));
  CHECK(symbol_of(easel.drawing(), "dial").shapes.at(0).bindings ==
        std::vector<Binding>{{Effect::kTurn, "reading", "", 0, 8, -100, 100, {1, 2}}});
  CHECK(has(easel.svg(), "rotate(-50 1 2)"));
  easel.run("dial.shown := 20 m");
  CHECK(has(easel.svg(), "rotate(100 1 2)"));
}

TEST_CASE("an if shows one branch, also at its very bound") {
  Easel easel(dial(R"(if shown >= 3 m and shown != 4 m or self is Busy { text "yes" } else { text "no" })"));
  for (const auto& [metres, holds] : {std::pair{2, false}, {3, true}, {4, false}, {5, true}, {6, true}, {2, true}}) {
    easel.run("dial.shown := " + std::to_string(metres) + " m");
    CHECK(has(easel.svg(), ">yes<") == holds);
    CHECK(has(easel.svg(), ">no<") == !holds);
  }
}

TEST_CASE("a symbol can draw another, with stand-ins for its variables") {
  Easel easel(kDial + R"(turn 80 with shown in 0..top { line (0, 0), (9, 0) } } }
    part Twin { input left = 1 m
      symbol { for i in 1..2 { draw Dial(shown = left, top = i * 1 m) at (30 * i, 0) }; draw Dial } }
    scenario Panel { twin: Twin })");
  const std::vector<Shape> shapes = symbol_of(easel.drawing(), "twin").shapes;
  REQUIRE(shapes.size() == 3);
  CHECK(shapes[1].path == "M60 0L69 0");
  CHECK(shapes[1].bindings == std::vector<Binding>{{Effect::kTurn, "left", "", 0, 2, 0, 80, {60, 0}}});
  CHECK(shapes[2].bindings == std::vector<Binding>{{.effect = Effect::kTurn, .from = 20, .to = 20}});
}

TEST_CASE("a loop without end is cut short") {
  Easel easel(dial("for i in 1..1000000000 { for j in 1..1000000000 { circle (i, j) radius 1 } }"));
  CHECK(symbol_of(easel.drawing(), "dial").shapes.size() <= 5000);
}

TEST_CASE("a role's drawing is the same whatever it cannot see") {
  const std::string text = dial(R"(text depth
    text reading at (0, 20)
    if jammed { text "jam" } else { text "free" }
    if self is Busy { text "busy" }
    turn 90 with jammed { line (0, 0), (9, 0) }
    scale y 1 with depth in 0..top { rect (0, 0), (5, 5) }
    handle shown)",
                                "role trainee { sees sensors }");
  Easel easel(text);
  const Drawing drawing = easel.drawing("trainee");
  for (const Shape& shape : symbol_of(drawing, "dial").shapes) {
    for (const Binding& binding : shape.bindings)
      CHECK((binding.variable + binding.mode == "reading" || binding.from == binding.to));
  }
  CHECK(symbol_of(drawing, "dial").handle.empty());
  const std::string before = easel.svg("trainee");
  CHECK(has(before, ">2.00 m<"));
  CHECK_FALSE(has(before, "6.00"));
  CHECK(has(easel.svg(), ">6.00 m<"));
  easel.run("dial.shown := 6 m\nwait 1 s\ndial.shown := 2 m\ndial.jammed := true\nadd spy: Dial");
  easel.run("remove spy");
  CHECK(has(easel.svg(), ">jam<"));
  CHECK(has(easel.svg(), ">busy<"));
  CHECK_FALSE(has(easel.svg("trainee"), "jam"));
  CHECK_FALSE(has(easel.svg("trainee"), "busy"));
}

TEST_CASE("a role that does not see structure gets the plant as it was declared") {
  Easel easel(R"(import hydraulics
    source: Reservoir(pressure = 3 atm); valve: Valve; sink: Reservoir
    connect source.a, valve.a; connect valve.b, sink.a
    role blind { sees goals })");
  const std::string before = easel.svg("blind");
  easel.run("remove valve\nadd plug: Cap\nconnect plug.a, sink.a\nwait 1 s");
  CHECK(easel.svg("blind") == before);
  CHECK(has(easel.svg(), "<title>Leak</title>"));
  CHECK(easel.drawing("blind", true).processes.empty());
  CHECK(easel.drawing("blind", true).palette.empty());
}

TEST_CASE("a part that setup adds leaves no trace in the drawing of a role that cannot see it") {
  const auto picture = [](const std::string& setup) {
    return Easel(R"(import hydraulics
      source: Reservoir; valve: Valve; sink: Reservoir
      connect source.a, valve.a; connect valve.b, sink.a
      role blind { sees goals }
      )" + setup)
        .svg("blind");
  };
  CHECK(picture("setup { add bypass: Valve; connect bypass.a, valve.a; connect bypass.b, valve.b }") == picture(""));
}

TEST_CASE("users' text stays text") {
  Easel easel(dial(R"(text "</text><script>")", R"(label "a & b"
    other: Dial label "<img onerror='x'>")"));
  const std::string svg = easel.svg();
  CHECK_FALSE(has(svg, "<script"));
  CHECK_FALSE(has(svg, "<img"));
  CHECK(has(svg, "&#60;img onerror=&#39;x&#39;&#62;"));
  CHECK(has(svg, "a &#38; b"));
}

TEST_CASE("every bundled part that can be added has a symbol") {
  for (const BundledFile& domain : bundled_domains()) {
    Easel easel("import " + std::string(domain.name) + "\n");
    const Drawing drawing = easel.drawing("", true);
    for (const Definition* type : addable_types(easel.simulation().program())) {
      INFO(type->name);
      CHECK_FALSE(drawing.symbols.at(drawing.palette.at(type->name)).shapes.empty());
      const bool has_ports =
          std::ranges::any_of(type->members, [](const auto& member) { return member->kind == Member::Kind::kPort; });
      if (has_ports) CHECK(marks_of(*type) != nullptr);
    }
  }
}

TEST_CASE("mistakes in symbols and places are named") {
  check_refused(dial("circel (0, 0) radius 3"), "nothing in a symbol begins with `circel`");
  check_refused(dial("circle (0, 0)"), "a `circle` has a centre and a radius");
  check_refused(dial("line (0, 0), (1, 1) stroke blue"), "there is no paint `blue`");
  check_refused(dial("path \"M 0 0 L 3\""), "`L` takes 2 numbers");
  check_refused(dial("line (0, 0), (shown / 1 m, 0)"), "can change while time passes");
  check_refused(dial("turn 90 with shown { line (0, 0), (1, 1) }"), "needs a range");
  check_refused(dial("turn 90 with 2 * shown in 0..top { line (0, 0), (1, 1) }"), "follows single variables");
  check_refused(dial("fade 1 with shown in 1 m..1 m { line (0, 0), (1, 1) }"), "this range has no width");
  check_refused(dial("if shown > depth { text \"x\" }"), "a symbol cannot follow");
  check_refused(dial("handle depth"), "a handle works an input");
  check_refused(dial("draw Dial"), "draws itself");
  check_refused(dial("map"), "Only a scenario is a map");
  check_refused(dial("", "other: Dial turn 90"), "only a part with a place can have `turn`");
  check_refused(dial("", "other: Dial at (1, 2) at (3, 4)"), "has `at` twice");
  check_refused(dial("", "other: Dial at (1e300, 0)"), "too large for a drawing");
}

}  // namespace
}  // namespace isqs::schematic
