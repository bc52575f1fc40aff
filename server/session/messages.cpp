#include "session/messages.hpp"

#include "monitor/status.hpp"

#include "cognition/state.hpp"

namespace isqs {
namespace {

/// Google's canonical status codes, which gRPC and HTTP gateways share.
enum class Code : std::uint8_t {
  kCancelled = 1,
  kInvalidArgument = 3,
  kNotFound = 5,
  kAlreadyExists = 6,
  kPermissionDenied = 7,
  kResourceExhausted = 8,
  kFailedPrecondition = 9,
  kOutOfRange = 11,
  kInternal = 13,
  kUnavailable = 14,
  kUnauthenticated = 16,
};

Code code_of(Reason reason) {
  switch (reason) {
    case Reason::kInvalidModel:
    case Reason::kInvalidStatement:
    case Reason::kInvalidArgument:
    case Reason::kNotAssignable:
    case Reason::kImpossibleConnection:
    case Reason::kUnclear:
      return Code::kInvalidArgument;
    case Reason::kUnknownName:
    case Reason::kSessionNotFound:
    case Reason::kActionNotFound:
    case Reason::kParticipantNotFound:
      return Code::kNotFound;
    case Reason::kOutOfRange:
      return Code::kOutOfRange;
    case Reason::kNameTaken:
      return Code::kAlreadyExists;
    case Reason::kNotAllowed:
      return Code::kPermissionDenied;
    case Reason::kUnauthenticated:
      return Code::kUnauthenticated;
    case Reason::kLimitExceeded:
      return Code::kResourceExhausted;
    case Reason::kCancelled:
      return Code::kCancelled;
    case Reason::kStorage:
    case Reason::kShuttingDown:
      return Code::kUnavailable;
    case Reason::kInternal:
      return Code::kInternal;
    default:  // The request was sound, but the world as it stands does not allow it.
      return Code::kFailedPrecondition;
  }
}

v1::Type::Kind to_message(Type::Kind kind) {
  switch (kind) {
    case Type::Kind::kNumber:
      return v1::Type::NUMBER;
    case Type::Kind::kInt:
      return v1::Type::INT;
    case Type::Kind::kBool:
      return v1::Type::BOOL;
    case Type::Kind::kText:
      return v1::Type::TEXT;
    case Type::Kind::kEnum:
      return v1::Type::ENUM;
    case Type::Kind::kPart:
      return v1::Type::PART;
    case Type::Kind::kPort:
      return v1::Type::PORT;
    case Type::Kind::kProcess:
      return v1::Type::PROCESS;
  }
  return v1::Type::KIND_UNSPECIFIED;
}

v1::Action::State to_message(ActionState state) {
  switch (state) {
    case ActionState::kRunning:
      return v1::Action::RUNNING;
    case ActionState::kDone:
      return v1::Action::DONE;
    case ActionState::kFailed:
      return v1::Action::FAILED;
    case ActionState::kCancelled:
      return v1::Action::CANCELLED;
  }
  return v1::Action::STATE_UNSPECIFIED;
}

}  // namespace

v1::Error to_message(const Error& error) {
  v1::Error message;
  message.set_code(static_cast<int>(code_of(error.reason)));
  message.set_reason(std::string(reason_name(error.reason)));
  message.set_message(error.message);
  return message;
}

v1::Type to_message(const Type& type) {
  v1::Type message;
  message.set_kind(to_message(type.kind));
  message.set_size(type.size);
  if (type.kind == Type::Kind::kNumber) {
    message.mutable_unit()->set_symbol(type.unit.text);
    message.mutable_unit()->set_factor(type.unit.factor);
    message.mutable_unit()->set_offset(type.unit.offset);
  }
  if (type.definition != nullptr) message.set_name(type.definition->name);
  if (type.enumeration != nullptr) {
    message.set_name(type.enumeration->name);
    append(message.mutable_enum_values(), type.enumeration->values);
  }
  return message;
}

v1::Value to_message(const Reading& reading, const Type& type) {
  v1::Value message;
  if (type.kind == Type::Kind::kText) {
    message.set_text(reading.text);
  } else if (!reading.text.empty()) {
    message.set_name(reading.text);
  } else if (reading.numbers.empty()) {
    return message;
  } else if (type.size > 0) {
    append(message.mutable_vector()->mutable_elements(), reading.numbers);
  } else if (type.kind == Type::Kind::kBool) {
    message.set_boolean(reading.numbers.front() != 0);
  } else {
    message.set_number(reading.numbers.front());
  }
  return message;
}

v1::Event to_message(const Event& event, std::int64_t sequence) {
  v1::Event message;
  message.set_sequence(sequence);
  message.set_time(event.time);
  message.set_kind(std::string(kind_name(event.kind)));
  message.set_name(event.name);
  message.set_subject(event.subject);
  message.set_hazard(event.hazard);
  message.set_action_id(event.action);
  message.set_detail(event.detail);
  message.set_points(event.points);
  for (const Jump& jump : event.jumps) {
    v1::Event::Jump* added = message.add_jumps();
    added->set_variable(jump.variable);
    added->set_before(jump.before);
    added->set_after(jump.after);
  }
  return message;
}

v1::Landmark to_message(const LandmarkValue& landmark) {
  v1::Landmark message;
  message.set_name(landmark.name);
  message.set_value(landmark.value);
  return message;
}

v1::QualitativeValue to_message(const QualitativeValue& value) {
  v1::QualitativeValue message;
  if (value.at) *message.mutable_at() = to_message(*value.at);
  if (value.below) *message.mutable_below() = to_message(*value.below);
  if (value.above) *message.mutable_above() = to_message(*value.above);
  message.set_trend(value.trend == Trend::kSteady   ? v1::QualitativeValue::STEADY
                    : value.trend == Trend::kRising ? v1::QualitativeValue::RISING
                                                    : v1::QualitativeValue::FALLING);
  return message;
}

v1::Property to_message(const PropertyStatus& status) {
  static_assert(static_cast<int>(PropertyStatus::State::kViolated) + 1 == v1::Property::VIOLATED);
  v1::Property message;
  message.set_name(status.property->name);
  message.set_doc(status.property->doc);
  message.set_state(static_cast<v1::Property::State>(static_cast<int>(status.state) + 1));
  if (status.margin) message.set_margin(*status.margin);
  message.set_shown_margin(margin_text(status));
  if (status.unit) *message.mutable_unit() = to_message(Type{.unit = *status.unit}).unit();
  message.set_time(status.time);
  return message;
}

v1::Goal to_message(const GoalInfo& goal) {
  v1::Goal message;
  message.set_name(goal.name);
  message.set_doc(goal.doc);
  message.set_met(goal.met);
  return message;
}

v1::Verdict to_message(const Verdict& verdict) {
  v1::Verdict message;
  message.set_passed(verdict.passed);
  message.set_reason(verdict.reason);
  message.set_time(verdict.time);
  return message;
}

v1::PartState to_message(const PartInfo& part) {
  v1::PartState message;
  message.set_path(part.path);
  message.set_present(part.present);
  append(message.mutable_modes(), part.modes);
  for (const PortInfo& port : part.ports) {
    v1::PartState::Port* added = message.add_ports();
    added->set_path(port.path);
    append(added->mutable_connected_to(), port.connected_to);
    added->set_exposed(port.exposed);
  }
  return message;
}

v1::Action to_message(const ActionInfo& action, const Type* result) {
  v1::Action message;
  message.set_id(action.id);
  message.set_name(action.name);
  message.set_runner(action.runner);
  message.set_state(to_message(action.state));
  message.set_started(action.started);
  if (const std::optional<OrderInfo>& order = action.order) {
    message.set_statements(order->text);
    message.mutable_order()->set_priority(order->priority);
    message.mutable_order()->set_standing(order->standing);
    message.mutable_order()->set_waiting(order->waiting && action.state == ActionState::kRunning);
  }
  if (action.state == ActionState::kRunning) return message;
  message.set_ended(action.ended);
  if (action.state != ActionState::kDone) {
    *message.mutable_error() = to_message(action.error);
  } else if (result != nullptr) {
    *message.mutable_value() = to_message(action.value, *result);
    message.set_shown(format_reading(action.value, *result));
  }
  return message;
}

v1::Situation situation_of(const Simulation& simulation, const Role* role) {
  v1::Situation message;
  for (const ProcessInfo& process : processes_seen_by(role, simulation)) {
    v1::Process* added = message.add_processes();
    added->set_name(process.definition->name);
    append(added->mutable_participants(), process.participants);
    added->set_hazard(process.definition->hazard);
    added->set_since(process.since);
  }
  for (const GoalInfo& goal : goals_seen_by(role, simulation)) *message.add_goals() = to_message(goal);
  for (const PropertyStatus& status : simulation.properties()) {
    if (sees_property(role, status.property->name)) *message.add_properties() = to_message(status);
  }
  append(message.mutable_facts(), facts_seen_by(role, simulation));
  message.set_score(simulation.score());
  if (simulation.verdict()) *message.mutable_verdict() = to_message(*simulation.verdict());
  return message;
}

}  // namespace isqs
