#include "cognition/why.hpp"

#include <cmath>

#include "bench.hpp"
#include "engine/circuit.hpp"
#include "language/role.hpp"

namespace isqs {
namespace {

using doctest::Approx;

struct Answer {
  Answer(Bench& bench, const std::string& subject, const WhyOptions& options = {}, const Inquiry& inquiry = {}) {
    Result<WhyAnswer> result = why(bench.simulation(), subject, options, inquiry);
    REQUIRE_MESSAGE(static_cast<bool>(result), (result ? "" : result.error().message));
    typed = std::move(*result);
    text = in_english(typed);
  }

  static const Cause* find(const Cause& cause, const std::string& subject) {
    if (cause.subject == subject) return &cause;
    for (const Cause& inner : cause.causes) {
      if (const Cause* found = find(inner, subject)) return found;
    }
    return nullptr;
  }

  const Cause& operator[](const std::string& subject) const {
    const Cause* found = find(typed.effect, subject);
    REQUIRE_MESSAGE(found != nullptr, subject, " is not in:\n", text);
    return *found;
  }

  void says(std::initializer_list<const char*> words) const {
    for (const std::string word : words)
      CHECK_MESSAGE(text.find(word) != std::string::npos, word, " is not in:\n", text);
  }
  void omits(std::initializer_list<const char*> words) const {
    for (const std::string word : words) CHECK_MESSAGE(text.find(word) == std::string::npos, word, " is in:\n", text);
  }

