#include "solver/watches.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "solver/root.hpp"

namespace isqs {
namespace {

// Shares of a band: what Newton's method leaves uncertain, and how far a value must go to leave the band for good.
constexpr double kNoise = 0.03;
constexpr double kClearOfBand = 1.5;
constexpr double kBackInBand = 0.5;
// How many bands from its boundary a value still counts as having only just crossed it.
constexpr double kNear = 4;
constexpr double kFarTooLong = 1e4;
constexpr double kParallel = 1e-4;
constexpr double kHeldStill = 1e-6;
constexpr double kFromRest = 0.01;
// A rate read off the interpolant is this much less accurate than a value.
constexpr double kRateError = 30;
// Watched values are interpolated only to find where to look, so they need less accuracy than states.
constexpr double kLooseness = 30;

double sign(double value) { return compute(Op::kSign, value, 0, 0); }

/// What `other` must be multiplied by to give `own`, or 0 if nothing will do.
double ratio_of(const SparseVector& own, const SparseVector& other) {
  if (own.empty() || other.empty()) return 0;
  const double ratio = own.begin()->second / other.begin()->second;
  const auto in_ratio = [ratio](const auto& a, const auto& b) {
    return a.first == b.first && std::fabs(a.second - ratio * b.second) <= kParallel * std::fabs(a.second);
  };
  return std::ranges::equal(own, other, in_ratio) ? ratio : 0;
}

bool can_cross(const Watch& watch) { return watch.grip == Grip::kFree || watch.grip == Grip::kWaiting; }
bool is_pinned(const Watch& watch) { return watch.grip == Grip::kResting || watch.grip == Grip::kIgnored; }

double heading(double value, double band, const std::array<double, 3>& path) {
  for (const double later : path) {
    if (std::fabs(later) > band) return sign(later);
  }
  return std::fabs(path[2] - value) > kNoise * band ? sign(path[2] - value) : 0;
}

// One that has not reached the boundary yet crosses when it does. Switching early would make a diode chatter.
double stay_or_turn(double value, double band, double old_side, double ahead) {
  const bool short_of_it = old_side * value > (ahead == 0 ? kBackInBand : kNoise) * band;
  return short_of_it ? old_side : ahead;
}

}  // namespace

double plain_side(WatchKind kind, double value) { return kind == WatchKind::kFloor ? std::floor(value) : sign(value); }

double side_by_heading(double value, double band, double old_side, const std::array<double, 3>& path) {
  return stay_or_turn(value, band, old_side, heading(value, band, path));
}

Watches::Watches(std::shared_ptr<const System> system, std::shared_ptr<const std::vector<double>> knowns,
                 std::vector<Watch> watches, double tolerance)
    : system_(std::move(system)),
      knowns_(std::move(knowns)),
      watches_(std::move(watches)),
      tolerance_(tolerance),
      bands_(watches_.size()),
      tried_peaks_(watches_.size()) {
  for (int batch = 0; batch < std::ssize(system_->watches); ++batch) {
    for (int lane = 0; lane < system_->watches[batch].count; ++lane) places_.push_back({batch, lane});
    highest_order_ = std::max(highest_order_, system_->watches[batch].kernel->highest_order());
  }
}

void Watches::evaluate(const Radau& radau, double time, std::vector<double>& values, std::vector<double>* sizes) {
  const int stride = system_->columns;
  work_.point.resize(static_cast<std::size_t>(highest_order_ + 1) * stride);
  values.clear();
  for (const Batch& batch : system_->watches) {
    for (int order = 0; order <= batch.kernel->highest_order(); ++order) {
      for (const int column : batch.columns) work_.point[order * stride + column] = radau.value(column, order, time);
    }
    work_.outputs.resize(2 * static_cast<std::size_t>(batch.count));
    batch.kernel->layer(0).residuals.store(batch.lanes(*knowns_), {time, work_.point.data(), stride},
                                           work_.outputs.data());
    const auto middle = work_.outputs.begin() + batch.count;
    values.insert(values.end(), work_.outputs.begin(), middle);
    if (sizes != nullptr) sizes->insert(sizes->end(), middle, work_.outputs.end());
  }
}

void Watches::measure(const Radau& radau) {
  bands_.clear();
  slopes_.clear();
  evaluate(radau, radau.start(), start_, &bands_);
  for (double& band : bands_) band = std::isfinite(band) ? 8 * kEpsilon * band : 0;
  std::size_t first = 0;
  for (const Batch& batch : system_->watches) {
    const Kernel::Layer& layer = batch.kernel->layer(0);
    work_.entries.resize(layer.entries.size() * batch.count);
    layer.jacobian.store(batch.lanes(*knowns_), {radau.start(), work_.point.data(), system_->columns},
                         work_.entries.data());
    for (std::size_t e = 0; e < layer.entries.size(); ++e) {
      const Kernel::Entry& entry = layer.entries[e];
      for (int lane = 0; entry.row == 0 && lane < batch.count; ++lane) {
        const int column = batch.columns[entry.column * batch.count + lane];
        double uncertain = radau.scales().allowance(column, work_.point[column]);
        if (entry.order > 0) {
          const double rounding = radau.scales().floor(column) + kEpsilon * std::fabs(work_.point[column]);
          uncertain = radau.length() > 0 ? rounding / std::pow(radau.length(), entry.order) : 0;
        }
        const double slope = work_.entries[e * batch.count + lane];
        if (!std::isfinite(slope * uncertain)) continue;
        bands_[first + lane] += std::fabs(slope) * uncertain;
        slopes_.push_back({first + lane, entry.order * system_->columns + column, slope});
      }
    }
    for (int lane = 0; batch.kernel->highest_order() > 0 && lane < batch.count; ++lane) {
      bands_[first + lane] += kRateError * tolerance_ * watches_[first + lane].peak;
    }
    first += batch.count;
  }
}

void Watches::begin(const Radau& radau) {
  time_ = radau.start();
  measure(radau);
  std::ranges::fill(tried_peaks_, 0.0);
}

double Watches::offset(int watch) const {
  return watches_[watch].kind == WatchKind::kFloor ? std::round(start_[watch]) : 0;
}

bool Watches::is_in_band(int watch) const { return std::fabs(start_[watch] - offset(watch)) <= bands_[watch]; }

// Early stages that the step's own error could have put on either side say nothing.
std::array<double, 3> Watches::path(int watch) const {
  std::array<double, 3> values{};
  for (int stage = 0; stage < 3; ++stage) {
    const double value = stages_[stage][watch] - offset(watch);
    values[stage] = stage < 2 && std::fabs(value) <= step_bands_[watch] ? 0 : value;
  }
  return values;
}

void Watches::measure_step(const Radau& radau) {
  step_bands_.assign(watches_.size(), 0);
  for (const Slope& slope : slopes_) {
    if (slope.place >= system_->columns) continue;
    step_bands_[slope.watch] += std::fabs(slope.value) * radau.scales().trial_allowance(slope.place);
  }
  for (std::size_t i = 0; i < watches_.size(); ++i) {
    // Only what has had next to no size so far needs the step to give it one.
    const bool from_rest =
        bands_[i] < kFromRest * step_bands_[i] && std::fabs(start_[i] - offset(i)) <= kNoise * step_bands_[i];
    step_bands_[i] = from_rest ? step_bands_[i] : bands_[i];
  }
}

bool Watches::need_heading(bool at_crossing) const {
  for (int watch = 0; watch < std::ssize(watches_); ++watch) {
    if (is_in_band(watch) && !is_pinned(watches_[watch])) return true;
    if (watches_[watch].grip == Grip::kSliding || watches_[watch].touched == time_) return true;
    // A current that a crossing has just let begin may have no size yet by which to tell it from zero.
    if (at_crossing && std::isnan(watches_[watch].side)) return true;
  }
  return highest_order_ > 0;
}

bool Watches::any_at_boundary() const {
  for (int watch = 0; watch < std::ssize(watches_); ++watch) {
    const Watch& record = watches_[watch];
    if (record.kind == WatchKind::kSign && can_cross(record) && record.side != 0 && is_in_band(watch)) return true;
  }
  return false;
}

double Watches::sample(const Radau& radau) {
  if (watches_.empty()) return 0;
  if (highest_order_ > 0) measure(radau);
  for (int stage = 0; stage < 3; ++stage) {
    evaluate(radau, radau.start() + kRadauNodes[stage] * radau.length(), stages_[stage]);
  }
  measure_step(radau);
  std::vector<double> probe;
  evaluate(radau, radau.start() + kRadauProbe * radau.length(), probe);
  const std::array<double, 3> weights = radau_weights(kRadauProbe, 0);
  double error = 0;
  for (std::size_t i = 0; i < watches_.size(); ++i) {
    double interpolated = start_[i];
    for (int stage = 0; stage < 3; ++stage) interpolated += weights[stage] * (stages_[stage][i] - start_[i]);
    const double miss = std::fabs(interpolated - probe[i]);
    if (!std::isfinite(miss) || miss == 0) continue;
    tried_peaks_[i] = std::max({tried_peaks_[i], std::fabs(start_[i]), std::fabs(stages_[2][i]), std::fabs(probe[i])});
    if (system_->watches[places_[i].batch].kernel->highest_order() > 0) continue;
    const double allowed = kLooseness * (bands_[i] + tolerance_ * std::max(watches_[i].peak, tried_peaks_[i]));
    error = std::max(error, miss / allowed);
  }
  for (int i = 0; i < std::ssize(watches_); ++i) {
    if (hides_hop(i, radau)) return std::max(error, kFarTooLong);
  }
  return error;
}

// What follows the hop would never happen, and must not set the tolerances by which the hop is judged.
bool Watches::hides_hop(int watch, const Radau& radau) const {
  if (watches_[watch].kind != WatchKind::kSign || is_pinned(watches_[watch]) || !is_in_band(watch)) return false;
  if (std::fabs(stages_[2][watch]) <= watches_[watch].peak) return false;
  return std::ranges::any_of(turning_points(watch), [&](double share) {
    if (share >= kRadauNodes[0]) return false;
    const double height = -sign(stages_[2][watch]) * value_of(watch, radau, time_ + share * radau.length());
    return height > kClearOfBand * bands_[watch] && height < watches_[watch].peak;
  });
}

void Watches::keep_peaks() {
  for (std::size_t i = 0; i < watches_.size(); ++i) {
    for (const double value : {start_[i], stages_[2][i]}) {
      if (std::isfinite(value)) watches_[i].peak = std::max(watches_[i].peak, std::fabs(value));
    }
  }
}

bool Watches::headings_are_clear() const {
  for (int watch = 0; watch < std::ssize(watches_); ++watch) {
    const double value = start_[watch] - offset(watch);
    if (is_pinned(watches_[watch])) continue;
    if (is_in_band(watch) && heading(value, bands_[watch], path(watch)) == 0) return false;
  }
  return true;
}

// A long step may hold a whole hop before its first stage, so the turning points count too.
void Watches::touch(int watch, const Radau& radau) {
  Watch& record = watches_[watch];
  const double band = step_bands_[watch];
  record.touched = time_;
  record.heading = heading(start_[watch], bands_[watch], path(watch));
  std::vector<double> shares = turning_points(watch);
  std::ranges::sort(shares);
  for (const double share : shares) {
    if (share >= kRadauNodes[0]) break;
    const double value = value_of(watch, radau, time_ + share * radau.length());
    if (std::fabs(value) <= kClearOfBand * band) continue;
    record.heading = sign(value);
    break;
  }
  const double rate = derivative(watch, 1);
  record.grazes = rate * rate <= 2 * kNear * band * std::fabs(derivative(watch, 2));
}

SparseVector Watches::gradient(int watch) const {
  SparseVector slopes;
  for (const Slope& slope : slopes_) {
    if (static_cast<int>(slope.watch) == watch && slope.value != 0) slopes[slope.place] += slope.value;
  }
  return slopes;
}

// Empty for a value that the rows hold still.
SparseVector Watches::responses(int watch, const Tangents& tangents) const {
  SparseVector changes;
  for (int i = 0; i < std::ssize(tangents); ++i) {
    double change = 0;
    for (const auto& [place, slope] : gradient(watch)) {
      if (place < std::ssize(tangents[i])) change += slope * tangents[i][place];
    }
    if (std::fabs(change) > kHeldStill * bands_[watch]) changes[i] = change;
  }
  return changes;
}

// Values of different variables share a boundary if the rows move them in proportion. Once the slide holds both still
// that no longer shows, so what was found just before stands.
bool Watches::follow_twin(int watch, bool was_twin, const std::function<const Tangents&()>& tangents) {
  if (sliding_.empty()) return false;
  const auto follows = [&](const auto& signature) {
    const SparseVector own = signature(watch);
    return std::ranges::any_of(sliding_, [&](int leader) {
      const double ratio = ratio_of(own, signature(leader));
      if (ratio != 0) watches_[watch].side = sign(ratio) * watches_[leader].side;
      return ratio != 0;
    });
  };
  return follows([this](int of) { return gradient(of); }) ||
         follows([&](int of) { return responses(of, tangents()); }) ||
         (was_twin && responses(watch, tangents()).empty());
}

void Watches::decide_sign(int i, const Radau& radau, const std::function<const Tangents&()>& tangents) {
  Watch& watch = watches_[i];
  const Grip grip = std::exchange(watch.grip, Grip::kFree);
  const bool was_there = grip == Grip::kSliding || watch.touched == time_;
  const bool has_step_band = (was_there || std::isnan(watch.side)) && !step_bands_.empty();
  const double band = has_step_band ? step_bands_[i] : bands_[i];
  const double distance = std::fabs(start_[i]);
  if (distance > (was_there ? kNear : 1) * band) {
    watch.side = plain_side(watch.kind, start_[i]);
    watch.touched = -1;
    return;
  }
  touch(i, radau);
  if (follow_twin(i, grip == Grip::kTwin, tangents)) {
    watch.grip = Grip::kTwin;
  } else if (grip == Grip::kSliding || grip == Grip::kWaiting) {
    watch.grip = grip;
    if (grip == Grip::kSliding) sliding_.push_back(i);
  } else if (distance > band && !std::isnan(watch.side)) {
    watch.side = plain_side(watch.kind, start_[i]);
  } else if (grip != Grip::kKept || std::isnan(watch.side)) {
    watch.side = stay_or_turn(start_[i], band, watch.side, watch.heading);
  }
}

void Watches::decide(const Radau& radau, const std::function<Tangents()>& find_tangents) {
  std::optional<Tangents> found;
  const std::function<const Tangents&()> tangents = [&]() -> const Tangents& {
    return found ? *found : found.emplace(find_tangents());
  };
  std::vector<int> order(watches_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [this](int i) { return std::pair(watches_[i].grip != Grip::kSliding, i); });
  for (const int i : order) {
    Watch& watch = watches_[i];
    if (is_pinned(watch)) continue;
    if (watch.kind == WatchKind::kSign && !std::isnan(start_[i])) {
      decide_sign(i, radau, tangents);
      continue;
    }
    watch.grip = Grip::kFree;
    if (std::isnan(start_[i])) {
      if (std::isnan(watch.side)) watch.side = 0;
    } else if (!is_in_band(i)) {
      watch.side = plain_side(watch.kind, start_[i]);
    } else if (watch.kind == WatchKind::kFloor) {
      const double whole = offset(i);
      const double old_side = 2 * (watch.side - whole) + 1;
      const double side =
          side_by_heading(start_[i] - whole, bands_[i], std::fabs(old_side) == 1 ? old_side : 0, path(i));
      watch.side = side < 0 ? whole - 1 : whole;
    } else {
      watch.side = start_[i] == 0 && bands_[i] == 0 ? heading(0, 0, path(i)) : 0;
    }
  }
}

double Watches::value_of(int watch, const Radau& radau, double time) const {
  const auto [index, lane] = places_[watch];
  const Batch& batch = system_->watches[index];
  const Kernel& kernel = *batch.kernel;
  std::vector<int> columns(kernel.columns());
  std::iota(columns.begin(), columns.end(), 0);
  std::vector<double> numbers;
  numbers.reserve(kernel.knowns() + columns.size() * (kernel.highest_order() + 1));
  for (int known = 0; known < kernel.knowns(); ++known) {
    numbers.push_back((*knowns_)[batch.first_known + known * batch.count + lane]);
  }
  for (int order = 0; order <= kernel.highest_order(); ++order) {
    for (const int column : columns)
      numbers.push_back(radau.value(batch.columns[column * batch.count + lane], order, time));
  }
  std::array<double, 2> outputs{};
  kernel.layer(0).residuals.store({1, columns.data(), numbers.data()},
                                  {time, numbers.data() + kernel.knowns(), kernel.columns()}, outputs.data());
  return outputs[0];
}

// Of the cubic through the samples, at its start and by the share of the step.
double Watches::derivative(int watch, int order) const {
  const std::array<double, 3> weights = radau_weights(0, order);
  double sum = 0;
  for (int stage = 0; stage < 3; ++stage) sum += weights[stage] * (stages_[stage][watch] - start_[watch]);
  return sum;
}

// Where that cubic turns: a brief excursion can only be there.
std::vector<double> Watches::turning_points(int watch) const {
  const double a = derivative(watch, 3) / 2;
  const double b = derivative(watch, 2);
  const double c = derivative(watch, 1);
  const double q = -(b + std::copysign(std::sqrt(b * b - 4 * a * c), b)) / 2;
  std::vector<double> shares;
  for (const double share : {q / a, c / q}) {
    if (share > 0 && share < 1) shares.push_back(share);
  }
  return shares;
}

void Watches::find_exit(int watch, const Bound& bound, const Radau& radau, double reach, Crossing& first) const {
  const auto margin_of = [&](double value) { return bound.inward * (value - bound.level); };
  const double at_start = margin_of(start_[watch]);
  const auto [least, most] =
      std::minmax({at_start, margin_of(stages_[0][watch]), margin_of(stages_[1][watch]), margin_of(stages_[2][watch])});
  if (least > most - least) return;

  // One that starts on its boundary has crossed only when it is clear of the band, unless it has left it meanwhile.
  bool on_boundary = bound.is_exact && at_start <= kNoise * step_bands_[watch];
  const double slack = on_boundary ? kClearOfBand * step_bands_[watch] - std::min(at_start, 0.0) : 0;
  const auto margin = [&](double time) { return margin_of(value_of(watch, radau, time)); };
  const auto is_out = [&](double value) {
    return on_boundary ? value + slack < 0 : value < 0 || (value == 0 && bound.is_exact);
  };

  std::vector<double> shares = turning_points(watch);
  shares.insert(shares.end(), kRadauNodes.begin(), kRadauNodes.end());
  if (reach > 1) shares.push_back(reach);
  std::ranges::sort(shares);
  double inside = radau.start();
  double at_inside = at_start;
  for (const double share : shares) {
    const double time = radau.start() + share * radau.length();
    if (inside >= first.time) return;
    const double value = margin(time);
    if (is_out(value)) {
      double root = time;
      if (bound.is_exact && at_inside > kNoise * bands_[watch] && at_inside > 0) {
        root = find_root(inside, time, margin);
      } else if (!is_out(at_inside)) {
        root = find_root(inside, time, [&](double t) { return is_out(margin(t)) ? -1.0 : 1.0; });
      }
      if (root < first.time) first = {root, watch, bound.beyond};
      return;
    }
    inside = time;
    at_inside = value;
    on_boundary = on_boundary && value <= kClearOfBand * step_bands_[watch];
  }
  // It has come to the boundary and is going nowhere, so the two sides are equal.
  const bool stalled = on_boundary && watches_[watch].kind == WatchKind::kSign && at_inside <= std::min(at_start, 0.0);
  if (stalled && inside < first.time) first = {inside, watch, 0};
}

std::optional<Watches::Crossing> Watches::first_crossing(const Radau& radau, double reach) const {
  Crossing first;
  for (int i = 0; i < std::ssize(watches_); ++i) {
    if (!can_cross(watches_[i])) continue;
    const double side = watches_[i].side;
    const auto look = [&](const Bound& bound) { find_exit(i, bound, radau, reach, first); };
    if (watches_[i].kind == WatchKind::kFloor) {
      look({side, 1, side - 1, true});
      look({side + 1, -1, side + 1, true});
    } else if (side == 0) {
      look({-kClearOfBand * step_bands_[i], 1, -1, false});
      look({kClearOfBand * step_bands_[i], -1, 1, false});
    } else if (watches_[i].kind == WatchKind::kTrend && side * start_[i] > kBackInBand * bands_[i]) {
      look({side * kBackInBand * bands_[i], side, 0, true});
    } else if (watches_[i].kind == WatchKind::kTrend && side * stages_[2][i] <= kBackInBand * bands_[i]) {
      if (const double end = radau.start() + radau.length(); end < first.time) first = {end, i, 0};
    } else if (watches_[i].kind == WatchKind::kSign) {
      look({0, side, -side, true});
    }
  }
  return first.watch < 0 ? std::nullopt : std::optional(first);
}

}  // namespace isqs
