#pragma once

#include <algorithm>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "language/lexer.hpp"
#include "language/syntax.hpp"

namespace isqs::language {

/// A parser's place in the tokens of one file.
///
/// A line end matters only where the grammar could stop: `next_is` and `take` do not look past one, while
/// `at` and `expect` do. That is how a line goes on after an operator or a comma.
class Cursor {
 public:
  Cursor(const SourceFile& file, Diagnostics& diagnostics);

  const Token& peek(std::size_t ahead = 0) const { return tokens_[std::min(at_ + ahead, tokens_.size() - 1)]; }
  const Token& advance();
  std::size_t mark() const { return at_; }
  void rewind(std::size_t mark) { at_ = mark; }

  /// Whether the text is statements for a running world, among which an action may be defined.
  bool in_script() const { return in_script_; }
  void begin_script() { in_script_ = true; }

  /// Whether `always`, `eventually` and `until` are operators here. They are while the result of `formula` lives.
  bool in_formula() const { return in_formula_; }
  [[nodiscard]] Override<bool> formula() { return {in_formula_, true}; }

  Location location(const Token& token) const;
  Location here() const { return location(peek()); }
  /// From there to the end of the last token taken.
  Location since(Location start) const;

  /// Whether that token is this word or symbol, on whatever line.
  bool at(std::string_view text, std::size_t ahead = 0) const { return peek(ahead).text == text; }
  bool at_end() const { return peek().kind == Token::Kind::kEnd; }
  /// Whether that token goes on with the present line, or with an open bracket.
  bool continues(std::size_t ahead = 0) const { return brackets_ > 0 || !peek(ahead).starts_line; }
  bool next_is(std::string_view text, std::size_t ahead = 0) const { return at(text, ahead) && continues(ahead); }
  bool at_name(std::size_t ahead = 0) const;
  /// Whether a member or statement ends before that token.
  bool at_item_end(std::size_t ahead = 0) const;
  /// Whether a declaration that stands only at the top of a file begins here.
  bool at_file_declaration() const;
  /// Whether a declaration of any kind begins here, such as `var x`.
  bool at_declaration() const;
  /// How far ahead the token after the bracket that opens there is.
  std::size_t past_brackets(std::size_t ahead) const;

  bool take(std::string_view text);
  bool take_on_any_line(std::string_view text);
  void expect(std::string_view text, std::string advice = {});
  void expect_item_end() const;
  Word expect_name(std::string_view what);
  std::string expect_text(std::string_view what);
  [[noreturn]] void fail_expecting(std::string_view what, std::string advice = {}) const;

  /// Line ends count for nothing while the result lives.
  [[nodiscard]] Override<int> bracketed() { return {brackets_, brackets_ + 1}; }
  /// Counts a level of nesting while the result lives, and refuses one too many.
  [[nodiscard]] Override<int> deeper();

  /// Parses one declaration, member or statement with what ends it. After a mistake, reports it and skips the rest.
  template <class Parse>
  bool item(const Parse& parse) {
    const std::size_t start = at_;
    item_start_ = start;
    const bool sound = diagnostics_.attempt([&] {
      parse();
      expect_item_end();
    });
    if (!sound) skip_item(start);
    while (at(";")) advance();
    return sound;
  }

  /// Parses `{ items }`. False if any was lost.
  template <class Parse>
  bool items(const Parse& parse) {
    const auto level = deeper();
    const Location opening = here();
    expect("{");
    bool sound = true;
    while (at(";")) advance();
    while (!at("}") && !at_end() && !at_file_declaration()) sound &= item(parse);
    return close_brace(opening) && sound;
  }

  /// The mode, action or sub-part whose text this is, and how many open choices of each name it has had.
  struct Locality {
    std::string_view name;
    std::map<std::string, int> choices;
  };
  [[nodiscard]] Override<Locality> within(std::string_view name) { return {locality_, {name}}; }
  /// A name for the next open choice, such as `Request.after2`, which edits elsewhere in the text leave alone.
  std::string name_choice(std::string_view word);

  Diagnostics& diagnostics() { return diagnostics_; }
  /// Names that skipped text may have declared. Their absence is no new mistake.
  const std::unordered_set<std::string_view>& lost_names() const { return lost_names_; }

 private:
  void skip_item(std::size_t start);
  bool close_brace(Location opening);
  bool is_decimal_comma(std::size_t index) const;

  const SourceFile& file_;
  Diagnostics& diagnostics_;
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  std::size_t item_start_ = 0;
  bool in_script_ = false;
  bool in_formula_ = false;
  int brackets_ = 0;
  int depth_ = 0;
  std::size_t unclosed_at_ = 0;
  std::unordered_set<std::string_view> lost_names_;
  Locality locality_;
};

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  for (const std::string_view candidate : words) {
    if (word == candidate) return true;
  }
  return false;
}

}  // namespace isqs::language
