#include "formats/markup.hpp"

#include <fmt/core.h>

namespace isqs {

std::string escaped(std::string_view text) {
  std::string safe;
  for (; !text.empty(); text.remove_prefix(1)) {
    const char byte = text.front();
    // XML has no way to write most control characters, or U+FFFE and U+FFFF.
    if (text.starts_with("\xEF\xBF\xBE") || text.starts_with("\xEF\xBF\xBF")) {
      text.remove_prefix(2);
    } else if (std::string_view("<>&\"'").find(byte) != std::string_view::npos) {
      safe += fmt::format("&#{};", static_cast<int>(byte));
    } else {
      safe += static_cast<unsigned char>(byte) < ' ' && byte != '\n' && byte != '\t' ? ' ' : byte;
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

}  // namespace isqs
