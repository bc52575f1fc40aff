#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace isqs {

enum class EventKind : std::uint8_t {
  kMode,
  kStart,
  kEnd,
  kLandmark,
  kAction,
  kDone,
  kFailed,
  kCancelled,
  kStructure,
  kGoal,
  kEmit,
  kJump,
  kZeno,
  kScore,
  kFinish,
  kViolation,  ///< Of a property. No `on` block hears of it, so that a monitor changes nothing.
};

constexpr EventKind kLastEventKind = EventKind::kViolation;

/// The kind as the language and the event log spell it, such as `mode`.
std::string_view kind_name(EventKind kind);

/// Counts from 1 within one simulation.
using ActionId = std::uint64_t;

struct Jump {
  std::string variable;
  double before = 0;
  double after = 0;
};

struct Event {
  double time = 0;
  EventKind kind = EventKind::kEmit;
  std::string name;
  std::string subject;
  bool hazard = false;      ///< Of a start or an end.
  ActionId action = 0;      ///< Of an action's start or end.
  std::string detail;       ///< Why an action failed, or the exercise finished.
  std::vector<Jump> jumps;  ///< Of a jump or a zeno event.
  double points = 0;        ///< Of a score.
  std::string open_detail;  ///< What those who do not see everything are told of a failure.
};

/// How an exercise finished.
struct Verdict {
  bool passed = false;
  std::string reason;
  double time = 0;
};

}  // namespace isqs
