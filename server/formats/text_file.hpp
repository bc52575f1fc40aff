#pragma once

#include <string>

#include "language/error.hpp"
#include "language/source.hpp"

namespace isqs {

/// Reads a whole file, named by its path. UTF-16 with a byte-order mark, as Windows tools save it, becomes UTF-8.
Result<SourceFile> read_text_file(const std::string& path);

}  // namespace isqs
