#include "cognition/fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>
#include <tuple>

namespace isqs {
namespace {

constexpr double kWorstMisfit = 1.5;
constexpr double kPerfect = 1e-6;
constexpr std::size_t kMostScanned = 80;
// More starts are made where the first few have got below this share of the usual cost.
constexpr double kPromising = 0.05;
constexpr std::size_t kFewestStarts = 2;
constexpr std::size_t kMostStarts = 10;
constexpr int kMostIterations = 30;
constexpr int kMostRetries = 4;
constexpr double kNudge = 1e-3;
// An iteration that leaves more than this share of the cost has got nowhere.
constexpr double kStalled = 0.97;

using Vector = std::vector<double>;

double dot(const Vector& a, const Vector& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

/// Halton's sequence.
double scattered(std::size_t index, std::size_t axis) {
  constexpr std::array<std::size_t, 5> kBases{2, 3, 5, 7, 11};
  const std::size_t base = kBases[axis % kBases.size()];
  double share = 0;
  for (double weight = 1; index > 0; index /= base) share += (weight /= static_cast<double>(base)) * (index % base);
  return share;
}

/// The damped least-squares step. Its matrix is positive definite, so it needs no pivoting.
Vector step_of(const std::vector<Vector>& slopes, const Vector& misfits, double damping) {
  const std::size_t size = slopes.size();
  std::vector<Vector> rows(size);
  for (std::size_t i = 0; i < size; ++i) {
    for (const Vector& other : slopes) rows[i].push_back(dot(slopes[i], other));
    rows[i][i] = rows[i][i] > 0 ? rows[i][i] * (1 + damping) : 1;
    rows[i].push_back(-dot(slopes[i], misfits));
  }
  for (std::size_t pivot = 0; pivot < size; ++pivot) {
    for (std::size_t i = 0; i < size; ++i) {
      const double factor = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];
      for (std::size_t j = 0; j <= size; ++j) rows[i][j] -= factor * rows[pivot][j];
    }
  }
  Vector step(size);
  for (std::size_t i = 0; i < size; ++i) step[i] = rows[i][size] / rows[i][i];
  return step;
}

class Descent {
 public:
  Descent(const std::vector<Axis>& axes, const Misfits& misfits, Fit start)
      : axes_(axes), misfits_(misfits), best_(std::move(start)) {}

  Fit run() && {
    for (int iteration = 0; iteration < kMostIterations && best_.cost > kPerfect; ++iteration) {
      const double enough = kStalled * best_.cost;
      follow_slopes();
      if (best_.cost >= enough && !best_.is_good()) feel_around();
      if (best_.cost >= enough) break;
    }
    return std::move(best_);
  }

 private:
  Fit moved(const Vector& step) const {
    Vector places = best_.places;
    for (std::size_t i = 0; i < places.size(); ++i)
      places[i] = std::clamp(places[i] + step[i], 0.0, axes_[i].marks - 1.0);
    return places == best_.places ? Fit{} : fit_at(std::move(places), misfits_);
  }

  Fit moved(std::size_t axis, double distance) const {
    Vector step(axes_.size());
    step[axis] = distance;
    return moved(step);
  }

  bool keep_if_better(Fit fit) {
    const bool better = fit.cost < best_.cost;
    if (better) best_ = std::move(fit);
    return better;
  }

  void follow_slopes() {
    std::vector<Vector> slopes(axes_.size(), Vector(best_.misfits.size()));
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      if (!axes_[axis].continuous) continue;
      const double nudge = best_.places[axis] + kNudge > axes_[axis].marks - 1 ? -kNudge : kNudge;
      const Vector near = moved(axis, nudge).misfits;
      for (std::size_t i = 0; i < near.size(); ++i) slopes[axis][i] = (near[i] - best_.misfits[i]) / nudge;
      // An axis that is pressed against its end stays there, and leaves the work to the others.
      const double pull = -dot(slopes[axis], best_.misfits);
      if (best_.places[axis] == (pull < 0 ? 0 : axes_[axis].marks - 1)) std::ranges::fill(slopes[axis], 0);
    }
    for (int retry = 0; retry < kMostRetries; ++retry, damping_ *= 30) {
      if (keep_if_better(moved(step_of(slopes, best_.misfits, damping_)))) break;
    }
    damping_ = std::clamp(damping_ / 10, 1e-9, 1.0);
  }

  /// A mode or a limit makes plateaus, where slopes tell nothing.
  void feel_around() {
    const double enough = kStalled * best_.cost;
    for (const double distance : {0.5, -0.5, 0.2, -0.2}) {
      for (std::size_t axis = 0; axis < axes_.size() && best_.cost >= enough; ++axis) {
        if (axes_[axis].continuous) keep_if_better(moved(axis, distance));
      }
    }
  }

  const std::vector<Axis>& axes_;
  const Misfits& misfits_;
  Fit best_;
  double damping_ = 1e-4;
};

}  // namespace

bool Fit::is_good() const {
  return cost <= 1 && std::ranges::all_of(misfits, [](double misfit) { return std::fabs(misfit) <= kWorstMisfit; });
}

Fit fit_at(std::vector<double> places, const Misfits& misfits) {
  Fit fit{.misfits = misfits(places)};
  fit.places = std::move(places);
  if (!fit.misfits.empty()) fit.cost = dot(fit.misfits, fit.misfits) / static_cast<double>(fit.misfits.size());
  return fit;
}

Starts grid_of(const std::vector<Axis>& axes) {
  std::size_t size = 1;
  for (const Axis& axis : axes) size *= axis.marks;
  Starts grid;
  for (std::size_t index = 0; index < std::min(size, kMostScanned); ++index) {
    Vector places;
    for (std::size_t rest = index; const Axis& axis : axes) {
      places.push_back(size <= kMostScanned ? rest % axis.marks
                                            : std::floor(scattered(index, places.size()) * axis.marks));
      rest /= axis.marks;
    }
    grid.insert(std::move(places));
  }
  return grid;
}

Fit best_fit(const std::vector<Axis>& axes, const Starts& grid, const Misfits& misfits) {
  std::vector<Fit> starts;
  for (const Vector& places : grid) {
    starts.push_back(fit_at(places, misfits));
    if (starts.back().cost <= kPerfect) return starts.back();
  }
  std::ranges::sort(starts, {}, [](const Fit& fit) { return std::tie(fit.cost, fit.places); });
  const double usual_cost = starts[starts.size() / 2].cost;
  // Places that are equally far off are most likely on one plateau.
  const auto alike = [](const Fit& a, const Fit& b) { return !(b.cost > a.cost * (1 + kNudge)); };
  starts.erase(std::ranges::unique(starts, alike).begin(), starts.end());
  Fit best = starts.front();
  if (starts.size() == 1) return best;
  // Starts that differ on the last axis are less likely to end in one hollow.
  std::set<double> tried;
  for (Fit& start : starts) {
    const std::size_t allowed = best.cost < kPromising * usual_cost ? kMostStarts : kFewestStarts;
    if (start.misfits.empty() || tried.size() >= allowed) break;
    if (!tried.insert(start.places.back()).second) continue;
    Fit fit = Descent(axes, misfits, std::move(start)).run();
    if (fit.cost < best.cost) best = std::move(fit);
    if (best.is_good()) break;
  }
  return best;
}

}  // namespace isqs
