#pragma once

#include <memory>
#include <vector>

#include "monitor/comparisons.hpp"
#include "monitor/curve.hpp"
#include "monitor/formula.hpp"
#include "monitor/signal.hpp"

namespace isqs::monitoring {

/// Reads one atom of a formula off a world: whether it holds, and by what margin.
///
/// A comparison changes sides where its difference crosses 0. What the solver cannot tell from 0 counts as equal, so a
/// value that only touches a bound keeps `<=` and breaks `<`.
class Probe {
 public:
  struct Settled {
    double truth = 0;
    double margin = 0;
    bool left_boundary = false;  ///< A value that had just reached its bound was put somewhere else.
  };
  struct Stretch {
    Signal truth;
    Signal margin;
    std::size_t points = 0;  ///< The most that one comparison took.
  };

  explicit Probe(const Formula::Atom& atom) : atom_(atom) {}

  /// In a world that has just settled.
  Settled settle(const World& world);
  /// From the world's time to `until`, which is no later than its horizon.
  Stretch follow(const World& world, double until);
  bool moves() const;
  bool is_premise() const { return atom_.premise; }

 private:
  /// What is known of a comparison from its course so far.
  struct Course {
    std::vector<Lobe> lobes;  ///< Of the last stretch. One that begins at its very end is that point alone.
    int approach = 0;         ///< The side that it was on before that stretch, or last before it came to 0.
    double lowest = kTrue;
    double highest = kFalse;
  };

  double noise_of(const World& world, std::size_t index, double time) const;
  std::vector<Point> follow_one(const World& world, std::size_t index, double until, std::vector<double> also);
  double truth_in_doubt(const World& world, std::vector<int> sides) const;

  Formula::Atom atom_;
  std::shared_ptr<const Condition> condition_;
  std::vector<Course> courses_;
};

}  // namespace isqs::monitoring
