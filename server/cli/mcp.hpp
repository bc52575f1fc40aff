#pragma once

#include <string>

#include "cli/shell_backend.hpp"

namespace isqs {

/// `isqs mcp`: speaks the Model Context Protocol on standard input and output until the input ends, and returns the
/// exit status.
int serve_mcp(ShellBackend& world, const std::string& version);

}  // namespace isqs
