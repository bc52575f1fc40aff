#include "procedure/trial.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "procedure/script.hpp"

namespace isqs::procedure {
namespace {

/// Without its place in the text, which is in a script that nobody has seen.
std::string gist(const Error& error) {
  const std::size_t line_end = error.message.find('\n');
  const std::string line = error.message.substr(0, line_end);
  const std::size_t place_end = line.find(": ");
  const bool is_placed = place_end != std::string::npos && line.find(':') < place_end;
  return is_placed ? line.substr(place_end + 2) : line;
}

}  // namespace

std::string_view kind_name(Harm::Kind kind) {
  constexpr std::array<std::string_view, 4> kNames = {"hazard", "property", "failure", "penalty"};
  return kNames.at(static_cast<std::size_t>(kind));
}

bool Trial::perform(std::shared_ptr<const Script> statements, double deadline, StepId halt_after) {
  Simulation& plant = simulation();
  performing_ = true;
  const ActionId script = plant.start(std::move(statements), "instructor");
  while (true) {
    take_events();
    const std::optional<ActionInfo> info = plant.action(script);
    if (plant.stopped()) return end(Course::End::kUndecided, gist(*plant.stopped()));
    if (info && info->state == ActionState::kFailed) return end(Course::End::kFailed, gist(info->error));
    if (!info || info->state != ActionState::kRunning) return end(Course::End::kDone, "") && !plant.verdict();
    const auto halt = course_.passages.find(halt_after);
    if (halt != course_.passages.end() && halt->second.ended) return end(Course::End::kDone, "");
    if (halt_after == kNoStep && plant.verdict() && run_.has_reached(plant.time()))
      return end(Course::End::kFinished, plant.verdict()->reason);
    if (run_.has_reached(deadline)) return end(Course::End::kStuck, "it waits for something that does not come");
    if (!run_.step(deadline) && run_.is_cut_short()) return end(Course::End::kUndecided, "it takes too much work");
  }
}

bool Trial::end(Course::End how, std::string reason) {
  course_.end = how;
  course_.ended = run_.time();
  course_.reason = std::move(reason);
  if (!under_way_.empty()) course_.last_step = under_way_.back();
  under_way_.clear();
  performing_ = false;
  return how == Course::End::kDone;
}

void Trial::watch(double until) {
  course_.watched = course_.end != Course::End::kUndecided;
  while (course_.watched && !run_.has_reached(simulation().verdict() ? run_.time() : until)) {
    course_.watched = run_.step(until);
    take_events();
  }
}

void Trial::take_events() {
  for (const Event& event : simulation().take_events()) {
    if (event.kind == EventKind::kStart && event.hazard) suffer(Harm::Kind::kHazard, event, event.name);
    if (event.kind == EventKind::kViolation) suffer(Harm::Kind::kProperty, event, event.name);
    if (event.kind == EventKind::kFinish && event.name != "passed") suffer(Harm::Kind::kFailure, event, event.detail);
    if (event.kind == EventKind::kScore && event.points < 0) suffer(Harm::Kind::kPenalty, event, event.name);
    if (event.kind == EventKind::kGoal) course_.goals.emplace(event.name, course_.last_step);
    if (event.kind == EventKind::kEmit) take_mark(event);
    if (event.kind == EventKind::kMode || event.kind == EventKind::kStart || event.kind == EventKind::kStructure)
      course_.fingerprint = std::hash<std::string>()(std::to_string(course_.fingerprint) + event.name + event.subject);
  }
}

void Trial::take_mark(const Event& event) {
  if (event.name.starts_with(kBeginMark)) {
    const StepId id = std::stoi(event.name.substr(kBeginMark.size()));
    ++course_.passages.try_emplace(id, Passage{.began = event.time}).first->second.times;
    under_way_.push_back(course_.last_step = id);
  } else if (event.name.starts_with(kEndMark)) {
    const StepId id = std::stoi(event.name.substr(kEndMark.size()));
    std::optional<double>& ended = course_.passages[id].ended;
    ended = ended.value_or(event.time);
    std::erase(under_way_, id);
  }
}

void Trial::suffer(Harm::Kind kind, const Event& event, std::string name) {
  Harm harm{kind,
            std::move(name),
            kind == Harm::Kind::kHazard ? event.subject : "",
            event.time,
            under_way_.empty() ? kNoStep : under_way_.back(),
            !performing_};
  if (std::ranges::none_of(course_.harms, [&](const Harm& known) { return known.is_like(harm); }))
    course_.harms.push_back(std::move(harm));
}

}  // namespace isqs::procedure
