#pragma once

#include <optional>

#include "cognition/moves.hpp"
#include "cognition/rehearsal.hpp"

namespace isqs {

/// What goes wrong in the next minute if nobody does anything new.
struct Outlook {
  std::vector<Event> harms;    ///< Those that are to come.
  std::vector<Event> lasting;  ///< The hazards in force that do not soon end by themselves, as their starts.

  std::size_t troubles() const { return harms.size() + lasting.size(); }
};

Outlook outlook_of(const Simulation& simulation, const Inquiry& inquiry);

/// A step, and a trouble that it ends or averts.
struct Remedy {
  PlanStep step;
  Event trouble;
  bool averts = false;
};

/// The one step that does away with most of the troubles and brings no other. Of equals, it is the best for the goal.
std::optional<Remedy> remedy_for(const Outlook& outlook, const Simulation& simulation, const Objective& objective,
                                 Moves& moves, const Inquiry& inquiry);

}  // namespace isqs
