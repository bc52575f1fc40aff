#include "monitor/probe.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

namespace isqs::monitoring {
namespace {

using Part = Condition::Part;

// The share of a value that the rounding of many steps may come to.
constexpr double kRounding = 1e-12;
// A crossing that is this near the end of a stretch, as a share of its length, is the one that the world stops for.
constexpr double kAtTheEnd = 1e-5;
constexpr std::size_t kMostInnerComparisons = 256;

bool is_equality(const Comparison& comparison) {
  return comparison.op == Operator::kEqual || comparison.op == Operator::kNotEqual;
}

double truth_of(const Comparison& comparison, int side) {
  const Operator op = comparison.op;
  const bool holds = side == 0  ? op == Operator::kEqual || op == Operator::kLessEqual || op == Operator::kGreaterEqual
                     : side < 0 ? op == Operator::kNotEqual || op == Operator::kLess || op == Operator::kLessEqual
                                : op == Operator::kNotEqual || op >= Operator::kGreater;
  return holds && side != kNoSide ? kTrue : kFalse;
}

double margin_of(const Comparison& comparison, double difference) {
  if (is_equality(comparison)) return (comparison.op == Operator::kEqual ? -1 : 1) * std::fabs(difference);
  return comparison.op >= Operator::kGreater ? difference : -difference;
}

Signal truth_of(const Comparison& comparison, const std::vector<Lobe>& lobes, double until) {
  Signal truth;
  for (std::size_t i = 0; i < lobes.size(); ++i) {
    const double value = truth_of(comparison, lobes[i].side);
    push(truth, {lobes[i].from, i == 0 ? value : truth.back().after, value, value});
  }
  cut_after(truth, until);
  return truth;
}

Signal margin_of(const Comparison& comparison, std::vector<Point> points, const std::vector<Lobe>& lobes) {
  for (std::size_t i = 1; is_equality(comparison) && i < lobes.size(); ++i) {
    const auto place = std::ranges::lower_bound(points, lobes[i].from, {}, &Point::time);
    if (lobes[i].side == 0 && place->time != lobes[i].from) points.insert(place, {lobes[i].from, 0});
  }
  Signal margin;
  margin.reserve(points.size());
  for (const Point& point : points) push(margin, plain_knot(point.time, margin_of(comparison, point.value)));
  return margin;
}

double negated(double value) { return -value; }
double lower(double a, double b) { return std::min(a, b); }
double upper(double a, double b) { return std::max(a, b); }
using monitoring::lower;
using monitoring::negated;
using monitoring::upper;

/// Puts a condition together again from its comparisons' values, which are numbers or signals.
template <class T>
class Joiner {
 public:
  Joiner(const std::vector<T>& values, T always) : values_(values), always_(std::move(always)) {}

  T join(const Part& part) const {
    if (part.kind == Part::Kind::kComparison) return values_[part.comparison];
    if (part.kind == Part::Kind::kNot) return negated(join(part.parts.front()));
    return join(part.parts, part.kind == Part::Kind::kAll);
  }

 private:
  T join(std::span<const Part> parts, bool all) const {
    if (parts.empty()) return all ? always_ : negated(always_);
    if (parts.size() == 1) return join(parts.front());
    const T first = join(parts.first(parts.size() / 2), all);
    const T second = join(parts.subspan(parts.size() / 2), all);
    return all ? lower(first, second) : upper(first, second);
  }

