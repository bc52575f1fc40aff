#include "cli/notices.hpp"

#include <fmt/core.h>

namespace isqs {
namespace {

constexpr int kMostToldAtOnce = 20;

std::string what_happened(const Event& event) {
  switch (event.kind) {
    case EventKind::kStart:
    case EventKind::kEnd:
      return fmt::format("{} {}({}) {}", event.hazard ? "hazard" : "process", event.name, event.subject,
                         event.kind == EventKind::kStart ? "started" : "ended");
    case EventKind::kGoal:
      return fmt::format("goal {} met", event.name);
    case EventKind::kViolation:
      return fmt::format("property {} violated", event.name);
    case EventKind::kMode:
      return fmt::format("{} is {}", event.subject.empty() ? "the scenario" : event.subject, event.name);
    case EventKind::kLandmark:
      return fmt::format("{} reached {}", event.subject, event.name);
    case EventKind::kAction:
      return fmt::format("{} began {}", event.subject, event.name);
    case EventKind::kDone:
    case EventKind::kFailed:
    case EventKind::kCancelled:
      return fmt::format("{} {}", event.name, kind_name(event.kind));
    case EventKind::kStructure:
      return fmt::format("{} {}", event.name, event.subject);
    case EventKind::kScore:
      return fmt::format("score {:+g}{}{}", event.points, event.name.empty() ? "" : ": ", event.name);
    case EventKind::kFinish:
      return fmt::format("the exercise is {}{}{}", event.name, event.detail.empty() ? "" : ": ", event.detail);
    default:
      return fmt::format("{} {}{}", kind_name(event.kind), event.name, event.subject);
  }
}

}  // namespace

std::string event_line(const Event& event) { return fmt::format("[{:.6g} s] {}\n", event.time, what_happened(event)); }

bool is_notice(const Event& event) {
  return event.hazard || event.kind == EventKind::kGoal || event.kind == EventKind::kScore ||
         event.kind == EventKind::kFinish || event.kind == EventKind::kViolation ||
         (event.kind == EventKind::kFailed && !event.name.empty());
}

bool HazardCrowd::admits(const Event& event) {
  return !event.hazard || ++counts_[{event.time, event.kind, event.name}] <= kMostToldAtOnce;
}

std::string HazardCrowd::summary() const {
  std::string lines;
  for (const auto& [key, count] : counts_) {
    if (count <= kMostToldAtOnce) continue;
    const auto& [time, kind, name] = key;
    lines += fmt::format("[{:.6g} s] hazard {} {} for {} more, {} in all; --events lists them\n", time, name,
                         kind == EventKind::kStart ? "started" : "ended", count - kMostToldAtOnce, count);
  }
  return lines;
}

}  // namespace isqs
