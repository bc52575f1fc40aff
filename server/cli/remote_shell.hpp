#pragma once

#include <memory>
#include <string>

#include "cli/shell_backend.hpp"
#include "cli/world_options.hpp"

namespace isqs {

/// Joins `session` on the server at `address`, or if that is empty makes a paused session of `world.model`: a
/// bundled scenario's name, or a file whose text is sent. The session outlives the shell.
Result<std::unique_ptr<ShellBackend>> open_remote_shell(const std::string& address, const std::string& session,
                                                        const WorldOptions& world);

}  // namespace isqs
