#include "cli/line_editor.hpp"

#include <fmt/format.h>
#include <histedit.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <cwchar>
#include <filesystem>

namespace isqs {
namespace {

constexpr int kHistoryLines = 2000;
constexpr int kIdleMilliseconds = 30;
constexpr std::size_t kMostChoicesShown = 100;

/// Where the XDG convention keeps such things; empty if there is no home.
std::string history_file() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  const bool has_state = state != nullptr && *state == '/';
  if (!has_state && home == nullptr) return {};
  const auto folder =
      (has_state ? std::filesystem::path(state) : std::filesystem::path(home) / ".local/state") / "isqs";
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  return folder / "history";
}

/// The path that ends at the cursor, such as `link["P 7"].fl`.
std::string_view word_before(std::string_view line) {
  std::size_t start = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '"') quoted = !quoted;
    if (!quoted && std::string_view(" \t(){},;=<>+-*/^!").find(line[at]) != std::string_view::npos) start = at + 1;
  }
  return line.substr(start);
}

std::string shared_start(const std::string& first, const std::string& last) {
  auto length = static_cast<std::size_t>(std::ranges::mismatch(first, last).in1 - first.begin());
  // Two letters of one alphabet share their first byte in UTF-8.
  while (length > 0 && (static_cast<unsigned char>(first[length]) & 0xC0U) == 0x80U) --length;
  return first.substr(0, length);
}

}  // namespace

std::vector<std::string> completions(const std::vector<std::string>& words, std::string_view prefix) {
  std::vector<std::string> found;
  for (const std::string& word : words) {
    if (!word.starts_with(prefix)) continue;
    std::size_t end = prefix.size();
    bool quoted = std::ranges::count(prefix, '"') % 2 == 1;
    for (; end < word.size() && (quoted || word[end] != '.'); ++end) quoted ^= word[end] == '"';
    found.push_back(word.substr(0, end));
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

struct LineEditor::State {
  Hooks hooks;
  std::string history_path = history_file();
  EditLine* editor = nullptr;
  History* history = nullptr;
  std::string prompt;
  bool interrupted = false;

  static State& of(EditLine* editor) {
    void* state = nullptr;
    el_get(editor, EL_CLIENTDATA, &state);
    return *static_cast<State*>(state);
  }

  static char* give_prompt(EditLine* editor) { return of(editor).prompt.data(); }

  static unsigned char complete(EditLine* editor, int /*key*/) {
    const LineInfo* line = el_line(editor);
    const std::string prefix(word_before({line->buffer, line->cursor}));
    std::vector<std::string> choices = completions(of(editor).hooks.words(), prefix);
    if (choices.empty()) return CC_ERROR;
    if (const std::string shared = shared_start(choices.front(), choices.back()); shared.size() > prefix.size()) {
      el_insertstr(editor, shared.c_str() + prefix.size());
      return CC_REFRESH;
    }
    if (choices.size() == 1) return CC_NORM;
    const bool cut = choices.size() > kMostChoicesShown;
    if (cut) choices.resize(kMostChoicesShown);
    std::fputs(fmt::format("\n{}{}\n", fmt::join(choices, "  "), cut ? "  ..." : "").c_str(), stdout);
    return CC_REDISPLAY;
  }

  /// Stands in for libedit's blocking read, so that the world can run while the user thinks.
  static int read_letter(EditLine* editor, wchar_t* letter) {
    State& state = of(editor);
    std::mbstate_t decoder{};
    while (state.wait_for_key()) {
      char byte = 0;
      const ssize_t count = ::read(STDIN_FILENO, &byte, 1);
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) break;
      const std::size_t used = std::mbrtowc(letter, &byte, 1, &decoder);
      if (used <= 1) return 1;
      const bool incomplete = used == static_cast<std::size_t>(-2);
      if (!incomplete) decoder = {};
    }
    return 0;
  }

  bool wait_for_key() {
    while (true) {
      pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
      const bool ready = poll(&input, 1, kIdleMilliseconds) > 0;
      interrupted = hooks.interrupted();
      if (interrupted) return false;
      if (const std::string news = hooks.idle(); !news.empty()) {
        std::fputs(("\r\x1b[K" + news).c_str(), stdout);
        el_set(editor, EL_REFRESH);
      }
      if (ready) return true;
    }
  }
};

LineEditor::LineEditor(Hooks hooks) : state_(std::make_unique<State>(State{std::move(hooks)})) {
  // Models are UTF-8, whatever the user's locale says.
  if (std::setlocale(LC_CTYPE, "C.UTF-8") == nullptr) std::setlocale(LC_CTYPE, "");

  HistEvent event;
  History* lines = state_->history = history_init();
  history(lines, &event, H_SETSIZE, kHistoryLines);
  history(lines, &event, H_SETUNIQUE, 1);
  history(lines, &event, H_LOAD, state_->history_path.c_str());

  EditLine* editor = state_->editor = el_init("isqs", stdin, stdout, stderr);
  el_set(editor, EL_CLIENTDATA, state_.get());
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_PROMPT, &State::give_prompt);
  el_set(editor, EL_HIST, history, lines);
  el_set(editor, EL_GETCFN, &State::read_letter);
  el_set(editor, EL_ADDFN, "complete", "Complete a name", &State::complete);
  el_set(editor, EL_BIND, "^I", "complete", nullptr);
  el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  el_source(editor, nullptr);
}

LineEditor::~LineEditor() {
  el_end(state_->editor);
  history_end(state_->history);
}

LineEditor::Outcome LineEditor::read(const std::string& prompt, std::string& line) {
  state_->prompt = prompt;
  state_->interrupted = false;
  el_resize(state_->editor);
  int count = 0;
  const char* text = el_gets(state_->editor, &count);
  if (state_->interrupted || text == nullptr) {
    std::fputc('\n', stdout);
    return state_->interrupted ? Outcome::kInterrupted : Outcome::kEnd;
  }

  line = text;
  if (line.ends_with('\n')) line.pop_back();
  if (line.find_first_not_of(" \t") != std::string::npos) {
    HistEvent event;
    history(state_->history, &event, H_ENTER, line.c_str());
    history(state_->history, &event, H_SAVE, state_->history_path.c_str());
  }
  return Outcome::kLine;
}

}  // namespace isqs
