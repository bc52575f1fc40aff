#pragma once

#include "language/role.hpp"
#include "language/scope.hpp"

// Keeps the checker's hints within what a role may know.
namespace isqs::language {

/// Whether a hint may name this member to the role.
bool may_mention(const Role* role, const Symbol& symbol);

/// Takes from a mistake in the role's `text` what it tells of the model beyond the role's sight.
void censor(const Role* role, const Program& program, const SourceFile& text, Mistake& mistake);

}  // namespace isqs::language
