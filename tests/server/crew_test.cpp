// A client with one body, and a virtual technician with the other.

#include "fixture.hpp"

namespace isqs::test {
namespace {

TEST_CASE_FIXTURE(Fixture, "a trainee changes the seal with a virtual technician") {
  client::Session instructor = isqs.create("seal_crew", {.name = "ida"});
  client::Session ann = isqs.join(instructor.id(), {.name = "tom", .role = "trainee", .body = "ann"});
  const auto does = [&](const std::string& statements) { ann.finish(ann.execute(statements), 300); };

  // Nothing is worked or read from afar.
  CHECK(refusal([&] { ann.execute("switch_off(breaker)"); }) != "not refused");
  CHECK(refusal([&] { ann.read("breaker.closed"); }) != "not refused");
  CHECK(refusal([&] { ann.holds("breaker_site.closed"); }) != "not refused");

  does("announce_shutdown(pump); press_start(standby_contactor); press_stop(contactor); throw_off(breaker)");
  CHECK_FALSE(ann.holds("breaker_site.closed"));
  does("put_lock_on(breaker); wait until padlock(bob, suction); put_lock_on(discharge); put_lock_on(suction)");
  does("wait until padlock(bob, breaker); try_button(contactor); meter_breaker(breaker)");
  does("walk_to(aisle); wait until not seal.worn; look_over(pump)");
  does("take_lock_off(suction); take_lock_off(discharge); take_lock_off(breaker)");

  instructor.finish(instructor.execute("wait until counts_on(bob, discharge); suction.opening := 0"), 300);
  does("wait until lined_up; throw_on(breaker); announce_restart(pump); press_start(contactor)");
  ann.execute("press_stop(standby_contactor)");
  ann.advance(10);

  CHECK(ann.read("score") == 100);
  CHECK(matching(ann.events(), "emit", "found_shut").size() == 1);
  CHECK(matching(ann.events(), "finish", "passed").size() == 1);
  const std::string id = instructor.id();
  isqs.end(id);
  check_replay(id);
}

}  // namespace
}  // namespace isqs::test
