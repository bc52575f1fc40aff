#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/output.hpp"
#include "cli/shell_backend.hpp"

namespace isqs {

/// Tells apart what is typed at a shell (a statement, a question, an expression or a `:command`), and answers it.
class Conversation {
 public:
  Conversation(ShellBackend& world, bool terminal, std::function<bool()> interrupted)
      : world_(world), terminal_(terminal), interrupted_(std::move(interrupted)) {}

  /// Prints the answer and the events.
  Result<void> respond(const std::string& text);
  /// Hazards, goals, scores and failures since the last call, or after `:events on` every event.
  std::string news();
  /// Lets a running clock run, and gives what is to be told.
  std::string idle();

  std::string prompt();
  /// Names, actions, keywords and commands, for completion.
  std::vector<std::string> words();
  /// Whether the exercise has finished, and was failed.
  bool failed() const { return failed_; }
  bool over() const { return over_; }

 private:
  Result<std::string> answer(const std::string& text);
  Result<std::string> ask(const std::string& question);
  Result<std::string> obey(std::string_view command, std::string_view argument);
  Result<std::string> set_speed(double speed);
  bool is_statement(std::string_view text);
  void say(std::string_view text);

  ShellBackend& world_;
  bool terminal_;
  std::function<bool()> interrupted_;
  Output output_;
  double speed_ = 0;
  bool all_events_ = false;
  bool over_ = false;
  bool failed_ = false;
  std::string last_failure_;  ///< A failure ends each action around it, and is explained once.
};

/// The letters with which the text begins, after any spaces.
std::string_view first_word(std::string_view text);

}  // namespace isqs
