#include "cognition/question.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "cognition/trimmed.hpp"
#include "language/check.hpp"
#include "language/edit_distance.hpp"
#include "language/encoding.hpp"
#include "language/lexer.hpp"

namespace isqs {
namespace {

using Kind = Question::Kind;
using language::Token;
using Tokens = std::span<const Token>;

constexpr auto kCues = std::to_array<std::pair<std::string_view, Kind>>(
    {{"state", Kind::kState},       {"status", Kind::kState},        {"what", Kind::kState},
     {"show", Kind::kState},        {"history", Kind::kState},       {"why", Kind::kWhy},
     {"explain", Kind::kWhy},       {"cause", Kind::kWhy},           {"what", Kind::kWhatIf},
     {"if", Kind::kWhatIf},         {"suppose", Kind::kWhatIf},      {"whatif", Kind::kWhatIf},
     {"next", Kind::kNext},         {"when", Kind::kNext},           {"predict", Kind::kNext},
     {"how", Kind::kHowTo},         {"howto", Kind::kHowTo},         {"plan", Kind::kHowTo},
     {"diagnose", Kind::kDiagnose}, {"diagnosis", Kind::kDiagnose},  {"wrong", Kind::kDiagnose},
     {"broken", Kind::kDiagnose},   {"equations", Kind::kEquations}, {"laws", Kind::kEquations},
     {"hint", Kind::kHint},         {"advice", Kind::kHint},         {"verify", Kind::kVerify},
     {"prove", Kind::kVerify}});

/// A text with its tokens, less a question mark at the end.
class Words {
 public:
  explicit Words(std::string_view text) : file_{"question", std::string(trimmed(language::normalize(text)))} {
    if (file_.text.ends_with('?')) file_.text.pop_back();
    // A mistake within the subject is reported when that is checked.
    language::Diagnostics ignored;
    tokens_ = language::tokenize(file_, ignored);
    tokens_.pop_back();
  }
  Words(const Words&) = delete;
  Words& operator=(const Words&) = delete;

  Tokens tokens() const { return tokens_; }
  std::string text_of(Tokens tokens) const {
    if (tokens.empty()) return {};
    return file_.text.substr(tokens.front().offset,
                             tokens.back().offset + tokens.back().text.size() - tokens.front().offset);
  }

 private:
  SourceFile file_;
  std::vector<Token> tokens_;
};

bool take(Tokens& tokens, std::string_view word) {
  if (tokens.empty() || tokens.front().text != word) return false;
  tokens = tokens.subspan(1);
  return true;
}

std::optional<Kind> take_kind(Tokens& tokens) {
  // From the back, so that `why not` comes before `why`.
  for (auto form = kQuestionForms.rbegin(); form != kQuestionForms.rend(); ++form) {
    const std::size_t gap = form->words.find(' ');
    Tokens rest = tokens;
    if (!take(rest, form->words.substr(0, gap))) continue;
    if (gap != std::string_view::npos && !take(rest, form->words.substr(gap + 1))) continue;
    tokens = rest;
    return form->kind;
  }
  return std::nullopt;
}

/// What stands between the braces with which the tokens begin.
std::optional<Tokens> take_block(Tokens& tokens) {
  if (tokens.empty() || tokens.front().text != "{") return std::nullopt;
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].text == "{") ++depth;
    if (tokens[i].text != "}" || --depth > 0) continue;
    return std::exchange(tokens, tokens.subspan(i + 1)).subspan(1, i - 1);
  }
  return std::nullopt;
}

