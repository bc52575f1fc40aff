#include "session/answer_messages.hpp"

#include <google/protobuf/util/json_util.h>

#include <map>

#include "session/messages.hpp"

namespace isqs {
namespace {

/// For a message's enum that lists the engine's in the same order, after its unspecified value.
template <class To, class From>
To following_unspecified(From value) {
  return static_cast<To>(static_cast<int>(value) + 1);
}

static_assert(static_cast<int>(Episode::Kind::kFact) + 1 == v1::Episode::FACT);
static_assert(static_cast<int>(Cause::Kind::kNote) + 1 == v1::Cause::NOTE);
static_assert(static_cast<int>(HowToAnswer::Verdict::kStopped) + 1 == v1::HowToAnswer::OUT_OF_TIME);
static_assert(static_cast<int>(EquationInForce::Kind::kFlows) + 1 == v1::Equation::FLOWS);

class Writer {
 public:
  Writer(const Simulation& simulation, v1::Answer& message) : simulation_(simulation), message_(message) {}

  void operator()(const StateAnswer& answer) {
    v1::StateAnswer& message = *message_.mutable_state();
    for (const PartState& part : answer.parts) write(part, *message.add_parts());
    v1::Situation& situation = *message.mutable_situation();
    for (const ProcessState& process : answer.processes) {
      v1::Process& added = *situation.add_processes();
      added.set_name(process.name);
      append(added.mutable_participants(), process.participants);
      added.set_hazard(process.hazard);
      added.set_since(process.since);
    }
    for (const GoalInfo& goal : answer.goals) *situation.add_goals() = to_message(goal);
    append(situation.mutable_facts(), answer.facts);
    situation.set_score(answer.score);
    if (answer.verdict) *situation.mutable_verdict() = to_message(*answer.verdict);
    if (answer.stopped) *message.mutable_stopped() = to_message(*answer.stopped);
  }

  void operator()(const EpisodesAnswer& answer) {
    v1::EpisodesAnswer& message = *message_.mutable_episodes();
    message.set_reached(answer.reached);
    message.set_complete(answer.complete);
    for (const Episode& episode : answer.episodes) {
      v1::Episode& added = *message.add_episodes();
      added.set_kind(following_unspecified<v1::Episode::Kind>(episode.kind));
      added.set_subject(episode.subject);
      added.set_description(episode.description);
      if (episode.qualitative) *added.mutable_qualitative() = to_message(*episode.qualitative);
      added.set_start_time(episode.from);
      if (episode.until) added.set_end_time(*episode.until);
    }
  }

  void operator()(const WhyAnswer& answer) {
    write(answer.effect, *message_.mutable_why()->mutable_effect());
    message_.mutable_why()->set_complete(answer.complete);
  }

  void operator()(const WhatIfAnswer& answer) {
    v1::WhatIfAnswer& message = *message_.mutable_what_if();
    if (answer.stopped) *message.mutable_stopped() = to_message(*answer.stopped);
    for (const Alternative& alternative : answer.alternatives) write(alternative, *message.add_alternatives());
    for (const Course& course : answer.courses) write(course, *message.add_traces());
  }

  void operator()(const NextAnswer& answer) {
    v1::NextAnswer& message = *message_.mutable_next();
    message.set_reached(answer.reached);
    message.set_complete(answer.complete);
    for (const Happening& happening : answer.events) write(happening, *message.add_events());
    for (const QualitativeChange& change : answer.changes) {
      v1::NextAnswer::Change& added = *message.add_changes();
      added.set_path(change.path);
      *added.mutable_before() = to_message(change.before);
      *added.mutable_after() = to_message(change.after);
      added.set_text(change.text);
    }
    if (answer.stopped) *message.mutable_stopped() = to_message(*answer.stopped);
  }

  void operator()(const HowToAnswer& answer) {
    v1::HowToAnswer& message = *message_.mutable_how_to();
    message.set_verdict(following_unspecified<v1::HowToAnswer::Verdict>(answer.verdict));
    message.set_tried(answer.tried);
    message.set_safe_until(answer.safe_until);
    for (const PlanStep& step : answer.steps) {
      v1::HowToAnswer::Step& added = *message.add_steps();
      added.set_statement(step.statement);
      added.set_wait(step.wait);
      added.set_started(step.started);
      added.set_ended(step.ended);
    }
  }

