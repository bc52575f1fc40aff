#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cognition/trial_run.hpp"
#include "procedure/outline.hpp"

namespace isqs::procedure {

/// Something that a procedure should not bring about.
struct Harm {
  /// The gravest first.
  enum class Kind : std::uint8_t { kHazard, kProperty, kFailure, kPenalty };

  Kind kind = Kind::kHazard;
  std::string name;     ///< Or the reason of a failed exercise or a penalty.
  std::string subject;  ///< A hazard's participants.
  double time = 0;
  StepId step = kNoStep;  ///< The one that was under way, in a marked script.
  bool afterwards = false;

  bool is_like(const Harm& other) const { return kind == other.kind && name == other.name && subject == other.subject; }
};

/// `hazard`, `property`, `failure` or `penalty`.
std::string_view kind_name(Harm::Kind kind);

/// When a step of a marked script was first carried out.
struct Passage {
  double began = 0;
  std::optional<double> ended;
  int times = 0;
};

/// What a run of a procedure came to.
struct Course {
  enum class End : std::uint8_t {
    kDone,
    kFailed,
    kStuck,      ///< It was still waiting when its time was up.
    kFinished,   ///< The exercise finished first.
    kUndecided,  ///< The world stopped, or the run took too much work.
  };

  End end = End::kDone;
  double ended = 0;
  std::string reason;  ///< Of any end but the first.
  StepId last_step = kNoStep;
  bool watched = true;      ///< False if the time after the end could not be simulated.
  std::vector<Harm> harms;  ///< The first of each.
  std::map<std::string, StepId> goals;
  std::map<StepId, Passage> passages;
  std::size_t fingerprint = 0;  ///< Of the modes, processes and changes of structure, in order.
};

/// A copy of a plant on which a procedure is carried out. A copy of a trial goes on as the trial would.
class Trial {
 public:
  Trial(const Simulation& start, const Inquiry& inquiry, Effort allowance) : run_(start, inquiry, allowance) {}

  Simulation& simulation() { return run_.simulation(); }
  const Course& course() const { return course_; }
  Effort effort() const { return run_.effort(); }

  /// Runs statements until they end, or `deadline` comes, or `halt_after` is done. True if the next could follow.
  /// With no `halt_after` they also end with the exercise.
  bool perform(std::shared_ptr<const Script> statements, double deadline, StepId halt_after = kNoStep);
  /// Lets time pass, unless the exercise has finished.
  void watch(double until);

 private:
  void take_events();
  void take_mark(const Event& event);
  void suffer(Harm::Kind kind, const Event& event, std::string name);
  bool end(Course::End how, std::string reason);

  TrialRun run_;
  Course course_;
  Sequence under_way_;
  bool performing_ = false;
};

}  // namespace isqs::procedure
