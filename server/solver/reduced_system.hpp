#pragma once

#include <array>
#include <memory>
#include <vector>

#include "solver/structure.hpp"

namespace isqs {

/// Room for the evaluations of one integrator.
struct Workspace {
  std::vector<double> point;
  std::vector<double> scratch;
  std::vector<double> outputs;
  std::vector<double> entries;
  Quads points;
  Quads sums;
};

/// For each column, how many of its highest derivatives are to be algebraic unknowns. It keeps to `current`, which
/// may be empty, unless another choice is clearly better. `scales` and `orders` go by column.
std::vector<int> choose_dummies(const Structure& structure, const std::vector<double>& jacobian,
                                const std::vector<double>& scales, const std::vector<int>& orders,
                                const std::vector<int>& current);

/// A structure as F(t, y, y') = 0 of index 1, by Mattsson and Söderlind's dummy derivatives: every constraint stays
/// in force with all its derivatives, so none can drift. The first components of y are the columns.
class ReducedSystem {
 public:
  /// Where a place is kept.
  struct Slot {
    int index = -1;
    bool is_rate = false;
  };

  /// An entry of the pattern that dF/dy' has.
  struct Mass {
    int entry = 0;
    int row = 0;
    int column = 0;
  };

  ReducedSystem(std::shared_ptr<const Structure> structure, std::vector<int> dummies,
                const std::shared_ptr<const Pattern>& reusable);

  const Structure& structure() const { return *structure_; }
  const Equations& equations() const { return *structure_->equations; }
  const std::vector<int>& dummies() const { return dummies_; }
  int size() const { return static_cast<int>(components_.size()); }
  const std::vector<Derivative>& components() const { return components_; }
  bool is_dummy(int component) const;
  Slot slot(int column, int order) const;
  const std::shared_ptr<const Pattern>& pattern() const { return pattern_; }
  const std::vector<Mass>& masses() const { return masses_; }
  /// For each column of the pattern, 1 if it has a mass, and otherwise 0.
  const std::vector<double>& states() const { return states_; }
  /// Whether the best choice of dummies may change as time passes.
  bool has_curved_constraints() const { return curved_; }

  void to_point(const double* y, const double* rates, std::vector<double>& point) const;
  void from_point(const std::vector<double>& point, std::vector<double>& y, std::vector<double>& rates) const;

  /// At four points, given as y and then, from the pattern's size on, y'. `out` grows to hold the extra rows too.
  void residuals(const std::array<double, 4>& times, const Quads& values, Workspace& work, Quads& out) const;
  /// dF/dy and dF/dy', by the pattern's entries. False, with zeros in their stead, if some are not finite.
  bool jacobians(double time, const double* y, const double* rates, Workspace& work, std::vector<double>& by_value,
                 std::vector<double>& by_rate) const;

 private:
  struct Source {
    int entry = 0;
    bool is_rate = false;
  };
  /// A state that is the rate of another.
  struct Link {
    int state = 0;
    int below = 0;
  };

  void assign_slots();
  void find_masses();

  std::shared_ptr<const Structure> structure_;
  std::vector<int> dummies_;
  std::vector<Derivative> components_;
  std::vector<Slot> slots_;
  std::vector<int> scattered_;  ///< The places that a plain copy of y and y' does not fill.
  std::vector<Link> links_;
  std::vector<Source> sources_;  ///< For each of the pattern's positions, but those of the links.
  std::shared_ptr<const Pattern> pattern_;
  std::vector<Mass> masses_;
  std::vector<double> states_;
  bool curved_ = false;
};

}  // namespace isqs
