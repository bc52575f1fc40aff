#pragma once

#include <string>

namespace isqs {

/// `isqs sessions`: prints a line for each stored session, and returns the exit status.
int list_sessions(const std::string& database, bool json);

}  // namespace isqs
