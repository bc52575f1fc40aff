#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actions/simulation.hpp"
#include "cognition/happening.hpp"
#include "cognition/inquiry.hpp"

namespace isqs {

/// A variable that passes zero, leaves a landmark, turns, or comes to rest.
struct QualitativeChange {
  std::string path;
  QualitativeValue before;
  QualitativeValue after;
  std::string text;  ///< As a clause, without its time: `tank.level stops rising`.
};

/// The answer to `next`. With no events, changes or `stopped`, nothing changes before `reached`.
struct NextAnswer {
  double time = 0;
  double reached = 0;    ///< The time of the change; or else how far the search looked, which may be infinite.
  bool complete = true;  ///< False if the search was stopped or ran out of its budget.
  std::vector<Happening> events;
  std::vector<QualitativeChange> changes;
  std::optional<Error> stopped;  ///< The world stops at `reached`.
};

/// The next qualitative change if nobody does anything new.
Result<NextAnswer> next_change(const Simulation& simulation, const Inquiry& inquiry);

/// Lines of text, each ended by a line feed.
std::string in_english(const NextAnswer& answer);

}  // namespace isqs
