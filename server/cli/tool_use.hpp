#pragma once

#include <stop_token>
#include <string>

#include "cli/shell_backend.hpp"
#include "cli/tools.hpp"

namespace isqs {

/// Carries out a call, and gives its result as the Model Context Protocol has it. A failure is a result too, from which
/// the model can learn. Work that takes a minute of real time is cut short.
Json use_tool(ShellBackend& world, const Tool& tool, const Json& arguments, const std::stop_token& cancelled);

}  // namespace isqs
