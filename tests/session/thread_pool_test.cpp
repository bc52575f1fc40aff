#include "session/thread_pool.hpp"

#include <doctest/doctest.h>

#include <atomic>
#include <deque>
#include <future>
#include <latch>
#include <numeric>
#include <thread>
#include <vector>

namespace isqs {
namespace {

using namespace std::chrono_literals;

bool comes(std::promise<void>& promise) { return promise.get_future().wait_for(120s) == std::future_status::ready; }

TEST_CASE("jobs that do not return hold up neither a strand, nor its alarm, nor a long job") {
  std::latch end(1);
  std::promise<void> rung;
  std::promise<void> made;
  ThreadPool pool;
  std::deque<Strand> stuck;
  for (unsigned count = 0; count < 4 * std::thread::hardware_concurrency() + 4; ++count) {
    stuck.emplace_back(pool).post([&] { end.wait(); });
    pool.post_long([&] { end.wait(); });
  }
  Strand calm(pool);
  calm.post([&] { calm.set_alarm(wall_time() + 1ms, [&] { rung.set_value(); }); });
  pool.post_long([&] { made.set_value(); });
  CHECK(comes(rung));
  CHECK(comes(made));
  end.count_down();
  pool.join();
}

TEST_CASE("one strand's jobs aside leave room for another's, and all are done in the end") {
  std::latch end(1);
  std::promise<void> answered;
  std::atomic<int> done = 0;
  ThreadPool pool;
  Strand greedy(pool);
  for (int count = 0; count < 100; ++count) {
    greedy.post_aside([&] {
      end.wait();
      ++done;
    });
  }
  Strand modest(pool);
  modest.post_aside([&] { answered.set_value(); });
  CHECK(comes(answered));
  end.count_down();
  pool.join();
  CHECK(done == 100);
}

TEST_CASE("a strand keeps its order as its jobs turn long and short again") {
  std::vector<int> order;
  ThreadPool pool;
  Strand strand(pool);
  for (int job = 0; job < 200; ++job) {
    strand.post([&order, job] {
      if (job % 50 == 0) std::this_thread::sleep_for(25ms);
      order.push_back(job);
    });
    if (job == 100) std::this_thread::sleep_for(150ms);
  }
  pool.join();
  std::vector<int> expected(200);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(order == expected);
}

TEST_CASE("an alarm takes the place of the one before, and does not ring early") {
  std::promise<void> rung;
  std::atomic<bool> replaced_rang = false;
  WallTime rang_at;
  ThreadPool pool;
  Strand strand(pool);
  const WallTime due = wall_time() + 20ms;
  strand.set_alarm(due + 1h, [&] { replaced_rang = true; });
  strand.set_alarm(due, [&] {
    rang_at = wall_time();
    rung.set_value();
  });
  REQUIRE(comes(rung));
  CHECK(rang_at >= due);
  CHECK_FALSE(replaced_rang);
}

}  // namespace
}  // namespace isqs
