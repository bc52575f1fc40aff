#include "solver/newton.hpp"

#include <algorithm>
#include <cmath>

namespace isqs {
namespace {

// An exponential that starts far too high comes down by only one e-fold an iteration.
constexpr int kMostIterations = 400;
// Next to a singular point the step is too long by dozens of powers of two.
constexpr int kMostHalvings = 120;
constexpr int kMostNudges = 4;
constexpr int kRefinements = 4;
// The share of the tolerance to which a restart is solved, so that the first step starts on the solution.
constexpr double kAccuracy = 1e-3;

class Newton {
 public:
  Newton(Instant& instant, const Equations& equations, Subsystem& block)
      : instant_(instant), equations_(equations), block_(block), places_(block.places()), start_(places_.size()) {}

  Convergence run() {
    residuals_ = instant_.residuals(equations_);
    for (int nudges = 0, iteration = 0; iteration < kMostIterations; ++iteration) {
      if (!is_defined() || !linearise()) {
        if (is_defined() && holds_exactly()) return Convergence::kSolvedAtSingularity;
        if (nudges == kMostNudges) return is_defined() ? Convergence::kSingular : Convergence::kFailed;
        move_off(nudges++);
        continue;
      }
      if (iteration == nudges) remember_start();
      const std::vector<double> step = block_.correction(residuals_);
      if (is_within(step, kAccuracy)) return finish(step);
      std::vector<double> next;
      if (!descend(step, next)) {
        return is_within(step, 1) || is_rounding(step) ? Convergence::kSolved : Convergence::kFailed;
      }
      if (iteration >= kRefinements && is_rounding(next)) return finish(next);
      if (is_within(next, kAccuracy)) return finish(next);
    }
    return Convergence::kFailed;
  }

 private:
  bool is_defined() const {
    return std::ranges::all_of(block_.outputs(), [&](int output) { return std::isfinite(residuals_[output]); });
  }

  bool holds_exactly() const {
    const std::vector<double> terms = equations_.sensitivity(jacobian_, instant_.point);
    return std::ranges::all_of(block_.outputs(), [&](int output) {
      return std::fabs(residuals_[output]) <= kRoundingMargin * kEpsilon * terms[output];
    });
  }

  /// Tries one side and then the other, since the point may be at the edge of a function's domain.
  void move_off(int attempt) {
    if (!is_defined() && !last_left_.empty()) instant_.point = last_left_;
    last_left_ = instant_.point;
    for (const int place : places_) instant_.nudge(place, attempt);
    residuals_ = instant_.residuals(equations_);
  }

  void remember_start() {
    for (std::size_t i = 0; i < places_.size(); ++i) start_[i] = kPeerShare * std::fabs(instant_.point[places_[i]]);
  }

  bool factor() {
    ++instant_.counters.factorizations;
    jacobian_ = instant_.jacobian(equations_);
    return block_.factor(jacobian_);
  }

  bool linearise() {
    if (!factor()) return false;
    set_floors();
    return true;
  }

  void set_floors() {
    std::vector<double> noise = equations_.sensitivity(jacobian_, instant_.point);
    for (std::size_t i = 0; i < noise.size(); ++i) noise[i] *= kEpsilon * generic(i);
    const std::vector<double> response = block_.correction(noise);
    for (std::size_t i = 0; i < places_.size(); ++i) {
      instant_.floors[places_[i]] = std::isfinite(response[i]) ? kRoundingMargin * std::fabs(response[i]) : 0;
    }
  }

  double size(std::size_t i) const {
    return std::max({instant_.sizes[places_[i]], std::fabs(instant_.point[places_[i]]), start_[i]});
  }

  bool is_within(const std::vector<double>& step, double share) const {
    for (std::size_t i = 0; i < step.size(); ++i) {
      if (!(std::fabs(step[i]) <= share * instant_.tolerance * size(i) + instant_.floors[places_[i]])) return false;
    }
    return true;
  }

