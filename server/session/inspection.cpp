#include "session/inspection.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "cognition/question.hpp"
#include "cognition/state.hpp"
#include "formats/bundle.hpp"
#include "language/addable_types.hpp"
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

bool is_like(const PartInfo& part, const PartInfo& model) {
  const auto same_landmark = [](const LandmarkValue& a, const LandmarkValue& b) {
    return a.name == b.name && a.value == b.value;
  };
  const auto same = [&](const VariableInfo& a, const VariableInfo& b) {
    return a.declaration == b.declaration && a.state == b.state && a.following == b.following && a.low == b.low &&
           a.high == b.high && std::ranges::equal(a.landmarks, b.landmarks, same_landmark) &&
           std::string_view(a.path).substr(part.path.size()) == std::string_view(b.path).substr(model.path.size());
  };
  return part.doc == model.doc && std::ranges::equal(part.variables, model.variables, same);
}

/// `model` is null, or a part that it is like.
v1::Part describe(const PartInfo& part, const PartInfo* model) {
  v1::Part message;
  message.set_path(part.path);
  message.add_types(part.definition->name);
  for (const Definition* ancestor : part.definition->ancestors) {
    if (ancestor != part.definition) message.add_types(ancestor->name);
  }
  message.set_label(part.label);
  message.set_present(part.present);
  for (const PortInfo& port : part.ports) {
    v1::Part::Port* added = message.add_ports();
    added->set_path(port.path);
    added->set_connector(port.connector);
  }
  if (model != nullptr) {
    message.set_like(model->path);
    return message;
  }
  message.set_doc(part.doc);
  for (const VariableInfo& variable : part.variables) *message.add_variables() = describe(variable);
  return message;
}

void add_part_messages(const std::vector<PartInfo>& parts, bool brief, v1::Description& message) {
  std::map<const Definition*, const PartInfo*> last_in_full;
  for (const PartInfo& part : parts) {
    const PartInfo*& model = last_in_full[part.definition];
    const bool alike = brief && model != nullptr && is_like(part, *model);
    *message.add_parts() = describe(part, alike ? model : nullptr);
    if (!alike) model = &part;
  }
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

std::string text_seen(const ExpressionPtr& expression, const Program& program, const Role* role) {
  if (!expression) return {};
  return std::string(sees_expression(role, program, *expression, "") ? source_text(expression->location) : "...");
}

void add_sub_actions(const Block& block, const Role* role, v1::ActionDefinition& message) {
  for (const Statement& statement : block) {
    const Action* called = statement.action;
    if (called != nullptr && may_run(role, *called) && std::ranges::count(message.sub_actions(), called->name) == 0)
      message.add_sub_actions(called->name);
    for (const Block& inner : statement.blocks) add_sub_actions(inner, role, message);
  }
}

v1::ActionDefinition::Parameter describe(const Parameter& parameter, const Program& program, const Role* role) {
  v1::ActionDefinition::Parameter message;
  message.set_name(parameter.name);
  *message.mutable_type() = to_message(parameter.type);
  message.set_default_expression(text_seen(parameter.fallback, program, role));
  if (const auto low = constant(parameter.low)) message.set_low(*low);
  if (const auto high = constant(parameter.high)) message.set_high(*high);
  return message;
}

v1::ActionDefinition describe(const Action& action, const Program& program, const Role* role) {
  v1::ActionDefinition message;
  message.set_name(action.name);
  message.set_doc(action.doc);
  append(message.mutable_phrases(), action.phrases);
  for (const Parameter& parameter : action.parameters) *message.add_parameters() = describe(parameter, program, role);
  if (action.returns) *message.mutable_result() = to_message(action.result);
  if (action.agent != nullptr) message.set_agent(action.agent->name);
  for (const ExpressionPtr& one : action.requirements) message.add_requirements(text_seen(one, program, role));
  for (const ExpressionPtr& one : action.preparations) message.add_preparations(text_seen(one, program, role));
  for (const ExpressionPtr& one : action.results) message.add_results(text_seen(one, program, role));
  message.set_termination(text_seen(action.termination, program, role));
  message.set_purpose(text_seen(action.purpose, program, role));
  add_sub_actions(action.body, role, message);
  message.set_taught(action.taught);
  return message;
}

v1::RoleDefinition describe(const Role* role, const std::shared_ptr<const Program>& program) {
  using Verb = Statement::Kind;
  v1::RoleDefinition message;
  message.set_name(std::string(name_of(role)));
  message.set_doc(role != nullptr ? role->doc : "Does, sees and asks everything.");
  message.set_sees_everything(sees_everything(role));
  if (role != nullptr) append(message.mutable_bodies(), role->bodies);
  if (does_everything(role)) message.add_does("everything");
  for (const auto& [verb, word] : {std::pair(Verb::kAssign, "set"),
                                   {Verb::kConnect, "connect"},
                                   {Verb::kDisconnect, "disconnect"},
                                   {Verb::kReconnect, "reconnect"},
                                   {Verb::kAdd, "add"},
                                   {Verb::kRestore, "restore"},
                                   {Verb::kRemove, "remove"},
                                   {Verb::kOrder, "order"}}) {
    if (may_do(role, verb)) message.add_does(word);
  }
  if (!program->scenario->script.empty() && may_demonstrate(role, program)) message.add_does("demonstrate");
  for (const QuestionForm& form : kQuestionForms) {
    if (may_ask(role, form.words)) message.add_asks(std::string(form.words));
  }
  return message;
}

/// A section of a domain counts as the domain.
std::string library_of(const Definition& type) {
  std::string_view name = type.location.file->name;
  if (name.starts_with(kBundledDomainFolder)) {
    name.remove_prefix(kBundledDomainFolder.size());
    return std::string(name.substr(0, name.find_first_of("/.")));
  }
  return std::string(name.substr(name.find_last_of("/\\") + 1));
}

v1::PartType describe(const Definition& type, const Program& program) {
  v1::PartType message;
  message.set_name(type.name);
  message.set_label(type.label);
  message.set_doc(type.doc);
  message.set_library(library_of(type));
  for (const auto& member : type.members) {
    const bool settable = member->kind == Member::Kind::kParameter || member->kind == Member::Kind::kInput;
    const auto sets_it = [&](const Argument& argument) { return argument.path.front().word == member->name.word; };
    if (!settable || !member->sole || std::ranges::any_of(type.arguments, sets_it)) continue;
    *message.add_parameters() = describe(
        Parameter{member->name.word, member->type, member->value, member->low, member->high}, program, nullptr);
  }
  return message;
}

}  // namespace

bool may_demonstrate(const Role* role, const std::shared_ptr<const Program>& program) {
  return static_cast<bool>(check_within(role, {.program = program, .statements = program->scenario->script}));
}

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

v1::Description describe(const Simulation& simulation, const Role* role, bool brief) {
  v1::Description message;
  add_part_messages(parts_seen_by(role, simulation), brief, message);
  const Program& program = *simulation.program();
  for (const Action* action : vocabulary_of(role, simulation))
    *message.add_actions() = describe(*action, program, role);
  for (const GoalInfo& goal : goals_seen_by(role, simulation)) *message.add_goals() = to_message(goal);
  *message.add_roles() = describe(nullptr, simulation.program());
  for (const auto& other : program.roles) {
    if (other->body.empty()) *message.add_roles() = describe(other.get(), simulation.program());
  }
  message.set_role(std::string(name_of(role)));
  if (!may_do(role, Statement::Kind::kAdd)) return message;
  for (const Definition* type : addable_types(simulation.program()))
    *message.add_part_types() = describe(*type, program);
  return message;
}

}  // namespace isqs
