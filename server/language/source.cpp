#include "language/source.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace isqs {
namespace {

// Generated files have lines of any length, so only this many bytes are shown on each side of the column.
constexpr std::size_t kShownBytes = 120;

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

std::size_t characters(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

/// The line that holds a location, split at its first byte.
struct Line {
  std::ptrdiff_t number = 1;
  std::string_view before;
  std::string_view after;
};

Line line_of(Location location) {
  const std::string_view text = location.file->text;
  const std::size_t offset = std::min(static_cast<std::size_t>(location.offset), text.size());
  const std::string_view head = text.substr(0, offset);
  const std::string_view tail = text.substr(offset);
  const std::size_t last_break = head.rfind('\n');
  return {.number = std::ranges::count(head, '\n') + 1,
          .before = last_break == std::string_view::npos ? head : head.substr(last_break + 1),
          .after = tail.substr(0, tail.find('\n'))};
}

void shorten(Line& line) {
  if (line.before.size() > kShownBytes) {
    line.before.remove_prefix(line.before.size() - kShownBytes);
    while (!line.before.empty() && continues_character(line.before.front())) line.before.remove_prefix(1);
  }
  std::size_t end = std::min(kShownBytes, line.after.size());
  while (end < line.after.size() && continues_character(line.after[end])) ++end;
  line.after = line.after.substr(0, end);
}

/// Control characters would move a terminal's cursor, and with it the underline.
std::string printable(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(shown, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return shown;
}

}  // namespace

std::string_view source_text(Location location) {
  if (location.file == nullptr) return {};
  const std::string_view text = location.file->text;
  return text.substr(std::min(static_cast<std::size_t>(location.offset), text.size()),
                     static_cast<std::size_t>(location.length));
}

std::string position(Location location) {
  if (location.file == nullptr) return {};
  const Line line = line_of(location);
  return fmt::format("{}:{}:{}", location.file->name, line.number, characters(line.before) + 1);
}

std::string located(Location location, std::string_view message, std::string_view advice) {
  std::string text(message);
  if (location.file != nullptr) {
    Line line = line_of(location);
    shorten(line);
    const std::string number = std::to_string(line.number);
    const std::size_t width = characters(line.after.substr(0, static_cast<std::size_t>(location.length)));
    text = fmt::format("{}: {}\n  {} | {}{}\n  {} | {}^{}", position(location), message, number, printable(line.before),
                       printable(line.after), std::string(number.size(), ' '),
                       std::string(characters(line.before), ' '), std::string(width > 0 ? width - 1 : 0, '~'));
  }
  if (!advice.empty()) text += fmt::format("\n{}", advice);
  return text;
}

}  // namespace isqs
