#pragma once

#include <array>
#include <memory>
#include <vector>

#include "solver/reduced_system.hpp"
#include "solver/scales.hpp"
#include "solver/scratch.hpp"
#include "solver/stage_lu.hpp"

namespace isqs {

/// The times of a step's stages, as shares of its length.
constexpr std::array<double, 3> kRadauNodes{0.15505102572168219018, 0.64494897427831780982, 1};
/// Where in a step the interpolant is furthest off.
constexpr double kRadauProbe = 0.86;

/// The weights of the three stages in the interpolant, or in one of its derivatives, at a share of the step.
std::array<double, 3> radau_weights(double share, int derivative);

/// The three-stage Radau IIA method, of order 5, for F(t, y, y') = 0. It is a plain value: a copy goes on alike.
///
/// It holds one step, from `start()`, whose interpolant can be read. `attempt` replaces that step by another from
/// the same start, as often as wanted; `accept` moves the start to the step's end.
class Radau {
 public:
  struct Attempt {
    bool converged = false;
    bool undefined = false;  ///< A row had no finite value.
    bool grew = false;       ///< Some component is far larger than it has been.
    double error = 0;        ///< Of the interpolant, over the tolerance.
  };

  Radau() = default;
  /// It takes over the pivots of a `previous` one whose pattern is the same.
  Radau(std::shared_ptr<const ReducedSystem> system, const Instant& instant, const Radau* previous = nullptr);

  Attempt attempt(double length, Counters& counters);
  /// Replaces the step by a straight line along the rates at its start, for when no step can be taken.
  void extrapolate(double length);
  void accept();
  /// Learns what it can of sizes from a step whose error was too large. A `first` one may be far off any scale of time.
  void reject(double error, bool first);
  /// Goes on, from an accepted step, with another choice of dummies.
  void change_system(std::shared_ptr<const ReducedSystem> system);

  const ReducedSystem& system() const { return *system_; }
  const Scales& scales() const { return scales_; }

  double start() const { return start_; }
  /// Of the step that it holds; 0 if it holds none.
  double length() const { return has_step_ ? length_ : 0; }

  double value(int column, int order, double time) const;
  void point_at(double time, Workspace& work) const;
  /// What kept the last attempt from succeeding.
  Fault fault() const;

 private:
  /// What one attempt works in. A lane of a quad is a stage, and the fourth is the probe.
  struct Room {
    Workspace system;
    Quads trial;
    Quads values;  ///< y, and then y'.
    Quads residuals;
    Quads corrections;
    std::vector<double> at_probe;  ///< The response to the defect there.
    std::vector<double> shifts;    ///< The last correction's slope at the start.
    std::vector<Duo> defects;
    std::vector<Duo> responses;
    std::vector<double> y;
    std::vector<double> rates;
  };

  void resize();
  void make_room();
  void follow_rates(double length, Quads& stages) const;
  void predict(double length);
  void update_jacobians(double length, Counters& counters);
  bool factor(double length, Counters& counters);
  void raise_floors();
  bool iterate(double length, Attempt& outcome, Counters& counters);
  bool cross_kink(double length, Attempt& outcome, Counters& counters);
  void evaluate_stages(double length, Counters& counters);
  void correct_stages();
  int undefined_row() const;
  double estimate_error();

  std::shared_ptr<const ReducedSystem> system_;
  Scales scales_;
  double start_ = 0;
  std::vector<double> y_;
  std::vector<double> rates_;

  Quads stages_;  ///< Increments over the last step that converged, which also predict the next.
  double length_ = 1;
  bool has_step_ = false;
  std::vector<double> errors_;
  std::vector<double> slope_misses_;  ///< By how much that step's slope at its start misses the rate there.
  int steps_in_a_row_ = 0;            ///< Accepted, up to two.

  std::vector<double> by_value_;
  std::vector<double> by_rate_;
  StageLu factors_;
  double factored_length_ = 0;
  bool jacobians_wanted_ = true;
  bool jacobians_fresh_ = false;  ///< Taken at this start.
  double contraction_ = 1;        ///< How much of a Newton correction is expected to remain to be made.

  double expected_until_ = 0;
  int failures_ = 0;  ///< To converge, in a row.
  int undefined_row_ = -1;
  int least_converged_ = 0;  ///< The component that was so when Newton last failed.

  Scratch<Room> room_;
};

}  // namespace isqs
