#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "proof/automaton.hpp"
#include "proof/path.hpp"
#include "proof/plot.hpp"
#include "proof/state.hpp"

namespace isqs::proof {

/// What is looked for.
struct Quest {
  const Automaton& automaton;
  const Plot& plot;
  Outlook& outlook;
  bool timed = false;             ///< States tell how much time has passed.
  std::optional<Rational> until;  ///< Only if it is timed.
  std::set<int> symbolic;         ///< Slots that are never part of a location.
};

/// How one way through a step ends.
struct Ending {
  enum class Kind : std::uint8_t { kOnward, kViolation, kTrouble, kDead };

  Kind kind = Kind::kDead;
  const Path& path;
  State state;                  ///< The next. Each value is a constant, or the variable of its own slot.
  std::map<int, Form> targets;  ///< What those variables are, but for the ignored ones.
  std::string reason;           ///< Of a trouble.
};

/// The state before anything has begun.
State first_state(const Quest& quest);
/// The slots that may be left out until something turns out to depend on them.
std::set<int> ignorable_slots(const Automaton& automaton);

/// Goes every way from a set of states. A step does what its cue says, settles, and lets time pass if nothing else is
/// to be done, up to an event, an option that is taken, or the next stage of the plot.
void each_ending(const Quest& quest, const State& state, const Polyhedron& region,
                 const std::function<void(Ending)>& report);

}  // namespace isqs::proof
