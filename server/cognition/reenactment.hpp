#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cognition/suspect.hpp"
#include "cognition/trial_run.hpp"

namespace isqs {

struct Supposition {
  const Suspect* suspect = nullptr;
  double value = 0;
};

/// A session as it would have gone, with all that was done in it, but with other faults than it had.
class Reenactment {
 public:
  /// Runs it with no faults. That fails if it is too long for the allowance, with `kCancelled`.
  static Result<Reenactment> of(const Simulation& session, const Inquiry& inquiry, Effort allowance, Effort& spent);

  /// Times from the start to now, closer together of late.
  const Marks& onsets() const { return onsets_; }
  /// The sound plant at each of them. It may have stopped before.
  std::vector<const Simulation*> sound() const;

  /// The plant now, had the faults come at `onset`; with none, had it been built with them. There is none if it cannot
  /// have them or would have stopped, or once `spent` passes the allowance.
  std::optional<Simulation> with(std::span<const Supposition> faults, std::optional<double> onset, Effort allowance,
                                 Effort& spent) const;

 private:
  struct Snapshot {
    Simulation simulation;
    std::size_t obeyed = 0;
  };

  Reenactment(const Simulation& session, const Inquiry& inquiry) : session_(&session), inquiry_(&inquiry) {}
  void play(TrialRun& trial, std::size_t& obeyed, double until) const;
  std::optional<Snapshot> built_with(std::span<const Supposition> faults) const;

  const Simulation* session_;
  const Inquiry* inquiry_;
  Marks onsets_{.continuous = true};
  std::vector<Snapshot> snapshots_;
};

}  // namespace isqs
