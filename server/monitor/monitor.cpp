#include "monitor/monitor.hpp"

#include <algorithm>
#include <cmath>

#include "monitor/judge.hpp"
#include "monitor/probe.hpp"
#include "monitor/status.hpp"
#include "solver/root.hpp"

namespace isqs {

using namespace monitoring;

namespace {

// A world with nothing to solve takes no steps, and a straight one takes long ones, whatever a property makes of it.
constexpr double kFirstStep = 1e-3;
constexpr double kGrowth = 4;
constexpr std::size_t kEnoughPoints = 64;
constexpr double kShortestStep = 1e-6;
constexpr double kEndOfTime = 1e15;
constexpr double kSameTime = 1e-13;
// With so many changes in its windows, it pays to find out for how long a property is safe whatever happens.
constexpr std::size_t kManyKnots = 100;
constexpr std::size_t kMostStepsInInstant = 4096;

std::optional<Unit> unit_of(const std::vector<const Type*>& measured) {
  if (measured.empty()) return Unit{"s"};
  const auto differs = [&](const Type* type) { return type->dimension != measured.front()->dimension; };
  if (std::ranges::any_of(measured, differs)) return std::nullopt;
  // A margin is a difference, so it counts from no offset.
  Unit unit = measured.front()->unit;
  if (unit.offset != 0) unit.text = unit.text.starts_with("deg") ? "K" : unit.text.substr(0, unit.text.size() - 1);
  return unit.text == "K" ? Unit{"K"} : Unit{unit.text, unit.factor};
}

/// If it compares no quantities, its margin is a time.
Formula formula_in(const World& world, const Property& property) {
  const auto seconds = [&](const Expression& end) {
    Frame frame;
    return Evaluator(world, world.time).number(end, frame);
  };
  Formula formula = formula_of(*property.formula, false, seconds);
  return measured_types(formula).empty() ? formula_of(*property.formula, true, seconds) : std::move(formula);
}

/// `stretch` begins where the signal ends, or later.
void extend(Signal& signal, Signal stretch) {
  cut_after(signal, stretch.front().time);
  signal.back().after = stretch.front().after;
  for (auto knot = stretch.begin() + 1; knot != stretch.end(); ++knot) push(signal, std::move(*knot));
}

/// Adds a step to the present instant. All signals get it or none, so that their steps stay side by side.
void add_step(std::vector<Signal>& signals, const std::vector<double>& values, double time, bool replaces) {
  std::size_t steps = 0;
  bool differs = false;
  for (std::size_t i = 0; i < signals.size(); ++i) {
    if (signals[i].empty()) signals[i].push_back(plain_knot(time, values[i]));
    cut_after(signals[i], time);
    steps = std::max(steps, signals[i].back().steps());
    differs = differs || signals[i].back().last() != values[i];
  }
  for (std::size_t i = 0; differs && i < signals.size(); ++i) {
    Knot& knot = signals[i].back();
    knot.later.resize(replaces || steps == kMostStepsInInstant ? steps - 1 : steps, knot.last());
    (knot.later.empty() ? knot.at : knot.later.back()) = knot.after = values[i];
  }
}

}  // namespace

/// Follows one property. Its truth and its margin are judged apart, since the one is exact and the other is not.
class Monitor::Follower {
 public:
  Follower(const World& world, std::shared_ptr<const Property> property)
      : status_{std::move(property)},
        formula_(std::make_shared<const Formula>(formula_in(world, *status_.property))),
        probes_(formula_->atoms.begin(), formula_->atoms.end()),
        truth_(formula_, world.time, false),
        margin_(formula_, world.time, true),
        measures_(!measured_types(*formula_).empty()),
        start_(world.time) {
    status_.unit = unit_of(measured_types(*formula_));
  }

