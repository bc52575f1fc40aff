#include <nlohmann/json.hpp>
#include <vector>

#include "cli/models.hpp"
#include "cli/workspace.hpp"

namespace isqs::testing {
namespace {

using doctest::Approx;
using Strings = std::vector<std::string>;

Strings split(const std::string& text, char separator) {
  Strings pieces;
  std::istringstream stream(text);
  for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
  return pieces;
}

/// The cells of a column, without its heading.
Strings column(const Outcome& outcome, std::size_t index) {
  Strings cells;
  for (const std::string& line : split(outcome.out.substr(outcome.out.find('\n') + 1), '\n')) {
    cells.push_back(split(line + ',', ',').at(index));
  }
  return cells;
}

struct Filling : Workspace {
  Filling() { write("m.isq", kFilling); }

  Outcome with_script(const std::string& script, const std::string& options = "") const {
    write("s.isq", script);
    return run("isqs run m.isq --script s.isq " + options);
  }
};

TEST_CASE_FIXTURE(Filling, "rows come at multiples of the interval, and once at the end") {
  CHECK(column(run("isqs run m.isq --until 0.3 --every 0.1"), 0) == Strings{"0", "0.1", "0.2", "0.3"});
  CHECK(column(run("isqs run m.isq --until 1 --every 400ms"), 0) == Strings{"0", "0.4", "0.8", "1"});
  CHECK(column(run("isqs run m.isq --until 0 --every 1"), 0) == Strings{"0"});
  CHECK(column(run("isqs run m.isq --until 0.1min"), 0) == Strings{"0", "6"});
}

TEST_CASE_FIXTURE(Filling, "a row shows the settled world at an event that differs from its time by rounding") {
  for (const char* waits : {"wait 0.3 s", "wait 0.1 s; wait 0.2 s"}) {
    const std::string script = std::string(waits) + "\nmarks := 1";
    CHECK(column(with_script(script, "--until 0.4 --every 0.1 --vars marks"), 1) == Strings{"0", "0", "0", "1", "1"});
    CHECK(with_script(script, "--until 0.3 --every 0.3 --vars marks").out == "time,marks\n0,0\n0.3,1\n");
    CHECK(with_script(script, "--every 0.3 --vars marks").out == "time,marks\n0,0\n0.3,1\n");
  }
}

TEST_CASE("a file's blocks come before those that it imports, whatever the files are called") {
  const Workspace workspace;
  workspace.write("m.isq", "scenario Base { discrete digits = 0; every 1 s { digits := 10 * digits + 2 } }");
  for (const std::string name : {"a.isq", "z.isq"}) {
    workspace.write(name, R"(import "m.isq"
      scenario S extends Base { every 1 s { digits := 10 * digits + 1 } })");
    CHECK(column(workspace.run("isqs run " + name + " --until 1 --vars digits"), 1).back() == "12");
  }
}

TEST_CASE("sampling does not change the last digit") {
  const Workspace workspace;
  workspace.write("m.isq", kRunaway);
  const Strings sparse = column(workspace.run("isqs run m.isq --until 0.75"), 1);
  const Strings dense = column(workspace.run("isqs run m.isq --until 0.75 --every 0.001"), 1);
  CHECK(dense.size() == 751);
  CHECK(sparse.back() == dense.back());
  CHECK(std::stod(dense.back()) == Approx(4).epsilon(1e-4));
}

TEST_CASE_FIXTURE(Filling, "columns are expressions, split only at outer commas") {
  const Outcome outcome = run("isqs run m.isq --until 0 --vars 'max(marks, 3), position' --vars 'note,marks == 0'");
  CHECK(outcome.out == "time,\"max(marks, 3)\",position[1],position[2],note,marks == 0\n0,3,0,2,'=1+1,1\n");
}

TEST_CASE_FIXTURE(Filling, "with no options the columns are inputs and states, and a hint asks for an end") {
  const Outcome outcome = run("isqs run m.isq");
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "time,tank.inflow,tank.level\n0,0.1,0\n");
  CHECK(has(outcome.err, "--until"));
}

TEST_CASE_FIXTURE(Filling, "a part that is added later has empty cells until then") {
  const Outcome outcome = with_script("wait 1 s\nadd spare: Tank(inflow = 0.5 m/s)", "--every 1 --vars spare.inflow");
  CHECK(outcome.out == "time,spare.inflow\n0,\n1,0.5\n");
}

TEST_CASE_FIXTURE(Filling, "the run outlasts a script that is done, but not one that fails") {
  CHECK(column(with_script("wait 1 s", "--until 3 --every 1"), 0).back() == "3");

  const Outcome failed = with_script("wait 1.5 s\njam()", "--until 3 --every 1");
  CHECK(failed.status == 1);
  CHECK(column(failed, 0) == Strings{"0", "1", "1.5"});
  CHECK(has(failed.err, "it is jammed"));
}

TEST_CASE("a setup that fails ends the run") {
  const Workspace workspace;
  workspace.write("m.isq", "scenario S { input u = 0\n setup { wait 2 s; fail \"no water\" } }");
  const Outcome outcome = workspace.run("isqs run m.isq --until 5");
  CHECK(outcome.status == 1);
  CHECK(column(outcome, 0).back() == "2");
  CHECK(has(outcome.err, "no water"));
}

TEST_CASE_FIXTURE(Filling, "a wait that can never end is an error") {
  const Outcome outcome = with_script("wait until tank.level < -1 m", "--every 1");
  CHECK(outcome.status == 1);
  CHECK(has(outcome.err, "never comes"));
}

TEST_CASE_FIXTURE(Filling, "a world that stops or never settles is status 3, with the rows up to then") {
  CHECK(with_script("while true { marks := 1 - marks }").status == 3);

  write("runaway.isq", kRunaway);
  const Outcome outcome = run("isqs run runaway.isq --until 2 --every 0.5");
  CHECK(outcome.status == 3);
  CHECK(std::stod(column(outcome, 1).at(1)) == Approx(2).epsilon(1e-4));
}

TEST_CASE_FIXTURE(Filling, "hazards and goals are told, logged, and fail the run on request") {
  const Outcome outcome = run("isqs run m.isq --until 12 --events e.jsonl");
  CHECK(outcome.status == 0);
  CHECK(outcome.err == "[5 s] goal half_full met\n[10 s] hazard Overflow(tank) started\n");

  const auto event = nlohmann::json::parse(run("grep Overflow e.jsonl").out);
  CHECK(event.at("time").get<double>() == Approx(10));
  CHECK(event.at("kind") == "start");
  CHECK(event.at("subject") == "tank");

  CHECK(run("isqs run m.isq --until 12 --fail-on hazard").status == 1);
  CHECK(run("isqs run m.isq --until 8 --fail-on hazard").status == 0);
}

TEST_CASE_FIXTURE(Filling, "a hazard that starts for many parts at once is summed up") {
  write("crowd.isq",
        "part Cell { }\nhazard Late(cell: Cell) when time > 1 s\nscenario Crowd { for i in 1..50 { cell[i]: Cell } }");
  const Strings lines = split(run("isqs run crowd.isq --until 2").err, '\n');
  REQUIRE(lines.size() == 21);
  CHECK(lines.back() == "[1 s] hazard Late started for 30 more, 50 in all; --events lists them");
}

TEST_CASE_FIXTURE(Filling, "statistics have a time for each structural statement") {
  REQUIRE(with_script("add a: Tank\nwait 1 s\nadd b: Tank\nremove a", "--stats s.json").status == 0);
  const auto stats = nlohmann::json::parse(read("s.json"));
  CHECK(stats.at("edit_ms").size() == 3);
  CHECK(stats.at("equations") == 2);
  CHECK(stats.at("build_ms").is_number());
  CHECK(stats.at("simulate_ms").is_number());
}

TEST_CASE_FIXTURE(Filling, "bad usage is refused by name, and nothing runs") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"--every 0", "--every"},         {"--every -1", "--every"},
      {"--every nan", "--every"},       {"--until -1", "-1"},
      {"--until 3kg", "--until"},       {"--until 1e999", "--until"},
      {"--tolerance 0", "--tolerance"}, {"--tolerance nan", "--tolerance"},
      {"--seed -1", "--seed"},          {"--as trainee", "instructor"},
      {"--set inflow", "NAME=VALUE"},   {"--set tank.inflow=2", "inflow"},
      {"--vars tank.levle", "levle"},   {"--vars marks,", "--vars"},
      {"--fail-on goal", "hazard"},     {"--script absent.isq", "absent.isq"},
      {"--events no/e.jsonl", "no/e"},  {"--events m.isq", "m.isq"},
      {"--sideways", "--sideways"}};
  for (const auto& entry : cases) {
    CAPTURE(entry.first);
    const Outcome outcome = run("isqs run m.isq " + entry.first);
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
    CHECK_MESSAGE(has(outcome.err, entry.second), outcome.err);
  }
  CHECK(read("m.isq") == kFilling);
}

