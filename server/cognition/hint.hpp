#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actions/simulation.hpp"
#include "cognition/inquiry.hpp"
#include "cognition/why.hpp"

namespace isqs {

/// A hazard that has arisen, as it last did.
struct ExplainedHazard {
  ProcessInfo process;
  bool active = false;
  Cause cause;
};

/// The answer to `hint`.
struct HintAnswer {
  double time = 0;
  std::optional<GoalInfo> goal;          ///< None if all that the asker sees are met.
  std::string statement;                 ///< The next safe step; empty if there is none.
  std::string advice;                    ///< That step in English with its reason, or else why there is none.
  std::string body;                      ///< Whose step it is, if it is for another body than the asker's.
  std::vector<ExplainedHazard> hazards;  ///< The latest, oldest first.
};

/// An instructor is told what the scenario's first role that asks for hints would be.
Result<HintAnswer> hint(const Simulation& simulation, const Inquiry& inquiry);

/// Lines of text, each ended by a line feed. The statement, if there is one, is the last.
std::string in_english(const HintAnswer& answer);

}  // namespace isqs
