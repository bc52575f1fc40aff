#pragma once

#include <algorithm>
#include <utility>

#include "language/program.hpp"

namespace isqs {

/// Sorts the blocks of one round: the file that was read last comes first, whatever the files are called.
inline std::pair<std::ptrdiff_t, int> text_order(const Program& program, Location location) {
  const auto file = std::ranges::find_if(program.files, [&](const SourceFile& one) { return &one == location.file; });
  return {program.files.end() - file, location.offset};
}

}  // namespace isqs
