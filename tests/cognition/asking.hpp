#pragma once

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "bench.hpp"
#include "cognition/inquiry.hpp"
#include "formats/text_file.hpp"
#include "language/role.hpp"

namespace isqs {

template <class T>
T answered(Result<T> result) {
  REQUIRE_MESSAGE(static_cast<bool>(result), (result ? "" : result.error().message));
  return std::move(*result);
}

inline std::string bundled_scenario(const std::string& name) {
  return answered(read_text_file(ISQS_SOURCE_DIR "/scenarios/" + name + ".isq")).text;
}

inline Inquiry asked_by(Bench& bench, const std::string& role) {
  return {.role = answered(find_role(*bench.simulation().program(), role))};
}

/// Does the work on three threads, and from the far end.
inline Inquiry on_threads() {
  return {.for_each = [](int count, const std::function<void(int)>& work) {
    std::atomic<int> left = count;
    std::vector<std::jthread> threads(3);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int i = --left; i >= 0; i = --left) work(i);
      });
    }
  }};
}

inline Inquiry stopped_after(int looks) {
  return {.should_stop = [looks]() mutable { return --looks < 0; }};
}

inline bool mentions(const std::string& text, const std::string& words) {
  return text.find(words) != std::string::npos;
}

}  // namespace isqs
