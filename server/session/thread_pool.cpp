#include "session/thread_pool.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <utility>
#include <vector>

#include "session/lane.hpp"

namespace isqs {
namespace {

using namespace std::chrono_literals;

constexpr WallSpan kPatience = 8ms;
constexpr WallSpan kLongPatience = 50ms;
constexpr int kLongNiceness = 3;
/// So many jobs run aside at once, so that a quick one seldom has to wait for a thread.
constexpr std::size_t kThreadsAside = 16;
constexpr int kNicenessAside = 5;
/// Alarms ring on multiples of this, so that one waking of the threads serves many.
using AlarmStep = std::chrono::duration<std::int64_t, std::ratio<1, 500>>;

// A strand runs up a debt while it works, and pays it off while it has nothing to do.
constexpr WallSpan kDebtOfALongOne = 20ms;
constexpr WallSpan kMostDebt = 40ms;

/// Those that this process may use.
std::size_t cores() {
  cpu_set_t set;
  const int count = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 0;
  return std::max(2, count);
}

}  // namespace

struct ThreadPool::State {
  using AlarmKey = std::pair<WallTime, const void*>;

  void post(Lane& lane, Job job) {
    if (!lane.post(std::move(job))) look_by(wall_time() + kPatience);
  }

  /// Has the overseer wake by that time.
  void look_by(WallTime time) {
    if (next_look.load() <= time) return;
    const std::scoped_lock lock(mutex);
    next_look = std::min(next_look.load(), time);
    changed.notify_one();
  }

  void oversee() {
    std::vector<Job> due;
    std::unique_lock lock(mutex);
    while (!stopping) {
      const WallTime now = wall_time();
      if (const WallTime next = next_look; now < next) {
        changed.wait_until(lock, std::min(next, now + 1h));
        continue;
      }
      while (!alarms.empty() && alarms.begin()->first.first <= now) {
        due.push_back(std::move(alarms.extract(alarms.begin()).mapped()));
      }
      next_look = alarms.empty() ? kNever : alarms.begin()->first.first;
      lock.unlock();
      for (const Job& ring : due) ring();
      due.clear();
      for (Lane* lane : {&quick, &slow}) {
        if (lane->relieve(now)) look_by(now + kPatience / 2);
      }
      lock.lock();
    }
  }

  Lane quick{cores(), 0, kPatience};
  Lane slow{cores(), kLongNiceness, kLongPatience};
  Lane aside{kThreadsAside, kNicenessAside, WallSpan::max()};

  std::mutex mutex;
  std::condition_variable changed;
  std::map<AlarmKey, Job> alarms;
  std::atomic<WallTime> next_look = kNever;
  bool stopping = false;
  std::thread overseer{[this] { oversee(); }};
};

ThreadPool::ThreadPool() : state_(std::make_shared<State>()) {}

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(state_->mutex);
    state_->stopping = true;
  }
  state_->changed.notify_one();
  state_->overseer.join();
  for (Lane* lane : {&state_->aside, &state_->slow, &state_->quick}) lane->stop();
}

void ThreadPool::post(Job job) { state_->post(state_->quick, std::move(job)); }
void ThreadPool::post_long(Job job) { state_->post(state_->slow, std::move(job)); }
void ThreadPool::post_aside(Job job) { state_->aside.post(std::move(job)); }

void ThreadPool::join() {
  // A job in one lane may post to another.
  const auto drain = [this] { return state_->aside.drain() + state_->slow.drain() + state_->quick.drain(); };
  for (std::uint64_t done = drain(); std::exchange(done, drain()) != done;) continue;
}

struct Strand::State : std::enable_shared_from_this<State> {
  explicit State(std::shared_ptr<ThreadPool::State> owner) : pool(std::move(owner)) {}

  void post(Job job) {
    std::unique_lock lock(mutex);
    jobs.push_back(std::move(job));
    if (std::exchange(working, true)) return;
    debt = std::max(WallSpan::zero(), debt - (wall_time() - idle_since));
    queue_up(std::move(lock));
  }

  void queue_up(std::unique_lock<std::mutex> lock) {
    Lane& lane = debt > kDebtOfALongOne ? pool->slow : pool->quick;
    lock.unlock();
    pool->post(lane, [self = shared_from_this()] { self->run_one(); });
  }

  void run_one() {
    std::unique_lock lock(mutex);
    Job job = std::move(jobs.front());
    jobs.pop_front();
    lock.unlock();
    const WallTime start = wall_time();
    std::exchange(job, nullptr)();
    lock.lock();
    idle_since = wall_time();
    debt = std::min(kMostDebt, debt + (idle_since - start));
    working = !jobs.empty();
    if (working) queue_up(std::move(lock));
  }

  void run_aside(Job job) {
    pool->aside.post([self = shared_from_this(), job = std::move(job)] {
      job();
      const std::scoped_lock lock(self->mutex);
      if (self->waiting_aside.empty()) return static_cast<void>(--self->running_aside);
      self->run_aside(std::move(self->waiting_aside.front()));
      self->waiting_aside.pop_front();
    });
  }

  const std::shared_ptr<ThreadPool::State> pool;
  WallTime alarm = kNever;  ///< Under the pool's mutex.

  std::mutex mutex;
  std::deque<Job> jobs;
  bool working = false;
  WallSpan debt{};
  WallTime idle_since;
  std::list<Job> waiting_aside;
  std::size_t running_aside = 0;
};

Strand::Strand(ThreadPool& pool) : state_(std::make_shared<State>(pool.state_)) {}
Strand::~Strand() { set_alarm(kNever, {}); }

void Strand::post(Job job) { state_->post(std::move(job)); }
void Strand::post_long(Job job) { state_->pool->post(state_->pool->slow, std::move(job)); }

void Strand::post_aside(Job job) {
  const std::scoped_lock lock(state_->mutex);
  if (state_->running_aside == kThreadsAside / 2) return state_->waiting_aside.push_back(std::move(job));
  ++state_->running_aside;
  state_->run_aside(std::move(job));
}

void Strand::set_alarm(WallTime time, Job job) {
  ThreadPool::State& pool = *state_->pool;
  if (time != kNever) time = std::chrono::ceil<AlarmStep>(time);
  {
    const std::scoped_lock lock(pool.mutex);
    pool.alarms.erase({std::exchange(state_->alarm, time), this});
    if (time == kNever) return;
    pool.alarms.emplace(std::pair(time, this), [state = state_, job = std::move(job)] { state->post(job); });
  }
  pool.look_by(time);
}

}  // namespace isqs