  void observe(const World& world, bool arriving) {
    std::vector<double> truths;
    std::vector<double> margins;
    truths.reserve(probes_.size());
    margins.reserve(probes_.size());
    for (Probe& probe : probes_) {
      const Probe::Settled settled = probe.settle(world);
      truths.push_back(settled.truth);
      margins.push_back(measures_ && !probe.is_premise() ? settled.margin : settled.truth);
      arriving = arriving && !settled.left_boundary;
    }
    // An instant that the property has been judged at stays as it was.
    const bool replaces = arriving && world.time > judged_;
    add_step(truth_.signals(), truths, world.time, replaces);
    add_step(margin_.signals(), margins, world.time, replaces);
    read_until_ = observed_ = world.time;
    doom_ = kTrue;
    is_new_ = true;
  }

  double look_ahead(const World& world, double horizon) {
    if (has_begun() && world.time >= read_until_ && horizon > world.time) {
      truth_.forget(world.time);
      margin_.forget(world.time);
      read_on(world, horizon);
      foresee(world.time);
    }
    // What happens just as a window opens comes in time for it, whichever way the rounding has gone.
    if (doom_ > world.time && doom_ < horizon && horizon <= doom_ + kSameTime * (doom_ + formula_->reach))
      doom_ = horizon;
    return doom_ > world.time ? std::min(read_until_, doom_) : read_until_;
  }

  void report(World& world) {
    const double now = world.time;
    if (now == observed_) judged_ = now;
    if (is_violated() || !has_begun()) return;
    if (now >= read_until_ && std::exchange(is_new_, false) && may_fail(now, now) && truth_.value({now}) < 0)
      doom_ = now;
    if (doom_ > now) return;
    status_.state = PropertyStatus::State::kViolated;
    status_.time = doom_;
    for (std::size_t i = 0; i < probes_.size(); ++i) {
      const Knot knot = sample(truth_.signals()[i], doom_);
      const double against = formula_->atoms[i].positive ? kFalse : kTrue;
      if (knot.at == against || knot.last() == against) status_.culprits.push_back(formula_->atoms[i].condition);
    }
    world.events.push_back({.time = now, .kind = EventKind::kViolation, .name = status_.property->name});
    doom_ = kTrue;
  }

  PropertyStatus status(double now) const {
    using Future = Outlook::Future;
    using State = PropertyStatus::State;
    PropertyStatus status = status_;
    if (!has_begun()) return status;
    if (!is_violated()) {
      status.state = truth_.value({now, Future::kWorst}) > 0  ? State::kMet
                     : truth_.value({now, Future::kNone}) > 0 ? State::kHolds
                                                              : State::kOpen;
    }
    double margin = margin_.value({now});
    const bool is_so_far = margin == kTrue;
    if (is_so_far) margin = margin_.value({now, Future::kNone});
    if (!std::isfinite(margin)) return status;
    // Within the tolerance the two may disagree. Adding zero turns -0 into 0.
    const bool falls_short = is_violated() || (is_so_far && status.state == State::kOpen);
    status.margin = (falls_short ? std::min(margin, 0.0) : std::max(margin, 0.0)) + 0.0;
    return status;
  }

 private:
  bool has_begun() const { return !truth_.signals().front().empty(); }
  bool is_violated() const { return status_.state == PropertyStatus::State::kViolated; }

  void read_on(const World& world, double horizon) {
    const double now = world.time;
    read_until_ = kTrue;
    if (now >= kEndOfTime || std::ranges::none_of(probes_, &Probe::moves)) return;
    // A margin is exact at the ends of a stretch.
    const auto end = std::ranges::find_if(formula_->ends, [&](double after) { return start_ + after > now; });
    const double own =
        std::min(now + std::max(step_, kShortestStep * now), end != formula_->ends.end() ? start_ + *end : kTrue);
    // A sliver before the horizon would hide which crossing the world stops for.
    read_until_ = own + (own - now) * kShortestStep < horizon ? own : horizon;
    std::size_t points = 0;
    for (std::size_t i = 0; i < probes_.size(); ++i) {
      Probe::Stretch stretch = probes_[i].follow(world, read_until_);
      points = std::max(points, stretch.points);
      extend(margin_.signals()[i], measures_ && !probes_[i].is_premise() ? std::move(stretch.margin) : stretch.truth);
      extend(truth_.signals()[i], std::move(stretch.truth));
    }
    const double length = read_until_ - now;
    step_ = points > 2 * kEnoughPoints ? length / 2
            : points > kEnoughPoints   ? length
                                       : std::max(step_, kGrowth * length);
    is_new_ = true;
  }

