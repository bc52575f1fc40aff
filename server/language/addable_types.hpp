#pragma once

#include <memory>
#include <vector>

#include "language/program.hpp"

namespace isqs {

/// Those that are whole, and can be named. Of one that needs arguments that is not known, so it counts unless it is a
/// base.
std::vector<const Definition*> addable_types(const std::shared_ptr<const Program>& program);

}  // namespace isqs
