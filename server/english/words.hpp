#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace isqs::english {

/// A word in lower case, a number, `'s`, a mark, or text in quotes.
struct Token {
  std::string word;
  std::string_view written;
};

using Tokens = std::span<const Token>;
using Words = std::vector<std::string>;

/// The tokens point into the text.
std::vector<Token> tokenize(std::string_view text);
/// The words of a label, path or name: `feed_pump.a`, `ServoValve`, `glass[2]`.
Words words_of(std::string_view name);
/// Without the endings that English adds, so that "closing", "closes" and "close" are one.
std::string stem(std::string_view word);

/// From the start of the first to the end of the last.
std::string_view written(Tokens tokens);
bool is_any_of(const Token& token, std::initializer_list<std::string_view> words);
/// Drops the first of the phrases that the tokens begin with. False if there is none.
bool take(Tokens& tokens, std::initializer_list<std::string_view> phrases);
/// Likewise at their end.
bool take_last(Tokens& tokens, std::initializer_list<std::string_view> phrases);
/// Whether they are just these words, but for endings.
bool says(Tokens tokens, const Words& words);
/// `a, b or c`
std::string either(const std::vector<std::string>& choices);

}  // namespace isqs::english
