#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "verify/runner.hpp"
#include "verify/space.hpp"

namespace isqs::verifying {

/// A point of the space that is searched. Each of its coordinates is a share from 0 to 1.
struct Candidate {
  struct Pick {
    std::size_t fault = 0;
    double size = 1;
    double onset = 0;
  };

  std::vector<double> shares;  ///< One for each range.
  std::vector<Pick> picks;
  std::vector<Draw> draws;  ///< The seed makes those that are not listed.
  std::uint64_t seed = 0;
};

/// Makes the candidates of a search, from a seed.
class Candidates {
 public:
  Candidates(std::vector<Range> ranges, std::vector<PossibleFault> faults, int most_faults, std::uint64_t seed);

  /// The middle of every range, with no fault.
  Candidate first() const;
  /// The first, as it was run: with all its draws. `length` is how long that took.
  void learn(const Candidate& first, double length);

  /// The corners of the ranges and each fault at its worst, and then ever more that fill the space evenly.
  Candidate explore();
  /// How many of those have yet to come, before the ones that fill the space.
  std::size_t corners_left() const { return corners_.size() - next_corner_; }
  /// One that lies about `step` from `from`.
  Candidate near(Candidate from, double step);
  /// The one that lies `factor` times as far beyond `to` as that does from `from`.
  static Candidate beyond(const Candidate& from, Candidate to, double factor);

  Variant variant_of(const Candidate& candidate) const;
  /// Whether there is nothing to choose.
  bool is_single() const { return ranges_.empty() && faults_.empty() && !draws_; }

 private:
  double uniform();
  double normal();
  std::size_t below(std::size_t count) { return dice_() % count; }
  Candidate::Pick any_pick();
  void add_corners(const Candidate& base);

  std::vector<Range> ranges_;
  std::vector<PossibleFault> faults_;
  int most_faults_;
  std::uint64_t seed_;
  std::mt19937_64 dice_;
  bool draws_ = false;
  double length_ = 0;
  std::vector<Candidate> corners_;
  std::size_t next_corner_ = 0;
  std::vector<double> filling_;
  std::vector<double> strides_;
};

}  // namespace isqs::verifying
