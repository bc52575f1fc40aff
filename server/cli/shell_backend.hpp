#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "language/error.hpp"
#include "language/source.hpp"
#include "world/event.hpp"

namespace isqs {

namespace v1 {
class Description;
class Frame;
class Selection;
}  // namespace v1

/// What a shell completes.
struct ShellNames {
  std::vector<std::string> paths;    ///< Of parts, ports and variables.
  std::vector<std::string> actions;  ///< Without brackets.
};

/// The world behind a shell: its own, or a server's session.
class ShellBackend {
 public:
  virtual ~ShellBackend() = default;

  /// One line for the greeting, such as `pipeline` or `session 7f3a (pipeline) at 127.0.0.1:50051`.
  virtual std::string title() = 0;
  virtual double time() = 0;
  virtual ShellNames names() = 0;
  virtual Result<v1::Description> describe() = 0;
  /// A full one, of now.
  virtual Result<v1::Frame> frame(const v1::Selection& selection) = 0;

  /// The value of an expression, as `format_reading` shows it.
  virtual Result<std::string> evaluate(const SourceFile& expression) = 0;
  /// The answer in English. It is called on a thread of its own, while nothing else is.
  virtual Result<std::string> ask(const std::string& question, const std::stop_token& stop) = 0;
  /// Runs statements to their end, and gives the value that they return, or empty text. While they wait, a paused
  /// world moves on as fast as it can, exactly to where they end. It calls `keep_waiting` at least ten times a
  /// second; if that returns false it cancels them, and fails with `kCancelled`. `keep_waiting` may call
  /// `take_events` and `time`.
  virtual Result<std::string> execute(const SourceFile& statements, const std::function<bool()>& keep_waiting) = 0;
  /// Likewise for an instruction in English. It first tells `understood` the statements that this became.
  virtual Result<std::string> instruct(const std::string& instruction,
                                       const std::function<void(const std::string&)>& understood,
                                       const std::function<bool()>& keep_waiting) = 0;
  /// The events since the last call.
  virtual std::vector<Event> take_events() = 0;

  /// Lets time pass by itself, at that many simulated seconds a second; 0 pauses.
  virtual Result<void> set_speed(double speed) = 0;
  /// Called many times a second while a terminal waits for a key. It fails once when the world stops by itself or
  /// the server goes away.
  virtual Result<void> idle() = 0;
};

}  // namespace isqs
