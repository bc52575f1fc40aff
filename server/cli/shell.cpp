#include "cli/shell.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <optional>

#include "cli/conversation.hpp"
#include "cli/exit_status.hpp"
#include "cli/interruption.hpp"
#include "cli/line_editor.hpp"
#include "language/check.hpp"

namespace isqs {
namespace {

/// Cuts standard input into whole statements.
class PipedStatements {
 public:
  /// Gives the number of the statement's first line, or nothing at the end.
  std::optional<int> next(std::string& text) {
    if (peek() == nullptr) return {};
    const int first = taken_ + 1;
    text = take();
    while (goes_on(text)) text += '\n' + take();
    return first;
  }

 private:
  bool goes_on(const std::string& text) {
    if (is_incomplete(text)) return peek() != nullptr;
    // Only these wait for a further line, so that a program that talks to the shell gets its answers at once.
    if (first_word(text) != "if" && first_word(text) != "try") return false;
    return peek() != nullptr && (first_word(*peek()) == "else" || first_word(*peek()) == "finally");
  }

  const std::string* peek() {
    if (std::string line; !ahead_ && std::getline(std::cin, line)) {
      constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
      if (taken_ == 0 && line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
      if (line.ends_with('\r')) line.pop_back();
      ahead_ = std::move(line);
    }
    return ahead_ ? &*ahead_ : nullptr;
  }

  std::string take() {
    ++taken_;
    return *std::exchange(ahead_, std::nullopt);
  }

  std::optional<std::string> ahead_;
  int taken_ = 0;
};

int status_of(const Error& error) {
  if (error.reason == Reason::kWorldStopped || error.reason == Reason::kNeverSettles) return kExitStopped;
  return kExitFailed;
}

int answer_pipe(ShellBackend& world) {
  // Ctrl-C ends the shell at once while it reads, but first cancels a statement that a server is running.
  std::optional<Interruption> interruption;
  bool interrupted = false;
  Conversation conversation(world, false, [&] { return interrupted = interrupted || interruption->take(); });
  print(conversation.news());

  PipedStatements statements;
  for (std::string text; !conversation.over();) {
    const auto line = statements.next(text);
    if (!line) break;
    interruption.emplace();
    const auto answered = conversation.respond(text);
    if (interrupted || interruption->take()) return kExitInterrupted;
    interruption.reset();
    if (!answered) {
      const int status = report(answered.error(), status_of(answered.error()));
      return report({.message = fmt::format("The shell stopped at line {} of its input.", *line)}, status);
    }
  }
  return conversation.failed() ? kExitFailed : kExitDone;
}

int answer_terminal(ShellBackend& world) {
  Interruption interruption;
  const auto interrupted = [&] { return interruption.take(); };
  Conversation conversation(world, true, interrupted);
  LineEditor editor({.words = [&] { return conversation.words(); },
                     .idle = [&] { return conversation.idle(); },
                     .interrupted = interrupted});
  print(fmt::format("{}: type statements, expressions, `state` or :help.\n{}", world.title(), conversation.news()));

  for (std::string text, line; !conversation.over();) {
    const std::string prompt = conversation.prompt();
    const auto outcome = editor.read(text.empty() ? prompt : fmt::format("{:>{}}", "... ", prompt.size()), line);
    if (outcome == LineEditor::Outcome::kEnd) break;
    if (outcome == LineEditor::Outcome::kLine) {
      text += line;
      if (is_incomplete(text)) {
        text += '\n';
        continue;
      }
      if (auto answered = conversation.respond(text); !answered) report(answered.error(), kExitFailed);
    }
    text.clear();
  }
  return kExitDone;
}

}  // namespace

int shell(ShellBackend& world) {
  const bool terminal = isatty(STDIN_FILENO) != 0;
  return terminal ? answer_terminal(world) : answer_pipe(world);
}

}  // namespace isqs
