#pragma once

#include <string>

#include "language/error.hpp"
#include "language/source.hpp"

namespace isqs {

/// Translates an EPANET input file into a scenario made of the parts of the `water_network` domain. Its script
/// waits for the file's duration. It fails with `kInvalidModel`; the message gives each mistake at its line.
Result<std::string> epanet_to_isq(const SourceFile& file);

}  // namespace isqs
