#include "procedure/mistakes.hpp"

#include <algorithm>
#include <cmath>

namespace isqs::procedure {
namespace {

using Kind = Mistake::Kind;

void add_neighbours(const Outline& outline, const Sequence& steps, std::vector<Mistake>& mistakes) {
  StepId previous = kNoStep;
  StepId last_work = kNoStep;
  for (const StepId id : steps) {
    const Step& step = outline.steps[id];
    if (step.kind == Step::Kind::kAside) continue;
    const bool is_work = step.kind != Step::Kind::kWait && !step.number.empty();
    // To swap a step with a wait is to take it early.
    if (is_work && previous != kNoStep) mistakes.push_back({.kind = Kind::kEarly, .steps = {id}, .previous = previous});
    if (is_work && last_work != kNoStep && statement_of(outline.steps[last_work]) != statement_of(step))
      mistakes.push_back({.kind = Kind::kSwapped, .steps = {last_work, id}});
    previous = step.number.empty() ? kNoStep : id;
    if (step.kind != Step::Kind::kWait) last_work = previous;
  }
}

}  // namespace

std::vector<Mistake> mistakes_in(const Outline& outline, double delay) {
  std::vector<Mistake> mistakes;
  for (const StepId id : outline.numbered) {
    mistakes.push_back({.kind = Kind::kLeftOut, .steps = {id}});
    if (outline.steps[id].kind == Step::Kind::kDeed)
      mistakes.push_back({.kind = Kind::kLate, .steps = {id}, .pause = delay});
  }
  add_neighbours(outline, outline.top, mistakes);
  for (const Step& step : outline.steps) {
    for (const Step::Branch& branch : step.branches) add_neighbours(outline, branch.steps, mistakes);
  }
  for (Sequence stretch : outline.stretches) {
    std::erase_if(stretch, [&](StepId id) { return outline.steps[id].number.empty(); });
    if (stretch.size() > 1) mistakes.push_back({.kind = Kind::kLeftOut, .steps = std::move(stretch)});
  }
  return mistakes;
}

bool bears_on(const Mistake& mistake, const Course& unchanged) {
  if (mistake.kind == Kind::kEarly) return amount_of(mistake, unchanged) > 0;
  return std::ranges::any_of(mistake.steps, [&](StepId id) { return unchanged.passages.contains(id); });
}

double amount_of(const Mistake& mistake, const Course& unchanged) {
  if (mistake.kind != Kind::kEarly) return mistake.pause;
  const auto before = unchanged.passages.find(mistake.previous);
  if (before == unchanged.passages.end()) return 0;
  return before->second.ended.value_or(unchanged.ended) - before->second.began - mistake.pause;
}

Mistake lessened(Mistake mistake, double seconds) {
  mistake.pause = mistake.kind == Kind::kLate ? seconds : mistake.pause + mistake.seconds - seconds;
  mistake.seconds = seconds;
  return mistake;
}

std::vector<double> round_times_below(double seconds) {
  constexpr double kFinest = 1e-3;
  std::vector<double> times;
  for (int decade = -9; decade <= 1; ++decade) {
    for (const double digits : {1.0, 1.5, 2.0, 3.0, 5.0}) times.push_back(digits * std::pow(10.0, decade));
  }
  for (const double unit : {60.0, 3600.0}) {
    for (const double count : {1, 2, 3, 5, 7, 10, 15, 20, 30}) times.push_back(count * unit);
  }
  std::erase_if(times, [&](double time) { return time < kFinest * seconds || time > (1 - kFinest) * seconds; });
  return times;
}

}  // namespace isqs::procedure
