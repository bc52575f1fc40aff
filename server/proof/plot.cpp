#include "proof/plot.hpp"

#include "language/property.hpp"
#include "proof/path.hpp"

namespace isqs::proof {
namespace {

constexpr std::size_t kMostPlots = 32;

/// What holds at some time, and what comes about from then on.
struct Story {
  std::vector<Literal> now;
  Plot later;
};

std::vector<Story> stories(const Expression& formula, bool holds);

std::vector<Story> both(const std::vector<Story>& left, const std::vector<Story>& right, Location location) {
  std::vector<Story> all;
  for (const Story& first : left) {
    for (const Story& second : right) {
      if (!first.later.empty() && !second.later.empty()) refuse(location, "needs two windows to be followed at once");
      Story& story = all.emplace_back(Story{first.now, first.later.empty() ? second.later : first.later});
      story.now.insert(story.now.end(), second.now.begin(), second.now.end());
    }
  }
  return all;
}

Stage in_window(const Expression& temporal) {
  if (!has_window(temporal)) return {};
  return {.from = temporal.operands[temporal.operands.size() - 2].get(), .to = temporal.operands.back().get()};
}

Story throughout(const Expression& temporal, const Expression& condition, bool holds) {
  if (!has_window(temporal)) refuse(temporal.location, "has no window to end it");
  if (has_temporal(condition)) refuse(temporal.location, "needs two windows to be followed at once");
  const Stage window = in_window(temporal);
  const std::vector<Literal> literals{{&condition, holds}};
  return {.later = {{literals, false, window.to, window.to, literals, window.from}}};
}

// The right side fails all through the window, or the left one gives out first.
std::vector<Story> broken_until(const Expression& until) {
  const Literal left{until.operands[0].get(), false};
  const Literal right{until.operands[1].get(), false};
  const Story in_vain = throughout(until, *right.condition, false);
  Stage early = in_window(until);
  if (has_temporal(*left.condition) || early.from->kind != Expression::Kind::kNumber || early.from->number != 0) {
    refuse(until.location, "is an `until` that is nested, or whose window opens late");
  }
  early.conditions = {left, right};
  early.meanwhile = {right};
  return {in_vain, {.later = {early}}};
}

std::vector<Story> stories(const Expression& formula, bool holds) {
  if (!has_temporal(formula)) return {{.now = {{&formula, holds}}}};
  const Expression& first = *formula.operands[0];
  if (formula.op == Operator::kNot) return stories(first, !holds);
  if (formula.op == Operator::kUntil) {
    if (holds) refuse(formula.location, "is an `until` that is negated");
    return broken_until(formula);
  }
  if (!is_temporal(formula)) {
    std::vector<Story> left = stories(first, holds != (formula.op == Operator::kImplies));
    const std::vector<Story> right = stories(*formula.operands[1], holds);
    if (left.size() * right.size() > kMostPlots) refuse(formula.location, "has too many cases");
    if ((formula.op == Operator::kAnd) == holds) return both(left, right, formula.location);
    left.insert(left.end(), right.begin(), right.end());
    return left;
  }
  if ((formula.op == Operator::kAlways) == holds) return {throughout(formula, first, holds)};
  std::vector<Story> all = stories(first, holds);
  for (Story& story : all) {
    story.later.insert(story.later.begin(), in_window(formula))->conditions = std::exchange(story.now, {});
  }
  return all;
}

}  // namespace

std::vector<Plot> plots_against(const Expression& formula) {
  std::vector<Plot> plots;
  for (Story& story : stories(formula, false)) {
    if (!story.now.empty()) story.later.insert(story.later.begin(), {.conditions = story.now, .at_once = true});
    plots.push_back(std::move(story.later));
  }
  return plots;
}

}  // namespace isqs::proof