  /// The time after which the outcome stays as it is, unless an atom changes.
  double quiet_from() const {
    double last = start_ + (formula_->ends.empty() ? 0 : formula_->ends.back());
    for (const Signal& signal : truth_.signals()) {
      const auto change = std::find_if_not(signal.rbegin(), signal.rend(), std::mem_fn(&Knot::is_flat));
      if (change != signal.rend()) last = std::max(last, change->time);
    }
    return (last + formula_->reach) * (1 + kShortestStep) + std::numeric_limits<double>::min();
  }

  /// Whether it is worth judging a run that is known up to `now` and has been read up to `until`.
  bool may_fail(double now, double until) {
    if (until <= safe_until_ || sound_until_ > quiet_from()) return false;
    if (truth_.knots() < kManyKnots) return true;
    const double far = now + formula_->reach / 4;
    if (far <= until || truth_.value({.now = now, .with_now = false, .worst_until = far}) < 0) return true;
    safe_until_ = far;
    return false;
  }

  /// Finds the time within the stretch ahead, if any, from which nothing can save the property.
  void foresee(double now) {
    sound_until_ = now;
    if (is_violated() || !may_fail(now, read_until_)) return;
    const double until = std::isfinite(read_until_) ? read_until_ : std::max(2 * quiet_from(), now + 1);
    if (truth_.value({.now = until, .with_now = false}) > 0) return;
    doom_ = find_root(now, until, [&](double time) { return time == now || truth_.value({time}) > 0 ? 1.0 : -1.0; });
  }

  PropertyStatus status_;
  std::shared_ptr<const Formula> formula_;
  std::vector<Probe> probes_;
  Judge truth_;
  Judge margin_;
  bool measures_;
  double start_;

  double step_ = kFirstStep;
  double read_until_ = 0;
  double observed_ = 0;
  double judged_ = -1;
  bool is_new_ = false;      ///< The values at `read_until_` have yet to be judged.
  double sound_until_ = -1;  ///< It was not violated by then.
  double safe_until_ = -1;   ///< It cannot be by then.
  double doom_ = kTrue;      ///< When it will be violated, if nobody steps in.
};

Monitor::Monitor() = default;
Monitor::Monitor(const Monitor& other) = default;
Monitor::Monitor(Monitor&& other) noexcept = default;
Monitor& Monitor::operator=(const Monitor& other) = default;
Monitor& Monitor::operator=(Monitor&& other) noexcept = default;
Monitor::~Monitor() = default;

Monitor::Monitor(const World& world, const std::vector<std::shared_ptr<const Property>>& properties) {
  followers_.reserve(properties.size());
  for (const auto& property : properties) followers_.emplace_back(world, property);
}

double Monitor::look_ahead(const World& world, double horizon) {
  double limit = horizon;
  for (Follower& follower : followers_) limit = std::min(limit, follower.look_ahead(world, horizon));
  return limit;
}

void Monitor::observe(const World& world) {
  const bool arriving = std::exchange(arriving_, false);
  for (Follower& follower : followers_) follower.observe(world, arriving);
}

void Monitor::report(World& world) {
  arriving_ = false;
  for (Follower& follower : followers_) follower.report(world);
}

std::vector<PropertyStatus> Monitor::statuses(double now) const {
  std::vector<PropertyStatus> statuses;
  statuses.reserve(followers_.size());
  for (const Follower& follower : followers_) statuses.push_back(follower.status(now));
  return statuses;
}

}  // namespace isqs
