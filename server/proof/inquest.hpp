#pragma once

#include <optional>

#include "proof/automaton.hpp"
#include "proof/budget.hpp"
#include "proof/plot.hpp"
#include "proof/witness.hpp"

namespace isqs::proof {

struct Conclusion {
  Finding finding;
  /// An execution that stands in the way of a proof, and may be none of the model's. A smaller box may rule it out.
  std::optional<Witness> suspect;
};

/// Decides whether one plot can come about, for the start values in the outlook's box.
Conclusion hold_inquest(const Conjecture& conjecture, const Automaton& automaton, const Plot& plot, Outlook& outlook,
                        const Budget& budget);

}  // namespace isqs::proof
