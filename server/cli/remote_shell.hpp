#pragma once

#include <memory>
#include <string>

#include "cli/remote.hpp"
#include "cli/shell_backend.hpp"
#include "cli/world_options.hpp"

namespace isqs {

/// Joins `session`, or the one that a join token is for. With neither it makes a paused session of `world.model`: a
/// bundled scenario's name, or a file whose text is sent. The session outlives the shell. With no role named, it takes
/// that of the token, or else the instructor's.
Result<std::unique_ptr<ShellBackend>> open_remote_shell(const Remote& remote, std::string session, WorldOptions world);

}  // namespace isqs
