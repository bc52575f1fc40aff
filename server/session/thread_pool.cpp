#include "session/thread_pool.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <thread>
#include <utility>

// Asio 1.74 needs <utility> first.
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>

namespace isqs {

namespace asio = boost::asio;

namespace {

/// So many long jobs run at once, so that a quick one seldom has to wait for a thread.
constexpr std::size_t kThreadsAside = 16;
constexpr int kNicenessAside = 5;

/// Linux keeps a niceness for each thread, which the threads that it starts inherit.
void give_way() {
  thread_local bool done = false;
  if (!std::exchange(done, true)) setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, 0) + kNicenessAside);
}

}  // namespace

struct ThreadPool::State {
  // Some threads wait for the disk or check a large model, so even a small machine needs a few.
  asio::thread_pool threads{std::max(4U, std::thread::hardware_concurrency())};
  asio::thread_pool aside{kThreadsAside};
};

ThreadPool::ThreadPool() : state_(std::make_unique<State>()) {}
ThreadPool::~ThreadPool() = default;

void ThreadPool::post(Job job) { asio::post(state_->threads, std::move(job)); }

void ThreadPool::post_aside(Job job) {
  asio::post(state_->aside, [job = std::move(job)] {
    give_way();
    job();
  });
}

void ThreadPool::join() {
  state_->aside.join();
  state_->threads.join();
}

struct Strand::State {
  State(asio::thread_pool& threads, ThreadPool& owner) : strand(threads.get_executor()), timer(strand), pool(owner) {}

  asio::strand<asio::thread_pool::executor_type> strand;
  asio::steady_timer timer;
  ThreadPool& pool;
};

Strand::Strand(ThreadPool& pool) : state_(std::make_unique<State>(pool.state_->threads, pool)) {}
Strand::~Strand() = default;

void Strand::post(Job job) { asio::post(state_->strand, std::move(job)); }

void Strand::post_aside(Job job) { state_->pool.post_aside(std::move(job)); }

void Strand::set_alarm(WallTime time, Job job) {
  state_->timer.expires_at(time);
  if (time == kNever) return;
  state_->timer.async_wait([job = std::move(job)](const boost::system::error_code& cleared) {
    if (!cleared) job();
  });
}

}  // namespace isqs
