#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "verify/verify.hpp"

namespace isqs {

/// What is to be made as large or as small as it can be.
struct TuningAim {
  std::string expression;
  bool maximise = false;
  bool averaged = false;  ///< Its mean over the run counts, and not its value at the end.
};

/// One run of a tuning.
struct Attempt {
  /// Why a run is bad. But for the last two, these are the ways in which `isqs run` does not succeed.
  enum class Flaw : std::uint8_t { kScriptFailed, kWorldStopped, kExerciseFailed, kViolation, kTooLong, kNoValue };

  Settings settings;  ///< Those of the varied values.
  double value = 0;   ///< In SI.
  std::optional<Flaw> flaw;
  std::string message;  ///< More of the flaw.
  double time = 0;      ///< Of the flaw, or else of the end.
};

/// The runs that were bad in one way.
struct BadRuns {
  int count = 0;
  Attempt first;
};

struct TuneAnswer {
  struct Advance {
    int runs = 0;
    double value = 0;
  };

  Type type;                     ///< The objective's.
  std::optional<Attempt> usual;  ///< With nothing varied. It is for comparison, and no part of the search.
  std::optional<Attempt> best;   ///< None if no run was good.
  std::vector<double> values;    ///< The best's settings, in SI.
  std::vector<Advance> history;  ///< Each run that was better than all before it.
  std::vector<BadRuns> bad;
  int runs = 0;
  bool complete = true;  ///< False if it was stopped.
};

/// Which values of a scenario are to be tuned for what, and what may be spent on that.
struct Tuning {
  std::shared_ptr<const Program> program;
  SimulationOptions options;             ///< The seed is that of the search too.
  std::shared_ptr<const Script> script;  ///< Null for the scenario's own.
  std::optional<double> until;
  std::vector<std::string> properties;  ///< Names or formulas that must hold. If there are none, the scenario's.

  TuningAim aim;
  /// `NAME=LO..HI`, a name alone for its declared range, or a part for all its parameters that have one.
  std::vector<std::string> varied;
  bool refine = false;  ///< Begin close to the present values, and not all over the ranges.
  int runs = 500;
  int population = 0;  ///< The runs that are made side by side. 0 leaves it to the search.
  std::function<void(const TuneAnswer&)> on_progress;
};

/// Searches for the best settings. Unless it is stopped, the answer is the same however many threads the inquiry lends.
Result<TuneAnswer> tune(const Tuning& tuning, const Inquiry& inquiry);

}  // namespace isqs
