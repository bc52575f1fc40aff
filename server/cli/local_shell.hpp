#pragma once

#include <memory>

#include "cli/shell_backend.hpp"
#include "cli/world_options.hpp"

namespace isqs {

/// A paused world in this process, which is not stored. With no model it is empty, and knows every bundled domain.
Result<std::unique_ptr<ShellBackend>> open_local_shell(const WorldOptions& options);

}  // namespace isqs
