#pragma once

#include <memory>
#include <optional>

#include "tune/tune.hpp"
#include "verify/runner.hpp"

namespace isqs::tuning {

/// Makes a run, and says how good it was. Any thread may use it.
struct Assessor {
  struct Assessment {
    Attempt attempt;
    Effort effort = 0;
  };

  /// None if the inquiry was stopped before the run had ended.
  std::optional<Assessment> assess(Settings settings) const;
  /// Any good run is better than a bad one, and of two bad ones the better is that which lasted longer.
  bool is_better(const Attempt& one, const Attempt& other) const;

  verifying::Runner runner;
  TuningAim aim;
  std::shared_ptr<const Script> objective;
};

/// Checks that the aim's expression is one number. It may name the parts that the script adds.
Result<std::shared_ptr<const Script>> read_objective(const Simulation& start, const Tuning& tuning);

}  // namespace isqs::tuning
