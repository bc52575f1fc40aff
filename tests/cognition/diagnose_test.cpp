#include "cognition/diagnose.hpp"

#include "asking.hpp"

namespace isqs {
namespace {

using doctest::Approx;
using Names = std::vector<std::string>;

DiagnoseAnswer diagnosed(Bench& bench, const std::string& readings, const Inquiry& inquiry = {}) {
  return answered(diagnose(bench.simulation(), readings, inquiry));
}

Names blamed(const DiagnoseAnswer& answer) {
  Names names;
  for (const Explanation& explanation : answer.explanations) {
    std::string& name = names.emplace_back();
    for (const SuspectedFault& fault : explanation.faults) name += (name.empty() ? "" : " + ") + fault.path;
  }
  return names;
}

double size_of(const DiagnoseAnswer& answer, int fault = 0) {
  return answer.explanations.at(0).faults.at(fault).value.numbers.at(0);
}

const std::string kLine = R"(
  fault erosion = 0 in 0..1
  fault overdrive = 0 in 0..1
  fault clogging = 0 in 0..1
  fault burnt[1] = false
  fault burnt[2] = false
  sensor near: bar = 4 bar * (1 - erosion) * (1 + overdrive)
  sensor far: bar = near * (1 - clogging)
  sensor lit = not (burnt[1] and burnt[2])
  let secret = 2 * near)";

const std::string kCistern = R"(
  part Cistern {
    fault holed = false
    fault seepage = 0 mm/s in 0..1 m/s
    input filling = false
    var level = 2 m
    sensor puddle: mm/s = seepage
    der(level) = (if filling then 2 mm/s else 0) - (if holed then 1 cm/s else 0) - seepage
  }
  scenario Cellar { cistern: Cistern })";

TEST_CASE("each fault that fits is named, with the measurement that tells them apart") {
  Bench bench{kLine};
  CHECK(in_english(diagnosed(bench, "far = 2 bar")) ==
        "Each of these explains the readings:\n"
        "  1. erosion = 0.5\n"
        "  2. clogging = 0.5\n"
        "To tell them apart, read near:\n"
        "  2 bar for 1\n"
        "  4 bar for 2\n"
        "No more than 2 faults at a time were tried.\n");
  CHECK(blamed(diagnosed(bench, "far = 200 kPa\nnear = 4e5;")) == Names{"clogging"});
  CHECK(size_of(diagnosed(bench, "near = 6.2 bar")) == Approx(0.55).epsilon(1e-3));
}

TEST_CASE("double faults are found, also where each hides the other") {
  Bench bench{kLine};
  const DiagnoseAnswer both = diagnosed(bench, "near = 3 bar; far = 1.2 bar");
  CHECK(blamed(both) == Names{"erosion + clogging"});
  CHECK(size_of(both, 1) == Approx(0.6).epsilon(1e-3));
  CHECK(in_english(both) == in_english(diagnosed(bench, "near = 3 bar; far = 1.2 bar", on_threads())));
  CHECK(blamed(diagnosed(bench, "lit = false")) == Names{"burnt[1] + burnt[2]"});
  CHECK(blamed(diagnosed(bench, "not lit; near > 5 bar")) == Names{"overdrive + burnt[1] + burnt[2]"});
}

TEST_CASE("a reading is as exact as it is written") {
  Bench bench{kLine};
  CHECK(diagnosed(bench, "far = 58 psi").healthy);
  CHECK(!diagnosed(bench, "far = 57.5 psi").healthy);
  CHECK(diagnosed(bench, "far = 3.8 bar +- 30 kPa").healthy);
  CHECK(!diagnosed(bench, "far = 3.8 bar").healthy);
  for (const char* nonsense : {"far = 2 m", "far", "fur = 2 bar", "far =", "= 2", "far = 2 bar +-", "far = \"2"})
    CHECK_MESSAGE(!diagnose(bench.simulation(), nonsense, {}), nonsense);
}

