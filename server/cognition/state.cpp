#include "cognition/state.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cognition/trimmed.hpp"

namespace isqs {
namespace {

/// Whether `path` is `subject` or lies inside it. `node` takes in `node[3]`.
bool is_within(std::string_view path, std::string_view subject) {
  if (!path.starts_with(subject)) return false;
  return subject.empty() || path.size() == subject.size() || path[subject.size()] == '.' || path[subject.size()] == '[';
}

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
  if (type.kind == Type::Kind::kNumber && type.size == 0 && info.declaration->kind != Member::Kind::kParameter) {
    variable.qualitative = simulation.qualitative(info.id);
    variable.description =
        fmt::format("{}, {}", place_of(*variable.qualitative, type.unit), trend_name(variable.qualitative->trend));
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

void add_part(const Simulation& simulation, const PartInfo& info, std::string_view subject, StateAnswer& answer) {
  PartState part{info.path, info.definition->name, info.label, info.present, info.modes};
  for (const VariableInfo& variable : info.variables) {
    if (is_within(variable.path, subject) && is_worth_telling(simulation, variable, subject)) {
      add_variable(simulation, variable, part);
    }
  }
  if (is_within(info.path, subject) || !part.variables.empty()) answer.parts.push_back(std::move(part));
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

Result<StateAnswer> state_of(const Simulation& simulation, std::string_view subject) {
  StateAnswer answer{.time = simulation.time(), .stopped = simulation.stopped()};
  for (const PartInfo& part : simulation.parts()) add_part(simulation, part, subject, answer);
  if (answer.parts.empty()) {
    return Error{Reason::kUnknownName,
                 fmt::format("there is no part or variable {}; `state` alone lists them all", subject)};
  }
  for (const ProcessInfo& process : simulation.processes()) {
    const auto concerned = [&](const std::string& participant) { return is_within(participant, subject); };
    if (subject.empty() || std::ranges::any_of(process.participants, concerned)) {
      answer.processes.push_back(
          {process.definition->name, process.participants, process.definition->hazard, process.since});
    }
  }
  for (std::string& fact : simulation.facts()) {
    if (mentions(fact, subject)) answer.facts.push_back(std::move(fact));
  }
  if (subject.empty()) answer.goals = simulation.goals();
  return answer;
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
  if (answer.stopped) text += fmt::format("The world has stopped:\n{}\n", answer.stopped->message);
  return text;
}

std::optional<std::string> state_subject(std::string_view question) {
  constexpr std::string_view kWord = "state";
  question = trimmed(question);
  if (question == kWord) return "";
  if (!question.starts_with(kWord) || (question[kWord.size()] != ' ' && question[kWord.size()] != '\t')) return {};

  // `state := 2` and `state is On` are about a name of the model's.
  const std::string_view subject = trimmed(question.substr(kWord.size()));
  if (subject.substr(0, subject.find('[')).find_first_of(" \t\n:=<>!+-*/^(") != std::string_view::npos) return {};
  return std::string(subject);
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
