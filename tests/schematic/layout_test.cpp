#include <fmt/core.h>

#include <cmath>
#include <random>
#include <set>

#include "easel.hpp"
#include "formats/bundle.hpp"
#include "formats/epanet.hpp"

namespace isqs::schematic {
namespace {

const std::string kLine = R"(import hydraulics
  source: Reservoir(pressure = 3 atm); inlet: Valve; gauge: Gauge; outlet: Valve; sink: Reservoir
  connect source.a, inlet.a; connect inlet.b, outlet.a, gauge.a; connect outlet.b, sink.a
)";

std::vector<Box> stretches_of(const Wire& wire) {
  std::vector<Box> stretches;
  for (const Run& run : wire.runs) {
    for (std::size_t i = 1; i < run.points.size(); ++i)
      stretches.push_back(Box::between(run.points[i - 1], run.points[i]));
  }
  return stretches;
}

void check_joins_its_pins(const Drawing& drawing, const Wire& wire) {
  REQUIRE_FALSE(wire.runs.empty());
  std::set<Point> reached{wire.runs.front().points.front()};
  for (std::size_t round = 0; round < wire.runs.size(); ++round) {
    for (const Run& run : wire.runs) {
      if (reached.contains(run.points.front()) || reached.contains(run.points.back()))
        reached.insert({run.points.front(), run.points.back()});
    }
  }
  for (const Figure& figure : drawing.figures) {
    for (const Pin& pin : drawing.symbols[figure.symbol].pins) {
      if (std::ranges::count(wire.ports, figure.part + "." + pin.port) > 0)
        CHECK(reached.contains(figure.pose.apply(pin.at)));
    }
  }
}

/// No figures overlap. Wires are square, reach their pins, pass through no figure and share no line.
void check_tidy(const Drawing& drawing) {
  std::vector<Box> boxes;
  for (const Figure& figure : drawing.figures) {
    if (figure.part.empty()) continue;
    const Box box = figure.pose.apply(drawing.symbols[figure.symbol].box);
    CHECK_MESSAGE(std::ranges::none_of(boxes, [&](const Box& other) { return other.overlaps(box); }), figure.part);
    boxes.push_back(box);
  }
  std::vector<Box> others;
  for (const Wire& wire : drawing.wires) {
    INFO(wire.ports.front());
    check_joins_its_pins(drawing, wire);
    const std::vector<Box> stretches = stretches_of(wire);
    for (const Box& line : stretches) {
      CHECK((line.width() == 0 || line.height() == 0));
      CHECK(
          std::ranges::none_of(boxes, [&](const Box& box) { return Box::around(box.middle(), 8, 8).overlaps(line); }));
      const auto runs_along = [&](const Box& other) {
        return (other.width() == 0) == (line.width() == 0) && other.grown(1).overlaps(line);
      };
      CHECK(std::ranges::none_of(others, runs_along));
    }
    others.insert(others.end(), stretches.begin(), stretches.end());
  }
}

TEST_CASE("a part stands where its author puts it, and a wire between facing pins is straight") {
  Easel easel(R"(import hydraulics
    for i in 1..2 { valve[i]: Valve at (100 * i, 40) }
    sink: Reservoir at (200, 200) turn 90 mirrored
    spare: Cap hidden
    connect valve[1].b, valve[2].a)");
  const Drawing drawing = easel.drawing();
  CHECK(figure_of(drawing, "sink").pose == Pose{{200, 200}, 90, true});
  CHECK_FALSE(has_figure(drawing, "spare"));
  const Wire wire = wire_at(drawing, "valve[1].b");
  REQUIRE(wire.runs.size() == 1);
  CHECK(wire.runs[0].points == std::vector<Point>{{120, 40}, {180, 40}});
  // What flows into `b` runs back along a line that begins there.
  CHECK(wire.runs[0].flow->variable == "valve[1].b.q");
  CHECK(wire.runs[0].flow->to < 0);
}

TEST_CASE("a line between two ports shows the flow of whichever the role sees") {
  const Drawing drawing = Easel(kLine + "role visitor { sees structure, inlet.a.q }").drawing("visitor");
  const Run run = wire_at(drawing, "source.a").runs.at(0);
  CHECK(run.port == "source.a");
  CHECK(run.flow->variable == "inlet.a.q");
  CHECK(run.flow->to > 0);
  CHECK_FALSE(wire_at(drawing, "sink.a").runs.at(0).flow);
}

TEST_CASE("a line of parts is laid out straight, from left to right") {
  const Drawing drawing = Easel(kLine).drawing();
  Point last = figure_of(drawing, "source").pose.at;
  for (const char* part : {"inlet", "outlet", "sink"}) {
    const Point at = figure_of(drawing, part).pose.at;
    CHECK(at.y == last.y);
    CHECK(at.x > std::exchange(last, at).x);
  }
  CHECK(wire_at(drawing, "gauge.a").dots.size() == 1);
  check_tidy(drawing);
}

TEST_CASE("parts that setup adds are laid out with the rest") {
  const Drawing drawing = Easel(R"(import hydraulics
    source: Reservoir; sink: Reservoir
    setup { add valve: Valve; connect source.a, valve.a; connect valve.b, sink.a })")
                              .drawing();
  for (const char* port : {"source.a", "sink.a"}) CHECK(stretches_of(wire_at(drawing, port)).size() == 1);
}

TEST_CASE("the bundled scenarios are tidy") {
  for (const BundledFile& scenario : bundled_scenarios()) {
    INFO(scenario.name);
    check_tidy(Easel(std::string(scenario.text)).drawing());
  }
}

TEST_CASE("random circuits are tidy, also after they are rewired") {
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    std::string text =
        "import electrical\nbattery: Battery\nr[0]: Resistor\nconnect battery.a, r[0].a\nconnect battery.b, r[0].b\n";
    const unsigned count = 4 + 2 * seed;
    for (unsigned i = 1; i < count; ++i) {
      text += fmt::format("r[{0}]: Resistor\nconnect r[{0}].a, r[{1}].b\n", i, random() % i);
      if (random() % 3 == 0) text += fmt::format("connect r[{}].b, r[{}].a\n", i, random() % i);
    }
    INFO(text);
    Easel easel(text);
    check_tidy(easel.drawing());
    easel.run(
        fmt::format("disconnect r[1]\nadd extra: Lamp\nconnect extra.a, r[{}].a\nconnect extra.b, r[1].a", count - 1));
    check_tidy(easel.drawing());
  }
}