  /// Solving linear rows spreads the rounding of large unknowns to those that have no size to judge it by.
  bool is_rounding(const std::vector<double>& step) const {
    double largest = 0;
    for (const double value : instant_.point) largest = std::max(largest, std::fabs(value));
    const auto is_trace = [&](double change) { return std::fabs(change) <= kRoundingMargin * kEpsilon * largest; };
    return block_.is_constant() && std::ranges::all_of(step, is_trace);
  }

  /// Takes as much of the step as makes the next one shorter, which no scaling of the rows affects.
  bool descend(const std::vector<double>& step, std::vector<double>& next) {
    std::vector<double> weights(step.size());
    for (std::size_t i = 0; i < step.size(); ++i) {
      const double scale = std::max({size(i), std::fabs(step[i]), instant_.floors[places_[i]] / instant_.tolerance});
      weights[i] = scale > 1e-290 ? 1 / scale : 0;
    }
    const auto length = [&](const std::vector<double>& change) {
      double sum = 0;
      for (std::size_t i = 0; i < change.size(); ++i) sum += (change[i] * weights[i]) * (change[i] * weights[i]);
      return std::sqrt(sum);
    };
    const std::vector<double> origin = instant_.point;
    const double full_length = length(step);
    double damping = 1;
    for (int halving = 0; halving < kMostHalvings && std::isfinite(full_length); ++halving, damping /= 2) {
      for (std::size_t i = 0; i < step.size(); ++i) instant_.point[places_[i]] = origin[places_[i]] + damping * step[i];
      if (instant_.point == origin) break;
      residuals_ = instant_.residuals(equations_);
      if (!is_defined()) continue;
      next = block_.correction(residuals_);
      if (length(next) <= (1 - damping / 8) * full_length) return true;
    }
    instant_.point = origin;
    return false;
  }

  Convergence finish(const std::vector<double>& step) {
    const std::vector<double> before = instant_.point;
    for (std::size_t i = 0; i < step.size(); ++i) instant_.point[places_[i]] += step[i];
    if (block_.is_constant()) {
      set_floors();
      return Convergence::kSolved;
    }
    residuals_ = instant_.residuals(equations_);
    if (!is_defined()) instant_.point = before;
    return factor() ? Convergence::kSolved : Convergence::kSolvedAtSingularity;
  }

  Instant& instant_;
  const Equations& equations_;
  Subsystem& block_;
  const std::vector<int>& places_;
  std::vector<double> start_;  ///< Gives a size to an unknown that has had none and whose root is zero.
  std::vector<double> last_left_;
  std::vector<double> residuals_;
  std::vector<double> jacobian_;
};

}  // namespace

Convergence solve(Instant& instant, const Equations& equations, Subsystem& block) {
  return Newton(instant, equations, block).run();
}

Fault diagnose(Instant& instant, const Equations& equations, const Subsystem& block) {
  const std::vector<double> residuals = instant.residuals(equations);
  const std::vector<double> allowed = equations.sensitivity(instant.jacobian(equations), instant.allowances());
  Fault undefined{.kind = Fault::Kind::kUndefined};
  std::vector<std::pair<double, int>> misses;
  for (const int output : block.outputs()) {
    if (!std::isfinite(residuals[output])) {
      for (const int row : equations.sources(output)) undefined.rows.push_back(row);
    } else if (std::fabs(residuals[output]) > allowed[output]) {
      misses.emplace_back(-std::fabs(residuals[output]) / (allowed[output] + 1e-290), output);
    }
  }
  if (!undefined.rows.empty()) return undefined;
  std::ranges::sort(misses);
  Fault fault{.kind = Fault::Kind::kNoSolution};
  for (const auto& [miss, output] : misses) {
    for (const int row : equations.sources(output)) fault.rows.push_back(row);
  }
  return fault;
}

}  // namespace isqs
