#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "language/constant.hpp"
#include "language/diagnostics.hpp"

namespace isqs::language {

/// A member in force, with the values of the loop variables around it.
struct Placed {
  const Member* member = nullptr;
  Folder::Locals locals;
};

struct Alternative;

/// The modes of a region, or the two arms of an `if`. One of them is in force.
struct Choice {
  std::string key;  ///< The same for two `if`s with one condition.
  std::vector<Alternative> alternatives;
};

/// The equations and unknowns of one instance, or of one of its modes or branches.
struct Fragment {
  std::vector<Placed> equations;
  std::vector<Placed> unknowns;  ///< Its vars, and the ports that it does not pass on.
  std::vector<Placed> passed;    ///< A port that is passed on only here stands for the equations of its flows.
  std::set<std::string> passed_names;
  std::vector<Choice> choices;
};

struct Alternative {
  const Member* member = nullptr;  ///< The mode, or the `if`.
  bool holds = true;               ///< Of an `if`: whether this is its first arm.
  Fragment fragment;
};

/// How many scalar equations or unknowns a member stands for. A port stands for its flows.
int weight(const Member& member);

/// A name with the values of its indices, such as `node[3]`; empty if they are not known.
std::optional<std::string> instance_name(const Folder& folder, const std::string& word,
                                         std::span<const ExpressionPtr> indices, const Folder::Locals& locals);

/// What is wrong, if the equations and unknowns do not pair off in some combination of modes and branches.
/// A base may lack equations, as long as it lacks the same number in every mode, and has forgotten no var altogether.
std::optional<Mistake> find_imbalance(const Definition& definition, const Fragment& whole, const Folder& folder,
                                      bool maybe_base);

}  // namespace isqs::language