TEST_CASE("nothing moves while parts are taken out, added and put back") {
  Easel easel(kLine);
  const Drawing before = easel.drawing();
  const auto check_still = [&](const Drawing& now) {
    for (const Figure& figure : before.figures) {
      CHECK(figure_of(now, figure.part).pose == figure.pose);
      CHECK(figure_of(now, figure.part).caption_at == figure.caption_at);
    }
    CHECK(stretches_of(wire_at(now, "source.a")) == stretches_of(wire_at(before, "source.a")));
    check_tidy(now);
  };
  easel.run("remove outlet\nadd plug: Cap\nadd far: Gauge at (2 * 200, 300)");
  const Drawing apart = easel.drawing();
  check_still(apart);
  CHECK(wire_at(apart, "sink.a").ports.empty());
  CHECK(wire_at(apart, "gauge.a").dots.empty());
  CHECK(figure_of(apart, "far").pose.at == Point{400, 300});

  easel.run("connect plug.a, inlet.b");
  check_still(easel.drawing());
  CHECK(figure_of(easel.drawing(), "plug").pose == figure_of(apart, "plug").pose);
  check_still(draw(*lay_out(easel.simulation()), easel.simulation(), nullptr));

  easel.run("remove plug\nadd outlet\nreconnect outlet");
  CHECK(stretches_of(wire_at(easel.drawing(), "gauge.a")) == stretches_of(wire_at(before, "gauge.a")));
}

