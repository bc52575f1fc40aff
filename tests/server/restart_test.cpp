// The C++ SDK across a restart. tests/python has what the server itself brings back.

#include <csignal>
#include <future>

#include "fixture.hpp"

namespace isqs::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE_FIXTURE(Fixture, "calls and watches wait for a server that restarts, and nothing is missed or done twice") {
  isqs.set_patience(120s);
  client::Session session = lab({.name = "ann"});
  client::Watch watch = session.watch();
  REQUIRE(watch.next());
  const v1::Action pouring = session.execute("pour(basin, 30 s)");

  int pushes = 0;
  for (const int signal : {SIGKILL, SIGTERM}) {
    server.stop(signal);
    auto pushed = std::async(std::launch::async, [&] {
      session.execute("pushes := pushes + 1; emit pushed");
      return session.advance(4).time();
    });
    server.start_again();
    CHECK(pushed.get() == 4 * ++pushes);
  }
  CHECK(session.read("pushes") == 2);
  CHECK(session.finish(pouring).value().number() == near(2.5));
  CHECK(session.info().participants(0) == "ann");

  std::vector<v1::Event> seen;
  for (double time = 0; time < 30;) {
    const v1::Frame frame = watch.next().value();
    seen.insert(seen.end(), frame.events().begin(), frame.events().end());
    time = frame.time();
  }
  CHECK(matching(seen, "emit", "pushed").size() == 2);
  for (std::size_t i = 1; i < seen.size(); ++i) CHECK(seen[i].sequence() == seen[i - 1].sequence() + 1);
  CHECK(watch.values().at("basin.level").number() == near(2.5));

  isqs.set_patience(0s);
  server.stop(SIGKILL);
  CHECK(contains(refusal([&] { session.info(); }), "no answer from the server"));
}

}  // namespace
}  // namespace isqs::test
