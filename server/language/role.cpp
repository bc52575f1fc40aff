#include "language/role.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace isqs {
namespace {

using Right = Role::Right;

template <class Range, class Item>
bool lists(const Range& range, const Item& item) {
  return std::find(range.begin(), range.end(), item) != range.end();
}

bool is_within(std::string_view path, std::string_view outer) {
  return path.starts_with(outer) &&
         (path.size() == outer.size() || path[outer.size()] == '.' || path[outer.size()] == '[');
}

bool lists_path(const Role& role, std::string_view path) {
  return std::ranges::any_of(role.paths, [&](const std::string& listed) { return is_within(path, listed); });
}

std::string without_indices(std::string_view path) {
  std::string bare;
  bool in_index = false;
  bool in_text = false;
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (in_text && path[i] == '\\') {
      ++i;
    } else if (in_text || path[i] == '"') {
      in_text = in_text != (path[i] == '"');
    } else if (in_index || path[i] == '[') {
      in_index = path[i] != ']';
    } else {
      bare += path[i];
    }
  }
  return bare;
}

bool follows_secret(const Role& role, std::string_view path, const Member& input) {
  return std::ranges::any_of(role.followers, [&](const Role::Follower& follower) {
    return follower.declaration->name.word == input.name.word &&
           (path.empty() || follower.path.empty() ? follower.declaration == &input
                                                  : follower.path == without_indices(path));
  });
}

/// A fault is seen only by a role that names it, and not along with its part.
bool names_fault(const Role& role, std::string_view path) {
  return std::ranges::any_of(role.paths, [&](const std::string& listed) {
    return is_within(path, listed) && without_indices(path.substr(listed.size())).empty();
  });
}

Error no_such_body(const Role& role, std::string_view body) {
  const std::string advice =
      role.bodies.empty() ? "It plays nobody." : fmt::format("It plays: {}.", fmt::join(role.bodies, ", "));
  return {Reason::kUnknownName, fmt::format("the role `{}` has no body `{}`. {}", role.name, body, advice)};
}

}  // namespace

Result<const Role*> find_role(const Program& program, std::string_view name, std::string_view body) {
  if (name.empty() || name == kInstructor) {
    if (body.empty()) return static_cast<const Role*>(nullptr);
    return Error{Reason::kUnknownName, "the role `instructor` has no body. It acts as anybody with `as NAME { ... }`."};
  }
  std::string known(kInstructor);
  for (const std::shared_ptr<const Role>& role : program.roles) {
    if (role->name == name && role->body == body) return role.get();
    if (role->name == name && !lists(role->bodies, body)) return no_such_body(*role, body);
    if (role->body.empty()) known += ", " + role->name;
  }
  return Error{Reason::kUnknownName, fmt::format("there is no role `{}`. The roles are: {}.", name, known)};
}

std::string_view name_of(const Role* role) { return role != nullptr ? role->name : kInstructor; }

std::string_view body_of(const Role* role) { return role != nullptr ? role->body : std::string_view(); }

std::string runner_of(const Role* role) { return std::string(body_of(role).empty() ? name_of(role) : body_of(role)); }

bool sees_everything(const Role* role) { return role == nullptr || role->has(Right::kSeeEverything); }

bool sees_variable(const Role* role, std::string_view path, const Member& declaration) {
  if (sees_everything(role)) return true;
  if (declaration.kind == Member::Kind::kFault) return names_fault(*role, path);
  if (lists_path(*role, path)) return true;
  if (declaration.kind == Member::Kind::kSensor) return role->has(Right::kSeeSensors);
  return declaration.kind == Member::Kind::kInput && role->has(Right::kSeeInputs) &&
         !follows_secret(*role, path, declaration);
}

bool sees_modes(const Role* role, std::string_view part) {
  return sees_everything(role) || role->has(Right::kSeeModes) || lists_path(*role, part);
}

bool sees_structure(const Role* role) { return sees_everything(role) || role->has(Right::kSeeStructure); }

bool sees_process(const Role* role, const Definition& process) {
  return sees_everything(role) || role->has(Right::kSeeProcesses) ||
         (process.hazard && role->has(Right::kSeeHazards)) || lists(role->processes, &process);
}

bool sees_goal(const Role* role, std::string_view goal) {
  return sees_everything(role) || role->has(Right::kSeeGoals) || lists(role->goals, goal);
}

bool sees_property(const Role* role, std::string_view property) {
  return sees_everything(role) || role->has(Right::kSeeProperties) || lists(role->properties, property);
}

bool sees_fact(const Role* role, const Relation& relation) {
  return sees_everything(role) || role->has(Right::kSeeFacts) || lists(role->relations, &relation);
}

bool sees_action(const Role* role, std::string_view action, std::string_view runner) {
  if (sees_everything(role)) return true;
  // What the scenario does by itself tells of the conditions that set it off.
  if (runner == "setup" || runner.empty()) return false;
  if (action == kOrderName && (role->has(Right::kOrder) || runner == role->body)) return true;
  if (std::ranges::any_of(role->actions, [&](const Action* own) { return own->name == action; })) return true;
  return !role->secret_actions.contains(action) &&
         (role->has(Right::kSeeActions) || role->has(Right::kDoActions) || does_everything(role));
}

bool does_everything(const Role* role) { return role == nullptr || role->has(Right::kDoEverything); }

bool does_anything(const Role* role) {
  return role == nullptr || !role->actions.empty() ||
         (!role->rights.empty() && *role->rights.begin() < Right::kSeeEverything);
}

bool may_do(const Role* role, Statement::Kind verb) {
  if (does_everything(role)) return true;
  switch (verb) {
    case Statement::Kind::kAssign:
    case Statement::Kind::kRamp:
    case Statement::Kind::kHold:
      return role->has(Right::kSet);
    case Statement::Kind::kConnect:
      return role->has(Right::kConnect);
    case Statement::Kind::kDisconnect:
      return role->has(Right::kDisconnect);
    case Statement::Kind::kReconnect:
      return role->has(Right::kReconnect) || role->has(Right::kConnect);
    case Statement::Kind::kAdd:
      return role->has(Right::kAdd);
    case Statement::Kind::kRestore:
      return role->has(Right::kRestore) || role->has(Right::kAdd);
    case Statement::Kind::kRemove:
      return role->has(Right::kRemove);
    case Statement::Kind::kOrder:
      return role->has(Right::kOrder);
    default:
      return false;
  }
}

Result<void> may_ask(const Role* role, std::string_view question) {
  if (role == nullptr || role->has(Right::kAskEverything) || lists(role->questions, question) ||
      (question == "why not" && lists(role->questions, "why"))) {
    return {};
  }
  Error refusal = not_allowed(role, fmt::format("ask `{}`", question));
  if (!role->questions.empty()) refusal.message += fmt::format(". It may ask: {}.", fmt::join(role->questions, ", "));
  return refusal;
}

Error not_allowed(const Role* role, std::string_view deed) {
  return {Reason::kNotAllowed, fmt::format("the role `{}` may not {}", name_of(role), deed)};
}

}  // namespace isqs