  WhyAnswer typed;
  std::string text;
};

Bench bundled(const std::string& name) { return Bench{load_model(name)->program->files.front().text}; }

TEST_CASE("why tells how the wrong order trapped the pipe's pressure, and who did what when") {
  for (const char* pause : {"", "wait 20 s;"}) {
    Bench bench = bundled("pipeline");
    bench.run(std::string("wait 10 s; close(outlet); close(inlet);") + pause + "disconnect pipe;" + pause);
    const Answer answer(bench, "SuddenDecompression");
    CHECK(answer["pipe.p"].value.numbers.at(0) == Approx(3 * 101325).epsilon(1e-3));
    CHECK(answer["disconnect pipe"].time == Approx(*pause == 0 ? 16 : 36));
    CHECK(answer["close(outlet)"].time == Approx(10));
    CHECK(answer["close(inlet)"].time == Approx(13));
    CHECK(answer["close(inlet)"].runner == "test");
    answer.says({"3 atm", "trapped since close(inlet) at 13 s, which came after close(outlet) at 10 s", "source"});
    answer.omits({"sink"});
  }
}

const char* const kSources = R"(
  near: Source(v = 6 V); far: Source(v = -3 V); spare: Source(v = 100 V); key: Switch
  left: Resistor(r = 1 ohm); right: Resistor(r = 2 ohm); store: Capacitor(c = 1 mF); lead: Resistor
  connect near.a, left.a; connect far.a, right.a; connect spare.a, key.a; connect key.b, lead.a
  connect left.b, right.b, lead.b, store.a; connect near.b, far.b, spare.b, store.b, ground.a
)";

TEST_CASE("why ranks causes by their influence, and names none that had none") {
  Bench bench{circuit(kSources)};
  bench.run("wait 1 s; spare.v := 200 V; wait 9 s");
  const Answer answer(bench, "store.v");
  // By superposition the sources give 4 V and -1 V.
  CHECK(answer.typed.effect.causes.front().subject == "near.v");
  CHECK(*answer["near.v"].influence == Approx(0.8));
  CHECK(*answer["far.v"].influence == Approx(-0.2));
  CHECK(answer["near.v"].parts == std::vector<std::string>{"left"});
  answer.says({"feedback loop"});
  answer.omits({"spare"});
}

TEST_CASE("why follows a reference to the sampled block that set it, and to what that went by") {
  Bench bench(R"(
    part Food { }
    part Bird { input hunger = 0; discrete goal: Food = none
                every 1 s { if hunger > 0.5 { goal := argmin(0 for f in Food) } } }
    scenario Park { crumb: Food; for i in 1..5 { bird[i]: Bird } })");
  bench.run("wait 1.5 s; bird[3].hunger := 0.8; wait 2 s");
  for (const char* subject : {"bird[3].goal", "bird[3].goal == crumb"})
    Answer(bench, subject).says({"was set to crumb at 2 s", "bird[3].hunger was set to 0.8 at 1.5 s"});
}

TEST_CASE("why of one element leaves the others out, and names a vector's equation once") {
  Bench bench(R"(var p: m[3] = [0 m, 0 m, 1 m]; der(p) = [1 m/s, 0 m/s, -1 m/s]
                 mode High { when p[3] <= 0.5 m -> Low }; mode Low { })");
  bench.run("wait 2 s");
  const Answer answer(bench, "self is Low");
  answer.says({"p[3] was 0.5 m"});
  answer.omits({"p[1]", "p[2]", "and `der(p)"});
}

TEST_CASE("why calls simultaneous equations what they are") {
  Bench bench{
      circuit("supply: Source(v = 6 V); upper: Resistor; lower: Resistor\n"
              "connect supply.a, upper.a; connect upper.b, lower.a; connect supply.b, lower.b, ground.a")};
  const Answer answer(bench, "lower.i");
  answer.says({"supply.v", "hold together"});
  answer.omits({"feedback"});
}

TEST_CASE("why follows a store back to what filled it, and answers for the past") {
  Bench bench{
      circuit("supply: Source(v = 6 V); key: Switch; lead: Resistor; store: Capacitor(c = 1 mF)\n"
              "action charge() { key.closed := true; wait 1 s; key.closed := false }\n"
              "connect supply.a, key.a; connect key.b, lead.a; connect lead.b, store.a\n"
              "connect supply.b, store.b, ground.a")};
  bench.run("wait 1 s; charge(); wait 1 s");
  bench.run("supply.v := 50 V; wait 1 s");
  const Answer now(bench, "store.v");
  CHECK(now["supply.v"].value.numbers.at(0) == 6);
  now.says({"trapped", "charge()"});
  now.omits({"50 V"});
  const Answer then(bench, "store.v", {.at = 1.001});
  CHECK(then.typed.effect.value.numbers.at(0) == Approx(6 * (1 - std::exp(-1))).epsilon(1e-5));
  CHECK(!why(bench.simulation(), "store.v", {.at = 5}, {}));
}

const char* const kHouse = R"(
  part Breaker { fault tripped = false; let output = if tripped then 0 V else 230 V }
  part Motor {
    input wanted = false; input voltage = 0 V; sensor lamp = self is Running
    mode Stopped { when wanted and voltage > 200 V -> Starting }
    mode Starting { after 2 s -> Running }
    mode Running { when voltage < 180 V -> Stopped { emit stalled } }
  }
  hazard Flood(motor: Motor) when motor.wanted and motor is Stopped
  scenario House {
    cellar: Breaker; attic: Breaker; pump: Motor(voltage = cellar.output); fan: Motor(voltage = attic.output)
    action switch_on(motor: Motor) { motor.wanted := true }
    action begin() { switch_on(pump) }
    goal pumping: pump is Running
    role trainee { does begin; sees sensors, inputs, hazards; asks why }
  })";

TEST_CASE("why goes through modes, timers and following inputs to who did it") {
  Bench bench{kHouse};
  Answer(bench, "pump is Running", {.negated = true}).says({"from Starting", "pump.wanted is false"});
  bench.run("wait 1 s; begin(); wait 1 s");
  Answer(bench, "pumping", {.negated = true}).says({"not due to become Running until 3 s"});
  bench.run("wait 3 s");
  Answer(bench, "pumping").says({"met at 3 s", "became Starting at 1 s", "switch_on(pump) at 1 s, within begin()"});
  bench.run("cellar.tripped := true; attic.tripped := true; wait 1 s");
  for (const char* subject : {"pump is Stopped", "Flood", "Flood(pump)", "stalled", "pump.lamp"}) {
    const Answer answer(bench, subject);
    CHECK(answer["cellar.tripped := true"].time == 5);
    answer.omits({"attic", "fan"});
  }
  Answer(bench, "Flood(fan)", {.negated = true}).says({"fan.wanted is false"});
}

