#include "cognition/state.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "actions/sight.hpp"

namespace isqs {
namespace {

/// Whether one of the arguments of a fact, such as `feeds(plant, north)`, lies within the subject.
bool mentions(std::string_view fact, std::string_view subject) {
  if (subject.empty()) return true;
  for (std::size_t at = fact.find(subject, 1); at != std::string_view::npos; at = fact.find(subject, at + 1)) {
    const bool begins = fact[at - 1] == '(' || fact[at - 1] == ' ';
    if (begins && fact.find_first_of(",).[", at + subject.size()) == at + subject.size()) return true;
  }
  return false;
}

std::string landmark_name(const LandmarkValue& landmark) { return landmark.name.empty() ? "zero" : landmark.name; }

std::string place_of(const QualitativeValue& value, const Unit& unit) {
  // Zero in SI is not zero on a scale with an offset: -5 degC is not positive.
  const auto name = [&](const LandmarkValue& landmark) {
    const std::string word = landmark_name(landmark);
    return word == "zero" && unit.offset != 0 ? "absolute zero" : word;
  };
  if (value.at) return "at " + name(*value.at);
  if (value.below && value.above) return fmt::format("between {} and {}", name(*value.below), name(*value.above));
  return value.below ? "above " + name(*value.below) : "below " + name(value.above.value_or(LandmarkValue{}));
}

void add_variable(const Simulation& simulation, const VariableInfo& info, PartState& part) {
  VariableState variable{.path = info.path, .value = simulation.read(info.id, simulation.time())};
  const Type& type = info.declaration->type;
  const bool is_text = type.kind == Type::Kind::kText || type.kind == Type::Kind::kPart;
  if (variable.value == Reading{} && !is_text) return;

  variable.shown = format_reading(variable.value, type);
  variable.description = variable.shown;
  if (has_quality(*info.declaration)) {
    variable.qualitative = simulation.qualitative(info.id);
    variable.description = format_quality(*variable.qualitative, type.unit);
  }
  part.variables.push_back(std::move(variable));
}

/// Parameters and sound parts' faults are left out unless asked for by name, and so are ports in the whole world.
bool is_worth_telling(const Simulation& simulation, const VariableInfo& variable, std::string_view subject) {
  if (variable.path == subject) return true;
  switch (variable.declaration->kind) {
    case Member::Kind::kParameter:
      return false;
    case Member::Kind::kFault:
      return std::ranges::any_of(simulation.read(variable.id, simulation.time()).numbers,
                                 [](double number) { return number != 0; });
    case Member::Kind::kPotential:
    case Member::Kind::kFlow:
      return !subject.empty();
    default:
      return true;
  }
}

void tell_part(const PartState& part, std::string& text) {
  if (part.path.empty() && part.modes.empty() && part.variables.empty()) return;
  const std::string& what = part.label.empty() || part.label == part.path ? part.type : part.label;
  text += part.path.empty() ? part.type : fmt::format("{} ({})", part.path, what);
  if (!part.present) {
    text += " is removed";
  } else if (!part.modes.empty()) {
    text += fmt::format(" is {}", fmt::join(part.modes, ", "));
  }
  text += '\n';
  for (const VariableState& variable : part.variables) {
    const std::string name = variable.path.substr(part.path.empty() ? 0 : part.path.size() + 1);
    text += fmt::format("  {} is {}", name, variable.description);
    text += variable.qualitative ? fmt::format(" ({})\n", variable.shown) : "\n";
  }
}

std::string format_number(double number, const Type& type) {
  if (type.kind == Type::Kind::kBool) return number != 0 ? "true" : "false";
  if (type.kind == Type::Kind::kInt) return fmt::format("{:.0f}", number + 0.0);
  return format_quantity(number + 0.0, type.unit);
}

}  // namespace

Result<StateAnswer> state_of(const Simulation& simulation, std::string_view subject, const Role* role) {
  StateAnswer answer{.time = simulation.time(),
                     .processes = processes_in_question(simulation, subject, role),
                     .facts = facts_in_question(simulation, subject, role)};
  for (const PartInfo& info : parts_in_question(simulation, subject, role)) {
    PartState part{info.path, info.definition->name, info.label, info.present, info.modes};
    for (const VariableInfo& variable : info.variables) add_variable(simulation, variable, part);
    if (lies_within(info.path, subject) || !part.variables.empty()) answer.parts.push_back(std::move(part));
  }
  if (answer.parts.empty()) return unknown_subject(subject);
  if (subject.empty()) {
    answer.goals = goals_seen_by(role, simulation);
    answer.score = simulation.score();
    answer.verdict = simulation.verdict();
  }
  if (simulation.stopped()) answer.stopped = as_seen_by(role, *simulation.stopped());
  return answer;
}

std::vector<PartInfo> parts_in_question(const Simulation& simulation, std::string_view subject, const Role* role) {
  std::vector<PartInfo> parts = parts_seen_by(role, simulation);
  for (PartInfo& part : parts) {
    std::erase_if(part.variables, [&](const VariableInfo& variable) {
      return !lies_within(variable.path, subject) || !is_worth_telling(simulation, variable, subject);
    });
  }
  std::erase_if(parts,
                [&](const PartInfo& part) { return part.variables.empty() && !lies_within(part.path, subject); });
  return parts;
}

std::vector<ProcessState> processes_in_question(const Simulation& simulation, std::string_view subject,
                                                const Role* role) {
  std::vector<ProcessState> processes;
  for (const ProcessInfo& process : processes_seen_by(role, simulation)) {
    const auto concerned = [&](const std::string& participant) { return lies_within(participant, subject); };
    if (subject.empty() || std::ranges::any_of(process.participants, concerned)) {
      processes.push_back({process.definition->name, process.participants, process.definition->hazard, process.since});
    }
  }
  return processes;
}

std::vector<std::string> facts_in_question(const Simulation& simulation, std::string_view subject, const Role* role) {
  std::vector<std::string> facts = facts_seen_by(role, simulation);
  std::erase_if(facts, [&](const std::string& fact) { return !mentions(fact, subject); });
  return facts;
}

Error unknown_subject(std::string_view subject) {
  return {Reason::kUnknownName, fmt::format("there is no part or variable `{}`; `state` alone lists them", subject)};
}

bool lies_within(std::string_view path, std::string_view subject) {
  if (!path.starts_with(subject)) return false;
  return subject.empty() || path.size() == subject.size() || path[subject.size()] == '.' || path[subject.size()] == '[';
}

bool has_quality(const Member& declaration) {
  return declaration.type.kind == Type::Kind::kNumber && declaration.type.size == 0 &&
         declaration.kind != Member::Kind::kParameter;
}

std::string format_quality(const QualitativeValue& value, const Unit& unit) {
  return fmt::format("{}, {}", place_of(value, unit), trend_name(value.trend));
}

std::string in_english(const StateAnswer& answer) {
  std::string text = fmt::format("At {:.6g} s:\n", answer.time);
  for (const PartState& part : answer.parts) tell_part(part, text);
  for (const ProcessState& process : answer.processes) {
    text += fmt::format("{} {}({}) has been active since {:.6g} s\n", process.hazard ? "Hazard" : "Process",
                        process.name, fmt::join(process.participants, ", "), process.since);
  }
  for (const std::string& fact : answer.facts) text += fmt::format("{} holds\n", fact);
  for (const GoalInfo& goal : answer.goals)
    text += fmt::format("Goal {} is {}\n", goal.name, goal.met ? "met" : "not met");
  if (answer.score != 0) text += fmt::format("The score is {:g}\n", answer.score);
  if (answer.verdict) text += fmt::format("The exercise is {}\n", answer.verdict->passed ? "passed" : "failed");
  if (answer.stopped) text += fmt::format("The world has stopped:\n{}\n", answer.stopped->message);
  return text;
}

std::string format_reading(const Reading& reading, const Type& type) {
  if (type.kind == Type::Kind::kText) return quote(reading.text);
  if (!reading.text.empty()) return reading.text;
  if (reading.numbers.empty() || type.kind == Type::Kind::kPart) return "none";
  if (type.size == 0) return format_number(reading.numbers[0], type);
  std::vector<std::string> elements;
  elements.reserve(reading.numbers.size());
  for (const double number : reading.numbers) elements.push_back(format_number(number, type));
  return fmt::format("[{}]", fmt::join(elements, ", "));
}

std::string_view trend_name(Trend trend) {
  if (trend == Trend::kSteady) return "steady";
  return trend == Trend::kRising ? "rising" : "falling";
}

}  // namespace isqs
