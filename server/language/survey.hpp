#pragma once

#include <functional>

#include "language/program.hpp"

namespace isqs {

/// Whether a statement that passes the test stands anywhere in the model: in an action, a member's block or the
/// `setup`.
bool has_statement(const Program& program, const std::function<bool(const Statement&)>& test);

}  // namespace isqs
