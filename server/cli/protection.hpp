#pragma once

#include "cli/serve.hpp"
#include "net/protection.hpp"

namespace isqs {

/// Reads the files that the options name, and makes the server's token if it needs one and has none.
Result<Protection> protection_for(const ServeOptions& options);

}  // namespace isqs
