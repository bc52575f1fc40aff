// The bundled scenarios, as remote clients meet them.

#include <cmath>
#include <csignal>
#include <future>

#include "fixture.hpp"

namespace isqs::test {
namespace {

constexpr double kAtmosphere = 101325;

/// A third client, which only watches, on its own thread, until the session ends.
class Observer {
 public:
  struct Seen {
    std::vector<v1::Event> events;
    std::map<std::string, v1::Value> values;
    std::string ending;
  };

  Observer(const std::string& address, const std::string& id)
      : session_(client::Client(address).join(id, {.name = "cy"})), watch_(session_.watch()) {
    seen_ = std::async(std::launch::async, [this] {
      Seen seen;
      seen.ending = refusal([&] {
        while (const auto frame = watch_.next()) {
          seen.events.insert(seen.events.end(), frame->events().begin(), frame->events().end());
          if (!matching(frame->events(), "emit", "job_over").empty()) caught_up_.set_value();
        }
      });
      seen.values = watch_.values();
      return seen;
    });
  }
  ~Observer() { watch_.stop(); }

  void wait_for_end_of_job() { caught_up_.get_future().wait(); }
  Seen seen() { return seen_.get(); }

 private:
  client::Session session_;
  client::Watch watch_;
  std::promise<void> caught_up_;
  std::future<Seen> seen_;
};

/// Two technicians and an observer, each with a connection of its own.
struct Job {
  Job(const std::string& address, const std::string& scenario)
      : ann(client::Client(address).create(scenario, {.name = "ann"})),
        bob(client::Client(address).join(ann.id(), {.name = "bob"})),
        observer(address, ann.id()) {}

  void end(const std::string& path) {
    variable = path;
    last_value = ann.read(path);
    end_time = ann.read("time");
    ann.execute("emit job_over");
    observer.wait_for_end_of_job();
  }

  client::Session ann;
  client::Session bob;
  Observer observer;
  std::string variable;
  double last_value = 0;
  double end_time = 0;
};

void take_pipe_out(Job& job, const std::string& first, const std::string& second, double pressure_left) {
  job.ann.advance(10);
  job.ann.finish(job.ann.call("close", {first}));
  job.bob.advance(20);
  job.bob.finish(job.bob.call("close", {second}));
  job.ann.advance(20);
  CHECK(job.bob.read("pipe.p") == near(pressure_left, 0.05));
  job.bob.disconnect("pipe");
  job.ann.advance(10);
  CHECK(job.ann.read("pipe.p") == near(kAtmosphere, 0.05));
  job.end("pipe.p");
}

void take_servo_out_drained(Job& job) {
  job.ann.advance(600);
  CHECK(job.bob.read("tank.level") == near(1, 0.02));
  const v1::Action draining = job.ann.call("drain_tank");
  CHECK(draining.state() == v1::Action::RUNNING);
  job.bob.finish(draining, 600);
  CHECK(job.bob.read("tank.level") < 0.01);
  job.bob.finish(job.bob.call("remove_servo_valve"));
  job.ann.advance(30);
  job.end("tank.level");
}

void take_servo_out_full(Job& job) {
  job.ann.advance(600);
  job.ann.set("controller.on", false);
  job.bob.disconnect("servo");
  job.ann.advance(5);
  CHECK(job.ann.holds("active(Leak)"));
  job.end("tank.level");
}

/// Gives the stored events, once it has compared the trace with what the clients saw.
std::vector<v1::Event> read_back(const client::Client& server, Job& job) {
  const Observer::Seen seen = job.observer.seen();
  CHECK(seen.ending == "not refused");
  CHECK(seen.values.at(job.variable).number() == job.last_value);

  std::vector<v1::Event> stored = server.events(job.ann.id());
  REQUIRE(!seen.events.empty());
  REQUIRE(seen.events.back().sequence() == std::ssize(stored));
  CHECK(std::ssize(seen.events) == seen.events.back().sequence() - seen.events.front().sequence() + 1);
  for (const v1::Event& event : seen.events) {
    CHECK(event.DebugString() == stored.at(event.sequence() - 1).DebugString());
  }

  const v1::ListSamplesResponse trace = server.samples(job.ann.id(), {job.variable});
  REQUIRE(trace.samples_size() > job.end_time);
  CHECK(trace.samples(0).time() == 0);
  CHECK(trace.samples().rbegin()->time() == job.end_time);
  CHECK(trace.samples().rbegin()->values(0) == job.last_value);
  return stored;
}

std::vector<std::string> hazards(const std::vector<v1::Event>& events) {
  std::vector<std::string> names;
  for (const v1::Event& event : events) {
    if (event.hazard() && event.kind() == "start") names.push_back(event.name());
  }
  return names;
}

TEST_CASE_FIXTURE(Fixture, "two clients do both tasks rightly and wrongly, and the traces outlive the server") {
  Job safe(server.address(), "pipeline");
  Job trapped(server.address(), "pipeline");
  Job drained(server.address(), "tank");
  Job flooded(server.address(), "tank");
  take_pipe_out(safe, "inlet", "outlet", kAtmosphere);
  take_pipe_out(trapped, "outlet", "inlet", 3 * kAtmosphere);
  take_servo_out_drained(drained);
  take_servo_out_full(flooded);

  for (const Job* job : {&safe, &trapped, &drained, &flooded}) isqs.end(job->ann.id());
  const Process::Outcome stopped = server.stop(SIGTERM);
  CHECK(stopped.status == 0);
  CHECK(stopped.output.empty());
  server.start();
  const client::Client restarted(server.address());

  const std::vector<v1::Session> sessions = restarted.sessions();
  const std::vector<Job*> jobs = {&safe, &trapped, &drained, &flooded};
  REQUIRE(sessions.size() == jobs.size());
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    CHECK(sessions[job].id() == jobs[job]->ann.id());
    CHECK(sessions[job].scenario() == (job < 2 ? "pipeline" : "tank"));
    CHECK(sessions[job].state() == v1::Session::ENDED);
    CHECK(sessions[job].time() == jobs[job]->end_time);
    check_replay(sessions[job].id());
  }
  CHECK(refusal([&] { restarted.join(safe.ann.id()); }) == "SESSION_ENDED");

