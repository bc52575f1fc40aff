#pragma once

#include <memory>
#include <string>
#include <vector>

#include "actions/simulation.hpp"

namespace isqs {

/// Checks a client's text as a `Bool` expression.
Result<std::shared_ptr<const Script>> check_condition(const Simulation& simulation, const std::string& text,
                                                      const Role* role);

/// A checked expression in brackets, which a comment at its end cannot swallow.
std::string parenthesised(const std::string& expression);

/// Finds the times at which a condition becomes true. It reads the solution, and never changes it.
class RegisteredCondition {
 public:
  static Result<RegisteredCondition> create(const Simulation& simulation, const std::string& text, const Role* role);

  /// Those from now to `until`, which is not past the horizon. Calls must cover all of time, in order.
  std::vector<double> rises(const Simulation& simulation, double until);

 private:
  RegisteredCondition() = default;

  std::shared_ptr<const Script> condition_;
  std::shared_ptr<const Script> opposite_;
  bool holds_ = false;
};

}  // namespace isqs
