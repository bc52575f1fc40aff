#pragma once

#include <optional>

#include "world/evaluator.hpp"

namespace isqs {

/// Reads many checked expressions of one world at one instant, as a role does. They share the work that they have in
/// common.
class Glance {
 public:
  Glance(const World& world, const Role* role);

  /// Empty for what does not exist now, is out of sight or has no value.
  std::optional<Value> read(const Expression& expression) { return read(expression, frame_); }
  std::optional<Value> read(const Expression& expression, Frame& frame);
  /// The same, with what moves left as formulas.
  std::optional<Value> formula(const Expression& expression, Frame& frame);
  /// Makes a formula's terms numbers, at the gauge's time.
  std::optional<Value> work_out(Value formula, Gauge& gauge);
  /// Whether what has been read since the last call can last beyond this instant.
  bool end_reading() { return evaluator_.end_reading(); }
  /// Whether all that can last has done so until the gauge's time, given that only time has passed.
  bool has_lasted(Gauge& gauge);
  /// Where the role's own text stands.
  Frame& frame() { return frame_; }

 private:
  Frame frame_;
  Evaluator evaluator_;
};

/// Whether its value can change only when `Simulation::structure_version` does.
bool is_structural(const Expression& expression);

}  // namespace isqs
