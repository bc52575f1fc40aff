#pragma once

#include <span>
#include <string_view>

namespace isqs {

/// An `.isq` file that is compiled into the binary.
struct BundledFile {
  std::string_view name;  ///< Without folder or extension.
  std::string_view text;
};

/// In order of name.
std::span<const BundledFile> bundled_domains();
std::span<const BundledFile> bundled_scenarios();

}  // namespace isqs
