#include "language/encoding.hpp"

#include <array>

namespace isqs::language {
namespace {

constexpr char32_t kReplacement = 0xFFFD;

// Where Windows-1252 differs from Latin-1: the bytes 0x80 to 0x9F.
constexpr std::u16string_view kWindows1252 = u"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";

char32_t byte_at(std::string_view text, std::size_t at) { return static_cast<unsigned char>(text[at]); }

bool is_surrogate(char32_t code) { return code >= 0xD800 && code < 0xE000; }

void append(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  constexpr std::array<char32_t, 4> kLead = {0, 0xC0, 0xE0, 0xF0};
  unsigned trailing = 1;
  if (code >= 0x800) ++trailing;
  if (code >= 0x10000) ++trailing;
  text += static_cast<char>(kLead[trailing] | (code >> (6 * trailing)));
  while (trailing-- > 0) text += static_cast<char>(0x80U | ((code >> (6 * trailing)) & 0x3FU));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) -> char32_t {
    return byte_at(bytes, big_endian ? at : at + 1) << 8U | byte_at(bytes, big_endian ? at + 1 : at);
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xFC00U) == 0xD800 && at + 3 < bytes.size() && (unit(at + 2) & 0xFC00U) == 0xDC00) {
      at += 2;
      code = 0x10000 + ((code & 0x3FFU) << 10U) + (unit(at) & 0x3FFU);
    }
    append(text, is_surrogate(code) ? kReplacement : code);
  }
  return text;
}

std::string from_bytes(std::string_view bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  std::string text;
  text.reserve(bytes.size());
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    const char32_t byte = byte_at(bytes, at);
    if (byte == '\r') {
      if (!bytes.substr(at + 1).starts_with('\n')) text += '\n';
    } else if (byte < 0x80) {
      text += bytes[at];
    } else if (const Character character = first_character(bytes.substr(at)); character.length > 0) {
      append(text, character.code);
      at += character.length - 1;
    } else {
      append(text, byte < 0xA0 ? kWindows1252[byte - 0x80] : byte);
    }
  }
  return text;
}

}  // namespace

std::string normalize(std::string_view bytes) {
  if (bytes.size() >= 2) {
    if (bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0)) return from_bytes(from_utf16(bytes, false));
    if (bytes.starts_with("\xFE\xFF") || (bytes[0] == 0 && bytes[1] != 0)) return from_bytes(from_utf16(bytes, true));
  }
  return from_bytes(bytes);
}

Character first_character(std::string_view text) {
  if (text.empty()) return {};
  const char32_t lead = byte_at(text, 0);
  if (lead < 0x80) return {lead, 1};
  std::size_t length = 2;
  if (lead >= 0xE0) ++length;
  if (lead >= 0xF0) ++length;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return {};
  char32_t code = lead & (0x7FU >> length);
  for (std::size_t at = 1; at < length; ++at) {
    if ((byte_at(text, at) & 0xC0U) != 0x80) return {};
    code = code << 6U | (byte_at(text, at) & 0x3FU);
  }
  constexpr std::array<char32_t, 5> kLeast = {0, 0, 0x80, 0x800, 0x10000};
  if (code < kLeast[length] || code > 0x10FFFF || is_surrogate(code)) return {};
  return {code, length};
}

}  // namespace isqs::language
