#pragma once

#include <string>
#include <string_view>

namespace isqs::language {

/// Text as an editor saved it, as valid UTF-8 with no byte-order mark and with `\n` for every line end.
/// UTF-16 is recognised by its mark or its zero bytes, and bytes that are not UTF-8 are read as Windows-1252.
std::string normalize(std::string_view bytes);

struct Character {
  char32_t code = 0;
  std::size_t length = 0;  ///< In bytes; 0 if the text does not begin with valid UTF-8.
};

Character first_character(std::string_view text);

}  // namespace isqs::language
