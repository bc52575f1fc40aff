#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace isqs {

struct Expression;
struct Program;
struct Script;

/// A property, and all the executions of which it is claimed.
struct Conjecture {
  /// A parameter, input, fault or start value that may be anywhere from `low` to `high`, in SI.
  struct Range {
    std::string name;
    double low = 0;
    double high = 0;
  };

  std::shared_ptr<const Program> program;
  const Expression* formula = nullptr;  ///< In the scenario's frame.
  std::vector<std::pair<std::string, std::string>> settings;
  std::vector<Range> ranges;
  std::shared_ptr<const Script> script;  ///< Null for the scenario's own.
  double until = std::numeric_limits<double>::infinity();
  /// Whether a simulation with these further settings violates it. If it is given, no other refutation counts.
  std::function<bool(const std::vector<std::pair<std::string, std::string>>&)> replays;
};

struct ProofLimits {
  double seconds = 30;
  std::size_t megabytes = 2048;
  std::function<bool()> should_stop;  ///< Asked many times a second.
};

struct Finding {
  enum class Kind : std::uint8_t {
    kProved,     ///< For every execution, up to the conjecture's `until`. A plain solver has checked the invariant.
    kRefuted,    ///< With `settings`, at `time`.
    kUndecided,  ///< The limits were reached, or Z3 failed. No execution violates it before `time`.
    kRefused,    ///< The model or the formula is not of a kind that can be proved.
  };

  Kind kind = Kind::kRefused;
  std::string reason;  ///< Why it is refused or undecided, as a clause.
  double time = 0;
  /// To be added to the conjecture's: a value for each of its ranges, and the turns of each open choice.
  std::vector<std::pair<std::string, std::string>> settings;
};

/// Decides a conjecture about a linear hybrid automaton. Z3 runs in processes of its own, so any thread may call this.
Finding prove(const Conjecture& conjecture, const ProofLimits& limits);

}  // namespace isqs
