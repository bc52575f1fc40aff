#include "solver/jump.hpp"

#include <algorithm>
#include <cmath>

#include "solver/newton.hpp"
#include "solver/start.hpp"

namespace isqs {
namespace {

// An impulse adds nothing to a term that is nonlinear in it. A trace of the term keeps the matrix regular.
constexpr double kTrace = 1e-12;
constexpr double kPathAccuracy = 0.1;
constexpr double kPolishAccuracy = 1e-3;
constexpr double kDriftMargin = 3;
constexpr double kImpulseRounding = 1e-12;
constexpr int kMostPathSteps = 20000;
constexpr int kMostPolishes = 30;
constexpr int kMostNudges = 4;

using Change = std::vector<double>;  ///< By place.

class Jumper {
 public:
  Jumper(Instant& instant, const Structure& structure, Subsystem& highest)
      : instant_(instant),
        structure_(structure),
        equations_(*structure.equations),
        offsets_(structure.offsets),
        highest_(highest),
        stages_(std::ranges::max(offsets_.rows)) {}

  std::optional<Fault> run(std::vector<StateJump>& jumps, Surge& surge) {
    residuals_ = instant_.residuals(equations_);
    if (constraints_hold()) return std::nullopt;
    const std::vector<double> before = instant_.point;
    if (!linearise() || !travel()) {
      instant_.point = before;
      std::vector<int> constraints;
      for_each_constraint([&](int output) { constraints.push_back(output); });
      return diagnose(instant_, equations_, Subsystem(equations_, constraints, {}));
    }
    report(before, jumps);
    if (!jumps.empty() && !instant_.system->watches.empty()) surge = first_surge();
    return std::nullopt;
  }

 private:
  template <class Visit>
  void for_each_constraint(Visit visit) const {
    for (int row = 0; row < instant_.columns(); ++row) {
      for (int order = 0; order < offsets_.rows[row]; ++order) visit(equations_.output(row, order));
    }
  }

  bool constraints_hold() const {
    bool hold = true;
    for_each_constraint([&](int output) { hold = hold && residuals_[output] == 0; });
    return hold;
  }

  bool linearise() {
    const std::vector<double> here = instant_.point;
    bool regular = false;
    for (int attempt = 0; !regular && attempt <= kMostNudges; ++attempt) {
      if (attempt > 0) std::ranges::for_each(highest_.places(), [&](int place) { instant_.nudge(place, attempt - 1); });
      jacobian_ = instant_.jacobian(equations_);
      instant_.point = here;
      for (std::size_t i = 0; i < jacobian_.size(); ++i) {
        const Equations::Entry& entry = equations_.entries()[i];
        if (!std::isfinite(jacobian_[i])) jacobian_[i] = 0;
        if (entry.nonlinear && offsets_.columns[entry.column] == 0) jacobian_[i] *= kTrace;
      }
      ++instant_.counters.factorizations;
      regular = highest_.factor(jacobian_);
    }
    return regular;
  }

  /// The change that removes the constraints' residuals, to first order, with its impulses before it. Each stage solves
  /// rows of one order for unknowns of one order; a negative order is the strength of an impulse, and its rows are
  /// linear. They are given the rounding errors that they would have for the impulses of `rounded`, if that is set.
  Change with_impulses(const std::vector<double>& residuals, const Change* rounded = nullptr) {
    const int columns = instant_.columns();
    const int origin = stages_ * columns;
    Change change(origin + instant_.point.size());
    std::vector<double> right_side(columns);
    for (int stage = stages_; stage >= 1; --stage) {
      for (int row = 0; row < columns; ++row) {
        const int order = offsets_.rows[row] - stage;
        right_side[row] = order < 0 ? 0 : -residuals[equations_.output(row, order)];
      }
      for (std::size_t i = 0; (stage < stages_ || rounded != nullptr) && i < jacobian_.size(); ++i) {
        const Equations::Entry& entry = equations_.entries()[i];
        const int row = equations_.row_of(entry.output);
        if (row < 0) continue;
        const int order = offsets_.rows[row] - stage;
        if (entry.output != equations_.output(row, std::max(order, 0))) continue;
        const int place = origin + equations_.place(entry) + std::min(order, 0) * columns;
        right_side[row] -= jacobian_[i] * change[place];
        if (rounded != nullptr) right_side[row] += kImpulseRounding * generic(i) * jacobian_[i] * (*rounded)[place];
      }
      highest_.solve(right_side);
      for (int column = 0; column < columns; ++column) {
        change[origin + equations_.place(column, offsets_.columns[column] - stage)] = right_side[column];
      }
    }
    return change;
  }

  Change without_impulses(Change change) const {
    change.erase(change.begin(), change.end() - std::ssize(instant_.point));
    return change;
  }

  Change direction(const std::vector<double>& residuals) { return without_impulses(with_impulses(residuals)); }

  void move(const std::vector<double>& from, std::initializer_list<std::pair<double, const Change*>> changes) {
    instant_.point = from;
    for (const auto& [factor, change] : changes) {
      for (std::size_t i = 0; i < from.size(); ++i) instant_.point[i] += factor * (*change)[i];
    }
  }

  /// The largest of some differences against what each state may have, counting the whole jump in its size.
  template <class Difference>
  double excess(Difference difference) const {
    double largest = 0;
    for (int place = 0; place < std::ssize(instant_.point); ++place) {
      const double amount = std::fabs(difference(place));
      if (amount == 0 || !instant_.is_state(place)) continue;
      if (!std::isfinite(amount)) return kInfinity;
      largest = std::max(largest, amount / (instant_.allowance(place) + reach_[place] + kEpsilon * largest_reach_));
    }
    return largest;
  }

