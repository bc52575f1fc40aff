#pragma once

#include <span>
#include <string_view>

namespace isqs {

/// A file of the built viewer, which is compiled into the binary.
struct ViewerFile {
  std::string_view name;
  std::string_view content;
};

std::span<const ViewerFile> viewer_files();

}  // namespace isqs
