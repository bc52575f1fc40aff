#pragma once

#include <optional>
#include <string>

namespace isqs {

struct SessionsOptions {
  std::string node;  ///< If not empty, ids begin with it and a hyphen.
  /// A session whose recovery takes more seconds of a core than this is set aside.
  double recovery_limit = 600;
  bool recover_set_aside = false;   ///< Those that were set aside get another try.
  std::optional<double> retention;  ///< The seconds for which an ended session is kept; for ever unless given.
};

}  // namespace isqs
