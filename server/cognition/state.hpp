#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actions/simulation.hpp"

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
  std::vector<GoalInfo> goals;  ///< Only when the whole world was asked about.
  std::optional<Error> stopped;
};

/// The state of a part with its sub-parts, of one variable, or with an empty `subject` of the whole world.
/// Fails with `kUnknownName`.
Result<StateAnswer> state_of(const Simulation& simulation, std::string_view subject);

/// Lines of text, each ended by a line feed.
std::string in_english(const StateAnswer& answer);

/// The subject of the question `state` or `state SUBJECT`; nothing for any other text.
std::optional<std::string> state_subject(std::string_view question);

/// A value for people, in its type's display unit: `3 atm`, `true`, `[1 m, 2 m]`.
std::string format_reading(const Reading& reading, const Type& type);

/// `rising`, `steady` or `falling`.
std::string_view trend_name(Trend trend);

}  // namespace isqs
