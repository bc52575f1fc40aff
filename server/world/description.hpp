#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "language/program.hpp"

namespace isqs {

/// What an expression came to. The numbers are empty for what does not exist at that time.
struct Reading {
  std::vector<double> numbers;  ///< In SI: one, or a vector's elements. A Bool is 0 or 1; an enum counts from 0.
  std::string text;             ///< A text, an enum value's name, or the path of a part or port.

  bool operator==(const Reading&) const = default;
};

enum class Trend : std::int8_t { kFalling = -1, kSteady = 0, kRising = 1 };

struct LandmarkValue {
  std::string name;
  double value = 0;
};

/// A variable's place among its landmarks, zero included, and its direction.
struct QualitativeValue {
  std::optional<LandmarkValue> at;
  std::optional<LandmarkValue> below;  ///< The nearest landmark under it, unless it is at one.
  std::optional<LandmarkValue> above;  ///< The nearest landmark over it, unless it is at one.
  Trend trend = Trend::kSteady;
};

/// Names one variable of one part for quick reading, for as long as that part or process exists.
struct VariableId {
  std::uint64_t owner = 0;
  int entry = 0;
  /// If set, a sensor has a value only while its `when` holds with this reference as the `actor`.
  std::optional<double> onlooker;
};

struct VariableInfo {
  VariableId id;
  std::string path;                     ///< `pipe.a.p`
  const Member* declaration = nullptr;  ///< Its kind, type, unit and doc. The program keeps it alive.
  bool state = false;                   ///< It stands under `der` in an equation in force.
  bool following = false;               ///< An input that follows an expression.
  std::optional<double> low;
  std::optional<double> high;
  std::vector<LandmarkValue> landmarks;
};

struct PortInfo {
  std::string path;
  std::string connector;
  std::vector<std::string> connected_to;  ///< The other ports of its outside junction.
  bool exposed = false;
};

/// A part, or the scenario itself, whose path is empty.
struct PartInfo {
  std::string path;
  const Definition* definition = nullptr;
  std::string label;  ///< The instance's, or else its type's; empty if there is neither.
  std::string doc;    ///< Likewise.
  bool present = true;
  std::vector<std::string> modes;  ///< Those in force, outer first.
  std::vector<PortInfo> ports;
  std::vector<VariableInfo> variables;  ///< Its own, then its ports' potentials and flows.
};

struct ProcessInfo {
  const Definition* definition = nullptr;
  std::vector<std::string> participants;
  double since = 0;
};

struct GoalInfo {
  std::string name;
  std::string doc;
  bool met = false;
};

}  // namespace isqs
