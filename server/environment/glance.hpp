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
  /// Where the role's own text stands.
  const Frame& frame() const { return frame_; }

 private:
  const World& world_;
  Frame frame_;
  std::optional<Evaluator> evaluator_;
  int reads_ = 0;
};

/// Whether its value can change only when `Simulation::structure_version` does.
bool is_structural(const Expression& expression);

}  // namespace isqs
