#include "solver/scales.hpp"

#include <algorithm>
#include <cmath>

#include "solver/wide.hpp"

namespace isqs {
namespace {

constexpr double kTiny = 1e-290;
constexpr double kFarLarger = 16;
constexpr double kDetermined = 1e-4;
// The share of a rejected trial's size that stays: this many times what the accepted step needed.
constexpr double kKeptHeadroom = 1000;

}  // namespace

Scales::Scales(const ReducedSystem& system, const std::vector<Unknown>& unknowns, const std::vector<double>& y,
               double tolerance)
    : tolerance_(tolerance), columns_(static_cast<int>(unknowns.size())), floors_(columns_), largest_peers_(columns_) {
  for (const Unknown& unknown : unknowns) {
    peers_.push_back(unknown.peers);
    nominal_.push_back(unknown.nominal);
    largest_.push_back(unknown.scale);
    if (unknown.peers >= std::ssize(peer_sizes_)) peer_sizes_.resize(unknown.peers + 1);
  }
  extend(system, y);
}

Scales Scales::carried_to(const ReducedSystem& system, const std::vector<double>& y) const {
  Scales carried = *this;
  carried.largest_.resize(columns_);
  carried.floors_.resize(columns_);
  carried.extend(system, y);
  return carried;
}

void Scales::extend(const ReducedSystem& system, const std::vector<double>& y) {
  for (std::vector<double>* values : {&largest_, &base_, &trial_, &floors_, &inverse_}) values->resize(y.size());
  rejected_.assign(y.size(), 0);
  expected_.clear();
  for (int i = columns_; i < system.size(); ++i) floors_[i] = system.is_dummy(i) ? kInfinity : 0;
  for (std::size_t i = 0; i < y.size(); ++i) largest_[i] = std::max(largest_[i], std::fabs(y[i]));
  update_base();
}

void Scales::update_base() {
  widely([this] {
    const int columns = columns_;
    std::int64_t outgrown = 0;
    for (int i = 0; i < columns; ++i) outgrown += largest_[i] > largest_peers_[i] ? 1 : 0;
    if (outgrown > 0) update_peers();
    double* __restrict base = base_.data();
    for (int i = 0; i < columns; ++i) {
      const double seen = larger(largest_[i], kPeerShare * largest_peers_[i]);
      base[i] = nominal_[i] > 0 ? nominal_[i] : seen;
    }
  });
  std::copy(largest_.begin() + columns_, largest_.end(), base_.begin() + columns_);
}

void Scales::update_peers() {
  const int* const peers = peers_.data();
  double* const sizes = peer_sizes_.data();
  each(columns_, [&](std::size_t i) {
    if (largest_[i] > largest_peers_[i]) sizes[peers[i]] = larger(sizes[peers[i]], largest_[i]);
  });
  each(columns_, [&](std::size_t i) { largest_peers_[i] = sizes[peers[i]]; });
}

bool Scales::consider(const std::vector<double>& y, const Quads& stages) {
  const bool grew = widely([&] {
    const std::size_t size = y.size();
    const auto* increments = reinterpret_cast<const double*>(stages.data());
    double* __restrict trial = trial_.data();
    std::int64_t growing = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const double here = std::fabs(y[i]);
      trial[i] = larger(larger(here, std::fabs(y[i] + increments[4 * i])), std::fabs(y[i] + increments[4 * i + 2]));
      growing += trial[i] > kFarLarger * larger(base_[i], here) + floors_[i] ? 1 : 0;
    }
    return growing > 0;
  });
  if (grew) {
    // The peers of what has just begun to move are to count at once, or a long chain that starts at rest would crawl.
    std::vector<double> peers = peer_sizes_;
    for (int i = 0; i < columns_; ++i) peers[peers_[i]] = std::max(peers[peers_[i]], trial_[i]);
    for (int i = 0; i < columns_; ++i) {
      if (nominal_[i] == 0) trial_[i] = std::max(trial_[i], kPeerShare * peers[peers_[i]]);
    }
  }
  weigh();
  return grew;
}

void Scales::weigh() {
  widely([this] {
    const std::size_t size = inverse_.size();
    const double tolerance = tolerance_;
    double* __restrict inverse = inverse_.data();
    for (std::size_t i = 0; i < size; ++i) {
      inverse[i] = 1 / (tolerance * larger(larger(base_[i], trial_[i]), rejected_[i]) + floors_[i] + kTiny);
    }
  });
}

