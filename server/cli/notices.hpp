#pragma once

#include <map>
#include <string>
#include <tuple>

#include "world/event.hpp"

namespace isqs {

/// An event as one line for people, such as `[20 s] hazard Leak(pipe.b) started`. It does not say why an action failed.
std::string event_line(const Event& event);

/// Whether people are told of it without asking: a hazard, a goal, a score, the finish or a failed action.
bool is_notice(const Event& event);

/// Sums up a hazard that starts or ends for many subjects at once, as when a district loses its water.
class HazardCrowd {
 public:
  /// Counts the event. False if so many like it have been told at this instant that it is left to the summary.
  bool admits(const Event& event);
  /// A line for each kind of event that was left out.
  std::string summary() const;

 private:
  std::map<std::tuple<double, EventKind, std::string>, int> counts_;
};

}  // namespace isqs
