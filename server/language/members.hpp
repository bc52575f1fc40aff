#pragma once

#include "language/scope.hpp"

// The stages of checking a definition, in order. Each reports its mistakes and goes on.
namespace isqs::language {

/// Finds its ancestors, and those of its bases first.
void resolve_inheritance(Checker& checker, Namespaces& names, Body& body);

/// Enters the names that its members declare. Its bases must have been through this.
void declare_members(Checker& checker, Namespaces& names, Body& body);

/// Checks its own members, conditions, setup and script.
void check_members(Checker& checker, Body& body);

/// Fills in its `Definition` with all that it inherits.
void assemble(Body& body);

/// The checked form of `on kind Name(subjects) { ... }`. Throws a `Mistake`.
void check_handler(const Scope& around, const MemberSyntax& syntax, Member& member);

}  // namespace isqs::language
