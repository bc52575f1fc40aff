#pragma once

#include <set>

#include "proof/moment.hpp"

// Entering and leaving scopes, in the order of `world/scopes.cpp`.
namespace isqs::proof {

/// Gives entities their start values, and then enters the body of each that is present.
void bring_in(Moment& moment, const std::vector<int>& entities);
/// Forgets all about a process that ends.
void take_out(Moment& moment, int process);

/// Whether a transition leads to a mode that is in force, other than its own or one around that.
bool is_idle(const Moment& moment, Site transition);
/// These two add the slot of each trigger that goes out of force to `left`.
void take_transition(Moment& moment, Site transition, std::set<int>& left);
void switch_branch(Moment& moment, Site branch, std::set<int>& left);

}  // namespace isqs::proof
