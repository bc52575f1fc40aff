#pragma once

#include "language/scope.hpp"

// The types and values of names, worked out when first needed. A mistake in one is reported where it stands, and
// whatever needed it gets a silent `Mistake`.
namespace isqs::language {

/// The type of a member that the text names at `use`.
Type type_of(Checker& checker, Declaration& declaration, Location use, bool exact);
/// How freely a name changes. Unless `exact`, it may mean any declaration of its symbol.
Variability variability_of(Checker& checker, const Symbol& symbol, Declaration& declaration, bool exact);
/// Checks all of a declaration, and tells whether it is sound. Does not throw.
bool complete(Checker& checker, Declaration& declaration);

void check_signature(Checker& checker, RoutineEntry& routine, Location use);
void check_signature(Checker& checker, ActionEntry& action, Location use);
/// Checks a function or constant as far as is needed to know its result.
void check_function(Checker& checker, RoutineEntry& function, Location use);

/// The bounds of `in low..high` for a value of that type.
void check_range(Scope& scope, const Declarator& declared, Type type, ExpressionPtr& low, ExpressionPtr& high);
/// Throws if an instance leaves a parameter without a value.
void expect_required(const Scope& scope, const Body& type, const InstanceSyntax& instance);
/// Throws if a value is too changeable to be that member's parameter or start value.
void expect_fixed(const Scope& scope, const Expression& value, const Member& member, bool entered_later);
/// Throws if the value and the member's bounds are constants, and it lies outside.
void expect_in_range(const Expression& value, const Member& member);

}  // namespace isqs::language
