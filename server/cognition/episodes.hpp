#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actions/simulation.hpp"
#include "cognition/inquiry.hpp"

namespace isqs {

/// A stretch of time in which one thing stayed qualitatively the same.
struct Episode {
  enum class Kind : std::uint8_t { kVariable, kMode, kRemoved, kProcess, kFact };

  Kind kind = Kind::kVariable;
  std::string subject;      ///< A path, a process with its participants, or a fact.
  std::string description;  ///< `between empty and full, falling`; a value; a mode; `removed`, `active` or `holds`.
  std::optional<QualitativeValue> qualitative;  ///< Of a scalar number.
  double from = 0;
  std::optional<double> until;  ///< Empty if it lasts.
};

/// The answer to `state ... since`.
struct EpisodesAnswer {
  double since = 0;
  double reached = 0;
  bool complete = true;           ///< False if it ends before the present: it was stopped, or had grown too long.
  std::vector<Episode> episodes;  ///< Those of one subject together, in the order of their starts.
};

/// The history of all that `state SUBJECT` tells, found by running the world again.
Result<EpisodesAnswer> episodes_of(const Simulation& simulation, std::string_view subject, double since,
                                   const Inquiry& inquiry);

/// Lines of text, each ended by a line feed.
std::string in_english(const EpisodesAnswer& answer);

}  // namespace isqs
