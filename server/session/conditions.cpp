#include "session/conditions.hpp"

#include <cmath>
#include <limits>

namespace isqs {
namespace {

/// Within one step of the solver. A condition that changes more often than this is following rounding noise.
constexpr int kMaxChanges = 256;

}  // namespace

Result<std::shared_ptr<const Script>> check_condition(const Simulation& simulation, const std::string& text,
                                                      const Role* role) {
  auto script = check_expression(simulation.program(), {"condition", text}, simulation.added_parts(), role);
  if (!script) return script;
  const Expression& expression = *(*script)->expression;
  if (expression.type.kind == Type::Kind::kBool && expression.type.size == 0) return script;
  return Error{Reason::kInvalidStatement,
               located(expression.location, "a condition must be true or false", "Compare this with something.")};
}

std::string parenthesised(const std::string& expression) {
  return "(" + expression + (expression.find("//") == std::string::npos ? ")" : "\n)");
}

Result<RegisteredCondition> RegisteredCondition::create(const Simulation& simulation, const std::string& text,
                                                        const Role* role) {
  const auto condition = check_condition(simulation, text, role);
  if (!condition) return condition.error();
  const auto opposite = check_condition(simulation, "not " + parenthesised(text), role);
  if (!opposite) return opposite.error();
  RegisteredCondition registered;
  registered.condition_ = *condition;
  registered.opposite_ = *opposite;
  return registered;
}

std::vector<double> RegisteredCondition::rises(const Simulation& simulation, double until) {
  std::vector<double> times;
  double from = simulation.time();
  for (int change = 0; change < kMaxChanges && from <= until; ++change) {
    const std::optional<double> time = simulation.first_time(holds_ ? *opposite_ : *condition_, from, until);
    if (!time) break;
    holds_ = !holds_;
    if (holds_) times.push_back(*time);
    from = std::nextafter(*time, std::numeric_limits<double>::infinity());
  }
  return times;
}

}  // namespace isqs
