#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cognition/how_to.hpp"
#include "cognition/objective.hpp"
#include "cognition/trial_run.hpp"

namespace isqs {

/// A trial of a plan, or of a piece of one. It ends at the first hazard.
class Rehearsal {
 public:
  /// The world after a wait.
  struct Pause {
    Simulation simulation;
    double seconds = 0;
    bool notable = false;  ///< Something has just changed, or nothing more does.
  };

  Rehearsal(const Simulation& from, const Objective& objective, const Inquiry& inquiry, Effort allowance)
      : trial_(from, inquiry, allowance), objective_(objective), inquiry_(inquiry) {}

  TrialRun& trial() { return trial_; }

  /// Runs statements to their end. False if they fail or never end, or if there is a hazard.
  bool perform(std::shared_ptr<const Script> statements);
  /// Lets time pass until there is a hazard, and gives the moments at which a plan might go on.
  std::vector<Pause> wait();
  /// Performs a plan from its text, and fills in its times. True if that meets the objective, and no hazard comes
  /// during it, nor soon after it unless it would have come by then anyway.
  bool proves(std::vector<PlanStep>& plan);

 private:
  bool take_events();
  bool finish(ActionId script);
  bool leaves_no_hazard(const Simulation& start);

  TrialRun trial_;
  const Objective& objective_;
  const Inquiry& inquiry_;
  bool eventful_ = false;
};

}  // namespace isqs
