#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "actions/simulation.hpp"
#include "cognition/inquiry.hpp"

namespace isqs {

struct PlanStep {
  std::string statement;  ///< `close(inlet)`, `disconnect pipe`, `wait 20 s`.
  bool wait = false;      ///< It only lets time pass, and is not counted as a step.
  double started = 0;     ///< In the run that checked the plan.
  double ended = 0;
  std::string body;  ///< Whose step it is, if it is for another of the role's bodies.
};

/// The answer to `how to`.
struct HowToAnswer {
  enum class Verdict : std::uint8_t {
    kFound,        ///< `steps` meet the goal. There are none if it is met already.
    kNoWay,        ///< Every state within the search's reach was tried.
    kOutOfBudget,  ///< There may be a way.
    kStopped,      ///< Likewise: the question was cancelled, or its deadline passed.
  };

  double time = 0;
  std::string goal;
  Verdict verdict = Verdict::kFound;
  std::vector<PlanStep> steps;
  double safe_until = 0;  ///< How long the world was watched for hazards, if nothing more is done.
  int tried = 0;          ///< Steps that were simulated.
};

/// `goal` is the name of one of the scenario's goals, or a condition.
Result<HowToAnswer> how_to(const Simulation& simulation, std::string_view goal, const Inquiry& inquiry);

/// The script alone, a statement to a line; or a comment that says why there is none.
std::string in_english(const HowToAnswer& answer);

}  // namespace isqs