  void operator()(const HintAnswer& answer) {
    v1::HintAnswer& message = *message_.mutable_hint();
    if (answer.goal) *message.mutable_goal() = to_message(*answer.goal);
    message.set_statement(answer.statement);
    message.set_advice(answer.advice);
    message.set_body(answer.body);
    for (const ExplainedHazard& hazard : answer.hazards) {
      v1::HintAnswer::Hazard& added = *message.add_hazards();
      v1::Process& process = *added.mutable_process();
      process.set_name(hazard.process.definition->name);
      append(process.mutable_participants(), hazard.process.participants);
      process.set_hazard(true);
      process.set_since(hazard.process.since);
      added.set_active(hazard.active);
      added.set_doc(hazard.process.definition->doc);
      write(hazard.cause, *added.mutable_cause());
    }
  }

  void operator()(const DiagnoseAnswer& answer) {
    v1::DiagnoseAnswer& message = *message_.mutable_diagnose();
    message.set_healthy(answer.healthy);
    message.set_most_faults(answer.most_faults);
    message.set_complete(answer.complete);
    for (const Explanation& explanation : answer.explanations) {
      v1::DiagnoseAnswer::Explanation& added = *message.add_explanations();
      added.set_since(explanation.since);
      for (const SuspectedFault& suspect : explanation.faults) {
        v1::DiagnoseAnswer::Fault& fault = *added.add_faults();
        fault.set_path(suspect.path);
        *fault.mutable_value() = value_of(suspect.path, suspect.value);
        fault.set_shown(suspect.shown);
      }
    }
    if (!answer.measurement) return;
    v1::DiagnoseAnswer::Measurement& measurement = *message.mutable_measurement();
    measurement.set_path(answer.measurement->path);
    for (const Reading& expected : answer.measurement->expected) {
      *measurement.add_expected() = value_of(answer.measurement->path, expected);
    }
    append(measurement.mutable_shown(), answer.measurement->shown);
  }

  void operator()(const EquationsAnswer& answer) {
    v1::EquationsAnswer& message = *message_.mutable_equations();
    message.set_limited(answer.limited);
    for (const EquationInForce& equation : answer.equations) write(equation, *message.add_equations());
    for (const FragmentText& fragment : answer.fragments) {
      v1::Fragment& added = *message.add_fragments();
      added.set_kind(std::string(fragment.kind));
      added.set_name(fragment.name);
      added.set_head(fragment.head);
      added.set_doc(fragment.doc);
      added.set_position(fragment.position);
      append(added.mutable_extends(), fragment.extends);
      for (const MemberText& member : fragment.members) write(member, *added.add_members());
    }
  }

 private:
  void write(const PartState& part, v1::StateAnswer::Part& message) {
    message.set_path(part.path);
    message.set_type(part.type);
    message.set_label(part.label);
    message.set_present(part.present);
    append(message.mutable_modes(), part.modes);
    for (const VariableState& variable : part.variables) {
      v1::StateAnswer::Variable& added = *message.add_variables();
      added.set_path(variable.path);
      *added.mutable_value() = value_of(variable.path, variable.value);
      added.set_shown(variable.shown);
      added.set_description(variable.description);
      if (variable.qualitative) *added.mutable_qualitative() = to_message(*variable.qualitative);
    }
  }

  void write(const Cause& cause, v1::Cause& message) {
    message.set_kind(following_unspecified<v1::Cause::Kind>(cause.kind));
    message.set_subject(cause.subject);
    message.set_text(cause.text);
    message.set_time(cause.time);
    if (cause.kind == Cause::Kind::kVariable || cause.kind == Cause::Kind::kSetting) {
      *message.mutable_value() = value_of(cause.subject, cause.value);
    } else if (cause.value != Reading{}) {
      *message.mutable_value() = to_message(cause.value, {.kind = Type::Kind::kBool});
    }
    if (cause.influence) message.set_influence(*cause.influence);
    message.set_runner(cause.runner);
    append(message.mutable_parts(), cause.parts);
    for (const Cause& own : cause.causes) write(own, *message.add_causes());
  }

