#include "solver/island.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "solver/restart.hpp"
#include "solver/root.hpp"
#include "solver/start.hpp"

namespace isqs {
namespace {

// With nothing to go by. The error control finds the true scale of time from here in a few trials.
constexpr double kFirstStep = 0.0123;
// How far to look for a heading before two sides count as staying equal.
constexpr double kLongestLook = 1;
constexpr double kLongestStep = 1e12;
constexpr double kShortestStep = 1e-28;
constexpr double kMostGrowth = 8;
// A new length costs two factorisations, so the old one is held until it can grow by this much.
constexpr double kWorthGrowing = 1.5;
// Where no step can be taken, one unchecked step, or a straight line, bridges this share of the time so far, and the
// island restarts.
constexpr double kBridge = 1e-10;
constexpr int kMostCollapses = 6;
// What grows by this factor while the steps shrink from this share of the time to nothing has a pole.
constexpr double kBlownUp = 1e4;
constexpr double kShortShare = 1e-5;
// Near either end of a step the interpolant is as good as a new step.
constexpr double kNearEnd = 2e-3;
// What has happened by this share of the first step was under way at its start.
constexpr double kAtOnce = 0.02;
constexpr double kFarAboveRounding = 1e6;

double growth_for(double error) { return std::clamp(0.9 / std::sqrt(std::sqrt(error)), 0.1, kMostGrowth); }

}  // namespace

std::variant<Island, Fault> Island::restart(Start start, Upheaval& upheaval, Counters& counters) {
  const Island* previous = start.previous;
  Instant instant(start.system, std::move(start.knowns), std::move(start.unknowns), start.time, start.tolerance,
                  counters);
  // A slide restarts in two stages, and what was adrift belongs to the second, which has more columns.
  const bool extends_coarse = previous != nullptr && previous->coarse_ && previous->began_ == start.time &&
                              start.system->columns > previous->columns();
  instant.coarse = extends_coarse || (previous != nullptr && previous->stuck_ == Progress::kAdrift);
  instant.ports = start.ports;
  const std::vector<double> guess = instant.point;
  Surge surge;
  std::variant<Restart, Fault> outcome =
      isqs::restart(instant, previous ? previous->structure_->pattern : nullptr, surge);
  const bool coarse = std::exchange(instant.coarse, false);
  if (coarse && outcome.index() != 0) {
    std::ranges::copy(guess, instant.point.begin());
    instant.ports = start.ports;
    outcome = isqs::restart(instant, nullptr, surge);
  }
  upheaval.drives = find_drives(instant, guess, surge);
  if (Fault* fault = std::get_if<Fault>(&outcome)) return std::move(*fault);
  upheaval.jumps = std::move(std::get<Restart>(outcome).jumps);

  Island island;
  island.coarse_ = coarse;
  island.follows_coarse_ = previous != nullptr && previous->coarse_;
  island.knowns_ = instant.knowns;
  island.structure_ = std::make_shared<const Structure>(std::move(std::get<Restart>(outcome).structure));
  island.orders_ = std::make_shared<const std::vector<int>>(instant.orders);
  const Equations& equations = *island.structure_->equations;
  std::vector<int> dummies(instant.columns());
  if (equations.first_extra() > instant.columns()) {
    dummies = choose_dummies(*island.structure_, instant.jacobian(equations), instant.sizes, instant.orders, {});
  }
  const auto pattern = previous ? previous->radau_.system().pattern() : nullptr;
  island.radau_ = Radau(std::make_shared<const ReducedSystem>(island.structure_, std::move(dummies), pattern), instant,
                        previous ? &previous->radau_ : nullptr);
  island.watches_ = Watches(start.system, instant.knowns, std::move(start.watches), start.tolerance);
  island.began_ = island.end_ = start.time;
  island.next_length_ = kFirstStep;
  if (previous != nullptr) {
    if (!previous->stuck_) island.next_length_ = previous->next_length_;
    island.last_crossing_ = previous->crossing_ ? previous->end_ : previous->last_crossing_;
    island.collapses_ = previous->collapses_;
    island.last_collapse_ = previous->last_collapse_;
  }
  island.watches_.begin(island.radau_);
  if (island.watches_.need_heading(island.last_crossing_ == start.time)) island.look_ahead(counters);
  island.watches_.decide(island.radau_, [&] { return find_tangents(instant, *island.structure_); });
  if (upheaval.jumps.empty()) {
    instant.ports = std::move(start.ports);
    upheaval.drives = find_drives(instant, instant.point, island.find_parting(instant));
  }
  return island;
}

// The step that shows the headings is kept as the first one.
void Island::look_ahead(Counters& counters) {
  Progress progress = find_step(next_length_, counters);
  while (progress == Progress::kStepped && !watches_.headings_are_clear() && radau_.length() < kLongestLook &&
         next_length_ >= kMostGrowth * radau_.length()) {
    const double reached = radau_.length();
    progress = find_step(std::min(kLongestLook, kMostGrowth * next_length_), counters);
    if (radau_.length() <= reached) break;
  }
  if (progress == Progress::kStepped) return;
  stuck_ = progress;
  radau_.extrapolate(kLongestLook);
  watches_.sample(radau_);
}

double Island::shortest_step() const { return std::max(8 * kEpsilon * std::fabs(radau_.start()), kShortestStep); }

Island::Progress Island::find_step(double length, Counters& counters) {
  const double start = radau_.start();
  bool rejected = false;
  double last_error = 0;
  for (length = std::max(length, 4 * shortest_step()); length >= shortest_step(); rejected = true) {
    length = (start + length) - start;
    const Radau::Attempt attempt = radau_.attempt(length, counters);
    if (attempt.undefined && start > began_ && watches_.any_at_boundary()) return Progress::kAtBoundary;
    // What was adrift, and has been solved for afresh, may have come to rest where it is adrift again.
    const bool suspect = (attempt.undefined && length < kShortShare * start) || (follows_coarse_ && start == began_);
    const bool adrift = radau_.scales().is_adrift() || (suspect && radau_.scales().is_swamped());
    if (adrift && (start > began_ || !coarse_)) return Progress::kAdrift;
    if (!attempt.converged || attempt.undefined) {
      length *= rejected ? 0.25 : 0.5;
    } else if (attempt.grew && start == began_ && length > 2 * kLongestLook) {
      // A length from before the restart is no licence for sizes far beyond any so far to set the tolerances.
      length = kLongestLook;
    } else if (const double error = std::max(attempt.error, watches_.sample(radau_)); error > 1) {
      radau_.reject(attempt.error, start == began_);
      // An error that has not fallen with the step comes from a transient far shorter than it.
      length *= rejected && error > last_error / 4 ? 0.1 : growth_for(error);
      last_error = error;
    } else {
      const double growth = rejected ? std::min(growth_for(error), 1.0) : growth_for(error);
      next_length_ = std::min(growth > 0.95 && growth < kWorthGrowing ? length : growth * length, kLongestStep);
      ++counters.steps;
      return Progress::kStepped;
    }
    ++counters.rejected_steps;
  }
  return Progress::kCollapsed;
}

void Island::step(double next_change, Counters& counters) {
  if (searched_) move_on(counters);
  if (!stuck_ && !has_step()) {
    const double wanted = next_length_;
    const double room = next_change - radau_.start();
    const bool cut_short = !searched_ && room > 0 && room < wanted;
    const Progress progress = find_step(cut_short ? room : wanted, counters);
    if (progress != Progress::kStepped) stuck_ = progress;
    if (cut_short && next_length_ > 2 * room) next_length_ = std::max(next_length_, wanted);
  }
  searched_ = true;
  if (stuck_) {
    give_up(*stuck_, counters);
  } else {
    find_interruption(counters);
  }
}

void Island::move_on(Counters& counters) {
  watches_.keep_peaks();
  if (radau_.length() > kShortShare * radau_.start()) {
    calm_sizes_.clear();
  } else if (calm_sizes_.empty()) {
    calm_sizes_ = radau_.scales().all_largest();
  }
  radau_.accept();
  const ReducedSystem& system = radau_.system();
  if (system.has_curved_constraints()) {
    ++counters.jacobians;
    Workspace work;
    radau_.point_at(radau_.start(), work);
    system.equations().jacobian(radau_.start(), work.point, work.scratch, work.entries);
    std::vector<int> dummies =
        choose_dummies(*structure_, work.entries, radau_.scales().all_largest(), *orders_, system.dummies());
    if (dummies != system.dummies()) {
      radau_.change_system(std::make_shared<const ReducedSystem>(structure_, std::move(dummies), nullptr));
    }
  }
  watches_.begin(radau_);
}

bool Island::has_blown_up() const {
  for (int column = 0; column < std::min(std::ssize(calm_sizes_), std::ssize(*orders_)); ++column) {
    if (calm_sizes_[column] > 0 && largest(column) > kBlownUp * calm_sizes_[column]) return true;
  }
  return false;
}

void Island::give_up(Progress progress, Counters& counters) {
  const double start = radau_.start();
  const double bridge = std::max(kBridge * std::fabs(start), 1e3 * kShortestStep);
  interrupted_ = true;
  end_ = start;
  if (progress == Progress::kCollapsed) {
    collapses_ = start - last_collapse_ < 1e3 * bridge ? collapses_ + 1 : 1;
    last_collapse_ = start;
    if (collapses_ > kMostCollapses || has_blown_up()) {
      dead_end_ = radau_.fault();
    } else {
      end_ = start + bridge;
      // A transient too quick for the resolution of time is damped out by one implicit step, whatever its error.
      if (radau_.attempt(end_ - start, counters).converged) return;
    }
  }
  radau_.extrapolate(bridge);
}

void Island::find_interruption(Counters& counters) {
  crossing_ = watches_.first_crossing(radau_);
  const double share = crossing_ ? (crossing_->time - radau_.start()) / radau_.length() : 1;
  if (share > kNearEnd && share < 1 - kNearEnd && radau_.system().size() > 0) {
    // Step again to the crossing, which then moves a little, perhaps to just past the new end.
    Radau shorter = radau_;
    const Radau::Attempt attempt = shorter.attempt(crossing_->time - radau_.start(), counters);
    if (attempt.converged && !attempt.undefined) {
      radau_ = std::move(shorter);
      watches_.sample(radau_);
      crossing_ = watches_.first_crossing(radau_, 1 + kNearEnd);
    }
  }
  end_ = crossing_ ? crossing_->time : radau_.start() + radau_.length();
  interrupted_ = crossing_.has_value();
  if (const std::optional<double> time = rank_change()) {
    if (*time < end_) crossing_.reset();
    end_ = *time;
    interrupted_ = true;
  }
}

// The residuals of the rows that were set aside and no longer hold: valves have begun to open, or equal sources have
// parted.
SparseVector Island::misses_at(double time) const {
  const Equations& equations = *structure_->equations;
  Workspace work;
  radau_.point_at(time, work);
  work.outputs.resize(equations.outputs());
  equations.residuals(time, work.point, work.scratch, work.outputs.data());
  const std::span aside(&work.outputs[equations.first_extra()], structure_->set_aside.size());
  if (std::ranges::all_of(aside, [](double residual) { return residual == 0; })) return {};
  equations.jacobian(time, work.point, work.scratch, work.entries);
  std::vector<double> amounts(work.point.size());
  for (int place = 0; place < std::ssize(amounts); ++place) {
    const int column = place % equations.columns();
    amounts[place] = radau_.scales().allowance(column, work.point[column]);
    if (place != column) amounts[place] *= 10 / radau_.length();
  }
  const std::vector<double> allowed = equations.sensitivity(work.entries, amounts);
  SparseVector misses;
  for (std::size_t i = 0; i < aside.size(); ++i) {
    if (std::fabs(aside[i]) > 2 * kSetAsideMargin * allowed[equations.first_extra() + i]) {
      misses[structure_->set_aside[i].row] = aside[i];
    }
  }
  return misses;
}

// Rows that agree only at this instant are as good as a contradiction, as where two sources behind diodes cross.
// Those with slopes that vary may be about to gain rank instead.
Surge Island::find_parting(Instant& instant) const {
  if (structure_->set_aside.empty() || !has_step() || stuck_ || !instant.ports) return {};
  SparseVector misses = misses_at(began_ + kAtOnce * radau_.length());
  if (misses.empty()) return {};
  std::vector<bool> varies(instant.system->rows);
  for (const Equations::Entry& entry : instant.plain->entries()) {
    if (!entry.constant) varies[instant.rows[entry.output]] = true;
  }
  for (const SetAside& aside : structure_->set_aside) {
    if (std::ranges::any_of(aside.company, [&](int row) { return varies[row]; })) misses.erase(aside.row);
  }
  return misses.empty() ? Surge{} : find_runaway(instant, instant.jacobian(*instant.plain), misses);
}

std::optional<double> Island::rank_change() const {
  if (structure_->set_aside.empty()) return std::nullopt;
  const auto margin = [this](double time) { return misses_at(time).empty() ? 1.0 : -1.0; };
  const double start = radau_.start();
  for (const double share : kRadauNodes) {
    const double time = std::min(end_, start + share * radau_.length());
    if (margin(time) > 0) continue;
    const double earliest = std::min(time, start + std::max(1e-9 * radau_.length(), shortest_step()));
    return margin(earliest) > 0 ? find_root(earliest, time, margin) : earliest;
  }
  return std::nullopt;
}

std::optional<Island> Island::stepped_to(double time, Counters& counters) const {
  const double share = has_step() ? (time - radau_.start()) / radau_.length() : 0;
  if (share < kNearEnd || share > 1 - kNearEnd || stuck_ || (interrupted_ && time >= end_) ||
      radau_.system().size() == 0) {
    return std::nullopt;
  }
  Island copy = *this;
  const Radau::Attempt attempt = copy.radau_.attempt(time - radau_.start(), counters);
  if (!attempt.converged || attempt.undefined) return std::nullopt;
  return copy;
}

// The clock may stand a rounding error past the end of a step. What is read there must not depend on whether the next
// step has been taken yet.
double Island::snapped(double time) const {
  const double slack = 8 * kEpsilon * time;
  if (radau_.length() < kFarAboveRounding * slack) return time;
  for (const double node : {radau_.start(), radau_.start() + radau_.length()}) {
    if (time > node && time <= node + slack) return node;
  }
  return time;
}

std::vector<double> Island::point_at(double time) const {
  Workspace work;
  radau_.point_at(snapped(time), work);
  return std::move(work.point);
}

std::vector<Watch> Island::watches_at(double time) const {
  std::vector<Watch> watches = watches_.all();
  if (crossing_ && time >= end_) {
    watches[crossing_->watch].side = crossing_->side;
    watches[crossing_->watch].touched = end_;
    watches[crossing_->watch].grip = Grip::kFree;
  }
  return watches;
}

}  // namespace isqs