TEST_CASE("why stays within what the role sees") {
  Bench bench{kHouse};
  bench.run("wait 1 s; begin(); wait 4 s; cellar.tripped := true; wait 1 s");
  const Inquiry trainee{.role = *find_role(*bench.simulation().program(), "trainee")};
  for (const char* subject : {"Flood", "pump.lamp"}) {
    Answer(bench, subject, {.in_full = true}, trainee).omits({"tripped", "output", "Stopped", "voltage", "230"});
  }
  Answer(bench, "Flood", {}, trainee).says({"pump.wanted"});
  CHECK(!why(bench.simulation(), "cellar.tripped", {}, trainee));
  CHECK(!why(bench.simulation(), "stalled", {}, trainee));
}

TEST_CASE("why gives a fact's support, and what a rule lacks") {
  Bench bench{R"(
    part Bus { input on = true }
    relation generates(b: Bus); relation feeds(a: Bus, b: Bus); relation live(b: Bus)
    rule live(b) if generates(b) and b.on
    rule live(b) if feeds(a, b) and live(a)
    hazard Dark(b: Bus) when not live(b)
    scenario Grid {
      mill: Bus; yard: Bus; hall: Bus; shed: Bus
      tell generates(mill); tell feeds(mill, yard); tell feeds(yard, hall); tell feeds(mill, shed)
    })"};
  const Answer lit(bench, "live(hall)");
  lit.says({"feeds(yard, hall)", "generates(mill)", "mill.on"});
  lit.omits({"shed"});
  bench.run("wait 1 s; retract feeds(mill, yard); wait 1 s");
  CHECK(Answer(bench, "live(hall)", {.negated = true})["retract feeds(mill, yard)"].time == 1);
  CHECK(Answer(bench, "Dark(hall)")["retract feeds(mill, yard)"].time == 1);
}

TEST_CASE("why names the processes that feed a total") {
  Bench bench{R"(
    part Tank { var level = 1 m; total gain: m/s; input covered = true; der(level) = gain }
    process Rain(tank: Tank) when not tank.covered { tank.gain += 3 mm/s }
    process Seep(tank: Tank) when tank.level > 0 { tank.gain += -1 mm/s }
    scenario Yard { tank: Tank })"};
  bench.run("wait 1 s; tank.covered := false; wait 10 s");
  const Answer answer(bench, "tank.level");
  CHECK(*answer["Rain(tank)"].influence == Approx(0.75));
  CHECK(*answer["Seep(tank)"].influence == Approx(-0.25));
  CHECK(answer["tank.covered := false"].time == 1);
}

TEST_CASE("why can be asked of everything in the bundled scenarios, and changes nothing") {
  for (const char* name : {"tank", "ignition"}) {
    Bench bench = bundled(name);
    bench.simulation().start_demonstration("script");
    bench.run(name[0] == 't' ? "wait 11 min" : "wait 4 s");
    Bench untouched = bench;
    for (const PartInfo& part : bench.simulation().parts()) {
      for (const VariableInfo& variable : part.variables) {
        if (variable.declaration->kind != Member::Kind::kVariable &&
            variable.declaration->kind != Member::Kind::kSensor)
          continue;
        if (bench.simulation().read(variable.id, bench.time()) == Reading{}) continue;
        const Answer answer(bench, variable.path);
        CHECK(answer.typed.effect.subject == variable.path);
        CHECK(std::ranges::count(answer.text, '\n') < 50);
      }
    }
    const char* const level = name[0] == 't' ? "tank.level" : "engine.speed";
    bench.run("wait 3 s");
    untouched.run("wait 3 s");
    CHECK(bench[level] == untouched[level]);
  }
}

TEST_CASE("a replay comes to the same bits") {
  Bench bench = bundled("pipeline");
  const auto script = check_statements(bench.simulation().program(), {"s", "close(outlet)"}, {});
  const ActionId closing = bench.simulation().start(*script, "ann");
  bench.run("add gauge: Gauge; connect gauge.a, pipe.a; wait 1 s");
  REQUIRE(static_cast<bool>(bench.simulation().cancel(closing)));
  bench.run("gauge.drift := random() * 1 bar; wait 1 s");
  const double reading = bench["gauge.reading"];
  bench.run("wait 1 s; close(inlet)");
  Result<Simulation> past = bench.simulation().rewound(2);
  REQUIRE(static_cast<bool>(past));
  bench.simulation() = std::move(*past);
  CHECK(bench["gauge.reading"] == reading);
}

}  // namespace
}  // namespace isqs
