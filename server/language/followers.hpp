#pragma once

#include <span>

#include "language/role.hpp"

namespace isqs::language {

/// Tells each role which inputs follow something that it cannot see. Showing them would show that.
void find_followers(const Program& program, std::span<Role> roles);

}  // namespace isqs::language
