#pragma once

#include <string>

namespace isqs {

/// `isqs import`: prints an EPANET file as `.isq`, and returns the exit status.
int import_model(const std::string& path);

}  // namespace isqs
