#include "cognition/happening.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "actions/simulation.hpp"

namespace isqs {
namespace {

using Labels = std::map<std::string, std::string>;

std::string part_name(const std::string& path, const Labels& labels) {
  if (path.empty()) return "the scenario";
  const auto label = labels.find(path);
  return label == labels.end() ? path : fmt::format("{} ({})", path, label->second);
}

/// The first sentence of a hazard's doc comment, in brackets.
std::string meaning_of(const std::string& hazard, const Program& program) {
  for (const Definition& definition : program.definitions) {
    if (!definition.hazard || definition.name != hazard || definition.doc.empty()) continue;
    std::string sentence = definition.doc + " ";
    std::ranges::replace(sentence, '\n', ' ');
    return fmt::format(" ({})", sentence.substr(0, std::min(sentence.find(". "), sentence.size() - 1)));
  }
  return {};
}

std::string process_clause(const Event& event, const Program& program) {
  const bool starts = event.kind == EventKind::kStart;
  return fmt::format("{} {} {}{}{}{}", event.hazard ? "hazard" : "process", event.name, starts ? "starts" : "ends",
                     event.subject.empty() ? "" : " at ", event.subject,
                     starts && event.hazard ? meaning_of(event.name, program) : "");
}

std::string clause_of(const Event& event, const Program& program, const Labels& labels) {
  switch (event.kind) {
    case EventKind::kMode:
      return fmt::format("{} becomes {}", part_name(event.subject, labels), event.name);
    case EventKind::kStart:
    case EventKind::kEnd:
      return process_clause(event, program);
    case EventKind::kLandmark:
      return fmt::format("{} reaches {}", event.subject, event.name);
    case EventKind::kAction:
      return fmt::format("action {} begins", event.name);
    case EventKind::kDone:
      return fmt::format("action {} is done", event.name);
    case EventKind::kFailed:
      return fmt::format("action {} fails", event.name);
    case EventKind::kCancelled:
      return fmt::format("action {} is cancelled", event.name);
    case EventKind::kStructure:
      return fmt::format("`{} {}` is carried out", event.name, event.subject);
    case EventKind::kGoal:
      return fmt::format("goal {} is met", event.name);
    case EventKind::kEmit:
      return fmt::format("{} is emitted", event.name);
    case EventKind::kJump:
      return fmt::format("there is a jump in {}", event.subject);
    case EventKind::kZeno:
      return fmt::format("ever faster events bring {} to rest", event.subject);
    case EventKind::kScore:
      return fmt::format("the score changes: {}", event.name);
    case EventKind::kFinish:
      return fmt::format("the exercise ends as {}", event.name);
    case EventKind::kViolation:
      return fmt::format("property {} is violated", event.name);
  }
  return {};
}

}  // namespace

std::vector<Happening> happenings_of(std::vector<Event> events, const Simulation& simulation) {
  Labels labels;
  if (std::ranges::count(events, EventKind::kMode, &Event::kind) > 0) {
    for (const PartInfo& part : simulation.parts()) {
      if (!part.label.empty() && !part.path.ends_with(part.label)) labels[part.path] = part.label;
    }
  }
  std::vector<Happening> happenings;
  happenings.reserve(events.size());
  for (Event& event : events) {
    std::string text = clause_of(event, *simulation.program(), labels);
    happenings.push_back({std::move(event), std::move(text)});
  }
  return happenings;
}

}  // namespace isqs
