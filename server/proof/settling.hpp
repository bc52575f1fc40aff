#pragma once

#include <vector>

#include "proof/moment.hpp"

namespace isqs::proof {

/// A world that has nothing more to do at an instant, but for what is optional.
struct Calm {
  std::vector<Watch> watches;
  std::vector<Site> options;  ///< The `may` transitions that are enabled.
  std::vector<Site> broken;   ///< Invariants.
  bool has_acted = false;     ///< It took at least one round.
  std::set<int> assigned;     ///< The variables that blocks have set.
};

/// Brings followers and derived parameters up to date.
void refresh_bindings(Moment& moment);

/// Settles in the rounds of `world/settle.cpp`. Where it cannot be told whether the simulator would have solved the
/// equations before a round, the path goes both ways. Sliding and coming to rest are a `Trouble`.
Calm settle(Moment& moment, bool solved);

}  // namespace isqs::proof
