#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actions/simulation.hpp"
#include "cognition/inquiry.hpp"

namespace isqs {

struct VariableState {
  std::string path;
  Reading value;
  std::string shown;                            ///< The value for people: `3 atm`.
  std::optional<QualitativeValue> qualitative;  ///< Of a scalar number.
  std::string description;                      ///< `between empty and full, falling`; else as `shown`.
};

struct PartState {
  std::string path;  ///< Empty for the scenario.
  std::string type;
  std::string label;
  bool present = true;
  std::vector<std::string> modes;
  std::vector<VariableState> variables;
};

struct ProcessState {
  std::string name;
  std::vector<std::string> participants;
  bool hazard = false;
  double since = 0;
};

/// The answer to the question `state`.
struct StateAnswer {
  double time = 0;
  std::vector<PartState> parts;
  std::vector<ProcessState> processes;
  std::vector<std::string> facts;
  std::optional<Error> stopped;

  // Only when the whole world was asked about.
  std::vector<GoalInfo> goals;
  double score = 0;
  std::optional<Verdict> verdict;
};

/// The state of a part with its sub-parts, of one variable, or with an empty `subject` of the whole world.
/// Fails with `kUnknownName`.
Result<StateAnswer> state_of(const Simulation& simulation, std::string_view subject, const Role* role);

/// Lines of text, each ended by a line feed.
std::string in_english(const StateAnswer& answer);

// What a role is told of a subject.
std::vector<PartInfo> parts_in_question(const Simulation& simulation, std::string_view subject, const Role* role);
std::vector<ProcessState> processes_in_question(const Simulation& simulation, std::string_view subject,
                                                const Role* role);
std::vector<std::string> facts_in_question(const Simulation& simulation, std::string_view subject, const Role* role);
/// The same whether the subject does not exist or is out of sight.
Error unknown_subject(std::string_view subject);

/// Whether `path` is `subject` or lies inside it. `node` takes in `node[3]`, and the empty subject everything.
bool lies_within(std::string_view path, std::string_view subject);

/// Whether it is a scalar number that can change as time passes.
bool has_quality(const Member& declaration);
/// `between empty and full, falling`
std::string format_quality(const QualitativeValue& value, const Unit& unit);

/// A value for people, in its type's display unit: `3 atm`, `true`, `[1 m, 2 m]`.
std::string format_reading(const Reading& reading, const Type& type);

/// `rising`, `steady` or `falling`.
std::string_view trend_name(Trend trend);

}  // namespace isqs
