#pragma once

#include <span>
#include <string_view>

namespace isqs {

/// An `.isq` file that is compiled into the binary.
struct BundledFile {
  std::string_view name;  ///< Its path under `domains/` or `scenarios/`, without the extension.
  std::string_view text;
};

/// In order of name.
std::span<const BundledFile> bundled_domains();
std::span<const BundledFile> bundled_scenarios();
/// The files that large domains are split into. Only a bundled domain can import one, so their names are not public.
std::span<const BundledFile> bundled_domain_sections();

/// Begins the source name of a bundled domain or section. The brackets keep it apart from a user's files.
constexpr std::string_view kBundledDomainFolder = "<domains>/";

}  // namespace isqs
