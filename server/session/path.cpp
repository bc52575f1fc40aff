#include "session/path.hpp"

#include <algorithm>
#include <array>

namespace isqs {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool take(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

/// Names may use any script, so only the blocks of Unicode that hold spaces, line ends and quotes are kept out.
bool starts_with_separator(std::string_view text) {
  constexpr std::array<std::string_view, 6> kBlocks = {"\xC2",     "\xE1\x9A\x80", "\xE2\x80",
                                                       "\xE2\x81", "\xE3\x80\x80", "\xEF\xBB\xBF"};
  constexpr std::array<std::string_view, 3> kLetters = {"µ", "ª", "º"};
  const auto starts = [&](std::string_view prefix) { return text.starts_with(prefix); };
  return std::ranges::any_of(kBlocks, starts) && std::ranges::none_of(kLetters, starts);
}

bool starts_with_letter(std::string_view text) {
  if (text.empty()) return false;
  const auto c = static_cast<unsigned char>(text.front());
  if (c >= 0x80) return !starts_with_separator(text);
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

bool take_word(std::string_view& text) {
  if (!starts_with_letter(text)) return false;
  while (starts_with_letter(text) || (!text.empty() && is_digit(text.front()))) text.remove_prefix(1);
  return true;
}

bool take_whole_number(std::string_view& text) {
  take(text, '-');
  const auto digits = std::ranges::find_if_not(text, is_digit) - text.begin();
  text.remove_prefix(digits);
  return digits > 0;
}

bool take_rest_of_text(std::string_view& text) {
  while (!take(text, '"')) {
    take(text, '\\');
    if (text.empty() || static_cast<unsigned char>(text.front()) < ' ') return false;
    text.remove_prefix(1);
  }
  return true;
}

}  // namespace

bool is_path(std::string_view text) {
  do {
    if (!take_word(text)) return false;
    while (take(text, '[')) {
      const bool index = take(text, '"') ? take_rest_of_text(text) : take_whole_number(text);
      if (!index || !take(text, ']')) return false;
    }
  } while (take(text, '.'));
  return text.empty();
}

bool is_within(std::string_view path, std::string_view whole) {
  if (!path.starts_with(whole)) return false;
  return path.size() == whole.size() || path[whole.size()] == '.' || path[whole.size()] == '[';
}

}  // namespace isqs
