#include "session/clock.hpp"

#include <doctest/doctest.h>

namespace isqs {
namespace {

using namespace std::chrono_literals;

constexpr WallTime kStart{1h};

v1::Clock settings(v1::Clock::Mode mode, double speed = 1) {
  v1::Clock clock;
  clock.set_mode(mode);
  clock.set_speed(speed);
  return *check_clock(clock, false);
}

TEST_CASE("real time follows the wall clock at its speed, and halts at what is asked for") {
  Clock clock(settings(v1::Clock::REAL_TIME, 8), 100, kStart);
  CHECK(clock.limit(100, kStart + 250ms) == 102);
  CHECK(clock.limit(102, kStart + 500ms) == 104);
  clock.ask(1, 103, "");
  CHECK(clock.limit(102, kStart + 500ms) == 103);
}

TEST_CASE("a world that has fallen behind does not rush") {
  Clock clock(settings(v1::Clock::REAL_TIME), 0, kStart);
  CHECK(clock.limit(0, kStart + 60s) == 0.5);
  CHECK(clock.limit(0.5, kStart + 60s + 250ms) == 0.75);
}

TEST_CASE("a pause holds steppers and earlier asks, but allows a single step") {
  Clock clock(settings(v1::Clock::REAL_TIME), 0, kStart);
  clock.ask(1, 50, "");
  clock.set(settings(v1::Clock::PAUSED), 0, kStart);
  clock.ask(2, 40, "ann");
  CHECK(clock.limit(0, kStart + 1h) == 0);
  clock.ask(3, 1, "");
  CHECK(clock.limit(0, kStart + 1h) == 1);
  clock.withdraw(3);
  CHECK(clock.limit(1, kStart + 1h) == 1);
}

TEST_CASE("lockstep waits 10 s for a late stepper, which has its seat back when it asks") {
  Clock clock(settings(v1::Clock::LOCKSTEP), 0, kStart);
  clock.seat("ann");
  clock.seat("bob");
  CHECK(clock.limit(0, kStart) == 0);
  CHECK(clock.next_timeout() == kNever);

  clock.ask(1, 5, "ann");
  CHECK(clock.limit(0, kStart + 1min) == 0);
  CHECK(clock.next_timeout() == kStart + 70s);
  CHECK(clock.limit(0, kStart + 69s) == 0);
  CHECK(clock.limit(0, kStart + 70s) == 5);

  clock.ask(2, 3, "bob");
  CHECK(clock.limit(1, kStart + 71s) == 3);
  clock.withdraw(2);
  CHECK(clock.limit(3, kStart + 72s) == 3);
}

}  // namespace
}  // namespace isqs