TEST_CASE("no explanation is not the same as a search cut short") {
  Bench bench{kLine};
  CHECK(in_english(diagnosed(bench, "far = 9 bar")) == "No set of up to 3 faults explains these readings.\n");
  const DiagnoseAnswer stopped = diagnosed(bench, "far = 9 bar", stopped_after(5));
  CHECK(!stopped.complete);
  CHECK(mentions(in_english(stopped), "cut short"));
}

TEST_CASE("a diagnosis takes only readings that the role sees") {
  Bench bench{kLine};
  CHECK(diagnose(bench.simulation(), "secret = 8 bar", asked_by(bench, "operator")).error().reason ==
        Reason::kNotAllowed);
  CHECK(blamed(diagnosed(bench, "far = 2 bar", asked_by(bench, "operator"))).size() == 2);
}

TEST_CASE("a fault is traced to when it began, through all that was done since") {
  Bench bench{kCistern};
  bench.run("wait 50 s");
  bench.run("cistern.filling := true; wait 50 s");
  const DiagnoseAnswer holed = diagnosed(bench, "cistern.level = 1.73 m; cistern.puddle = 0");
  CHECK(blamed(holed) == Names{"cistern.holed"});
  CHECK(holed.explanations[0].since == Approx(63).epsilon(1e-3));
  const DiagnoseAnswer seeping = diagnosed(bench, "cistern.level = 2.04 m; cistern.puddle = 3 mm/s");
  CHECK(blamed(seeping) == Names{"cistern.seepage"});
  CHECK(seeping.explanations[0].since == Approx(80).epsilon(1e-2));
}

TEST_CASE("the true faults play no part, however they came") {
  const auto answer_of = [](const std::string& model, const std::string& script,
                            const SimulationOptions& options = {}) {
    Bench bench{model, options};
    bench.run(script + "; wait until time >= 100 s");
    CHECK(diagnosed(bench, "cistern.level = 2 m").healthy);
    return in_english(diagnosed(bench, "cistern.level = 1.5 m"));
  };
  const std::string head = kCistern.substr(0, kCistern.rfind("Cistern"));
  const std::string sound = answer_of(kCistern, "wait 1 s");
  CHECK(sound == answer_of(kCistern, "wait 10 s; cistern.holed := true"));
  CHECK(sound == answer_of(kCistern, "ramp cistern.seepage to 1 mm/s over 20 s"));
  CHECK(sound == answer_of(kCistern, "hold cistern.holed = true until time > 9 s"));
  CHECK(sound == answer_of(kCistern, "wait 1 s", {.settings = {{"cistern.holed", "true"}}}));
  CHECK(sound == answer_of(head + "Cistern(holed = true) }", "wait 1 s"));
  CHECK(sound == answer_of(head + "Cistern; when time > 5 s { cistern.holed := true } }", "wait 1 s"));
}

TEST_CASE("a fault that a plant started with shows in its initial equations") {
  Bench bench{"fault fouling = 0 in 0..1; var t: K; initial der(t) = 0; der(t) = (300 K + 100 K * fouling - t) / 1 h"};
  bench.run("wait 1 s");
  CHECK(size_of(diagnosed(bench, "t = 340 K")) == Approx(0.4).epsilon(1e-2));
}

TEST_CASE("the tank's gauges give its hidden fault away") {
  const auto diagnosis = [](const std::string& script) {
    Bench bench{bundled_scenario("tank")};
    bench.run(script);
    return diagnosed(bench, "", asked_by(bench, "operator"));
  };
  CHECK(diagnosis("wait 10 min").healthy);
  const DiagnoseAnswer clogged = diagnosis("wait 200 s; servo.blockage := 0.4; wait 100 s");
  CHECK(blamed(clogged).at(0) == "servo.blockage");
  CHECK(size_of(clogged) == Approx(0.4).epsilon(0.02));
  CHECK(blamed(diagnosis("wait 410 s; controller.drift := -13 cm; wait 23 s")) == Names{"controller.drift"});
  CHECK(blamed(diagnosis("wait 5 min; servo.seized := true; controller.setpoint := 1.4 m; wait 2 min")) ==
        Names{"servo.seized"});
}

}  // namespace
}  // namespace isqs