  bool travel() {
    const std::vector<double> from = instant_.point;
    first_ = with_impulses(residuals_);
    const Change first = without_impulses(first_);
    reach_ = first;
    for (double& reach : reach_) reach = instant_.tolerance * std::fabs(reach);
    largest_reach_ = std::ranges::max(reach_);
    if (!std::ranges::all_of(first, [](double change) { return std::isfinite(change); })) return false;
    move(from, {{1, &first}});
    if (is_linear()) return true;
    if (linearise()) {
      const Change second = direction(residuals_);
      if (excess([&](int i) { return second[i] - first[i]; }) <= kPathAccuracy) return polish();
    }
    // The path is curved, so values that are merely out of date must not bend it.
    instant_.point = from;
    give_way(instant_, structure_, [&](int place) { return !instant_.is_state(place); });
    residuals_ = instant_.residuals(equations_);
    return follow_path() && polish();
  }

  bool is_linear() const {
    return highest_.is_constant() &&
           (stages_ == 1 || std::ranges::all_of(equations_.entries(), &Equations::Entry::constant));
  }

  /// Shrinks the residuals evenly to zero over a pseudo-time, by the Bogacki-Shampine pair.
  bool follow_path() {
    const auto slope = [&](Change& out) {
      if (!linearise()) return false;
      out = direction(residuals_);
      return true;
    };
    Change k1;
    Change k2;
    Change k3;
    Change k4;
    if (!slope(k1)) return false;
    double left = 1;
    double h = 0.25;
    for (int step = 0; left > 0; ++step) {
      if (step == kMostPathSteps || h < kEpsilon * kEpsilon) return false;
      h = std::min(h, left);
      const std::vector<double> from = instant_.point;
      move(from, {{h / 2, &k1}});
      bool defined = slope(k2);
      if (defined) move(from, {{3 * h / 4, &k2}});
      defined = defined && slope(k3);
      if (defined) move(from, {{2 * h / 9, &k1}, {h / 3, &k2}, {4 * h / 9, &k3}});
      defined = defined && slope(k4);
      const auto estimate = [&](int i) { return h * (-5 * k1[i] / 72 + k2[i] / 12 + k3[i] / 9 - k4[i] / 8); };
      const double error = defined ? excess(estimate) / kPathAccuracy : kInfinity;
      if (error <= 1) {
        left -= h;
        k1 = k4;
      } else {
        instant_.point = from;
      }
      h *= std::clamp(0.8 / std::cbrt(error), 0.1, 4.0);
    }
    return true;
  }

  bool polish() {
    for (int iteration = 0; iteration < kMostPolishes; ++iteration) {
      const Change change = direction(instant_.residuals(equations_));
      const double size = excess([&](int i) { return change[i]; });
      if (!std::isfinite(size)) return false;
      move(std::vector<double>(instant_.point), {{1, &change}});
      if (size <= kPolishAccuracy || (size <= 1 && iteration == kMostPolishes - 1)) return true;
      if (!linearise()) return false;
    }
    return false;
  }

  /// Residuals of the size of the tolerance, with signs that depend on the key.
  std::vector<double> drift(int key) const {
    std::vector<double> residuals = equations_.sensitivity(jacobian_, instant_.allowances());
    for (std::size_t i = 0; i < residuals.size(); ++i) residuals[i] *= generic(i + key * residuals.size());
    return residuals;
  }

  Surge first_surge() {
    Surge surge{-stages_, first_, Change(first_.size())};
    for (const int key : {0, 1}) {
      const Change response = with_impulses(drift(key), &first_);
      for (std::size_t i = 0; i < first_.size(); ++i) {
        surge.noise[i] = std::max(surge.noise[i], kDriftMargin * std::fabs(response[i]));
      }
    }
    // What is no state has only been brought up to date.
    for (int place = 0; place < std::ssize(instant_.point); ++place) {
      if (!instant_.is_state(place)) surge.strengths[stages_ * instant_.columns() + place] = 0;
    }
    return surge;
  }

  // A jump that residuals of the size of the tolerance could have caused is only drift being corrected.
  void report(const std::vector<double>& before, std::vector<StateJump>& jumps) {
    const std::vector<double> allowed = instant_.allowances();
    const Change response = direction(drift(0));
    for (int place = 0; place < std::ssize(before); ++place) {
      const double moved = std::fabs(instant_.point[place] - before[place]);
      if (moved == 0 || !instant_.is_state(place)) continue;
      if (moved <= kDriftMargin * std::max(allowed[place], std::fabs(response[place]))) continue;
      jumps.push_back({place % instant_.columns(), place / instant_.columns(), before[place], instant_.point[place]});
    }
  }

  Instant& instant_;
  const Structure& structure_;
  const Equations& equations_;
  const Offsets& offsets_;
  Subsystem& highest_;
  int stages_;
  std::vector<double> residuals_;
  std::vector<double> jacobian_;
  Change first_;  ///< Where it set out for, with its impulses.
  std::vector<double> reach_;
  double largest_reach_ = 0;
};

}  // namespace

std::optional<Fault> jump(Instant& instant, const Structure& structure, Subsystem& highest,
                          std::vector<StateJump>& jumps, Surge& surge) {
  return Jumper(instant, structure, highest).run(jumps, surge);
}

}  // namespace isqs
