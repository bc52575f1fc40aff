#pragma once

#include <string>
#include <string_view>

namespace isqs {

struct SourceFile {
  std::string name;  ///< As messages show it.
  std::string text;
};

/// A stretch of a source file, in bytes. The `Program` or `Script` that holds it keeps the file alive.
struct Location {
  const SourceFile* file = nullptr;
  int offset = 0;
  int length = 0;
};

/// The text at a location, such as a whole equation.
std::string_view source_text(Location location);

/// `FILE:LINE:COLUMN`.
std::string position(Location location);

/// `FILE:LINE:COLUMN: message`, then the line with the stretch underlined, then the advice if there is any.
std::string located(Location location, std::string_view message, std::string_view advice = {});

}  // namespace isqs
