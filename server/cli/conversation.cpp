#include "cli/conversation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <future>
#include <memory>
#include <tuple>

#include "cli/notices.hpp"
#include "cognition/question.hpp"
#include "cognition/trimmed.hpp"

namespace isqs {
namespace {

constexpr auto kStatementWords = std::to_array<std::string_view>(
    {"add",   "assert", "atomic",   "choose", "connect", "disconnect", "emit",   "fail",    "finish", "for",
     "hold",  "if",     "let",      "race",   "ramp",    "reconnect",  "remove", "retract", "return", "score",
     "start", "tell",   "together", "try",    "wait",    "while",      "order",  "dismiss", "take"});

constexpr auto kOtherWords = std::to_array<std::string_view>(
    {"active", "and",    "connected", "else",    "exposed", "falling", "false", "finally",
     "loose",  "not",    "over",      "present", "rising",  "steady",  "time",  "true",
     "until",  "within", ":events",   ":help",   ":pause",  ":quit",   ":run",  "say"});

constexpr std::string_view kHelp = R"(Type a statement, an expression or a question. Tab completes names.
  valve.opening := 0.5     set an input            close(valve)     run an action
  disconnect pipe.b        change the structure    wait 10 s        let time pass
  pipe.p                   show a value            state [PART]     say what is going on
  why pipe.p               give the causes         why not GOAL     say what is missing
  next                     say what comes next     how to GOAL      find a safe way
  what if { ... } for 30 s try it on a copy        equations PART   show those in force
  diagnose { x = 2 bar }   find the faults that would give those readings
  hint                     give the next safe step, and the causes of the hazards so far
  say close the inlet      give an instruction in English
A line that is not complete, such as one that opens a brace, goes on in the next.
  :run [SPEED]             let time pass by itself, at real time or SPEED times that
  :pause                   let it pass only while a statement waits
  :events on|off           show every event, or only hazards, goals and failures
  :quit                    leave; so does Ctrl-D. Ctrl-C stops a question, or a statement that waits
)";

std::string as_line(std::string text) {
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  return text;
}

}  // namespace

std::string_view first_word(std::string_view text) {
  text = trimmed(text);
  const auto ends_word = [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0 && c != '_'; };
  return {text.begin(), std::ranges::find_if(text, ends_word)};
}

Result<void> Conversation::respond(const std::string& text) {
  last_failure_.clear();
  const auto answered = answer(text);
  say(news());
  if (!answered) {
    const bool explained = answered.error().message == last_failure_;
    return explained && terminal_ ? Result<void>() : answered.error();
  }
  say(as_line(*answered));
  return output_.flush();
}

Result<std::string> Conversation::answer(const std::string& text) {
  const std::string_view bare = trimmed(text);
  if (bare.empty()) return std::string();
  if (bare.starts_with(':')) {
    const std::string_view command = bare.substr(1, bare.find_first_of(" \t") - 1);
    return obey(command, trimmed(bare.substr(1 + command.size())));
  }

  // No word is reserved, so only the checker can tell whether `start`, `next` or `help` is a value.
  const SourceFile source{"input", text};
  auto value = world_.evaluate(source);
  if (value) return value;
  if (bare == "help" || bare == "quit" || bare == "exit") return obey(bare == "help" ? "help" : "quit", "");
  if (is_question(bare) && std::ranges::count(kStatementWords, first_word(bare)) == 0) return ask(text);
  if (value.error().reason == Reason::kNotAllowed) return value;
  const auto keep_waiting = [&] {
    say(news());
    return !interrupted_();
  };
  if (bare.starts_with("say ") && bare.find(":=") == std::string_view::npos) {
    const auto show = [&](const std::string& statements) { say(as_line(statements)); };
    return world_.instruct(std::string(bare.substr(4)), show, keep_waiting);
  }
  const auto execute = [&] { return world_.execute(source, keep_waiting); };
  if (is_statement(bare)) return execute();
  if (!bare.ends_with(')')) return value;
  // It may call an action that the role's vocabulary leaves out.
  auto called = execute();
  return called || called.error().reason == Reason::kNotAllowed ? called : value;
}

Result<std::string> Conversation::ask(const std::string& question) {
  const std::stop_source stop;
  auto answered = std::async(std::launch::async, [&] { return world_.ask(question, stop.get_token()); });
  while (answered.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    if (interrupted_()) stop.request_stop();
  }
  return answered.get();
}

bool Conversation::is_statement(std::string_view text) {
  if (text.starts_with('/') || text.find(":=") != std::string_view::npos) return true;
  if (text.find_first_of("{;") != std::string_view::npos) return true;
  const std::string_view word = first_word(text);
  if (std::ranges::count(kStatementWords, word) > 0) return true;
  return std::ranges::count(world_.names().actions, word) > 0;
}

Result<std::string> Conversation::obey(std::string_view command, std::string_view argument) {
  if (command == "run") {
    double speed = 1;
    const char* first = std::to_address(argument.begin());
    const char* last = std::to_address(argument.end());
    const auto [end, problem] = std::from_chars(first, last, speed);
    const bool read = argument.empty() || (problem == std::errc() && end == last);
    if (!read || !(speed > 0 && speed <= 1e6)) {
      return Error{Reason::kInvalidArgument, "the speed is a number above 0 and up to 1e6, as in `:run 10`"};
    }
    if (!terminal_) return Error{Reason::kInvalidArgument, ":run needs a terminal; here `wait` lets time pass"};
    return set_speed(speed);
  }
  if (command == "events" && (argument.empty() || argument == "on" || argument == "off")) {
    all_events_ = argument != "off";
    return std::string();
  }
  if (argument.empty()) {
    if (command == "pause") return set_speed(0);
    if (command == "help") return std::string(kHelp);
    over_ = command == "quit";
    if (over_) return std::string();
  }
  return Error{Reason::kInvalidArgument, "the commands are :run [SPEED], :pause, :events on|off, :help and :quit"};
}

Result<std::string> Conversation::set_speed(double speed) {
  if (auto set = world_.set_speed(speed); !set) return set.error();
  speed_ = speed;
  return std::string();
}

std::string Conversation::news() {
  std::string text;
  for (const Event& event : world_.take_events()) {
    failed_ = failed_ || (event.kind == EventKind::kFinish && event.name == "failed");
    if (!all_events_ && !is_notice(event)) continue;
    text += event_line(event);
    if (event.kind == EventKind::kFailed && event.detail != last_failure_) {
      last_failure_ = event.detail;
      text += as_line(event.detail);
    }
  }
  return text;
}

std::string Conversation::idle() {
  const auto ran = world_.idle();
  if (ran) return news();
  speed_ = 0;
  return news() + as_line(ran.error().message);
}

std::string Conversation::prompt() {
  return speed_ > 0 ? fmt::format("running x{:g}> ", speed_) : fmt::format("{:.6g} s> ", world_.time());
}

std::vector<std::string> Conversation::words() {
  ShellNames names = world_.names();
  std::vector<std::string> words = std::move(names.paths);
  for (const std::string& action : names.actions) words.push_back(action + '(');
  words.insert(words.end(), kStatementWords.begin(), kStatementWords.end());
  for (const QuestionForm& form : kQuestionForms) words.emplace_back(first_word(form.words));
  words.insert(words.end(), kOtherWords.begin(), kOtherWords.end());
  return words;
}

void Conversation::say(std::string_view text) {
  if (text.empty()) return;
  output_.write(text);
  // A failure to write is remembered, and `respond` reports it.
  std::ignore = output_.flush();
}

}  // namespace isqs
