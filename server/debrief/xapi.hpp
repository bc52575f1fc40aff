#pragma once

#include <span>
#include <string>
#include <vector>

#include "debrief/account.hpp"

namespace isqs::debrief {

struct XapiOptions {
  /// The system whose accounts the learners' names are. Activities are named under it too.
  std::string home_page = "https://isqs.invalid";
  bool pseudonyms = false;  ///< Learners appear under a hash of their names.
};

/// xAPI 1.0.3 statements, each a JSON object. An id is made from all that its statement says, so a record store that
/// is sent the same session twice, or again after it has gone on, keeps each statement once.
std::vector<std::string> to_xapi(const Account& account, const XapiOptions& options);

/// A JSON array, with a statement to a line.
std::string as_array(std::span<const std::string> statements);

}  // namespace isqs::debrief
