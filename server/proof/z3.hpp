#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "language/error.hpp"

namespace isqs::proof {

/// What Z3 prints for SMT-LIB commands. It runs in a process of its own, which is ended once `should_stop`.
Result<std::string> ask_z3(const std::string& commands, std::size_t megabytes,
                           const std::function<bool()>& should_stop);

}  // namespace isqs::proof
