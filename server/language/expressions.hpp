#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "language/scope.hpp"

// Terms to checked expressions. Each function throws a `Mistake` at the first that it finds.
namespace isqs::language {

/// `expected` only settles which enum a bare value belongs to.
ExpressionPtr check_term(Scope& scope, const Term& term, const Type* expected = nullptr);
/// A term that must have that type. `what` names its place, such as "`level`" or "a duration".
ExpressionPtr check_as(Scope& scope, const Term& term, const Type& type, std::string_view what);
ExpressionPtr check_condition(Scope& scope, const Term& term);
ExpressionPtr check_whole(Scope& scope, const Term& term, std::string_view what);
ExpressionPtr check_duration(Scope& scope, const Term& term);
/// A whole number or a text.
ExpressionPtr check_index(Scope& scope, const Term& term);

/// Binds the loop's variable in the scope.
Iteration check_loop(Scope& scope, const Term& loop);

Unit shown_unit(const WrittenUnit& unit);

// check_name.cpp

/// A name, with any members and indices after it.
ExpressionPtr check_path(Scope& scope, const Term& term, const Type* expected);
/// `part is Mode`.
ExpressionPtr check_mode_test(Scope& scope, const Term& term);
Mistake no_such_mode(const Scope& scope, const std::vector<const Body*>& bodies, Word name);
/// Whether the word means a value here.
bool names_value(const Scope& scope, std::string_view word);

// check_vicinity.cpp

/// `b in Boid within 5 m of position`. Binds the loop's variable in the scope.
Iteration check_loop_within(Scope& scope, const Term& loop, const Definition& type);
/// The condition, which may be null, for those instances alone that are in the loop's vicinity.
ExpressionPtr if_near(const Iteration& iteration, ExpressionPtr condition);

// check_assembly.cpp

/// What the parentheses in `pump: Pump(...)` set. Recovers after each argument, and tells whether all were sound.
bool check_arguments(Scope& scope, const Body& type, const std::vector<Term>& terms, bool statement,
                     std::vector<Argument>& arguments);
/// Ports of one connector.
std::vector<ExpressionPtr> check_ports(Scope& scope, std::span<const Term> terms, Location location);

// check_call.cpp

ExpressionPtr check_call(Scope& scope, const Term& call);
/// A call that must be a fact of a relation.
ExpressionPtr check_fact(Scope& scope, const Term& term);
/// One value for each parameter, with defaults filled in.
std::vector<ExpressionPtr> match_arguments(Scope& scope, const Term& call, const std::vector<Parameter>& parameters);
/// A `kCall` statement.
Statement check_action_call(Scope& scope, const Term& call, bool awaited);

// check_builtin.cpp

/// Null if no built-in function has that name.
ExpressionPtr check_builtin(Scope& scope, const Term& call);
ExpressionPtr check_aggregate(Scope& scope, const Term& term);
void offer_builtins(Spelling& spelling);

}  // namespace isqs::language
