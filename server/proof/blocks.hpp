#pragma once

#include "proof/valuation.hpp"

// Statements that take no time. One that may fail is a `Trouble`.
namespace isqs::proof {

/// Runs an atomic block.
void run_block(Moment& moment, const Block& block, Context context);

/// What an assignment, ramp or hold sets, and to what.
struct Assignment {
  std::vector<int> slots;
  Quantities value;
};

Assignment check_assignment(Moment& moment, const Statement& statement, Context& context, bool atomic);
/// Carries out an assignment or an `emit`, or passes over a `score` or a `finish`. It refuses any other statement.
void carry_out(Moment& moment, const Statement& statement, Context& context, bool atomic);
/// Which block of an `if` or a `choose` is to run.
const Block& choose_block(Moment& moment, const Statement& statement, Context& context);
/// The context of the action that a statement calls or starts.
Context call_context(Moment& moment, const Statement& call, Context& context);

}  // namespace isqs::proof