  const std::vector<T>& values_;
  T always_;
};

double truth_of(const Condition& condition, const std::vector<int>& sides) {
  std::vector<double> truths(sides.size());
  for (std::size_t i = 0; i < sides.size(); ++i) truths[i] = truth_of(condition.comparisons[i], sides[i]);
  return Joiner(truths, kTrue).join(condition.whole);
}

/// A time between each two at which a comparison inside this one changes, since only there can it jump.
std::vector<double> between_inner_crossings(const World& world, const Comparison& comparison, double until) {
  std::map<double, std::vector<double>> known;
  const auto inner_at = [&](double time) -> const std::vector<double>& {
    const auto [found, is_new] = known.try_emplace(time);
    if (is_new) difference_at(world, comparison, time, &found->second);
    return found->second;
  };
  std::vector<double> times;
  for (std::size_t i = 0; i < std::min(inner_at(world.time).size(), kMostInnerComparisons); ++i) {
    const Function inner = [&](double time) { return i < inner_at(time).size() ? inner_at(time)[i] : NAN; };
    const double noise = world.tolerance * std::fabs(inner(world.time));
    const std::vector<Lobe> lobes = lobes_of(inner, trace(inner, world.time, until, noise, 0), 0);
    for (const Lobe& lobe : std::span(lobes).subspan(1)) times.push_back(lobe.from);
  }
  std::ranges::sort(times);
  for (std::size_t i = 0; i + 1 < times.size(); ++i) times[i] += (times[i + 1] - times[i]) / 2;
  return times;
}

/// Takes back the changes of side that are too faint for the solver to vouch for. `side` is the one so far.
void discount_noise(std::vector<Lobe>& lobes, int side, double noise, const std::vector<Point>& points) {
  const auto is_faint = [&](const Lobe& lobe) { return lobe.side != kNoSide && lobe.peak <= noise; };
  const auto clear = std::ranges::find_if_not(lobes, is_faint);
  // A restart may set a value back a little, to before a crossing that has been counted.
  const bool returns = clear != lobes.end() ? clear->side == side && side * points.front().value < 0
                                            : side * (points.back().value - points.front().value) > 0;
  for (auto lobe = lobes.begin(); lobe != lobes.end(); ++lobe) {
    if (!is_faint(*lobe) || (lobe == lobes.begin() && lobe->side == side)) continue;
    lobe->side = returns && lobe < clear && side != kNoSide ? side : 0;
  }
  lobes.erase(std::ranges::unique(lobes, {}, &Lobe::side).begin(), lobes.end());
}

/// The last lobe that has begun by then.
std::vector<Lobe>::const_iterator lobe_at(const std::vector<Lobe>& lobes, double time) {
  return std::ranges::upper_bound(lobes.begin() + 1, lobes.end(), time, {}, &Lobe::from) - 1;
}

}  // namespace

bool Probe::moves() const { return std::ranges::any_of(condition_->comparisons, &Comparison::moves); }

double Probe::noise_of(const World& world, std::size_t index, double time) const {
  const Comparison& comparison = condition_->comparisons[index];
  if (comparison.difference.is_number() || comparison.cells.unknowns.empty()) return 0;
  const double band = Gauge(world, time).band(comparison.cells, comparison.difference.node);
  // A rate has no tolerance of its own.
  return band > 0 ? band : world.tolerance * std::max(courses_[index].highest - courses_[index].lowest, 0.0);
}

Probe::Settled Probe::settle(const World& world) {
  std::map<std::uint64_t, const Course*> known;
  const std::vector<Course> before = std::move(courses_);
  for (std::size_t i = 0; i < before.size(); ++i) known[condition_->comparisons[i].key] = &before[i];
  condition_ = std::make_shared<const Condition>(take_apart(world, *atom_.condition, atom_.positive));

  const std::size_t count = condition_->comparisons.size();
  courses_.assign(count, {});
  std::vector<int> sides(count);
  std::vector<double> margins(count);
  Settled settled;
  for (std::size_t i = 0; i < count; ++i) {
    const Comparison& comparison = condition_->comparisons[i];
    Course& course = courses_[i];
    int side = 0;
    bool has_just_arrived = false;
    if (const auto found = known.find(comparison.key); found != known.end()) {
      course = *found->second;
      const auto lobe = lobe_at(course.lobes, world.time);
      side = lobe->side;
      has_just_arrived = side == 0 && lobe != course.lobes.begin() && lobe->from == world.time;
      if (lobe != course.lobes.begin()) course.approach = (lobe - 1)->side;
    }
    const double difference = difference_at(world, comparison, world.time);
    const double noise = noise_of(world, i, world.time);
    const double rounding = comparison.moves() ? kRounding * comparison.size : 0;
    const bool stays = !is_equality(comparison) && side_of(difference, rounding) == side;
    sides[i] = stays ? side : side_of(difference, noise + rounding);
    settled.left_boundary = settled.left_boundary || (has_just_arrived && sides[i] != 0);
    const bool has_margin = comparison.measured && sides[i] != kNoSide;
    margins[i] = has_margin ? margin_of(comparison, sides[i] == 0 ? 0 : difference) : truth_of(comparison, sides[i]);
    if (side != 0) course.approach = side;
    course.lobes = {{world.time, sides[i]}};
  }
  settled.truth = truth_in_doubt(world, std::move(sides));
  settled.margin = Joiner(margins, kTrue).join(condition_->whole);
  // Where the doubt was given to the property, the margin must not take it back.
  if ((settled.truth > 0) != (settled.margin > 0) && std::isinf(settled.margin)) settled.margin = settled.truth;
  return settled;
}

// The world acts on `x > 4` when x is 4 and heading up, so a property must not be broken by taking that for equal.
double Probe::truth_in_doubt(const World& world, std::vector<int> sides) const {
  const double truth = truth_of(*condition_, sides);
  if ((truth > 0) == atom_.positive) return truth;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const Comparison& comparison = condition_->comparisons[i];
    if (sides[i] != 0 || is_equality(comparison) || comparison.difference.is_number()) continue;
    CellGraph cells = comparison.cells;
    const int heading = side_of(Gauge(world, world.time).trend(cells, comparison.difference.node), 0);
    if (heading == -courses_[i].approach) sides[i] = heading;
  }
  return truth_of(*condition_, sides);
}

