#include "language/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "language/encoding.hpp"

namespace isqs::language {
namespace {

using CodeRange = std::pair<char32_t, char32_t>;

// clang-format off
constexpr auto kBlanks = std::to_array<CodeRange>({
    {0xA0, 0xA0}, {0x2000, 0x200B}, {0x200E, 0x200F}, {0x202F, 0x202F}, {0x205F, 0x2060}, {0x3000, 0x3000},
    {0xFEFF, 0xFEFF},
});

// The blocks of punctuation and symbols. All else beyond ASCII is a letter of some script, and so is `°`.
constexpr auto kNonLetters = std::to_array<CodeRange>({
    {0x80, 0xA9}, {0xAB, 0xAF}, {0xB1, 0xB4}, {0xB6, 0xB9}, {0xBB, 0xBF}, {0xD7, 0xD7}, {0xF7, 0xF7},
    {0x37E, 0x37E}, {0x2000, 0x200B}, {0x200E, 0x207F}, {0x20A0, 0x20CF}, {0x2190, 0x2BFF}, {0x2E00, 0x2E7F},
    {0x3000, 0x3004}, {0x3008, 0x3020}, {0xE000, 0xF8FF}, {0xFE10, 0xFE6F}, {0xFEFF, 0xFF20}, {0xFF3B, 0xFF40},
    {0xFF5B, 0xFF65}, {0xFFF0, 0xFFFF}, {0x1F000, 0x1FAFF},
});

// What documents and other languages have, and what to write for it.
constexpr auto kLookAlikes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"−", "-"}, {"–", "-"}, {"—", "-"}, {"×", "*"}, {"·", "*"}, {"⋅", "*"}, {"÷", "/"}, {"≤", "<="}, {"≥", ">="},
    {"≠", "!="}, {"→", "->"}, {"…", ".."}, {"²", "^2"}, {"³", "^3"}, {"（", "("}, {"）", ")"}, {"，", ","},
    {"：", ":"}, {"；", ";"}, {"＝", "="}, {"&&", "and"}, {"&", "and"}, {"||", "or"}, {"|", "or"}, {"!", "not"},
    {"#", "//"},
});

constexpr auto kPairs = std::to_array<std::string_view>({":=", "+=", "==", "!=", "<=", ">=", "->", ".."});
constexpr auto kFalseQuotes = std::to_array<std::string_view>({"“", "”", "„", "‘", "’", "«", "»", "'"});
constexpr auto kReserved = std::to_array<std::string_view>({
    "and", "or", "not", "if", "then", "else", "for", "in", "is", "when", "true", "false",
});
// clang-format on

constexpr std::string_view kSingles = "+-*/^=<>()[]{},;:.%";
constexpr std::string_view kEscapes = "\"\\ntr";
constexpr std::string_view kEscaped = "\"\\\n\t\r";

template <std::size_t N>
bool within(const std::array<CodeRange, N>& ranges, char32_t code) {
  return std::ranges::any_of(ranges, [&](CodeRange range) { return code >= range.first && code <= range.second; });
}

bool is_digit(char32_t code) { return code >= '0' && code <= '9'; }

bool is_letter(char32_t code) {
  if (code >= 0x80) return !within(kNonLetters, code);
  return (code >= 'a' && code <= 'z') || (code >= 'A' && code <= 'Z') || code == '_';
}

bool is_line_end(char32_t code) { return code == '\n' || code == 0x85 || code == 0x2028 || code == 0x2029; }

bool is_blank(char32_t code) {
  if (code >= 0x80) return within(kBlanks, code);
  return code == ' ' || code == '\t' || code == '\f' || code == '\v' || code == '\r' || code == 0x1A;
}

bool is_doc(std::string_view text) { return text.starts_with("///") && !text.starts_with("////"); }

class Lexer {
 public:
  Lexer(const SourceFile& file, Diagnostics& diagnostics) : file_(file), text_(file.text), diagnostics_(diagnostics) {}

  Token next() {
    Token token{.starts_line = at_ == 0};
    const std::size_t before = at_;
    skip_blanks(token);
    token.spaced = at_ != before;
    start_ = at_;
    token.kind = scan();
    token.offset = static_cast<int>(start_);
    token.text = text_.substr(start_, at_ - start_);
    return token;
  }

 private:
  std::string_view rest() const { return text_.substr(at_); }
  char32_t byte(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? static_cast<unsigned char>(text_[at_ + ahead]) : 0;
  }
  void skip_line() { at_ = std::min(text_.find('\n', at_), text_.size()); }
  void skip_character() { at_ += std::max<std::size_t>(first_character(rest()).length, 1); }

  Token::Kind invalid(std::string message, std::string advice) {
    const Location where{&file_, static_cast<int>(start_), static_cast<int>(at_ - start_)};
    diagnostics_.report({where, std::move(message), std::move(advice)});
    return Token::Kind::kInvalid;
  }

  void skip_blanks(Token& token) {
    std::size_t doc_start = std::string_view::npos;
    while (at_ < text_.size()) {
      const char32_t code = first_character(rest()).code;
      if (is_blank(code) || is_line_end(code)) {
        token.starts_line |= is_line_end(code);
        skip_character();
      } else if (rest().starts_with("//")) {
        const bool doc = is_doc(rest());
        if (doc) doc_start = std::min(doc_start, at_);
        skip_line();
        if (doc) token.doc = text_.substr(doc_start, at_ - doc_start);
      } else if (rest().starts_with("/*")) {
        const std::size_t end = rest().find("*/", 2);
        if (end == std::string_view::npos) return;
        token.starts_line |= rest().substr(0, end).find('\n') != std::string_view::npos;
        at_ += end + 2;
      } else {
        return;
      }
    }
  }