  static void write(const Course& course, v1::WhatIfAnswer::Trace& message) {
    message.set_path(course.path);
    append(message.mutable_times(), course.times);
    append(message.mutable_values(), course.values);
  }

  void write(const Alternative& alternative, v1::WhatIfAnswer::Alternative& message) {
    for (const Course& course : alternative.courses) write(course, *message.add_traces());
    message.set_statements(alternative.statements);
    if (alternative.failure) *message.mutable_failure() = to_message(*alternative.failure);
    if (alternative.stopped) *message.mutable_stopped() = to_message(*alternative.stopped);
    message.set_reached(alternative.reached);
    message.set_complete(alternative.complete);
    for (const Happening& happening : alternative.events) write(happening, *message.add_events());
    for (const Happening& happening : alternative.averted) write(happening, *message.add_averted());
    for (const Difference& difference : alternative.differences) {
      v1::WhatIfAnswer::Difference& added = *message.add_differences();
      added.set_path(difference.path);
      *added.mutable_value() = value_of(difference.path, difference.value);
      *added.mutable_otherwise() = value_of(difference.path, difference.otherwise);
      added.set_shown(difference.shown);
      added.set_shown_otherwise(difference.shown_otherwise);
    }
  }

  static void write(const Happening& happening, v1::Happening& message) {
    *message.mutable_event() = to_message(happening.event, 0);
    message.set_text(happening.text);
  }

  static void write(const EquationInForce& equation, v1::Equation& message) {
    message.set_kind(following_unspecified<v1::Equation::Kind>(equation.kind));
    message.set_text(equation.text);
    *(equation.process ? message.mutable_process() : message.mutable_part()) = equation.owner;
    append(message.mutable_ports(), equation.ports);
    message.set_fragment(equation.fragment);
    append(message.mutable_modes(), equation.modes);
    append(message.mutable_conditions(), equation.conditions);
    for (const auto& [name, value] : equation.bindings) (*message.mutable_bindings())[name] = value;
    append(message.mutable_variables(), equation.variables);
    message.set_position(equation.position);
    message.set_doc(equation.doc);
  }

  static void write(const MemberText& member, v1::Fragment::Member& message) {
    message.set_kind(std::string(member.kind));
    message.set_name(member.name);
    message.set_text(member.text);
    message.set_doc(member.doc);
    for (const MemberText& inner : member.members) write(inner, *message.add_members());
    for (const MemberText& inner : member.otherwise) write(inner, *message.add_otherwise());
  }

  /// A reading does not say whether it is a `Bool` or a text. What the world has no variable for counts as numbers.
  v1::Value value_of(const std::string& path, const Reading& reading) {
    if (types_.empty()) {
      for (const PartInfo& part : simulation_.parts()) {
        for (const VariableInfo& variable : part.variables) types_[variable.path] = &variable.declaration->type;
      }
    }
    if (const auto known = types_.find(path); known != types_.end()) return to_message(reading, *known->second);
    return to_message(reading, {.size = reading.numbers.size() > 1 ? static_cast<int>(reading.numbers.size()) : 0});
  }

  const Simulation& simulation_;
  v1::Answer& message_;
  std::map<std::string, const Type*> types_;
};

}  // namespace

v1::Answer to_message(const Answer& answer, const Simulation& simulation) {
  v1::Answer message;
  message.set_text(in_english(answer));
  message.set_time(simulation.time());
  std::visit(Writer(simulation, message), answer);
  return message;
}

std::string json_line(const google::protobuf::Message& answer) {
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string text;
  if (const auto status = google::protobuf::util::MessageToJsonString(answer, &text, options); !status.ok()) {
    throw std::runtime_error("cannot write the answer as JSON: " + status.ToString());
  }
  return text + '\n';
}

}  // namespace isqs