std::vector<Point> Probe::follow_one(const World& world, std::size_t index, double until, std::vector<double> also) {
  const Comparison& comparison = condition_->comparisons[index];
  Course& course = courses_[index];
  const double from = world.time;
  const auto last = lobe_at(course.lobes, from);
  const int side = last->side;
  if (last != course.lobes.begin()) course.approach = (last - 1)->side;
  if (!comparison.moves()) {
    course.lobes = {{from, side}};
    return {{from, comparison.difference.number}, {until, comparison.difference.number}};
  }

  const Function difference = [&](double time) { return difference_at(world, comparison, time); };
  const double noise = noise_of(world, index, until) + kRounding * comparison.size;
  if (comparison.piecewise)
    std::ranges::copy(between_inner_crossings(world, comparison, until), std::back_inserter(also));
  std::vector<Point> points =
      trace(difference, from, until, noise, std::max(course.highest - course.lowest, 0.0), also);
  double largest = 0;
  for (const Point& point : points) {
    if (!std::isfinite(point.value)) continue;
    course.lowest = std::min(course.lowest, point.value);
    course.highest = std::max(course.highest, point.value);
    largest = std::max(largest, std::fabs(point.value));
  }
  const double rate = comparison.piecewise ? 0 : std::fabs(points.back().value - points.front().value) / (until - from);
  const double rounding = kRounding * (comparison.size + largest) + std::fmax(8 * kEpsilon * until * rate, 0.0);
  course.lobes = lobes_of(difference, points, rounding + (is_equality(comparison) ? noise : 0));
  discount_noise(course.lobes, side, noise, points);
  Lobe& end = course.lobes.back();
  const double hair = kAtTheEnd * (until - from) + 8 * kRounding * until;
  if (course.lobes.size() > 1 && end.side == 0 && until - end.from <= hair) end.from = until;
  for (Point& point : points) {
    if (std::fabs(point.value) <= rounding) point.value = 0;
  }
  return points;
}

Probe::Stretch Probe::follow(const World& world, double until) {
  std::vector<Signal> truths(courses_.size());
  std::vector<Signal> margins(courses_.size());
  Stretch stretch;
  // Those that say when the others apply go first, so that the margin is exact at those times.
  std::vector<double> turns;
  for (const bool measured : {false, true}) {
    for (std::size_t i = 0; i < courses_.size(); ++i) {
      const Comparison& comparison = condition_->comparisons[i];
      if (comparison.measured != measured) continue;
      std::vector<Point> points = follow_one(world, i, until, measured ? turns : std::vector<double>());
      const std::vector<Lobe>& lobes = courses_[i].lobes;
      for (std::size_t lobe = 1; !measured && lobe < lobes.size(); ++lobe) turns.push_back(lobes[lobe].from);
      stretch.points = std::max(stretch.points, points.size());
      truths[i] = truth_of(comparison, lobes, until);
      const bool has_margin =
          measured && std::ranges::all_of(points, [](Point one) { return std::isfinite(one.value); });
      margins[i] = has_margin ? margin_of(comparison, std::move(points), lobes) : truths[i];
    }
  }
  const Signal always{plain_knot(world.time, kTrue), plain_knot(until, kTrue)};
  stretch.truth = Joiner(truths, always).join(condition_->whole);
  stretch.margin = Joiner(margins, always).join(condition_->whole);
  return stretch;
}

}  // namespace isqs::monitoring
