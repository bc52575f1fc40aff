#pragma once

#include "language/program.hpp"

namespace isqs {

/// Whether a statement of that kind stands anywhere in the model: in an action, a member's block or the `setup`.
bool has_statement(const Program& program, Statement::Kind kind);

}  // namespace isqs
