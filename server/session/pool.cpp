#include "session/pool.hpp"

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

struct Pool::State {
  // Some threads wait for the disk or check a large model, so even a small machine needs a few.
  asio::thread_pool threads{std::max(4U, std::thread::hardware_concurrency())};
};

Pool::Pool() : state_(std::make_unique<State>()) {}
Pool::~Pool() = default;

void Pool::post(Task task) { asio::post(state_->threads, std::move(task)); }
void Pool::join() { state_->threads.join(); }

struct Strand::State {
  explicit State(asio::thread_pool& threads) : strand(threads.get_executor()), timer(strand) {}

  asio::strand<asio::thread_pool::executor_type> strand;
  asio::steady_timer timer;
};

Strand::Strand(Pool& pool) : state_(std::make_unique<State>(pool.state_->threads)) {}
Strand::~Strand() = default;

void Strand::post(Task task) { asio::post(state_->strand, std::move(task)); }

void Strand::set_alarm(WallTime time, Task task) {
  state_->timer.expires_at(time);
  if (time == kNever) return;
  state_->timer.async_wait([task = std::move(task)](const boost::system::error_code& cleared) {
    if (!cleared) task();
  });
}

}  // namespace isqs
