#include "debrief/markup.hpp"

#include <fmt/core.h>

#include <cmath>

namespace isqs::debrief {

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    const bool control = static_cast<unsigned char>(letter) < ' ' && letter != '\n' && letter != '\t';
    if (control) {
      safe += ' ';
    } else if (std::string_view("<>&\"'").find(letter) != std::string_view::npos) {
      safe += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      safe += letter;
    }
  }
  return safe;
}

std::string prose(std::string_view text) {
  std::string marked;
  while (true) {
    const std::size_t open = text.find('`');
    const std::size_t close = open == std::string_view::npos ? open : text.find('`', open + 1);
    if (close == std::string_view::npos) return marked + escaped(text);
    marked += fmt::format("{}<code>{}</code>", escaped(text.substr(0, open)),
                          escaped(text.substr(open + 1, close - open - 1)));
    text.remove_prefix(close + 1);
  }
}

std::string clock_time(double seconds) {
  const long long tenths = std::llround(seconds * 10);
  const long long whole = tenths / 10;
  const std::string fraction = tenths % 10 == 0 ? "" : fmt::format(".{}", tenths % 10);
  if (whole < 3600) return fmt::format("{}:{:02}{}", whole / 60, whole % 60, fraction);
  return fmt::format("{}:{:02}:{:02}{}", whole / 3600, whole / 60 % 60, whole % 60, fraction);
}

}  // namespace isqs::debrief
