#pragma once

#include "cli/shell_backend.hpp"

namespace isqs {

/// `isqs describe`: prints what the role can do, see and ask, and returns the exit status.
int print_description(ShellBackend& world, bool json);

}  // namespace isqs
