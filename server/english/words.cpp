#include "english/words.hpp"

#include <algorithm>
#include <cctype>
#include <ranges>

namespace isqs::english {
namespace {

/// The fewest letters of a stem.
constexpr std::size_t kShortest = 3;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_letter(char letter) { return std::isalpha(static_cast<unsigned char>(letter)) != 0 || (letter & 0x80) != 0; }

std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = is_upper(letter) ? static_cast<char>(letter - 'A' + 'a') : letter;
  return lower;
}

/// The length of the space or apostrophe, as keyboards and word processors make them, that the text begins with.
std::size_t length_of(std::string_view text, std::initializer_list<std::string_view> forms) {
  const auto* found = std::ranges::find_if(forms, [&](std::string_view form) { return text.starts_with(form); });
  return found != forms.end() ? found->size() : 0;
}
std::size_t space_at(std::string_view text) {
  return length_of(text, {" ", "\t", "\r", "\n", "_", "\u00a0", "\ufeff"});
}
std::size_t apostrophe_at(std::string_view text) { return length_of(text, {"'", "\u2019"}); }

std::size_t number_at(std::string_view text) {
  std::size_t end = text.starts_with('-') ? 1 : 0;
  const auto digit_at = [&](std::size_t at) { return at < text.size() && is_digit(text[at]); };
  while (digit_at(end) || (end < text.size() && text[end] == '.' && digit_at(end + 1))) ++end;
  return end > 0 && is_digit(text[end - 1]) ? end : 0;
}

std::size_t word_at(std::string_view text) {
  std::size_t end = 0;
  while (end < text.size() && is_letter(text[end]) && space_at(text.substr(end)) + apostrophe_at(text.substr(end)) == 0)
    ++end;
  return end;
}

std::size_t length_of_phrase(Tokens tokens, std::string_view phrase, bool at_end) {
  const std::vector<Token> wanted = tokenize(phrase);
  if (wanted.size() > tokens.size()) return 0;
  const Tokens part = at_end ? tokens.last(wanted.size()) : tokens.first(wanted.size());
  return std::ranges::equal(part, wanted, {}, &Token::word, &Token::word) ? wanted.size() : 0;
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    // A hyphen or a point between two words only joins them.
    const bool joins = (rest[0] == '-' || rest[0] == '.') && at > 0 &&
                       (is_letter(text[at - 1]) || text[at - 1] == ']') && rest.size() > 1 &&
                       (is_letter(rest[1]) || is_digit(rest[1]));
    if (const std::size_t gap = joins || rest[0] == '[' || rest[0] == ']' ? 1 : space_at(rest); gap > 0) {
      at += gap;
      continue;
    }
    std::size_t length = std::max({number_at(rest), word_at(rest), std::size_t{1}});
    std::string word = in_lower_case(rest.substr(0, length));
    if (const std::size_t mark = apostrophe_at(rest); mark > 0) {
      length = mark + word_at(rest.substr(mark));
      word = length == mark ? "'s" : "'" + in_lower_case(rest.substr(mark, length - mark));
    } else if (const std::size_t close = rest.find('"', 1); rest[0] == '"' && close != std::string_view::npos) {
      length = close + 1;
      word = rest.substr(0, length);
    }
    tokens.push_back({std::move(word), rest.substr(0, length)});
    at += length;
  }
  return tokens;
}

Words words_of(std::string_view name) {
  std::string spaced;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (at > 0 && is_upper(name[at]) && is_letter(name[at - 1]) && !is_upper(name[at - 1])) spaced += ' ';
    spaced += name[at] == '"' ? ' ' : name[at];
  }
  Words words;
  for (Token& token : tokenize(spaced)) words.push_back(std::move(token.word));
  return words;
}

std::string stem(std::string_view word) {
  std::string root(word);
  const auto cut = [&](std::string_view ending, std::string_view instead = "", std::size_t least = kShortest) {
    const bool fits = root.ends_with(ending) && root.size() - ending.size() + instead.size() >= least;
    if (fits) root.replace(root.size() - ending.size(), ending.size(), instead);
    return fits;
  };
  if (!is_letter(root.empty() ? ' ' : root[0])) return root;
  if (!cut("ies", "y") && !cut("ied", "y") && !cut("ing", "", 2) && !cut("ed") && !root.ends_with("ss")) cut("s");
  cut("e", "", 2);
  if (root.size() > kShortest && root.back() == root[root.size() - 2]) root.pop_back();
  return root;
}

std::string_view written(Tokens tokens) {
  if (tokens.empty()) return {};
  return {tokens.front().written.begin(), tokens.back().written.end()};
}

bool is_any_of(const Token& token, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, token.word) > 0;
}

bool take(Tokens& tokens, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) {
    const std::size_t length = length_of_phrase(tokens, phrase, false);
    tokens = tokens.subspan(length);
    return length > 0;
  });
}

bool take_last(Tokens& tokens, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) {
    const std::size_t length = length_of_phrase(tokens, phrase, true);
    tokens = tokens.first(tokens.size() - length);
    return length > 0;
  });
}

bool says(Tokens tokens, const Words& words) {
  return std::ranges::equal(tokens, words,
                            [](const Token& token, const std::string& word) { return stem(token.word) == stem(word); });
}

std::string either(const std::vector<std::string>& choices) {
  constexpr std::size_t kMostListed = 6;
  const std::size_t listed = std::min(choices.size(), kMostListed);
  std::string text;
  for (std::size_t i = 0; i < listed; ++i) text += (i == 0 ? "" : i + 1 == choices.size() ? " or " : ", ") + choices[i];
  return listed < choices.size() ? text + " or another" : text;
}

}  // namespace isqs::english
