#include "verify/candidates.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace isqs::verifying {
namespace {

constexpr std::size_t kMostCorners = 64;
constexpr int kSearchDigits = 12;
constexpr int kOnsetDigits = 6;

std::vector<double*> coordinates_of(Candidate& candidate) {
  std::vector<double*> all;
  all.reserve(candidate.shares.size() + 2 * candidate.picks.size() + candidate.draws.size());
  for (double& share : candidate.shares) all.push_back(&share);
  for (Candidate::Pick& pick : candidate.picks) all.insert(all.end(), {&pick.size, &pick.onset});
  for (Draw& draw : candidate.draws) all.push_back(&draw.share);
  return all;
}

/// Roberts' additive sequence spreads evenly in any number of dimensions, wherever it is stopped.
std::vector<double> strides_for(std::size_t dimensions) {
  double root = 2;
  for (int i = 0; i < 64; ++i) root = std::pow(1 + root, 1 / (static_cast<double>(dimensions) + 1));
  std::vector<double> strides(dimensions);
  for (std::size_t i = 0; i < dimensions; ++i) strides[i] = std::pow(root, -1 - static_cast<double>(i));
  return strides;
}

}  // namespace

Candidates::Candidates(std::vector<Range> ranges, std::vector<PossibleFault> faults, int most_faults,
                       std::uint64_t seed)
    : ranges_(std::move(ranges)),
      faults_(std::move(faults)),
      most_faults_(most_faults),
      seed_(seed),
      dice_(seed),
      filling_(ranges_.size()),
      strides_(strides_for(ranges_.size())) {
  for (double& share : filling_) share = uniform();
}

// The standard's distributions differ from one library to the next.
double Candidates::uniform() { return std::ldexp(static_cast<double>(dice_() >> 11U), -53); }

double Candidates::normal() {
  const double radius = std::sqrt(-2 * std::log(1 - uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

Candidate Candidates::first() const { return {.shares = std::vector(ranges_.size(), 0.5), .seed = seed_}; }

void Candidates::learn(const Candidate& first, double length) {
  draws_ = !first.draws.empty();
  length_ = length;
  add_corners(this->first());
  if (draws_) add_corners(first);
  for (std::size_t fault = 0; fault < faults_.size(); ++fault) {
    for (const double size : {1.0, 0.0}) {
      if (!faults_[fault].text_at(size)) continue;
      corners_.push_back(this->first());
      corners_.back().picks = {{fault, size}};
    }
  }
}

void Candidates::add_corners(const Candidate& base) {
  Candidate corner = base;
  const std::vector<double*> coordinates = coordinates_of(corner);
  if (coordinates.empty()) return;
  const bool all_fit = coordinates.size() < 32 && (std::size_t{1} << coordinates.size()) <= kMostCorners;
  const std::size_t count = all_fit ? std::size_t{1} << coordinates.size() : kMostCorners;
  for (std::size_t number = 0; number < count; ++number) {
    for (std::size_t i = 0; i < coordinates.size(); ++i)
      *coordinates[i] = static_cast<double>(all_fit ? number >> i & 1U : number < 2 ? number : below(2));
    corners_.push_back(corner);
  }
}

Candidate::Pick Candidates::any_pick() {
  Candidate::Pick pick{below(faults_.size())};
  pick.size = below(2) == 0 ? uniform() : 1;
  pick.onset = below(4) == 0 ? 0 : uniform();
  return pick;
}

Candidate Candidates::explore() {
  if (next_corner_ < corners_.size()) return corners_[next_corner_++];
  Candidate candidate = first();
  for (std::size_t i = 0; i < filling_.size(); ++i) {
    candidate.shares[i] = filling_[i] = std::fmod(filling_[i] + strides_[i], 1);
    // Some go to the faces, where the worst often is.
    if (filling_.size() > 1 && below(8) == 0) candidate.shares[i] = std::round(filling_[i]);
  }
  const std::size_t picks = faults_.empty() || below(8) == 0 ? 0 : 1 + below(static_cast<std::size_t>(most_faults_));
  for (std::size_t i = 0; i < picks; ++i) candidate.picks.push_back(any_pick());
  if (draws_) candidate.seed = dice_() >> 33U;
  return candidate;
}

Candidate Candidates::near(Candidate from, double step) {
  if (!faults_.empty() && std::ssize(from.picks) < most_faults_ && below(4) == 0) {
    from.picks.push_back(any_pick());
    return from;
  }
  const std::vector<double*> coordinates = coordinates_of(from);
  if (coordinates.empty()) return from;
  // One at a time finds the few that matter among many; all at once follows a valley that runs across them.
  const std::size_t manner = below(4);
  const std::size_t chosen = below(coordinates.size());
  for (std::size_t i = 0; i < coordinates.size(); ++i) {
    if (i != chosen && (manner < 2 || (manner == 2 && below(coordinates.size()) > 1))) continue;
    const bool leaps = manner == 0 && coordinates.size() > 2;
    const double moved = leaps ? 2 * uniform() - 0.5 : *coordinates[i] + step * normal();
    *coordinates[i] = std::clamp(moved, 0.0, 1.0);
  }
  return from;
}

Candidate Candidates::beyond(const Candidate& from, Candidate to, double factor) {
  Candidate start = from;
  const std::vector<double*> before = coordinates_of(start);
  const std::vector<double*> after = coordinates_of(to);
  for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i)
    *after[i] = std::clamp(*after[i] + factor * (*after[i] - *before[i]), 0.0, 1.0);
  return to;
}

Variant Candidates::variant_of(const Candidate& candidate) const {
  Variant variant{.seed = candidate.seed};
  for (std::size_t i = 0; i < ranges_.size(); ++i)
    variant.settings.emplace_back(ranges_[i].name,
                                  ranges_[i].text_of(ranges_[i].at(candidate.shares[i]), kSearchDigits));
  for (auto& setting : settings_for(candidate.draws, true)) variant.settings.push_back(std::move(setting));
  for (const Candidate::Pick& pick : candidate.picks) {
    const PossibleFault& fault = faults_[pick.fault];
    const std::optional<std::string> value = fault.text_at(pick.size);
    if (value && std::ranges::count(variant.faults, fault.suspect.path, &Injection::path) == 0)
      variant.faults.push_back({fault.suspect.path, *value, rounded(pick.onset * length_, kOnsetDigits)});
  }
  return variant;
}

}  // namespace isqs::verifying
