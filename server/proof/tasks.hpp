#pragma once

#include "proof/valuation.hpp"

// Statements that wait, in the order in which `run_tasks` takes them.
namespace isqs::proof {

/// Adds a task for a script.
void add_task(Moment& moment, const Block& statements);
/// Gives the turn to the next task that can go on. False if all wait.
bool find_turn(Moment& moment);
/// Goes on with the task whose turn it is, until it has changed the world, waits or ends.
void take_turn(Moment& moment);
/// Ends the ramps whose time is up. False if there were none.
bool finish_ramps(Moment& moment);

/// The condition that a task has yet to see hold, or null.
const Expression* awaited(const Task& task);
Context context_of(const State& state, const Task& task);

}  // namespace isqs::proof
