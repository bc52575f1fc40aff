#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "language/error.hpp"
#include "language/program.hpp"

// What somebody may do, see and ask. Wherever a role is passed by pointer, null stands for the instructor.
namespace isqs {

struct Script;

struct Role {
  /// A whole class of things that a role lists with one word.
  enum class Right : std::uint8_t {
    kDoEverything,
    kDoActions,
    kSet,
    kConnect,
    kDisconnect,
    kReconnect,
    kAdd,      ///< New parts.
    kRestore,  ///< Parts that were removed.
    kRemove,
    kOrder,  ///< Others than its own body.
    kSeeEverything,
    kSeeSensors,
    kSeeInputs,
    kSeeModes,
    kSeeStructure,
    kSeeProcesses,
    kSeeHazards,
    kSeeFacts,
    kSeeGoals,
    kSeeActions,
    kSeeProperties,
    kAskEverything,
  };

  /// An input that follows something which the role cannot see, and so is no control.
  struct Follower {
    std::string path;  ///< Without indices; empty for any.
    const Member* declaration = nullptr;

    bool operator==(const Follower&) const = default;
  };

  bool has(Right right) const { return rights.contains(right); }

  std::string name;
  std::string doc;
  std::set<Right> rights;
  std::vector<const Action*> actions;
  std::vector<std::string> paths;  ///< Variables; and parts and ports, with all within them but faults.
  std::vector<const Definition*> processes;
  std::vector<const Relation*> relations;
  std::vector<std::string> goals;
  std::vector<std::string> properties;
  std::vector<std::string> questions;  ///< As they are asked: `what if`.
  std::vector<std::string> bodies;     ///< The paths of the parts that it plays.
  std::string body;                    ///< The one that this copy of the role has; empty in the role itself.
  /// What its statements run `as`: its body; or `none`, if it has none and some sensor is not for all to see; or null.
  ExpressionPtr actor;
  std::vector<Follower> followers;
  std::set<std::string, std::less<>> secret_actions;  ///< Those that set a fault, which their names may give away.
};

constexpr std::string_view kInstructor = "instructor";
/// The name that an order has as a running action, and in events.
constexpr std::string_view kOrderName = "order";

/// The scenario's role of that name, or a built-in one. It is null for `instructor` and for no name. With a `body`, it
/// is the copy that has that one, so whatever is given a role also knows who acts.
Result<const Role*> find_role(const Program& program, std::string_view name, std::string_view body = {});
std::string_view name_of(const Role* role);
/// Empty if it has none.
std::string_view body_of(const Role* role);
/// The name under which it acts where nobody has given one: its body's, or else its own.
std::string runner_of(const Role* role);

bool sees_everything(const Role* role);
/// `path` is the variable's full path, or empty where that is not known. A sensor's `when` is tested as it is read.
bool sees_variable(const Role* role, std::string_view path, const Member& declaration);
/// `part` is a path; empty for the scenario, and where it is not known.
bool sees_modes(const Role* role, std::string_view part);
/// Which parts are present, and how they are connected. The names of parts are no secret.
bool sees_structure(const Role* role);
bool sees_process(const Role* role, const Definition& process);
bool sees_goal(const Role* role, std::string_view goal);
/// Whether it holds, and its margin.
bool sees_property(const Role* role, std::string_view property);
bool sees_fact(const Role* role, const Relation& relation);
/// Whether it may know that this action runs or has run, and who ran it.
bool sees_action(const Role* role, std::string_view action, std::string_view runner);
/// Whether it sees all that an expression reads. `self` is the path of the part in whose body the expression stands,
/// and is empty for the scenario.
bool sees_expression(const Role* role, const Program& program, const Expression& expression, std::string_view self);

bool does_everything(const Role* role);
bool does_anything(const Role* role);
/// One that was taught, it may run if it could have written it.
bool may_run(const Role* role, const Action& action);
/// For a structural statement; and for `kAssign`, `kRamp` and `kHold` of an input; and for `kOrder` to others.
bool may_do(const Role* role, Statement::Kind verb);
/// `question` is `state`, `why`, `why not`, `what if`, `next`, `how to`, `diagnose`, `equations`, `hint` or `verify`.
Result<void> may_ask(const Role* role, std::string_view question);

/// Fails with `kNotAllowed`, at its place in the text, if the statements or the expression go beyond the role.
/// `check_statements` and `check_expression` do this when they are given a role, and also keep their hints within it.
Result<void> check_within(const Role* role, const Script& script);

/// "the role `trainee` may not " and the rest, as a `kNotAllowed`.
Error not_allowed(const Role* role, std::string_view deed);

}  // namespace isqs
