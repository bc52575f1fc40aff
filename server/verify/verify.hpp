#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cognition/why.hpp"
#include "monitor/status.hpp"

namespace isqs {

using Settings = std::vector<std::pair<std::string, std::string>>;

/// Which properties are claimed, of which runs of a scenario from its start, and what may be spent on them.
struct Verification {
  std::shared_ptr<const Program> program;
  SimulationOptions options;
  std::shared_ptr<const Script> script;  ///< Null for the scenario's own.
  std::optional<double> until;
  std::vector<std::string> properties;  ///< Names, or formulas. If there are none, all that the role sees.

  std::vector<std::string> varied;  ///< `NAME=LO..HI`, or a name alone for its declared range.
  double timing = 0;                ///< The share by which each wait of the script may be shorter or longer.
  std::vector<std::string> faults;  ///< Each `all`, a fault, a part, or `FAULT=VALUE`.
  int most_faults = 1;              ///< In one run.

  int runs = 0;               ///< 0 for a thousand, or fewer if they are long.
  double proof_seconds = 30;  ///< For all the properties. With 0, no proof is tried.
  std::size_t megabytes = 2048;
  std::function<void(const std::string&)> on_progress;
};

/// A run that violates a property, with all that does not matter taken out.
struct Counterexample {
  Settings given;  ///< Those that all runs had.
  Settings found;  ///< Those that make this one differ.
  std::uint64_t seed = 0;
  double tolerance = 0;
  std::string script;       ///< Statements, each line ended.
  bool own_script = false;  ///< It is not just the beginning of the script that all runs had.
  double until = 0;         ///< A little after the violation.
  std::vector<WhyAnswer> why;
};

struct PropertyReport {
  enum class Result : std::uint8_t {
    kProved,
    kViolated,
    kHeld,       ///< In each run that was made, which says nothing of the others.
    kUndecided,  ///< No run was made.
  };

  Result result = Result::kUndecided;
  PropertyStatus status;   ///< In the counterexample, or in the run with the least margin.
  std::string closest;     ///< What made that run differ, for people.
  int open_runs = 0;       ///< At whose end it was still waiting for something.
  std::string no_proof;    ///< Why there is none, as a clause.
  double safe_before = 0;  ///< The prover has shown that no run violates it before this time.
  std::optional<Counterexample> counterexample;
};

/// Runs that did not reach their end, for one kind of reason.
struct Mishap {
  enum class Kind : std::uint8_t { kScriptFailed, kWorldStopped, kTooLong };

  Kind kind = Kind::kScriptFailed;
  int runs = 0;
  int sound_runs = 0;   ///< Those of them that were given no fault.
  std::string example;  ///< What made the first of them differ.
  double time = 0;
  std::string message;
};

struct VerifyAnswer {
  std::vector<PropertyReport> reports;
  std::optional<double> until;
  int runs = 0;
  std::vector<Mishap> mishaps;
  bool needs_end = false;  ///< There was to be a search, but neither a script nor an end time.
  bool complete = true;    ///< False if it was stopped.
};

/// Tries to prove each property, and searches for a violation of those that it cannot. Unless it is stopped, or the
/// prover's time runs out, the answer is the same however many threads the inquiry lends.
Result<VerifyAnswer> verify(const Verification& verification, const Inquiry& inquiry);

/// The scenario's properties of these names, and new ones for those that are formulas.
Result<std::vector<std::shared_ptr<const Property>>> find_properties(const Simulation& simulation,
                                                                     const std::vector<std::string>& wanted,
                                                                     const Role* role);

}  // namespace isqs
