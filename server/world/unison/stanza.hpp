#pragma once

#include "world/unison/reckoner.hpp"

namespace isqs::unison {

/// What an assignment sets, or sets an element of.
const Expression& variable_of(const Statement& assignment);

/// Runs a block for as many parts from `first` as there are streams, and changes the world. It stops short of a part
/// that must go alone, and gives how many it has done.
int run_stanza(Pass& pass, const Member& every, int first, std::span<std::uint64_t> streams);

}  // namespace isqs::unison
