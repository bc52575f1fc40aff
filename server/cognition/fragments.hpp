#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "language/program.hpp"

namespace isqs {

/// One member of a definition, as its author wrote it.
struct MemberText {
  std::string_view kind;  ///< Its keyword, or `part`, `equation`, `contribution` or `transition`.
  std::string name;
  std::string text;  ///< Of one that has members, only its head: `mode Open`.
  std::string doc;
  std::vector<MemberText> members;
  std::vector<MemberText> otherwise;
};

/// A connector, part type, process or scenario, with all that it inherits and in all its modes.
struct FragmentText {
  std::string_view kind;  ///< Its keyword.
  std::string name;
  std::string head;  ///< `hazard Leak(opening: Fluid) when exposed(opening)`
  std::string doc;
  std::string position;
  std::vector<std::string> extends;
  std::vector<MemberText> members;
};

FragmentText fragment_text(const Definition& definition);

/// In the form of source text, each line ended by a line feed.
std::string in_english(const FragmentText& fragment);

/// The text at a location, with single spaces for its line breaks and indents.
std::string on_one_line(Location location);

}  // namespace isqs
