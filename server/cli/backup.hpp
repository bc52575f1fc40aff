#pragma once

#include <string>

namespace isqs {

/// `isqs backup`: returns the exit status.
int back_up(const std::string& database, const std::string& copy);

}  // namespace isqs