TEST_CASE("a composite is a plain box, unless its insides are placed or reached") {
  Easel easel(R"(import hydraulics
    part Boxed { port a: Fluid; valve: Valve; cap: Cap; connect a, valve.a; connect valve.b, cap.a }
    part Skid { port a: Fluid; valve: Valve at (50, 0); cap: Cap at (120, 0); connect a, valve.a; connect valve.b, cap.a }
    part Bare { valve: Valve }
    scenario Yard {
      source: Reservoir at (0, 0); boxed: Boxed; skid: Skid at (100, 100) turn 90; bare: Bare
      connect source.a, boxed.a, skid.a, bare.valve.a
    })");
  const Drawing drawing = easel.drawing();
  CHECK(symbol_of(drawing, "boxed").shapes.at(1).text == "Boxed");
  CHECK_FALSE(has_figure(drawing, "boxed.valve"));
  CHECK(figure_of(drawing, "skid.valve").pose == Pose{{100, 150}, 90});
  CHECK(wire_at(drawing, "source.a").ports ==
        std::vector<std::string>{"source.a", "boxed.a", "skid.valve.a", "bare.valve.a"});
  check_tidy(drawing);
  easel.run("disconnect skid.a");
  CHECK(wire_at(easel.drawing(), "skid.valve.a").ports.empty());
}

TEST_CASE("an input that follows another part has a signal line while both are there") {
  Easel easel("import control\nstep: StepSignal at (0, 0)\nlag: Lag(u = step.y) at (100, 0)");
  CHECK(symbol_of(easel.drawing(), "").shapes.at(0).path == "M20 0L80 0");
  easel.run("remove lag");
  CHECK_FALSE(has_figure(easel.drawing(), ""));
}

TEST_CASE("parts that are very far apart are still wired") {
  Easel easel(
      "import hydraulics\na: Valve at (-1e12, 0.5)\nb: Valve at (1e12, 1e12) turn 33\nc: Cap\nconnect a.b, b.a, c.a");
  const Drawing drawing = easel.drawing();
  check_joins_its_pins(drawing, wire_at(drawing, "a.b"));
}

Easel network(const std::string& map) {
  const Result<std::string> model = epanet_to_isq(
      {.name = "net.inp",
       .text = "[OPTIONS]\nUnits LPS\n[RESERVOIRS]\nR 50\n[JUNCTIONS]\nJ 10 20\nK 10 5\n[PIPES]\nP R J 1000 200 100\n"
               "Q J K 100 200 100\n" +
               map});
  REQUIRE(static_cast<bool>(model));
  return Easel(*model);
}

TEST_CASE("an EPANET network lies on its map, with north up and 1000 across") {
  Easel easel = network(
      "[COORDINATES]\nR 500000 7000100\nJ 500200 7000000\nK 500100 7000000\n[VERTICES]\nP 500200 7000100\nX 1 2\n");
  const Drawing drawing = easel.drawing();
  CHECK(drawing.map);
  CHECK(figure_of(drawing, R"(node["K"])").pose.at == Point{500, 500});
  CHECK(figure_of(drawing, R"(node["R"])").caption == "R");
  const Figure pipe = figure_of(drawing, R"(link["P"])");
  CHECK(pipe.course == std::vector<Point>{{0, 0}, {1000, 0}, {1000, 500}});
  CHECK(pipe.flow->variable == R"(link["P"].a.q)");
  easel.run(R"(disconnect link["Q"].b)");
  CHECK(figure_of(easel.drawing(), R"(link["Q"])").course.back().x > 500);
}

TEST_CASE("a network with a flawed map, or none, is drawn all the same") {
  const Drawing partial = network("[COORDINATES]\nR 0 0\nJ 10 0\nK 1e300 0\n").drawing();
  CHECK(figure_of(partial, R"(link["Q"])").course.back() == figure_of(partial, R"(node["K"])").pose.at);
  CHECK(partial.box.width() < 1200);
  const Drawing none = network("").drawing();
  CHECK_FALSE(none.map);
  for (const Wire& wire : none.wires) check_joins_its_pins(none, wire);
}

}  // namespace
}  // namespace isqs::schematic
