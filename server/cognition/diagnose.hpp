#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actions/simulation.hpp"
#include "cognition/inquiry.hpp"

namespace isqs {

struct SuspectedFault {
  std::string path;
  Reading value;      ///< The one that fits the readings best.
  std::string shown;  ///< For people: `50 %`.
};

/// Faults that together explain the readings, while no fewer of them do.
struct Explanation {
  std::vector<SuspectedFault> faults;
  double since = 0;  ///< An onset with which they fit. Others may fit too.
};

/// A reading that tells explanations apart.
struct Measurement {
  std::string path;
  std::vector<Reading> expected;   ///< One for each explanation.
  std::vector<std::string> shown;  ///< Likewise, for people.
};

/// The answer to `diagnose`.
struct DiagnoseAnswer {
  double time = 0;
  bool healthy = false;                   ///< The readings are those of a plant with no fault.
  std::vector<Explanation> explanations;  ///< Best first.
  std::optional<Measurement> measurement;
  int most_faults = 0;   ///< Every set of up to so many faults was tried.
  bool complete = true;  ///< False if the search was stopped or ran out of its budget.
};

/// `readings` is the text between the braces, such as `gauge.reading = 2 bar; lamp.lit = false`. With none, it takes
/// what every sensor in sight reads now.
Result<DiagnoseAnswer> diagnose(const Simulation& simulation, std::string_view readings, const Inquiry& inquiry);

/// Lines of text, each ended by a line feed.
std::string in_english(const DiagnoseAnswer& answer);

}  // namespace isqs
