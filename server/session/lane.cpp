#include "session/lane.hpp"

#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <unistd.h>

#include <system_error>

namespace isqs {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostThreads = 1024;
constexpr WallSpan kSpareThreadStays = 2s;
constexpr WallSpan kDemoteAfter = 250ms;
constexpr int kDemotion = 5;

/// Linux keeps a niceness for each thread, which the threads that it starts inherit.
void give_way(pid_t thread, int niceness) {
  if (niceness != 0) setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + niceness);
}

}  // namespace

Lane::Lane(std::size_t places, int niceness, WallSpan patience)
    : places_(places), niceness_(niceness), patience_(patience) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t place = 0; place < places; ++place) hire();
}

bool Lane::post(Job job) {
  std::unique_lock lock(mutex_);
  if (stopping_) return true;
  jobs_.push_back(std::move(job));
  const bool free = jobs_.size() <= idle_;
  lock.unlock();
  if (free) posted_.notify_one();
  return free;
}

bool Lane::relieve(WallTime now) {
  const std::scoped_lock lock(mutex_);
  std::size_t placed = 0;
  for (auto next = workers_.begin(); next != workers_.end();) {
    Worker& worker = *next;
    if (worker.gone) worker.thread.join();
    next = worker.gone ? workers_.erase(next) : std::next(next);
  }
  if (stopping_ || jobs_.size() <= idle_) return false;
  for (Worker& worker : workers_) {
    if (worker.began > now - patience_) {
      ++placed;
    } else if (now - worker.began > kDemoteAfter && !std::exchange(worker.demoted, true)) {
      give_way(worker.id, kDemotion);
      --staff_;
    }
  }
  for (; placed < places_ && workers_.size() < kMostThreads; ++placed) hire();
  return true;
}

void Lane::hire() {
  Worker& worker = workers_.emplace_back();
  try {
    worker.thread = std::thread([this, &worker] { work(worker); });
    ++staff_;
  } catch (const std::system_error& refusal) {
    spdlog::debug("cannot start a thread: {}", refusal.what());
    workers_.pop_back();
  }
}

void Lane::work(Worker& worker) {
  give_way(gettid(), niceness_);
  std::unique_lock lock(mutex_);
  worker.id = gettid();
  const auto called = [this] { return stopping_ || !jobs_.empty(); };
  while (!worker.demoted) {
    ++idle_;
    if (staff_ <= places_) posted_.wait(lock, called);
    const bool needed = posted_.wait_for(lock, kSpareThreadStays, called) || staff_ <= places_;
    --idle_;
    if (stopping_ || !needed) break;
    if (jobs_.empty()) continue;

    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    worker.began = wall_time();
    ++busy_;
    lock.unlock();
    std::exchange(job, nullptr)();
    lock.lock();
    worker.began = kNever;
    ++done_;
    if (--busy_ == 0 && jobs_.empty()) drained_.notify_all();
  }
  if (!worker.demoted) --staff_;
  worker.gone = true;
}

std::uint64_t Lane::drain() {
  std::unique_lock lock(mutex_);
  drained_.wait(lock, [this] { return busy_ == 0 && jobs_.empty(); });
  return done_;
}

void Lane::stop() {
  std::list<Worker> workers;
  std::deque<Job> jobs;
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
    workers.swap(workers_);
    jobs.swap(jobs_);
  }
  posted_.notify_all();
  for (Worker& worker : workers) worker.thread.join();
}

}  // namespace isqs
