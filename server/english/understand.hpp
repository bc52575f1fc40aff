#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "language/error.hpp"

namespace isqs {
class Simulation;
struct Definition;
struct Role;
}  // namespace isqs

namespace isqs::english {

/// What one noun phrase stood for: one thing, or several.
struct Mention {
  std::vector<std::string> paths;
  const Definition* type = nullptr;  ///< Of "a driver", whose one path is a variable.
  int clause = 0;

  bool operator==(const Mention&) const = default;
};

/// What one speaker has said so far, as far as it bears on what comes next.
struct Discourse {
  std::vector<Mention> mentions;  ///< Those of the last instruction that had any.
  std::vector<std::string> addressees;

  /// The instruction about which a question was asked, and the bytes of it that the answer would replace.
  std::string doubtful;
  std::size_t doubt_from = 0;
  std::size_t doubt_to = 0;
};

/// Turns an instruction in English into statements, from the phrases and names that the role knows. It runs nothing.
///
/// It never guesses. What has no meaning or several fails with `kUnclear`, and the message is a question or gives the
/// nearest phrases. The next text may then be just the answer.
Result<std::string> understand(std::string_view text, const Simulation& simulation, const Role* role,
                               Discourse& discourse);

}  // namespace isqs::english