TEST_CASE_FIXTURE(Filling, "a mistake in a script is shown at its line") {
  const Outcome outcome = with_script("wait 1 s\ntank.inflo := 0");
  CHECK(outcome.status == 2);
  CHECK(outcome.err.starts_with("s.isq:2:"));
}

TEST_CASE_FIXTURE(Filling, "a full disk and a closed pipe are errors") {
  for (const char* target : {">/dev/full", "--events /dev/full", "--stats /dev/full"}) {
    const Outcome outcome = run(std::string("isqs run m.isq --until 12 ") + target);
    CHECK(outcome.status == 1);
    CHECK(has(outcome.err, "No space left"));
  }
  const Outcome piped = run("(isqs run m.isq --until 1e9 --every 1e-3; echo status $? >&2) | head -n 1");
  CHECK(has(piped.err, "Broken pipe\nstatus 1"));
}

TEST_CASE_FIXTURE(Filling, "a water network runs for its duration, or to the end of a longer script") {
  write("net.INP", kNetwork);
  const Outcome outcome = run(R"(isqs run net.INP --vars 'link["P,1"].flow')");
  CHECK(outcome.out.starts_with("time,\"link[\"\"P,1\"\"].flow\"\n"));
  CHECK(column(outcome, 0).back() == "7200");
  CHECK(std::stod(column(outcome, 1).back()) / 0.01 == Approx(1).epsilon(1e-3));

  write("short.isq", "wait 1 h");
  write("long.isq", "wait 3 h");
  CHECK(column(run("isqs run net.INP --script short.isq"), 0).back() == "7200");
  CHECK(column(run("isqs run net.INP --script long.isq"), 0).back() == "10800");
  CHECK(run(R"(isqs import net.INP >net.isq && isqs run net.isq --vars 'link["P,1"].flow')").out == outcome.out);
}

TEST_CASE_FIXTURE(Filling, "ask gives the qualitative state, in English or as JSON") {
  CHECK(has(run("isqs ask m.isq --at 4 state tank").out, "level is between zero and brim, rising (40 cm)"));

  const auto answer = nlohmann::json::parse(run("isqs ask m.isq --at 20 'state tank.level' --json").out);
  const auto& level = answer.at("state").at("parts").at(0).at("variables").at(0);
  CHECK(level.at("value").at("number").get<double>() == Approx(2));
  CHECK(level.at("qualitative").at("below").at("name") == "brim");
  CHECK(level.at("qualitative").at("trend") == "RISING");

  CHECK(has(run("isqs ask m.isq --at 20 state").out, "Hazard Overflow(tank) has been active since 10 s"));
  CHECK(run("isqs ask m.isq --at 1 state pump").status == 2);
  CHECK(run("isqs ask m.isq --at 1 whither").status == 2);
}

}  // namespace
}  // namespace isqs::testing
