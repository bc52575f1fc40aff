#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actions/simulation.hpp"
#include "language/role.hpp"

// A running world as a role sees it. `language/role.hpp` has the tests for single things. Text that somebody typed is
// checked with their role, by `check_statements` or `check_expression`.
namespace isqs {

/// Judges paths and events by their names alone, and so serves for a stored trace too. It remembers its verdicts.
/// A sensor with a `when` counts as unseen.
class Sight {
 public:
  Sight(const Role* role, std::shared_ptr<const Program> program) : role_(role), program_(std::move(program)) {}

  const Role* role() const { return role_; }
  bool sees(const std::string& path, const AddedParts& added);
  std::optional<Event> filter(Event event, const AddedParts& added);

 private:
  bool sees(const Event& event, const AddedParts& added);

  const Role* role_;
  std::shared_ptr<const Program> program_;
  std::map<std::string, bool> paths_;
};

/// Whether the role sees the variable with this full path. What cannot be named is not seen.
bool sees_path(const Role* role, const Simulation& simulation, std::string_view path);

/// Empty if the role may not know of it. Otherwise it has lost what the role may not know.
std::optional<Event> as_seen_by(const Role* role, const Simulation& simulation, Event event);
std::vector<Event> as_seen_by(const Role* role, const Simulation& simulation, std::vector<Event> events);

/// For the failure of a running statement, of a reading or of the world, whose message may name anything. Mistakes
/// that a check with the role has found need none of this.
Error as_seen_by(const Role* role, const Error& error);
ActionInfo as_seen_by(const Role* role, ActionInfo action);

/// The actions that the role may run: the model's, then those that statements have defined.
std::vector<const Action*> vocabulary_of(const Role* role, const Simulation& simulation);

/// With only the variables, modes and connections that the role sees. If it does not see structure, all parts count as
/// present, and those that statements added are left out unless it sees something of them. Read by these
/// ids, a sensor has a value only while the role's body can see it.
std::vector<PartInfo> parts_seen_by(const Role* role, const Simulation& simulation);
std::vector<ProcessInfo> processes_seen_by(const Role* role, const Simulation& simulation);
std::vector<GoalInfo> goals_seen_by(const Role* role, const Simulation& simulation);
std::vector<std::string> facts_seen_by(const Role* role, const Simulation& simulation);

}  // namespace isqs
