#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "solver/equations.hpp"

namespace isqs {

/// The share of its largest peer below which an unknown is not resolved further.
constexpr double kPeerShare = 1e-3;
/// How far above the response to rounding a tolerance must stay.
constexpr double kRoundingMargin = 100;

/// An island's values at one time while it restarts, with what is needed to judge them. Vectors go by place.
struct Instant {
  Instant(std::shared_ptr<const System> wiring, std::vector<double> known_values, std::vector<Unknown> start,
          double now, double relative_tolerance, Counters& work);

  int columns() const { return system->columns; }
  bool is_state(int place) const { return place / columns() < orders[place % columns()]; }
  /// The error that a place may have.
  double allowance(int place) const;
  std::vector<double> allowances() const;

  std::vector<double> residuals(const Equations& equations);
  std::vector<double> jacobian(const Equations& equations);
  /// The Jacobian a little way off, where it is singular only if it is so nearly everywhere.
  std::vector<double> nearby_jacobian(const Equations& equations, bool move_states);
  /// Zeroes the slopes that cannot move their rows, at the sizes that the unknowns have had.
  void drop_faint_entries(const Equations& equations, std::vector<double>& values) const;
  /// Moves a guess a little, the same way for the same key.
  void nudge(int place, int key);
  /// Makes room for the derivatives that the equations use.
  void fit(const Equations& equations);

  std::shared_ptr<const System> system;
  std::shared_ptr<const std::vector<double>> knowns;
  std::vector<Unknown> unknowns;
  double time;
  double tolerance;
  Counters& counters;
  bool coarse = false;                       ///< What is all but undetermined is to count as undetermined.
  std::function<std::vector<Port>()> ports;  ///< Set if a contradiction is to be followed to where it runs off.

  std::vector<int> rows;                   ///< Those in force for good.
  std::shared_ptr<const Equations> plain;  ///< Those rows as they were written.
  std::vector<int> orders;                 ///< For each column, the highest derivative in them.
  std::vector<double> point;
  std::vector<double> sizes;
  std::vector<double> floors;  ///< What rounding leaves uncertain.
  std::vector<double> scratch;
};

}  // namespace isqs
