#pragma once

#include <string>

namespace isqs {

/// `isqs replay`: runs a stored session again, says whether it matches, and returns the exit status.
int replay_session(const std::string& database, const std::string& name);

}  // namespace isqs
