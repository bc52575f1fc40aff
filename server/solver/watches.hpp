#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "solver/radau.hpp"
#include "solver/watch.hpp"

namespace isqs {

/// An island's watched values: which side each is on, and when it leaves it.
class Watches {
 public:
  struct Crossing {
    double time = kInfinity;
    int watch = -1;
    double side = 0;  ///< The side that it goes to.
  };

  /// Changes, by place, under which the rows still hold.
  using Tangents = std::vector<std::vector<double>>;

  Watches() = default;
  Watches(std::shared_ptr<const System> system, std::shared_ptr<const std::vector<double>> knowns,
          std::vector<Watch> watches, double tolerance);

  const std::vector<Watch>& all() const { return watches_; }

  /// Evaluates them at the integrator's start. Call it before each step.
  void begin(const Radau& radau);
  /// Whether some side cannot be told without a step to look along.
  bool need_heading(bool at_crossing) const;
  /// Evaluates them along the integrator's step. It gives their interpolation error over what is allowed.
  double sample(const Radau& radau);
  /// Whether the sampled step shows a heading for every value that needs one.
  bool headings_are_clear() const;
  /// Decides the sides at the start, by the sampled step if they need one.
  void decide(const Radau& radau, const std::function<Tangents()>& find_tangents);
  /// The first time in the sampled step, or up to `reach` times its length, at which one leaves its side.
  std::optional<Crossing> first_crossing(const Radau& radau, double reach = 1) const;
  /// Whether some value is as near the end of its side as the tolerance can tell.
  bool any_at_boundary() const;
  /// After an accepted step.
  void keep_peaks();

 private:
  struct Place {
    int batch = 0;
    int lane = 0;
  };
  struct Slope {
    std::size_t watch = 0;
    int place = 0;
    double value = 0;
  };
  /// One end of a side: the value must stay on the `inward` side of `level`.
  struct Bound {
    double level = 0;
    double inward = 1;
    double beyond = 0;      ///< The side past it.
    bool is_exact = false;  ///< A true boundary rather than the edge of a band.
  };

  void evaluate(const Radau& radau, double time, std::vector<double>& values, std::vector<double>* sizes = nullptr);
  void measure(const Radau& radau);
  double value_of(int watch, const Radau& radau, double time) const;
  double offset(int watch) const;
  bool is_in_band(int watch) const;
  std::array<double, 3> path(int watch) const;
  void measure_step(const Radau& radau);
  double derivative(int watch, int order) const;
  bool hides_hop(int watch, const Radau& radau) const;
  void touch(int watch, const Radau& radau);
  void decide_sign(int i, const Radau& radau, const std::function<const Tangents&()>& tangents);
  SparseVector gradient(int watch) const;
  SparseVector responses(int watch, const Tangents& tangents) const;
  bool follow_twin(int watch, bool was_twin, const std::function<const Tangents&()>& tangents);
  std::vector<double> turning_points(int watch) const;
  void find_exit(int watch, const Bound& bound, const Radau& radau, double reach, Crossing& first) const;

  std::shared_ptr<const System> system_;
  std::shared_ptr<const std::vector<double>> knowns_;
  std::vector<Watch> watches_;
  std::vector<Place> places_;
  double tolerance_ = 0;
  int highest_order_ = 0;

  std::vector<int> sliding_;
  double time_ = 0;
  std::vector<double> start_;
  std::vector<double> bands_;
  std::vector<double> step_bands_;  ///< Within the sampled step, where what starts from rest has a size.
  std::vector<Slope> slopes_;
  std::vector<double> tried_peaks_;
  std::array<std::vector<double>, 3> stages_;
  Workspace work_;
};

}  // namespace isqs
