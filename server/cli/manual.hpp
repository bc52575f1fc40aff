#pragma once

#include <string>
#include <vector>

#include "cli/procedure.hpp"

namespace isqs {

struct ManualOptions {
  PlaybackOptions playback;
  ProcedureOptions procedure{.name = std::string(procedure::kScriptName)};
  std::vector<std::string> files;  ///< None for standard output.
  std::string format;              ///< `markdown` or `html`; empty to go by each file's name.
};

/// `isqs manual`: writes the maintenance manual of a procedure, and returns the exit status.
int write_manual(const ManualOptions& options);

}  // namespace isqs
