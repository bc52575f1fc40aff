#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "cognition/how_to.hpp"
#include "cognition/objective.hpp"
#include "cognition/trial_run.hpp"

namespace isqs {

/// A hazard's start, or a failed exercise.
bool is_harm(const Event& event, bool or_penalty);

/// What a plan has to keep clear of.
struct Scruples {
  bool shuns_penalties = false;
  double reaction_time = 0;       ///< No harm may come this soon after a step, for people could not head it off.
  bool may_fail_at_goal = false;  ///< After enough mistakes, an exercise can be completed but no longer passed.
  std::set<std::pair<std::string, std::string>> unavoidable;  ///< Harms that do not count, by name and subject.
};

/// A trial of a plan, or of a piece of one. It ends at the first harm.
class Rehearsal {
 public:
  /// The world after a wait.
  struct Pause {
    Simulation simulation;
    double seconds = 0;
    bool notable = false;  ///< Something has just changed, or nothing more does.
  };

  Rehearsal(const Simulation& from, const Objective& objective, const Inquiry& inquiry, Effort allowance,
            Scruples scruples = {})
      : trial_(from, inquiry, allowance), objective_(objective), inquiry_(inquiry), scruples_(std::move(scruples)) {}

  TrialRun& trial() { return trial_; }
  /// The harm at which it ended.
  const std::optional<Event>& mishap() const { return mishap_; }
  bool has_failed_at_goal() const;
  /// That of the last action to fail.
  const std::optional<Event>& failure() const { return failure_; }

  /// Runs statements to their end. False if they fail or never end, or if there is a hazard.
  bool perform(std::shared_ptr<const Script> statements);
  bool perform(const PlanStep& step);
  /// Likewise for an action or script that is running, and has so many seconds to end in.
  bool finish(ActionId script, double longest);
  /// Lets time pass until there is a hazard, and gives the moments at which a plan might go on.
  std::vector<Pause> wait(double longest);
  /// Performs a plan from its text, and fills in its times. True if that meets the objective, and no hazard comes
  /// during it, nor soon after it unless it would have come by then anyway.
  bool proves(std::vector<PlanStep>& plan);

 private:
  bool take_events();
  bool counts(const Event& event) const;
  bool leaves_no_hazard(const Simulation& start);

  TrialRun trial_;
  const Objective& objective_;
  const Inquiry& inquiry_;
  Scruples scruples_;
  std::optional<Event> mishap_;
  std::optional<Event> failure_;
  bool eventful_ = false;
};

}  // namespace isqs
