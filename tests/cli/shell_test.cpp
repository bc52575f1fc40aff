#include <poll.h>
#include <pty.h>

#include "cli/models.hpp"
#include "cli/workspace.hpp"

namespace isqs::testing {
namespace {

struct Shell : Workspace {
  Shell() { write("m.isq", kFilling); }

  Outcome type(const std::string& input, const std::string& arguments = "m.isq") const {
    write("input", input);
    return run("isqs shell " + arguments + " <input");
  }
};

/// A shell on a pseudo-terminal.
class Terminal {
 public:
  explicit Terminal(const Workspace& workspace) : process_(forkpty(&screen_, nullptr, nullptr, nullptr)) {
    if (process_ == 0) {
      setenv("XDG_STATE_HOME", workspace.path("state").c_str(), 1);
      setenv("TERM", "vt100", 1);
      execl(ISQS_BINARY, "isqs", "shell", workspace.path("m.isq").c_str(), nullptr);
      _exit(127);
    }
    REQUIRE(process_ > 0);
  }
  ~Terminal() {
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
    close(screen_);
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;

  void press(const std::string& keys) const { REQUIRE(write(screen_, keys.data(), keys.size()) == std::ssize(keys)); }

  /// Reads on until the text appears.
  void expect(const std::string& text) {
    for (pollfd screen{screen_, POLLIN, 0}; !has(shown_, text) && poll(&screen, 1, 60000) > 0;) {
      std::array<char, 256> block{};
      const ssize_t count = read(screen_, block.data(), block.size());
      if (count <= 0) break;
      shown_.append(block.data(), count);
    }
    REQUIRE_MESSAGE(has(shown_, text), shown_);
    shown_.erase(0, shown_.find(text) + text.size());
  }

 private:
  int screen_ = -1;
  pid_t process_;
  std::string shown_;
};

TEST_CASE_FIXTURE(Shell, "values are shown in their display units, and time passes only in waits") {
  const Outcome outcome = type("time\nwait 2 s\n\n// a comment\ntank.level\nmarks == 0\nnote\nmeasure()\n");
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "0 s\n20 cm\ntrue\n\"=1+1\"\n0.2 m\n");
}

TEST_CASE_FIXTURE(Shell, "a model's own names come before questions, here and on a server") {
  write("names.isq", R"(scenario Names {
    discrete next = 1
    discrete why = 5
    var x = 0 m landmarks { far = 3 m }
    der(x) = 1 m/s
    action diagnose(): Int { return 7 }
  })");
  const RunningServer server(*this);
  const std::string input =
      "next := 2\nnext\nwhy - next\ndiagnose()\nwait 1 s\nnext?\nwhat if {\n  x := 2 m\n} for 1 s\n";
  const Outcome local = type(input, "names.isq");
  CHECK(local.status == 0);
  CHECK(local.out.starts_with("2\n3\n7\n"));
  CHECK(has(local.out, "far"));
  CHECK(has(local.out, "3 m"));
  CHECK(type(input, "names.isq --server " + server.address()).out == local.out);
  CHECK(has(type("wy tank.level\n").err, "You can ask:\n  why tank.level\n"));
}

TEST_CASE_FIXTURE(Shell, "statements may span lines, as files from Windows have them") {
  const std::string input =
      "\xEF\xBB\xBFif marks > 0 {\r\n marks := 5\r\n}\r\nelse {\r\n marks := 7\r\n}\r\nmarks +\r\n 1";
  CHECK(type(input).out == "8\n");
}

TEST_CASE_FIXTURE(Shell, "hazards and answers are printed") {
  const Outcome outcome = type("wait 11 s\nstate tank\n");
  CHECK(has(outcome.out, "[10 s] hazard Overflow(tank) started\n"));
  CHECK(has(outcome.out, "level is above brim, rising (110 cm)"));
}

TEST_CASE_FIXTURE(Shell, "a failure ends piped input with status 1") {
  for (const char* mistake : {"tank.inflow := 5 m/s", "jam()", "tank.levle", "state pump", ":run", "if true {",
                              "wait until tank.level < -1 m"}) {
    CAPTURE(mistake);
    const Outcome outcome = type(std::string("marks\n") + mistake + "\n12345\n");
    CHECK(outcome.status == 1);
    CHECK(outcome.out.starts_with("0\n"));
    CHECK_FALSE(has(outcome.out, "12345"));
    CHECK_FALSE(outcome.err.empty());
  }
  CHECK(has(type("marks\n\ntank.levle\n").err, "line 3 of its input"));
}

TEST_CASE_FIXTURE(Shell, "a world that stops is status 3") {
  write("runaway.isq", kRunaway);
  CHECK(type("wait 2 s\n", "runaway.isq").status == 3);
}

TEST_CASE_FIXTURE(Shell, "with no model, parts of the bundled domains can be added") {
  CHECK(type("add r: Reservoir(pressure = 2 bar)\nr.pressure\n", "").out.ends_with("2 bar\n"));
}

TEST_CASE_FIXTURE(Shell, "a terminal has completion, history, a clock and Ctrl-C") {
  Terminal terminal(*this);
  terminal.expect("0 s> ");
  terminal.press("wait 2 s\n");
  terminal.expect("2 s> ");
  terminal.press("tan\t.le\t\n");
  terminal.expect("20 cm");
  terminal.expect("2 s> ");
  terminal.press("\x1b[A\x1b[A\n");
  terminal.expect("4 s> ");

  terminal.press(":run 100\n");
  terminal.expect("hazard Overflow(tank) started");
  terminal.press(":events on\n");
  terminal.expect("running x100> ");
  terminal.press("{ emit waiting; wait 1000 day }\n");
  terminal.expect("] emit waiting");
  terminal.press("\x03");
  terminal.expect("cancelled");
  terminal.expect("> ");
  terminal.press("marks + 41\n");
  terminal.expect("\n41");
}

TEST_CASE_FIXTURE(Shell, "a session outlives its shell, and is listed, exported and replayed while the server runs") {
  RunningServer server(*this);
  REQUIRE(type("wait 2 s\nnote := \"a,b\"\n", "m.isq --server " + server.address()).status == 0);
  const std::string listed = run("isqs sessions").out;
  const std::string id = listed.substr(0, listed.find(' '));
  CHECK(has(listed, "  m  "));
  CHECK(type("tank.inflow := 0\nwait 1 s\ntank.level\n", "--server " + server.address() + " --session " + id).out ==
        "20 cm\n");
  CHECK(has(run("isqs replay " + id).out, id + " matches"));

  server.stop(SIGTERM);
  CHECK(run("isqs export last --vars tank.inflow").out == "time,tank.inflow\n0,0.1\n1,0.1\n2,0.1\n2,0\n3,0\n");
  CHECK(run("isqs export last --vars tank.inflow --from 3 --format jsonl").out ==
        "{\"time\":3.0,\"tank.inflow\":0.0}\n");
  CHECK(has(run("isqs export " + id.substr(0, 3) + " journal").out, "note := \"\"a,b\"\""));
  CHECK(run("isqs export last events").out.starts_with("time,kind,name,subject,"));
  CHECK(run("isqs replay last").status == 0);

  CHECK(run("isqs export last --vars tank.colour").status == 2);
  CHECK(run("isqs export no-such-session").status == 2);
  CHECK(run("isqs export last >/dev/full").status == 1);
}

TEST_CASE_FIXTURE(Shell, "reading commands make no database") {
  const Outcome outcome = run("isqs sessions");
  CHECK(outcome.status == 2);
  CHECK(has(outcome.err, "isqs.db"));
  CHECK_FALSE(std::filesystem::exists(path("isqs.db")));
}

}  // namespace
}  // namespace isqs::testing