void Scales::remember_trial(double error) {
  if (error * tolerance_ > kKeptHeadroom) return;
  for (std::size_t i = 0; i < trial_.size(); ++i) rejected_[i] = std::max(rejected_[i], trial_[i]);
  has_rejected_ = true;
}

void Scales::expect(const std::vector<double>& errors) {
  for (std::size_t i = 0; has_rejected_ && i < trial_.size(); ++i) {
    if (std::fabs(errors[i]) * inverse_[i] <= 1 || trial_[i] <= kFarLarger * base_[i]) continue;
    expected_.resize(trial_.size());
    expected_[i] = std::max(expected_[i], rejected_[i]);
  }
}

void Scales::forget_trials() {
  if (has_rejected_) std::ranges::fill(rejected_, 0.0);
  has_rejected_ = false;
}

void Scales::accept(const std::vector<double>& y, const std::vector<double>& errors) {
  widely([&] {
    for (std::size_t i = 0; i < y.size(); ++i) largest_[i] = larger(largest_[i], std::fabs(y[i]));
  });
  for (std::size_t i = 0; has_rejected_ && i < y.size(); ++i) {
    if (std::fabs(errors[i]) <= tolerance_ * largest_[i]) continue;
    largest_[i] = std::max(largest_[i], std::min(rejected_[i], kKeptHeadroom * std::fabs(errors[i]) / tolerance_));
  }
  forget_trials();
  if (!expected_.empty()) {
    rejected_ = expected_;
    has_rejected_ = true;
  }
  update_base();
}

void Scales::raise_floors(const std::vector<double>& response) {
  for (std::size_t i = 0; i < floors_.size(); ++i) {
    if (!std::isfinite(response[i])) continue;
    const double floor = kRoundingMargin * std::fabs(response[i]);
    // A tolerance that follows a matrix as it turns singular would end by accepting any value.
    const bool was_determined = floors_[i] > 0 && floors_[i] < kDetermined * base_[i];
    if (was_determined && floor > kDetermined * base_[i]) {
      adrift_ = true;
    } else {
      floors_[i] = std::max(floors_[i], floor);
    }
  }
}

void Scales::overlook(const std::vector<double>& traces) {
  for (std::size_t i = 0; i < floors_.size(); ++i) {
    if (std::isfinite(traces[i])) floors_[i] = std::max(floors_[i], kRoundingMargin * traces[i]);
  }
}

bool Scales::is_swamped() const {
  for (int i = 0; i < columns_; ++i) {
    if (base_[i] > 0 && floors_[i] > kDetermined * base_[i]) return true;
  }
  return false;
}

double Scales::norm(const std::vector<double>& changes) const {
  return widely([&] {
    Quad largest{};
    Quad sum{};
    const auto take = [&](const Quad& shares) {
      largest = larger(largest, shares);
      sum += shares;
    };
    std::size_t i = 0;
    for (; i + 4 <= inverse_.size(); i += 4) take(absolute(quad_at(&changes[i])) * quad_at(&inverse_[i]));
    for (; i < inverse_.size(); ++i) take(Quad{std::fabs(changes[i]) * inverse_[i]});
    return std::isnan(sum[0] + sum[1] + sum[2] + sum[3]) ? kInfinity
                                                         : std::max({largest[0], largest[1], largest[2], largest[3]});
  });
}

double Scales::norm(const Quads& changes) const {
  return widely([&] {
    Quad largest{};
    Quad sum{};
    const Quad* const all = changes.data();
    const double* const inverse = inverse_.data();
    const std::size_t last = inverse_.size() - 1;
    // From both ends, because a running maximum waits for itself.
    each((inverse_.size() + 1) / 2, [&](std::size_t i) {
      const Quad first = absolute(all[i]) * inverse[i];
      const Quad second = absolute(all[last - i]) * inverse[last - i];
      largest = larger(largest, larger(first, second));
      sum += first + second;
    });
    return std::isnan(sum[0] + sum[1] + sum[2]) ? kInfinity : std::max({largest[0], largest[1], largest[2]});
  });
}

int Scales::worst(const std::function<double(int)>& change_of) const {
  const auto share = [&](int i) { return std::fabs(change_of(i)) * inverse_[i]; };
  int found = 0;
  for (int i = 0; i < std::ssize(inverse_); ++i) {
    if (share(i) > share(found)) found = i;
  }
  return found;
}

double Scales::allowance(int component, double value) const {
  const double floor = std::isfinite(floors_[component]) ? floors_[component] : 0;
  return tolerance_ * std::max(base_[component], std::fabs(value)) + floor;
}

}  // namespace isqs
