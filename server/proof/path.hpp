#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "language/source.hpp"
#include "proof/polyhedron.hpp"
#include "proof/slots.hpp"

namespace isqs::proof {

/// Ends a way on which the model does something that the prover cannot follow, or on which the world stops.
struct Trouble {
  std::string reason;
};

/// Ends a way that no execution takes, or none that matters.
struct DeadEnd {};

/// Ends the whole exploration, which has been leaving out a slot that turns out to matter.
struct Overlooked {
  int slot = 0;
};

/// Throws a `Trouble` that quotes the text at a location, and goes on with the `complaint`.
[[noreturn]] void refuse(Location location, std::string_view complaint);

/// What all the ways of one exploration share.
struct Outlook {
  std::set<int> ignored;        ///< Slots whose values are not kept from step to step.
  std::map<int, Interval> box;  ///< The slots that a conjecture varies.
  std::set<int> bent;           ///< Those of them that have been found to act nonlinearly.
  std::function<void()> tick;   ///< Throws when it is time to stop.
};

/// One way through a step: all that has been decided along it, as a set of points and as a record.
class Path {
 public:
  struct Premise {
    /// It is taken to hold; it follows from those before; it cannot hold with those before.
    enum class Kind : std::uint8_t { kAssumed, kImplied, kImpossible };

    Kind kind = Kind::kAssumed;
    Constraint constraint;
  };

  /// What a replay needs to know.
  struct Note {
    enum class Kind : std::uint8_t { kSetting, kDraw, kEnabled, kDisabled, kTaken, kNewPace, kPaced, kFlow };

    Kind kind = Kind::kDraw;
    int slot = 0;
    std::string name;
    Form value;  ///< Of a flow, its length; of a pace in it, the integral over that.
  };

  Path(Outlook& outlook, Polyhedron region) : outlook_(&outlook), region_(std::move(region)) {}

  /// Runs `go` on a copy of this, again and again, until it has gone every way that `holds` and `pick` offer.
  void each_way(const std::function<void(Path&)>& go) const;

  /// Of an inequality.
  bool holds(const Constraint& constraint);
  int sign(const Form& form) { return holds(above(form, 0)) ? 1 : holds(at_least(form, 0)) ? 0 : -1; }
  /// From 0 to `count` - 1.
  int pick(int count);
  /// Throws a `DeadEnd` if it cannot hold.
  void assume(const Constraint& constraint);

  Form fresh() { return Form::variable(kFirstFresh + fresh_++); }
  Form fresh_between(const Form& low, const Form& high);
  /// The one value that a form can have, if there is just one.
  std::optional<Rational> constant(const Form& form);
  Interval bounds(const Form& form);
  /// Throws `Overlooked` if the form has an ignored slot.
  void heed(const Form& form) const;
  /// Records that a form's effect is only bounded, so that this way may be none of the model's.
  void relax(const Form& form);

  void note(Note note) { notes_.push_back(std::move(note)); }
  std::vector<Note>& notes() { return notes_; }
  const std::vector<Note>& notes() const { return notes_; }
  const std::vector<Premise>& premises() const { return premises_; }
  const Polyhedron& region() const { return region_; }
  const Outlook& outlook() const { return *outlook_; }
  bool is_relaxed() const { return relaxed_; }

 private:
  struct Fork {
    int taken = 0;
    int ways = 1;
  };

  /// Whether an inequality holds, if it has been asked before on this way.
  std::optional<bool> recall(const Constraint& constraint) const;
  void record(Premise::Kind kind, const Constraint& constraint);

  Outlook* outlook_;
  Polyhedron region_;
  std::vector<Premise> premises_;
  std::vector<Note> notes_;
  std::vector<Fork> forks_;  ///< Those from `next_fork_` on are yet to be come to again.
  std::size_t next_fork_ = 0;
  int fresh_ = 0;
  bool relaxed_ = false;
};

}  // namespace isqs::proof
