#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "store/records.hpp"

namespace isqs {

/// FNV-1a. Digests are stored, so they must be the same in every build and release.
constexpr Digest digest_of(std::string_view bytes, Digest digest = 0xcbf29ce484222325) {
  for (const char byte : bytes) digest = (digest ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return digest;
}

/// That of a journal with one more entry. That of an empty one is 0.
inline Digest digest_of(const JournalEntry& entry, Digest before) {
  const auto kind = static_cast<std::uint64_t>(entry.kind);
  // SQLite does not keep the sign of a zero.
  Digest digest = (before ^ std::bit_cast<std::uint64_t>(entry.time + 0.0)) + 4 * entry.action + kind;
  for (const std::string* text : {&entry.runner, &entry.text, &entry.role, &entry.body, &entry.sent}) {
    digest = digest_of("\n", digest_of(*text, digest));
  }
  return digest;
}

}  // namespace isqs
