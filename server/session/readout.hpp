#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "actions/simulation.hpp"

namespace isqs {

/// Reads many variables of a world, and then follows those that move for as long as only time passes.
///
/// Reading a variable means walking through its definition, and those of all that it names. Between two events that
/// comes to the same few sums each time, which are kept as one flat list.
class Readout {
 public:
  /// One whose value can change with time alone.
  struct Mover {
    std::size_t variable = 0;  ///< Its place among those that were given.
    int node = -1;             ///< Negative if it has no lasting formula, or is no plain number.
  };

  /// Fills `readings` with what `Simulation::read` would give for each now.
  Readout(const Simulation& simulation, const std::vector<VariableId>& variables, std::vector<Reading>& readings);
  Readout(Readout&& other) noexcept;
  Readout& operator=(Readout&& other) noexcept;
  ~Readout();

  const std::vector<Mover>& movers() const { return movers_; }
  /// Goes to the simulation's present, whose `revision` must be the same. It returns false if a comparison has come
  /// out otherwise, after which this is of no more use.
  bool follow(const Simulation& simulation);
  /// Of a mover with a node.
  double number(const Mover& mover) const { return values_[mover.node]; }

 private:
  struct Formulas;

  std::vector<Mover> movers_;
  std::vector<double> values_;
  std::unique_ptr<Formulas> formulas_;
};

}  // namespace isqs
