#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cognition/why.hpp"
#include "procedure/defects.hpp"
#include "procedure/script.hpp"
#include "procedure/trial.hpp"

namespace isqs::procedure {

/// The name by which a scenario's script is asked for.
constexpr std::string_view kScriptName = "script";

struct Request {
  /// An action's name, statements such as `close(inlet)`, or `kScriptName`.
  std::string procedure;
  std::shared_ptr<const Script> script;  ///< Stands in for the scenario's.
  std::string lead_in;                   ///< The statements that brought the plant to its start, for replays.
  std::vector<std::string> faults;       ///< As for `defects_of`.
  std::optional<double> delay;           ///< How late a late step is, and how long the plant is watched afterwards.
  std::optional<double> until;           ///< When every run ends.
  /// Any thread may call it.
  std::function<void(int done, int total)> on_progress = [](int, int) {};
};

/// A run that did harm.
struct Finding {
  Mistake mistake;
  std::optional<double> margin;  ///< The most that the step was found to be early or late without that harm.
  std::vector<Defect> defects;   ///< Each alone leads to it. The rest is about the first.
  std::vector<Harm> harms;       ///< Those that are not to be had without the mistake, gravest first.
  StepId stopped_at = kNoStep;   ///< Where the procedure had failed or stuck before the harm, if it had.
  std::optional<WhyAnswer> why;  ///< Of the first harm, if it is a hazard.
  std::string script;

  /// Whether it does more than lose points.
  bool is_grave() const { return harms.front().kind != Harm::Kind::kPenalty; }
};

struct Analysis {
  Outline outline;
  Course unchanged;                      ///< With no fault.
  std::vector<Finding> findings;         ///< What mistakes lead to.
  std::vector<Finding> weaknesses;       ///< What the unchanged procedure leads to.
  std::map<StepId, std::string> lapses;  ///< What comes of leaving a step out, harm aside: `step 4 fails: ...`.
  std::vector<bool> reached;             ///< By step: whether the unchanged procedure came to it, under any fault.
  std::vector<Defect> defects;           ///< Those under which the mistakes were made.
  std::vector<std::pair<Defect, StepId>> catches;  ///< Faults at which it stops with no harm, and where.
  double began = 0;
  double delay = 0;
  std::optional<double> until;
  int runs = 0;
  int undecided_runs = 0;
  bool complete = true;  ///< False if it was stopped.

  std::vector<const Finding*> findings_about(StepId step) const;
  /// The names of the grave harms that mistakes in a step lead to. It is critical if there are any.
  std::vector<std::string> guarded_by(StepId step) const;
  /// Why the unchanged procedure does not get to its end with no fault; empty if it does.
  std::string failure() const;
  /// Whether the unchanged procedure gets to its end with no grave harm, where there is no fault.
  bool is_sound() const;
};

/// Carries a procedure out on copies of a plant, with each single mistake and under each single fault. The inquiry's
/// role must be allowed the procedure, and lends it its body. If it is stopped, it gives what it has found.
Result<Analysis> analyse(const Simulation& start, const Request& request, const Inquiry& inquiry);

}  // namespace isqs::procedure
