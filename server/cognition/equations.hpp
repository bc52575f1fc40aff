#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "actions/simulation.hpp"
#include "cognition/fragments.hpp"
#include "cognition/inquiry.hpp"

namespace isqs {

struct EquationInForce {
  enum class Kind : std::uint8_t {
    kEquation,
    kDefinition,    ///< Of a `let` or `sensor`, or of an input that follows an expression.
    kContribution,  ///< `total += amount`
    kTotal,         ///< A total is the sum of its contributions.
    kPotentials,    ///< Those of a junction are equal.
    kFlows,         ///< Those of a junction sum to zero.
  };

  Kind kind = Kind::kEquation;
  std::string text;      ///< As written. Its names are those of `owner`.
  std::string owner;     ///< The path of a part, or a process with its participants. Empty for scenario and junctions.
  bool process = false;  ///< Whether the owner is one.
  std::string fragment;  ///< The definition in which it is written; for a junction, the connector.
  std::vector<std::string> modes;                             ///< In which it stands, outer first.
  std::vector<std::string> conditions;                        ///< Of the `if`s in which it stands.
  std::vector<std::pair<std::string, std::string>> bindings;  ///< Participants and loop variables.
  std::vector<std::string> variables;                         ///< Full paths.
  std::vector<std::string> ports;                             ///< Of a junction.
  std::string position;
  std::string doc;
};

/// The answer to `equations`.
struct EquationsAnswer {
  double time = 0;
  std::vector<EquationInForce> equations;
  std::vector<FragmentText> fragments;
  bool limited = false;  ///< The role does not see everything, and gets only those in which it sees every name.
};

/// Those of a part and its sub-parts, with those of others that bear on it; those that hold a variable; or all.
/// `in_full` adds the fragments. A subject that is the name of a definition gives that fragment alone.
Result<EquationsAnswer> equations_of(const Simulation& simulation, std::string_view subject, bool in_full,
                                     const Role* role);

/// Lines of text, each ended by a line feed.
std::string in_english(const EquationsAnswer& answer);

}  // namespace isqs
