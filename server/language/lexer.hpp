#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "language/diagnostics.hpp"

namespace isqs::language {

struct Token {
  enum class Kind : std::uint8_t {
    kWord,
    kNumber,
    kText,
    kSymbol,
    kInvalid,  ///< Already reported.
    kEnd,
  };

  Kind kind = Kind::kEnd;
  bool starts_line = false;
  bool spaced = false;  ///< Something stands between it and the token before.
  int offset = 0;
  std::string_view text;  ///< As written.
  std::string_view doc;   ///< The stretch of source that holds the `///` comments before it.
};

/// Splits normalized text into tokens, the last of which is `kEnd`.
std::vector<Token> tokenize(const SourceFile& file, Diagnostics& diagnostics);

double number_of(const Token& token);
/// The content of a text literal.
std::string text_of(const Token& token);
/// The `///` comments before a token, without their slashes.
std::string doc_of(const Token& token);

bool is_reserved(std::string_view word);

}  // namespace isqs::language