bool take_in_full(Tokens& tokens) {
  if (tokens.size() < 2 || tokens[tokens.size() - 2].text != "in" || tokens.back().text != "full") return false;
  tokens = tokens.first(tokens.size() - 2);
  return true;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : words_(text), rest_(words_.tokens()) {}

  Result<Question> run() {
    const std::optional<Kind> kind = take_kind(rest_);
    if (!kind) return Error{Reason::kInvalidArgument, "that is not a question that can be asked"};
    question_.kind = *kind;
    if (const Result<void> read = read_rest(); !read) return read.error();
    return question_;
  }

 private:
  Result<void> read_rest() {
    switch (question_.kind) {
      case Kind::kState:
        if (auto read = read_time("at", question_.at); !read) return read;
        if (auto read = read_time("since", question_.since); !read) return read;
        break;
      case Kind::kWhy:
      case Kind::kWhyNot:
        question_.in_full = take_in_full(rest_);
        if (auto read = read_time("at", question_.at); !read) return read;
        question_.in_full = take_in_full(rest_) || question_.in_full;
        if (rest_.empty()) return malformed();
        break;
      case Kind::kWhatIf:
        return read_alternatives();
      case Kind::kNext:
      case Kind::kHint:
        if (!rest_.empty()) return malformed();
        break;
      case Kind::kHowTo:
        if (rest_.empty()) return malformed();
        break;
      case Kind::kDiagnose:
        return read_readings();
      case Kind::kVerify:
        return read_claim();
      case Kind::kEquations:
        question_.in_full = take_in_full(rest_);
        break;
    }
    question_.subject = words_.text_of(rest_);
    return {};
  }

  /// A word before a number begins a clause. Elsewhere it is a name of the model's.
  Result<void> read_time(std::string_view word, std::optional<double>& time) {
    for (std::size_t i = 0; i + 1 < rest_.size(); ++i) {
      if (rest_[i].text != word || rest_[i + 1].kind != Token::Kind::kNumber) continue;
      const Result<double> seconds = parse_duration(words_.text_of(rest_.subspan(i + 1)));
      if (!seconds) return seconds.error();
      time = *seconds;
      rest_ = rest_.first(i);
    }
    return {};
  }

  Result<void> read_alternatives() {
    do {
      const std::optional<Tokens> block = take_block(rest_);
      if (!block) return malformed();
      question_.alternatives.push_back(words_.text_of(*block));
    } while (take(rest_, "or"));
    if (!take(rest_, "for") || rest_.empty()) return malformed();
    const Result<double> seconds = parse_duration(words_.text_of(rest_));
    if (!seconds) return seconds.error();
    question_.duration = *seconds;
    return {};
  }

  bool at_clause_of_claim() const {
    const std::string_view word = rest_.front().text;
    const Token* next = rest_.size() > 1 ? &rest_[1] : nullptr;
    return next != nullptr &&
           (((word == "doing" || word == "varying") && next->text == "{") ||
            (word == "with" && next->text == "faults") || (word == "for" && next->kind == Token::Kind::kNumber));
  }

  Result<void> read_claim() {
    const Tokens all = rest_;
    while (!rest_.empty() && !at_clause_of_claim()) rest_ = rest_.subspan(1);
    question_.subject = words_.text_of(all.first(all.size() - rest_.size()));
    while (!rest_.empty()) {
      if (!at_clause_of_claim()) return malformed();
      const std::string_view word = rest_.front().text;
      rest_ = rest_.subspan(1);
      if (word == "with") {
        question_.with_faults = take(rest_, "faults");
      } else if (word == "for") {
        const Tokens from = rest_;
        while (!rest_.empty() && !at_clause_of_claim()) rest_ = rest_.subspan(1);
        const Result<double> seconds = parse_duration(words_.text_of(from.first(from.size() - rest_.size())));
        if (!seconds) return seconds.error();
        question_.until = *seconds;
      } else if (const std::optional<Tokens> block = take_block(rest_); !block) {
        return malformed();
      } else if (word == "doing") {
        question_.alternatives = {words_.text_of(*block)};
      } else {
        read_ranges(*block);
      }
    }
    return {};
  }

  void read_ranges(Tokens tokens) {
    while (!tokens.empty()) {
      const auto end = std::find_if(tokens.begin() + 1, tokens.end(), [](const Token& token) {
        return token.starts_line || token.text == ";" || token.text == ",";
      });
      question_.varied.push_back(words_.text_of({tokens.begin(), end}));
      tokens = {end, tokens.end()};
      if (!take(tokens, ";")) take(tokens, ",");
    }
  }

  Result<void> read_readings() {
    if (const std::optional<Tokens> block = take_block(rest_)) question_.subject = words_.text_of(*block);
    return rest_.empty() ? Result<void>{} : malformed();
  }

  Error malformed() const {
    return {Reason::kInvalidArgument, fmt::format("that question is written `{}`", form_of(question_.kind).usage)};
  }

  Words words_;
  Tokens rest_;
  Question question_;
};

}  // namespace

Result<Question> parse_question(std::string_view text) { return Parser(text).run(); }

bool is_question(std::string_view text) {
  if (trimmed(text).ends_with('?') && text.find("//") == std::string_view::npos) return true;
  const Words words(text);
  const Tokens tokens = words.tokens();
  if (tokens.empty() || tokens.front().kind != Token::Kind::kWord) return false;
  const auto begins_with_it = [&](const QuestionForm& form) {
    return form.words.substr(0, form.words.find(' ')) == tokens.front().text;
  };
  const bool exact = std::ranges::any_of(kQuestionForms, begins_with_it);
  if (tokens.size() == 1) return exact;

  const Token& second = tokens[1];
  if ((tokens.front().text == "why" || tokens.front().text == "verify") && second.spaced && !second.starts_line &&
      (second.kind == Token::Kind::kNumber || second.text == "(" || second.text == "-")) {
    return true;
  }
  constexpr auto kOperators = std::to_array<std::string_view>({"is", "and", "or", "implies"});
  // `why is the tank empty` is no expression: one with `is` ends after the mode, or goes on with an operator.
  const bool is_sentence = tokens.size() > 3 && second.text == "is" && tokens[2].text != "not" &&
                           std::ranges::count(kOperators, tokens[3].text) == 0;
  const bool goes_on = second.text == "{" || is_sentence ||
                       (second.kind == Token::Kind::kWord && std::ranges::count(kOperators, second.text) == 0);
  return goes_on && !kinds_suggested_by(tokens.front().text).empty();
}

std::vector<Kind> kinds_suggested_by(std::string_view word) {
  std::vector<Kind> kinds;
  for (const std::size_t mistakes : {0, 1, 2}) {
    for (const auto& [cue, kind] : kCues) {
      if (3 * mistakes > cue.size() || word.size() > cue.size() + mistakes) continue;
      if (language::edit_distance(word, cue) == mistakes) kinds.push_back(kind);
    }
    if (!kinds.empty()) break;
  }
  return kinds;
}

}  // namespace isqs
