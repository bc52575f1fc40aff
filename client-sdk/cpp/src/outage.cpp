#include "outage.hpp"

#include <grpcpp/support/status_code_enum.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <string_view>

namespace isqs::client {
namespace {

using namespace std::chrono_literals;

constexpr Outage::Clock::duration kShortestPause = 10ms;
constexpr Outage::Clock::duration kLongestPause = 500ms;
/// A try that lasted so long had reached the server, so its failure is a new outage.
constexpr Outage::Clock::duration kConnectedFor = 1s;

bool never_connected(const Error& error) {
  return error.reason().empty() && std::string_view(error.what()).find("failed to connect") != std::string_view::npos;
}

}  // namespace

bool is_passing(const Error& error) {
  return error.code() == grpc::UNAVAILABLE && (error.reason().empty() || error.reason() == "SHUTTING_DOWN");
}

bool was_never_taken(const Error& error) { return error.reason() == "SHUTTING_DOWN" || never_connected(error); }

bool Outage::wait_out(const Error& error, const std::stop_token& stop) {
  if (!is_passing(error)) return false;
  const Clock::time_point now = Clock::now();
  if (!began_ || (now - tried_ > kConnectedFor && !never_connected(error))) began_ = now;
  if (now - *began_ >= patience_) return false;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  const Clock::duration pause = std::clamp((now - *began_) / 4, kShortestPause, kLongestPause);
  std::condition_variable_any().wait_for(lock, stop, pause, [] { return false; });
  tried_ = Clock::now();
  return !stop.stop_requested();
}

}  // namespace isqs::client
