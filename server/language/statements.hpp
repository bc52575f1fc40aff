#pragma once

#include "language/scope.hpp"

namespace isqs::language {

/// Reports each mistake, and goes on with the next statement.
Block check_block(Scope& scope, const BlockSyntax& syntax);

/// The block of a member, which runs within one instant. `kind` names it in messages.
Block check_instant_block(const Scope& around, const BlockSyntax& syntax, std::string_view kind);

/// Reports any mistake.
void append_statement(Scope& scope, const StatementSyntax& syntax, Block& block);

/// Checks an action's body into its `Action`, and reports each mistake.
void check_action(Checker& checker, ActionEntry& entry, const Additions& added = {});
/// Likewise for one that a script defines, and then owns.
const Action& check_lesson(Scope& scope, const RoutineSyntax& syntax);

/// A part that can act, or `none`.
ExpressionPtr check_agent(Scope& scope, const Term& term);
void check_order(Scope& scope, const StatementSyntax& syntax, Statement& order);

/// Reports the calls, in blocks that cannot wait, of actions that can. Every action must know whether it does.
void check_instant_calls(Checker& checker);

/// Throws unless a statement may assign to it.
void expect_assignable(const Expression& target);

/// Notes the parts that the `add` statements in a block name.
void collect_additions(const Scope& scope, const BlockSyntax& block, Additions& additions);

}  // namespace isqs::language
