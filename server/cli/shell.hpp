#pragma once

#include "cli/shell_backend.hpp"

namespace isqs {

/// `isqs shell`: answers a terminal, or the lines of standard input, and returns the exit status.
int shell(ShellBackend& world);

}  // namespace isqs