  const auto safe_events = read_back(restarted, safe);
  CHECK(hazards(safe_events).empty());
  CHECK(matching(safe_events, "goal", "pipe_disconnected").size() == 1);
  const auto closings = matching(safe_events, "done", "close");
  REQUIRE(closings.size() == 2);
  CHECK(closings[0].subject() == "ann");
  CHECK(closings[1].subject() == "bob");

  const auto bursts = matching(read_back(restarted, trapped), "start", "SuddenDecompression");
  REQUIRE(bursts.size() == 1);
  CHECK(bursts[0].hazard());
  CHECK(bursts[0].time() == near(trapped.end_time - 10));

  const auto drained_events = read_back(restarted, drained);
  CHECK(hazards(drained_events).empty());
  CHECK(matching(drained_events, "action", "drain_tank").size() == 1);
  CHECK(matching(drained_events, "goal", "servo_removed").size() == 1);

  const auto leaks = matching(read_back(restarted, flooded), "start", "Leak");
  REQUIRE(!leaks.empty());
  CHECK(leaks[0].time() == near(600, 1e-3));
}

TEST_CASE_FIXTURE(Fixture, "a pipe that a client takes out can be put back, and the water flows again") {
  client::Session plant = isqs.create("pipeline");
  const double flow = plant.advance(60).values().at("pipe.q").number();
  plant.finish(plant.execute("close(inlet); close(outlet)"));
  plant.remove("pipe");
  CHECK_FALSE(plant.holds("present(pipe)"));
  plant.restore("pipe");
  plant.connect("inlet.b", "pipe.a");
  plant.connect("pipe.b", "outlet.a");
  plant.finish(plant.execute("open(outlet); open(inlet)"));
  CHECK(plant.advance(120).values().at("pipe.q").number() == near(flow, 1e-3));
}

TEST_CASE_FIXTURE(Fixture, "the key is held until the engine runs, or the action is cancelled") {
  client::Session car = isqs.create("ignition");
  const v1::Action first = car.call("start_engine");
  car.advance(0.2);
  CHECK(car.read("key.position") == 2);
  const v1::Action cancelled = car.cancel(first);
  CHECK(cancelled.state() == v1::Action::CANCELLED);
  CHECK(cancelled.ended() == 0.2);
  CHECK(car.read("key.position") == 1);
  CHECK(car.cancel(first).state() == v1::Action::CANCELLED);

  car.advance(30);
  const v1::Action second = car.call("start_engine");
  auto waiting = std::async(std::launch::async, [&] { return car.wait(second); });
  car.advance(10);
  const v1::Action done = waiting.get();
  CHECK(done.state() == v1::Action::DONE);
  CHECK(done.ended() == matching(isqs.events(car.id()), "mode", "Running").at(0).time());
  CHECK(car.read("key.position") == 1);
  check_replay(car.id());
}

TEST_CASE_FIXTURE(Fixture, "the key springs back when the program that holds it is killed") {
  client::Session car = isqs.create("ignition");
  car.execute("engine.no_fuel := true; key.position := 1");
  car.run_in_real_time();
  client::Watch cranking = car.when("key.position == 2");
  Process driver({ISQS_BINARY, "shell", "--server", server.address(), "--session", car.id()},
                 "hold key.position = 2 until engine is Running\n");
  cranking.next_notice();
  client::Watch released = car.when("key.position == 1");
  CHECK(driver.stop(SIGKILL).status == 128 + SIGKILL);
  released.next_notice();
  CHECK(car.info().participants_size() == 1);

  car.advance(0.5);
  isqs.end(car.id());
  check_replay(car.id());
}

TEST_CASE_FIXTURE(Fixture, "one who leaves lets go, unless it asks not to, and others hold on") {
  client::Session ann = lab({.name = "ann"});
  client::Session namesake = isqs.join(ann.id(), {.name = "ann"});
  CHECK(namesake.participant().name() == "ann 2");
  ann.hold("lamp", true);
  namesake.execute("start pour(basin, 60 s)");
  CHECK(ann.read("basin.inflow") == near(0.1));
  namesake.leave();
  CHECK(ann.read("basin.inflow") == 0);
  CHECK(ann.holds("lamp"));
  CHECK(refusal([&] { namesake.set("lamp", false); }) == "PARTICIPANT_NOT_FOUND");

  client::Session bob = isqs.join(ann.id());
  ann.leave(true);
  CHECK(bob.holds("lamp"));
}

TEST_CASE_FIXTURE(Fixture, "the example agent fills the tank") {
  const Process::Outcome agent = Process({ISQS_FILL_TANK, server.address(), "0.8 m", "100"}).wait();
  INFO(agent.output);
  REQUIRE(agent.status == 0);
  const std::string said = "It reached 0.8 m at ";
  REQUIRE(contains(agent.output, said));
  const double reached = std::stod(agent.output.substr(agent.output.find(said) + said.size()));

  // 2 L/s at 1 bar, by the square root of a drop of 2 atm, into 0.5 m^2.
  const double rate = 0.002 * std::sqrt(2 * kAtmosphere / 1e5) / 0.5;
  CHECK(reached == near(0.3 / rate, 0.01));
  client::Session plant = isqs.join(isqs.sessions().at(0).id());
  CHECK(plant.read("inflow.opening") == 0);
  CHECK(plant.read("tank.level") >= 0.8);
}

TEST_CASE_FIXTURE(Fixture, "a shell works a server's session, which outlives it") {
  server.write("parts/basin.isq", "part Basin {\n input rate = 0 m/s\n var level = 1 m\n der(level) = rate\n}\n");
  const std::string model = server.write("yard.isq", R"(import "parts/basin.isq"
    scenario Yard {
      basin: Basin
      goal filled: basin.level >= 2 m
      action gauge(): cm { return basin.level }
    })");
  const auto first = Process({ISQS_BINARY, "shell", model, "--server", server.address()},
                             "basin.rate := 0.1 m/s\nwait 15 s\nbasin.level\ngauge()\nstate basin\n")
                         .wait();
  INFO(first.output);
  CHECK(first.status == 0);
  for (const char* said : {"filled", "2.5 m", "250 cm", "rising"}) CHECK(contains(first.output, said));

  const v1::Session session = isqs.sessions().at(0);
  CHECK(session.scenario() == "yard");
  CHECK(session.time() == 15);
  const auto second =
      Process({ISQS_BINARY, "shell", "--server", server.address(), "--session", session.id()}, "time\nnonesuch := 1\n")
          .wait();
  INFO(second.output);
  CHECK(second.status == 1);
  CHECK(second.output.starts_with("15 s\n"));
  CHECK(contains(second.output, "nonesuch"));
}

TEST_CASE_FIXTURE(Fixture, "a client shuts a main of a water network while it runs") {
  client::Session town = isqs.create(from_text(R"([RESERVOIRS]
 lake 50
[JUNCTIONS]
 town 0 10
[PIPES]
 P.1 lake town 1000 300 100
 P-2 lake town 1000 300 100
[OPTIONS]
 Units LPS
[END]
)",
                                               "Town.inp"));
  town.advance(600);
  CHECK(town.read(R"(link["P-2"].flow)") == near(0.005, 1e-3));
  town.set(R"(link["P.1"].closed)", true);
  town.advance(600);
  CHECK(town.read(R"(link["P-2"].flow)") == near(0.01, 1e-3));
}

TEST_CASE_FIXTURE(Fixture, "a statement that was acknowledged survives the death of the server") {
  client::Session session = lab();
  session.set("basin.inflow", 0.1);
  session.advance(7);
  session.set("basin.inflow", 0);
  CHECK(server.stop(SIGKILL).status == 128 + SIGKILL);
  CHECK(contains(server.on_database({"replay", session.id()}).output, "matches: 2 journal entries"));

  server.start();
  const auto trace = client::Client(server.address()).samples(session.id(), {"basin.level"});
  CHECK(trace.samples().rbegin()->time() == 7);
  CHECK(trace.samples().rbegin()->values(0) == near(1.35));
}

TEST_CASE_FIXTURE(Fixture, "a second server does not share the port of the first") {
  CHECK(server.address().starts_with("127.0.0.1:"));
  const std::string port = server.address().substr(server.address().find(':') + 1);
  const auto second = Process({ISQS_BINARY, "serve", "--port", port, "--db", server.write("other.db", "")}).wait();
  CHECK(second.status == 2);
  CHECK(contains(second.output, "cannot listen on " + server.address()));
  CHECK(server.stop(SIGINT).status == 0);
}

}  // namespace
}  // namespace isqs::test