  Token::Kind scan() {
    if (at_ == text_.size()) return Token::Kind::kEnd;
    if (is_digit(byte()) || (byte() == '.' && is_digit(byte(1)))) return scan_number();
    if (is_letter(first_character(rest()).code)) return scan_word();
    if (byte() == '"') return scan_text();
    if (rest().starts_with("/*")) {
      at_ = text_.size();
      return invalid("this comment is never closed", "End it with `*/`.");
    }
    if (std::ranges::find(kPairs, rest().substr(0, 2)) != kPairs.end()) {
      at_ += 2;
      return Token::Kind::kSymbol;
    }
    if (kSingles.find(text_[at_]) != std::string_view::npos) {
      ++at_;
      return Token::Kind::kSymbol;
    }
    return scan_stray();
  }

  Token::Kind scan_word() {
    for (Character next = first_character(rest()); is_letter(next.code) || is_digit(next.code);
         next = first_character(rest())) {
      at_ += next.length;
    }
    return Token::Kind::kWord;
  }

  Token::Kind scan_number() {
    const auto digits = [&] {
      while (is_digit(byte())) ++at_;
    };
    digits();
    if (byte() == '.' && byte(1) != '.') {
      ++at_;
      digits();
    }
    if (byte() == 'e' || byte() == 'E') {
      const std::size_t first = byte(1) == '+' || byte(1) == '-' ? 2 : 1;
      if (is_digit(byte(first))) {
        at_ += first;
        digits();
      }
    }
    double number = 0;
    if (std::from_chars(text_.data() + start_, text_.data() + at_, number).ec != std::errc()) {
      return invalid("this number is too large or too small", "Numbers reach from about 1e-308 to 1e308.");
    }
    return Token::Kind::kNumber;
  }

  Token::Kind scan_text() {
    bool known_escapes = true;
    for (++at_; at_ < text_.size() && byte() != '"' && byte() != '\n'; ++at_) {
      if (byte() != '\\' || byte(1) == '\n' || at_ + 1 == text_.size()) continue;
      ++at_;
      known_escapes &= kEscapes.find(text_[at_]) != std::string_view::npos;
    }
    if (byte() != '"') return invalid("this text is never closed", "End it with a straight `\"` on the same line.");
    ++at_;
    if (known_escapes) return Token::Kind::kText;
    return invalid("this text has an unknown escape", R"(The escapes are \", \\, \n, \r and \t.)");
  }

  bool at_false_quote() const {
    return std::ranges::any_of(kFalseQuotes, [&](std::string_view mark) { return rest().starts_with(mark); });
  }

  Token::Kind scan_stray() {
    const char32_t code = first_character(rest()).code;
    if (code == '\'' && at_ > 0 && is_letter(static_cast<unsigned char>(text_[at_ - 1]))) {
      ++at_;
      return invalid("`'` has no meaning here", "Write a derivative as `der(x)`.");
    }
    if (at_false_quote()) {
      skip_character();
      while (at_ < text_.size() && byte() != '\n' && byte() != '"' && !at_false_quote()) skip_character();
      if (at_ < text_.size() && byte() != '\n') skip_character();
      return invalid(code == '\'' ? "this text is in single quotes" : "this text is in curly quotes",
                     "Write straight double quotes, as in \"text\".");
    }
    for (const auto& [written, meant] : kLookAlikes) {
      if (!rest().starts_with(written)) continue;
      at_ += written.size();
      if (code == '#') skip_line();
      return invalid(fmt::format("`{}` has no meaning here", written), fmt::format("Write `{}`.", meant));
    }
    skip_character();
    if (code < ' ' || (code >= 0x7F && code < 0xA0)) {
      return invalid(fmt::format("the control character U+{:04X} has no meaning here", static_cast<unsigned>(code)),
                     "Remove it, and check that this is a text file.");
    }
    return invalid(fmt::format("`{}` (U+{:04X}) has no meaning here", text_.substr(start_, at_ - start_),
                               static_cast<unsigned>(code)),
                   "Remove it, or put it in a text or a comment.");
  }

  const SourceFile& file_;
  std::string_view text_;
  Diagnostics& diagnostics_;
  std::size_t start_ = 0;
  std::size_t at_ = 0;
};

}  // namespace

std::vector<Token> tokenize(const SourceFile& file, Diagnostics& diagnostics) {
  Lexer lexer(file, diagnostics);
  std::vector<Token> tokens;
  while (tokens.empty() || tokens.back().kind != Token::Kind::kEnd) tokens.push_back(lexer.next());
  return tokens;
}

double number_of(const Token& token) {
  double number = 0;
  std::from_chars(token.text.data(), token.text.data() + token.text.size(), number);
  return number;
}

std::string text_of(const Token& token) {
  std::string text;
  for (std::size_t at = 1; at + 1 < token.text.size(); ++at) {
    text += token.text[at] == '\\' ? kEscaped[kEscapes.find(token.text[++at])] : token.text[at];
  }
  return text;
}

std::string doc_of(const Token& token) {
  std::string doc;
  for (std::string_view rest = token.doc; !rest.empty();) {
    std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    if (!is_doc(line)) continue;
    line.remove_prefix(line.starts_with("/// ") ? 4 : 3);
    if (!doc.empty()) doc += '\n';
    doc += line.substr(0, line.find_last_not_of(" \t") + 1);
  }
  return doc;
}

bool is_reserved(std::string_view word) { return std::ranges::find(kReserved, word) != kReserved.end(); }

}  // namespace isqs::language
