#include "session/all_cores.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <utility>
#include <vector>

namespace isqs {

void on_all_cores(int count, const std::function<void(int)>& work) {
  thread_local bool is_helper = false;
  const int threads = std::min(count, static_cast<int>(std::thread::hardware_concurrency()));
  if (threads <= 1 || is_helper) {
    for (int i = 0; i < count; ++i) work(i);
    return;
  }
  std::atomic<int> next = 0;
  const auto help = [&] {
    is_helper = true;
    for (int i = next++; i < count; i = next++) work(i);
  };
  std::vector<std::future<void>> helpers;
  helpers.reserve(threads);
  for (int i = 0; i < threads; ++i) helpers.push_back(std::async(std::launch::async, help));
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace isqs
