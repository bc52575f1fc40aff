#include "debrief/timeline.hpp"

#include <fmt/core.h>

#include <limits>

#include "cognition/trimmed.hpp"

namespace isqs::debrief {
namespace {

using Kind = Entry::Kind;

constexpr std::size_t kMostEntries = 2000;
constexpr std::size_t kMostOfPlant = 300;
/// Seconds between settings of one input that still make one movement.
constexpr double kDragPause = 1;

std::string with_reason(std::string text, const std::string& reason) {
  return reason.empty() ? std::move(text) : fmt::format("{}: {}", text, reason);
}

std::optional<Entry> entry_of(const Event& event) {
  const auto entry = [&](Kind kind, std::string text, std::string who = {}) {
    return Entry{event.time, kind, std::move(who), std::move(text)};
  };
  switch (event.kind) {
    case EventKind::kStart:
    case EventKind::kEnd:
      return entry(
          event.hazard && event.kind == EventKind::kStart ? Kind::kHazard : Kind::kPlant,
          fmt::format("{}({}) {}", event.name, event.subject, event.kind == EventKind::kStart ? "began" : "ended"));
    case EventKind::kMode:
      if (event.time == 0) return std::nullopt;
      return entry(Kind::kPlant,
                   fmt::format("{} became {}", event.subject.empty() ? "the plant" : event.subject, event.name));
    case EventKind::kEmit:
      return entry(Kind::kPlant, event.name);
    case EventKind::kAction:
      return entry(Kind::kDeed, event.name, event.subject);
    case EventKind::kStructure:
      return entry(Kind::kDeed, fmt::format("{} {}", event.name, event.subject));
    case EventKind::kFailed:
      return entry(Kind::kFailure,
                   with_reason((event.name.empty() ? "a statement" : event.name) + " failed", event.detail),
                   event.subject);
    case EventKind::kViolation:
      return entry(Kind::kFailure, fmt::format("the property {} was violated", event.name));
    case EventKind::kGoal:
      return entry(Kind::kGoal, event.name);
    case EventKind::kScore:
      return entry(Kind::kScore, with_reason(fmt::format("{:+g}", event.points), event.name));
    case EventKind::kFinish:
      return entry(Kind::kVerdict, with_reason(event.name, event.detail));
    default:
      return std::nullopt;
  }
}

/// Without the `as ann { ... }` that the journal puts round what a participant with a body sends.
std::string_view as_typed(const JournalEntry& deed) {
  const std::string_view text = trimmed(deed.text);
  const std::size_t open = text.find('{');
  if (!text.starts_with("as ") || open == std::string_view::npos || !text.ends_with('}')) return text;
  const std::string_view inner = text.substr(open + 1, text.size() - open - 2);
  return inner.find('}') < inner.find('{') ? text : trimmed(inner);
}

/// With the body, if it had one.
std::string doer_of(const JournalEntry& deed) {
  const std::string_view text = trimmed(deed.text);
  const std::string_view body = as_typed(deed) == text ? "none" : trimmed(text.substr(2, text.find('{') - 2));
  return body == "none" || body == deed.runner ? deed.runner : fmt::format("{} as {}", deed.runner, body);
}

std::string text_of(const JournalEntry& deed) {
  if (deed.kind == JournalEntry::Kind::kDemonstration) return "the demonstration";
  if (deed.kind == JournalEntry::Kind::kCancel) return fmt::format("cancel action {}", deed.action);
  return std::string(as_typed(deed));
}

/// What a lone assignment sets; otherwise empty.
std::string_view target_of(const JournalEntry& deed) {
  const std::string_view text = as_typed(deed);
  const std::size_t sign = text.find(":=");
  const bool alone = sign != std::string_view::npos && text.find_first_of(";\n{") == std::string_view::npos;
  return alone ? text.substr(0, sign) : std::string_view();
}

bool goes_on_from(const JournalEntry& deed, const JournalEntry& earlier) {
  return deed.runner == earlier.runner && deed.time - earlier.time <= kDragPause && !target_of(deed).empty() &&
         target_of(deed) == target_of(earlier);
}

}  // namespace

void Timeline::add(const Event& event) {
  tell_deeds(event.time);
  std::optional<Entry> entry = entry_of(event);
  if (!entry) return;
  const bool already_told = entry->kind == Kind::kDeed && last_deed_ != nullptr && last_deed_->time == event.time &&
                            last_deed_->kind == JournalEntry::Kind::kStatements;
  if (!already_told) keep(std::move(*entry));
}

std::vector<Entry> Timeline::finish() {
  tell_deeds(std::numeric_limits<double>::infinity());
  return std::move(entries_);
}

void Timeline::tell_deeds(double until) {
  for (; !journal_.empty() && journal_.front().time <= until; journal_ = journal_.subspan(1)) {
    const JournalEntry& deed = journal_.front();
    if (last_deed_ != nullptr && last_deed_at_ + 1 == entries_.size() && goes_on_from(deed, *last_deed_)) {
      entries_.pop_back();
    }
    last_deed_ = &deed;
    last_deed_at_ = entries_.size();
    keep({deed.time, Kind::kDeed, doer_of(deed), text_of(deed)});
  }
}

void Timeline::keep(Entry entry) {
  const bool room = entry.kind == Kind::kPlant ? ++of_plant_ <= kMostOfPlant : entries_.size() < kMostEntries;
  if (room || entry.kind == Kind::kVerdict) {
    entries_.push_back(std::move(entry));
  } else {
    ++left_out_;
  }
}

}  // namespace isqs::debrief
