#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace isqs {

/// Reads lines from a terminal, with editing, history and completion.
class LineEditor {
 public:
  struct Hooks {
    /// Every word that may be completed.
    std::function<std::vector<std::string>()> words;
    /// Called many times a second while no key comes. What it gives is printed above the line being typed.
    std::function<std::string()> idle;
    /// Whether to drop the line being typed.
    std::function<bool()> interrupted;
  };

  enum class Outcome : std::uint8_t { kLine, kInterrupted, kEnd };

  explicit LineEditor(Hooks hooks);
  ~LineEditor();
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;

  /// The line comes without its line feed.
  Outcome read(const std::string& prompt, std::string& line);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The ways to go on from `prefix`, each only as far as its next dot, in order and without repeats.
std::vector<std::string> completions(const std::vector<std::string>& words, std::string_view prefix);

}  // namespace isqs
