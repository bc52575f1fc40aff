#include "session/inspection.hpp"

#include "cognition/state.hpp"
#include "session/messages.hpp"

namespace isqs {
namespace {

v1::Variable::Kind to_message(Member::Kind kind) {
  switch (kind) {
    case Member::Kind::kParameter:
      return v1::Variable::PARAMETER;
    case Member::Kind::kInput:
      return v1::Variable::INPUT;
    case Member::Kind::kFault:
      return v1::Variable::FAULT;
    case Member::Kind::kDiscrete:
      return v1::Variable::DISCRETE;
    case Member::Kind::kLet:
      return v1::Variable::LET;
    case Member::Kind::kSensor:
      return v1::Variable::SENSOR;
    case Member::Kind::kTotal:
      return v1::Variable::TOTAL;
    case Member::Kind::kPotential:
      return v1::Variable::POTENTIAL;
    case Member::Kind::kFlow:
      return v1::Variable::FLOW;
    default:
      return v1::Variable::VAR;
  }
}

v1::Variable describe(const VariableInfo& variable) {
  v1::Variable message;
  message.set_path(variable.path);
  message.set_kind(to_message(variable.declaration->kind));
  *message.mutable_type() = to_message(variable.declaration->type);
  message.set_doc(variable.declaration->doc);
  if (variable.low) message.set_low(*variable.low);
  if (variable.high) message.set_high(*variable.high);
  for (const LandmarkValue& landmark : variable.landmarks) *message.add_landmarks() = to_message(landmark);
  message.set_state(variable.state);
  message.set_following(variable.following);
  return message;
}

v1::Part describe(const PartInfo& part) {
  v1::Part message;
  message.set_path(part.path);
  message.add_types(part.definition->name);
  for (const Definition* ancestor : part.definition->ancestors) {
    if (ancestor != part.definition) message.add_types(ancestor->name);
  }
  message.set_label(part.label);
  message.set_doc(part.doc);
  message.set_present(part.present);
  for (const PortInfo& port : part.ports) {
    v1::Part::Port* added = message.add_ports();
    added->set_path(port.path);
    added->set_connector(port.connector);
  }
  for (const VariableInfo& variable : part.variables) *message.add_variables() = describe(variable);
  return message;
}

std::optional<double> constant(const ExpressionPtr& expression) {
  if (!expression) return std::nullopt;
  if (expression->kind == Expression::Kind::kNumber) return expression->number;
  if (expression->kind == Expression::Kind::kCall && expression->operands.empty()) {
    return constant(expression->function->body);
  }
  if (expression->kind == Expression::Kind::kOperator && expression->op == Operator::kNegate) {
    if (const auto operand = constant(expression->operands.front())) return -*operand;
  }
  return std::nullopt;
}

v1::ActionDefinition describe(const Action& action, const Program& program, const Role* role) {
  v1::ActionDefinition message;
  message.set_name(action.name);
  message.set_doc(action.doc);
  append(message.mutable_phrases(), action.phrases);
  for (const Parameter& parameter : action.parameters) {
    v1::ActionDefinition::Parameter* added = message.add_parameters();
    added->set_name(parameter.name);
    *added->mutable_type() = to_message(parameter.type);
    if (const ExpressionPtr& fallback = parameter.fallback) {
      const bool seen = sees_expression(role, program, *fallback, "");
      added->set_default_expression(std::string(seen ? source_text(fallback->location) : "..."));
    }
    if (const auto low = constant(parameter.low)) added->set_low(*low);
    if (const auto high = constant(parameter.high)) added->set_high(*high);
  }
  if (action.returns) *message.mutable_result() = to_message(action.result);
  return message;
}

}  // namespace

Result<v1::ActResponse> sense(const Simulation& simulation, const v1::SensoryAction& action, const Role* role) {
  if (action.expressions().empty()) return Error{Reason::kInvalidArgument, "a sensory action needs an expression"};
  v1::ActResponse response;
  response.set_time(simulation.time());
  for (const std::string& text : action.expressions()) {
    const auto script = check_expression(simulation.program(), {"expression", text}, simulation.added_parts(), role);
    if (!script) return script.error();
    const auto reading = simulation.read(**script, simulation.time());
    if (!reading) return as_seen_by(role, reading.error());
    const Type& type = (*script)->expression->type;
    v1::Reading* added = response.add_readings();
    added->set_expression(text);
    *added->mutable_value() = to_message(*reading, type);
    *added->mutable_type() = to_message(type);
    added->set_shown(format_reading(*reading, type));
  }
  return response;
}

v1::Description describe(const Simulation& simulation, const Role* role) {
  v1::Description message;
  for (const PartInfo& part : parts_seen_by(role, simulation)) *message.add_parts() = describe(part);
  const Program& program = *simulation.program();
  for (const Action* action : program.vocabulary) {
    if (may_run(role, *action)) *message.add_actions() = describe(*action, program, role);
  }
  for (const GoalInfo& goal : goals_seen_by(role, simulation)) *message.add_goals() = to_message(goal);
  v1::RoleDefinition* instructor = message.add_roles();
  instructor->set_name(std::string(kInstructor));
  instructor->set_doc("Does, sees and asks everything.");
  for (const auto& other : program.roles) {
    if (!other->body.empty()) continue;
    v1::RoleDefinition* added = message.add_roles();
    added->set_name(other->name);
    added->set_doc(other->doc);
    append(added->mutable_bodies(), other->bodies);
  }
  return message;
}

}  // namespace isqs
