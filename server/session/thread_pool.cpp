#include "session/thread_pool.hpp"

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

struct ThreadPool::State {
  // Some threads wait for the disk or check a large model, so even a small machine needs a few.
  asio::thread_pool threads{std::max(4U, std::thread::hardware_concurrency())};
};

ThreadPool::ThreadPool() : state_(std::make_unique<State>()) {}
ThreadPool::~ThreadPool() = default;

void ThreadPool::post(Job job) { asio::post(state_->threads, std::move(job)); }
void ThreadPool::join() { state_->threads.join(); }

struct Strand::State {
  explicit State(asio::thread_pool& threads) : strand(threads.get_executor()), timer(strand) {}

  asio::strand<asio::thread_pool::executor_type> strand;
  asio::steady_timer timer;
};

Strand::Strand(ThreadPool& pool) : state_(std::make_unique<State>(pool.state_->threads)) {}
Strand::~Strand() = default;

void Strand::post(Job job) { asio::post(state_->strand, std::move(job)); }

void Strand::set_alarm(WallTime time, Job job) {
  state_->timer.expires_at(time);
  if (time == kNever) return;
  state_->timer.async_wait([job = std::move(job)](const boost::system::error_code& cleared) {
    if (!cleared) job();
  });
}

}  // namespace isqs
