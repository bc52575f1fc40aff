#include <algorithm>
#include <regex>

#include "cli/workspace.hpp"

namespace isqs::testing {
namespace {

/// A pendulum's height makes it no linear automaton, so every claim about it is searched.
std::string with_swing(const std::string& body) {
  return "scenario S {\n var angle = 0.1; var rate: 1/s = 0\n der(angle) = rate; der(rate) = -sin(angle) / 1 s^2\n" +
         body + "\n}";
}

std::string line_with(const std::string& text, const std::string& words) {
  const std::size_t start = text.find(words);
  return start == std::string::npos ? "" : text.substr(start, text.find('\n', start) - start);
}

/// Runs `isqs verify`, and then the command that it gives, which must come to the same violation.
std::string refute(const Workspace& workspace, const std::string& arguments) {
  const Outcome found = workspace.run("isqs verify m.isq " + arguments);
  CAPTURE(found.out);
  CAPTURE(found.err);
  REQUIRE(found.status == 1);
  REQUIRE(has(found.out, "Replay: "));
  const Outcome again = workspace.run(line_with(found.out, "Replay: ").substr(8));
  CAPTURE(again.err);
  CHECK(again.status == 1);
  CHECK(line_with(again.err, "p: violated at") == line_with(found.out, "p: violated at"));
  return found.out;
}

TEST_CASE("run tells how each property has fared, and fails for a violation") {
  const Workspace workspace;
  workspace.write("m.isq", R"(scenario S {
    var x = 0 m
    der(x) = 1 m/s
    property low: always x < 5 m
    property far: eventually x > 7 m
  })");
  const Outcome early = workspace.run("isqs run m.isq --until 3");
  CHECK(early.status == 0);
  CHECK(early.err == "low: held, margin 2 m\nfar: still open at the end, margin -4 m\n");
  const Outcome late = workspace.run("isqs run m.isq --until 8 --events e.jsonl");
  CHECK(late.status == 1);
  CHECK(late.err == "[5 s] property low violated\nlow: violated at 5 s, margin -3 m\nfar: held, margin 1 m\n");
  CHECK(has(workspace.read("e.jsonl"), R"("kind":"violation")"));
  CHECK(workspace.run("isqs run m.isq --until 8 --property far").status == 0);
  CHECK(workspace.run("isqs run m.isq --until 8 --as observer").err.empty());
}

TEST_CASE("the margin leads the search to a millionth of the ranges") {
  const Workspace workspace;
  workspace.write(
      "m.isq",
      with_swing("parameter a = 0; parameter b = 0; parameter idle = 3\n"
                 "property p: always (time > 1 s implies (a - 0.3141)^2 + (b - 0.7182)^2 > 3e-7 * cos(angle))"));
  const std::string out = refute(workspace, "--until 2 --vary a=0..1 --vary b=0..1 --vary idle=0..9");
  // The violations lie within 0.00055 of the centre, so four digits are enough, and `idle` plays no part.
  CHECK_MESSAGE(std::regex_search(out, std::regex(R"(With a = 0\.31[34]\d?, b = 0\.71[78]\d?\n)")), out);
}

TEST_CASE("the ends of a range are tried, in the unit that it was written in") {
  const Workspace workspace;
  workspace.write("m.isq", with_swing("parameter heat = 20 degC; input on = false; input n: Int = 1 in 1..3\n"
                                      "property p: always not (heat >= 100 degC and on and n == 3 and angle < 0)"));
  CHECK(has(refute(workspace, "--until 3 --vary heat=0..100degC --vary on --vary n"),
            "heat = 100degC, on = true, n = 3"));
  const Outcome few = workspace.run("isqs verify m.isq --until 3 --vary on --vary n");
  CHECK(few.status == 0);
  CHECK(few.out.starts_with("p: held in 6 runs\n"));
  CHECK(has(few.out, "Runs are no proof, and there is none: "));
}

TEST_CASE("a fault is found with its time, and the script is cut down to what matters") {
  const Workspace workspace;
  workspace.write("m.isq", with_swing(R"(
    fault stuck = false
    fault harmless = 0 in 0..1
    input order = false
    input lamp = false
    discrete open = false
    when order and not stuck { open := true }
    when not order and not stuck { open := false }
    property p: always (time > 9 s implies not open)
    script { lamp := true; wait 2 s; order := true; wait 2 s; lamp := false; order := false; wait 8 s; lamp := true }
  )"));
  CHECK(workspace.run("isqs verify m.isq").out.starts_with("p: held in 1 run\n"));
  const std::string out = refute(workspace, "--faults all --most-faults 2");
  CHECK(has(out, "stuck := true"));
  CHECK(has(out, "order := true"));
  CHECK(!has(out, "lamp"));
  CHECK(!has(out, "harmless"));
  CHECK(has(out, "open was set to true at 2 s"));
  refute(workspace, "--faults stuck=true --counterexamples found --seed 5 --set lamp=true");
  CHECK(has(workspace.read("found/p.counterexample.isq"), "//: --set lamp=true\n"));
}

TEST_CASE("timings and open choices are searched, and fixed in the counterexample") {
  const Workspace workspace;
  // The pendulum is past -0.0999 only from 3.099 s to 3.188 s.
  workspace.write("m.isq", with_swing("input grab = false\n property p: always (grab implies angle > -0.0999)\n"
                                      "script { wait 2.5 s; grab := true; grab := false }"));
  CHECK(workspace.run("isqs verify m.isq --timing 20% --runs 100").status == 0);
  CHECK(has(refute(workspace, "--timing 40%"), "wait 3.1"));

  workspace.write("m.isq", with_swing("discrete sum = 0\n mode M { after 1 s -> M { sum := sum + random() } }\n"
                                      "property p: always sum < 7.5 + angle^2"));
  refute(workspace, "--until 8.5");
}

TEST_CASE("a search gives the same answer on one core as on all") {
  const Workspace workspace;
  workspace.write("m.isq", with_swing("parameter a = 0..1; parameter b = 0\n"
                                      "property p: always abs(a - 0.3) + abs(b - 0.6) > 0.001 * angle - 0.01"));
  const std::string command = "isqs verify m.isq --until 1 --vary b=0..1 --runs 200 --json";
  const std::string all = workspace.run(command).out;
  CHECK(has(all, R"("result":"HELD")"));
  CHECK(workspace.run("taskset -c \"$(taskset -cp $$ | sed 's/.*: //; s/[,-].*//')\" " + command).out == all);
  CHECK(workspace.run(command + " --seed 1").out != all);
}

TEST_CASE("runs that end early are not passed over") {
  const Workspace workspace;
  workspace.write(
      "m.isq", with_swing("parameter limit = 1\n mode M { invariant angle > -limit }\n property p: always angle < 1"));
  const Outcome stopped = workspace.run("isqs verify m.isq --until 4 --vary limit=0.05..1 --runs 20");
  CHECK(stopped.status == 3);
  CHECK(has(stopped.out, "ended early, as the world stopped"));
  CHECK(has(stopped.out, "with limit = 0.05"));
  workspace.write("s.isq", "fail \"no\"");
  CHECK(workspace.run("isqs verify m.isq --script s.isq").status == 1);
}

TEST_CASE("verify names what is wrong with its options") {
  const Workspace workspace;
  workspace.write("m.isq", with_swing("input u = 0 in 0..1; parameter k = 1 m\n property p: always angle < 1"));
  workspace.write("s.isq", "//: --frobnicate 3\n");
  for (const auto& [arguments, words] :
       std::initializer_list<std::pair<std::string, std::string>>{{"", "--until"},
                                                                  {"--vary nobody=1..2", "nobody"},
                                                                  {"--vary u=0..2", "from 0 to 1"},
                                                                  {"--vary u=1..0", "empty"},
                                                                  {"--vary u=1", "NAME=LO..HI"},
                                                                  {"--vary k", "no declared range"},
                                                                  {"--vary k=1..2s", "a time"},
                                                                  {"--vary u --vary u", "twice"},
                                                                  {"--faults u", "no fault"},
                                                                  {"--timing 10%", "no outermost `wait`"},
                                                                  {"--timing much", "a share"},
                                                                  {"--property q", "The properties are: p"},
                                                                  {"--script s.isq", "s.isq:1:1:"},
                                                                  {"--runs 0", "--runs"}}) {
    const Outcome outcome = workspace.run("isqs verify m.isq " + arguments);
    CAPTURE(arguments);
    CAPTURE(outcome.err);
    CHECK(outcome.status == 2);
    CHECK(has(outcome.err, words));
  }
}

}  // namespace
}  // namespace isqs::testing
