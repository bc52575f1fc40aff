#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cognition/why.hpp"
#include "store/past.hpp"

namespace isqs::debrief {

struct Points {
  double time = 0;
  double points = 0;
  std::string reason;
};

struct Goal {
  std::string name;
  std::string doc;
  std::optional<double> met;
};

/// One spell of a hazard.
struct Incident {
  std::string name;
  std::string participants;
  std::string doc;
  double start = 0;
  std::optional<double> end;
  std::optional<Cause> cause;  ///< Only for the first few, and if the role may ask why.
  std::string picture;         ///< SVG: the plant as the hazard began. Only for the first few.
};

/// A line of the timeline.
struct Entry {
  enum class Kind : std::uint8_t { kDeed, kFailure, kHazard, kGoal, kScore, kVerdict, kPlant };

  double time = 0;
  Kind kind = Kind::kPlant;
  std::string who;
  std::string text;
};

struct Curve {
  std::string variable;
  std::string unit;
  std::vector<std::pair<double, double>> points;  ///< Time, and the value in that unit, or NaN for none.
};

/// What happened in a session, as one role may know it. All its text may be users' own, but for the pictures.
struct Account {
  StoredSession session;
  std::string title;
  std::string brief;
  std::string role;
  std::vector<Attendee> attendees;
  std::vector<std::string> learners;  ///< Those whose exercise it was.

  std::optional<Verdict> verdict;
  double score = 0;
  std::vector<Points> points;
  std::vector<Goal> goals;
  std::vector<Incident> incidents;
  std::size_t incidents_left_out = 0;
  std::vector<Entry> timeline;
  std::size_t entries_left_out = 0;
  std::vector<Curve> curves;
  std::string picture;  ///< SVG: the plant at the end.

  /// The simulated time and the date of each thing that the session was told.
  std::vector<std::pair<double, std::string>> dates;
};

/// It runs the session again, to ask why of each hazard. A null `role` is the instructor.
Result<Account> account_of(
    const Store& store, Past& past, const Role* role, const std::function<bool()>& should_stop = [] { return false; });

}  // namespace isqs::debrief
