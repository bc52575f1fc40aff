#include "monitor/judge.hpp"

#include <algorithm>

namespace isqs::monitoring {
namespace {

using Kind = Formula::Node::Kind;

constexpr std::size_t kLeastRoom = 48;
constexpr std::size_t kMostKnots = 16384;
// A frontier must not fall on a knot, where rounding would decide which side that belongs to.
constexpr double kOddShare = 0.9871234567;

double favouring(bool positive, bool helps) { return positive == helps ? kTrue : kFalse; }

void hold_after(Signal& signal, double time, double value, bool from_that_time) {
  cut_after(signal, time);
  Knot& last = signal.back();
  last.after = value;
  if (from_that_time) last = {time, last.before, value, value};
}

}  // namespace

Judge::Judge(std::shared_ptr<const Formula> formula, double start, bool measures)
    : formula_(std::move(formula)),
      start_(start),
      measures_(measures),
      signals_(formula_->atoms.size()),
      frontier_(start),
      room_(kLeastRoom) {}

std::size_t Judge::knots() const {
  std::size_t count = 0;
  for (const Signal& signal : signals_) count += signal.size();
  return count;
}

double Judge::value(const Outlook& outlook) const {
  std::vector<Signal> atoms = signals_;
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    const double hoped = favouring(formula_->atoms[i].positive, outlook.future == Outlook::Future::kBest);
    const bool dreads = outlook.worst_until > outlook.now;
    hold_after(atoms[i], outlook.now, dreads ? -hoped : hoped, !outlook.with_now);
    if (dreads) hold_after(atoms[i], outlook.worst_until, hoped, false);
  }
  return evaluate(atoms, [&](const Formula::Node& /*node*/, Signal& operand) {
    if (outlook.future == Outlook::Future::kNone) hold_after(operand, outlook.now, kFalse, false);
  });
}

void Judge::forget(double now) {
  if (knots() < room_) return;
  const double frontier = frontier_ + kOddShare * (now - formula_->reach - frontier_);
  if (frontier > frontier_) {
    std::vector<double> table(std::size_t{1} << formula_->carried.size());
    for (std::size_t helping = 0; helping < table.size(); ++helping) {
      table[helping] = evaluate(signals_, [&](const Formula::Node& node, Signal& operand) {
        if (node.kind != Kind::kCarried) return;
        hold_after(operand, frontier + node.offset, favouring(node.positive, (helping >> node.index & 1U) != 0), true);
      });
    }
    table_ = std::move(table);
    frontier_ = frontier;
    for (Signal& signal : signals_) cut_before(signal, frontier);
  }
  for (Signal& signal : signals_) {
    if (measures_ && signal.size() > kMostKnots) coarsen(signal);
  }
  room_ = std::max(kLeastRoom, 2 * knots());
}

double Judge::evaluate(const std::vector<Signal>& atoms, const Trim& trim) const {
  std::vector<Signal> values;
  values.reserve(formula_->nodes.size());
  std::vector<double> carried(formula_->carried.size());
  const auto take = [&](int index) { return index < 0 ? Signal{plain_knot(start_, kTrue)} : std::move(values[index]); };
  for (const Formula::Node& node : formula_->nodes) {
    if (node.kind == Kind::kAtom) {
      values.push_back(atoms[node.index]);
    } else if (node.kind == Kind::kNot) {
      values.push_back(negated(take(node.right)));
    } else if (node.kind == Kind::kAnd || node.kind == Kind::kOr) {
      values.push_back((node.kind == Kind::kAnd ? lower : upper)(take(node.left), take(node.right), formula_->reach));
    } else {
      values.push_back(temporal(node, take(node.left), take(node.right), trim));
    }
    if (node.kind != Kind::kCarried) continue;
    carried[node.index] = (node.positive ? 1 : -1) * sample(values.back(), frontier_ + node.offset).at;
  }
  return table_.empty() ? sample(values.back(), start_).at : recall(carried);
}

Signal Judge::temporal(const Formula::Node& node, Signal kept, Signal goal, const Trim& trim) const {
  const double reach = formula_->reach;
  if (node.kind == Kind::kCarried && node.windowed) {
    Signal window{{start_ + node.opens, kFalse, kTrue, kTrue}};
    hold_after(window, start_ + node.closes, kFalse, false);
    goal = lower(goal, window, reach);
  }
  trim(node, goal);
  if (node.kind == Kind::kInTime && measures_) return time_to_spare(goal, node.opens, node.closes);
  if (node.kind == Kind::kWithin || node.kind == Kind::kInTime) return highest_within(goal, node.opens, node.closes);
  trim(node, kept);
  Signal endless = until(kept, goal, reach);
  if (node.kind == Kind::kCarried) return endless;
  if (node.opens > 0) {
    const Signal kept_so_far = negated(highest_within(negated(std::move(kept)), 0, node.opens, false));
    // Seen from before, an instant begins with its first step.
    for (Knot& knot : endless) knot.later.clear();
    endless = lower(kept_so_far, highest_within(endless, node.opens, node.opens), reach);
  }
  return lower(endless, highest_within(goal, node.opens, node.closes), reach);
}

double Judge::recall(const std::vector<double>& carried) const {
  double best = kFalse;
  for (std::size_t helping = 0; helping < table_.size(); ++helping) {
    double value = table_[helping];
    for (std::size_t i = 0; i < carried.size(); ++i) {
      if ((helping >> i & 1U) != 0) value = std::min(value, carried[i]);
    }
    best = std::max(best, value);
  }
  return best;
}

}  // namespace isqs::monitoring
