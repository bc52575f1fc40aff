#include "actions/sight.hpp"

#include <algorithm>

#include "world/observe.hpp"

namespace isqs {
namespace {

/// Of two with one name, in different files, the role must see both.
template <class Range, class Sees>
bool sees_all_named(const Range& range, std::string_view name, const Sees& sees) {
  return std::ranges::all_of(range, [&](const auto& item) { return item.name != name || sees(item); });
}

bool has_conditional(const Members& members, std::string_view name) {
  return std::ranges::any_of(members, [&](const auto& member) {
    if (member->kind == Member::Kind::kSensor) return member->condition && member->name.word == name;
    return has_conditional(member->members, name) || has_conditional(member->otherwise, name);
  });
}

/// Whether it may be a sensor with a `when`. A name does not tell who could see that, or for how long.
bool is_conditional(const Expression& variable) {
  const Expression& whole = variable.kind == Expression::Kind::kElement ? *variable.operands[0] : variable;
  if (whole.declaration == nullptr) return false;
  const std::vector<const Definition*>& candidates = whole.operands[0]->type.candidates;
  const auto declares_one = [&](const Definition* type) {
    return type != nullptr && has_conditional(type->members, whole.name);
  };
  return declares_one(whole.operands[0]->type.definition) || std::ranges::any_of(candidates, declares_one);
}

std::string_view vague_message(Reason reason) {
  switch (reason) {
    case Reason::kUnknownName:
      return "something that was named does not exist now";
    case Reason::kOutOfRange:
      return "a value is out of its range";
    case Reason::kNotAssignable:
      return "a value cannot be set";
    case Reason::kLocked:
      return "a control is locked";
    case Reason::kPartRemoved:
      return "a part is not in the plant";
    case Reason::kImpossibleConnection:
      return "the ports cannot be joined";
    case Reason::kNameTaken:
      return "a part has that name already";
    case Reason::kContradiction:
      return "the plant cannot work like that: its equations conflict";
    case Reason::kNoSolution:
      return "the plant's equations have no solution";
    case Reason::kInvariantBroken:
      return "the plant has left the states that its model covers";
    case Reason::kNeverSettles:
      return "the world never settles";
    case Reason::kLimitExceeded:
      return "it passes a limit on size or work";
    case Reason::kRecursionLimit:
      return "actions or definitions nest too deeply";
    case Reason::kTimedOut:
      return "the time ran out";
    case Reason::kWorldStopped:
      return "the world has stopped";
    default:
      return "it failed";
  }
}

/// Whether the message is about the request or the server, and never about the world.
bool is_harmless(Reason reason) {
  return reason == Reason::kCancelled || reason == Reason::kSessionNotFound || reason == Reason::kActionNotFound ||
         reason == Reason::kStorage || reason == Reason::kParticipantNotFound || reason == Reason::kSessionEnded ||
         reason == Reason::kShuttingDown || reason == Reason::kNotAllowed;
}

}  // namespace

bool Sight::sees(const std::string& path, const AddedParts& added) {
  if (sees_everything(role_)) return true;
  // An added name may come to mean another part.
  const bool lasting = !added.contains(path.substr(0, path.find_first_of(".[")));
  if (const auto known = paths_.find(path); lasting && known != paths_.end()) return known->second;
  const auto checked = check_expression(program_, {"", path}, added, role_);
  const bool seen = checked && !is_conditional(*(*checked)->expression);
  if (lasting) paths_.emplace(path, seen);
  return seen;
}

bool Sight::sees(const Event& event, const AddedParts& added) {
  switch (event.kind) {
    case EventKind::kMode:
      return sees_modes(role_, event.subject);
    case EventKind::kStart:
    case EventKind::kEnd:
      return sees_all_named(program_->definitions, event.name, [&](const Definition& type) {
        return type.kind != Definition::Kind::kProcess || type.hazard != event.hazard || sees_process(role_, type);
      });
    case EventKind::kLandmark:
      return sees(event.subject, added);
    case EventKind::kAction:
    case EventKind::kDone:
    case EventKind::kFailed:
    case EventKind::kCancelled:
      return sees_action(role_, event.name, event.subject);
    case EventKind::kStructure:
      return sees_structure(role_);
    case EventKind::kGoal:
      return sees_goal(role_, event.name);
    case EventKind::kViolation:
      return sees_property(role_, event.name);
    case EventKind::kJump:
    case EventKind::kZeno:
      return !event.jumps.empty();
    case EventKind::kEmit:
    case EventKind::kScore:
    case EventKind::kFinish:
      return true;
  }
  return false;
}

std::optional<Event> Sight::filter(Event event, const AddedParts& added) {
  if (sees_everything(role_)) return event;
  if (!event.jumps.empty()) {
    std::erase_if(event.jumps, [&](const Jump& jump) { return !sees(jump.variable, added); });
    event.subject.clear();
    for (const Jump& jump : event.jumps) event.subject += (event.subject.empty() ? "" : ", ") + jump.variable;
  }
  if (!sees(event, added)) return std::nullopt;
  if (event.kind == EventKind::kFailed) event.detail = event.open_detail;
  return event;
}

bool sees_path(const Role* role, const Simulation& simulation, std::string_view path) {
  return sees_everything(role) || Sight(role, simulation.program()).sees(std::string(path), simulation.added_parts());
}

std::optional<Event> as_seen_by(const Role* role, const Simulation& simulation, Event event) {
  if (sees_everything(role)) return event;
  return Sight(role, simulation.program()).filter(std::move(event), simulation.added_parts());
}

std::vector<Event> as_seen_by(const Role* role, const Simulation& simulation, std::vector<Event> events) {
  if (sees_everything(role)) return events;
  Sight sight(role, simulation.program());
  std::vector<Event> seen;
  for (Event& event : events) {
    if (auto kept = sight.filter(std::move(event), simulation.added_parts())) seen.push_back(std::move(*kept));
  }
  return seen;
}

Error as_seen_by(const Role* role, const Error& error) {
  if (sees_everything(role) || is_harmless(error.reason)) return error;
  const std::string told = error.open_message.empty() ? std::string(vague_message(error.reason)) : error.open_message;
  return {error.reason, told, told};
}

ActionInfo as_seen_by(const Role* role, ActionInfo action) {
  if (action.state == ActionState::kFailed) action.error = as_seen_by(role, action.error);
  if (action.order && !sees_everything(role) && name_of(action.order->author) != name_of(role))
    action.order->text.clear();
  return action;
}

std::vector<const Action*> vocabulary_of(const Role* role, const Simulation& simulation) {
  std::vector<const Action*> actions = simulation.program()->vocabulary;
  for (const auto& [name, action] : simulation.taught_actions()) actions.push_back(action.get());
  std::erase_if(actions, [&](const Action* action) { return !may_run(role, *action); });
  return actions;
}

std::vector<PartInfo> parts_seen_by(const Role* role, const Simulation& simulation) {
  std::vector<PartInfo> parts = simulation.parts();
  if (sees_everything(role)) return parts;
  const double actor = frame_of(simulation.world(), role).actor;
  for (PartInfo& part : parts) {
    std::erase_if(part.variables, [&](const VariableInfo& variable) {
      return !sees_variable(role, variable.path, *variable.declaration);
    });
    for (VariableInfo& variable : part.variables) {
      // That tells of the equations in force.
      variable.state = false;
      variable.id.onlooker = actor;
    }
    if (!sees_modes(role, part.path)) part.modes.clear();
    if (sees_structure(role)) continue;
    part.present = true;
    for (PortInfo& port : part.ports) port = {.path = port.path, .connector = port.connector};
  }
  if (sees_structure(role)) return parts;
  std::erase_if(parts, [&](const PartInfo& part) {
    return part.variables.empty() && part.modes.empty() &&
           simulation.added_parts().contains(part.path.substr(0, part.path.find_first_of(".[")));
  });
  return parts;
}

std::vector<ProcessInfo> processes_seen_by(const Role* role, const Simulation& simulation) {
  std::vector<ProcessInfo> processes = simulation.processes();
  std::erase_if(processes, [&](const ProcessInfo& process) { return !sees_process(role, *process.definition); });
  return processes;
}

std::vector<GoalInfo> goals_seen_by(const Role* role, const Simulation& simulation) {
  std::vector<GoalInfo> goals = simulation.goals();
  std::erase_if(goals, [&](const GoalInfo& goal) { return !sees_goal(role, goal.name); });
  return goals;
}

std::vector<std::string> facts_seen_by(const Role* role, const Simulation& simulation) {
  std::vector<std::string> facts = simulation.facts();
  std::erase_if(facts, [&](std::string_view fact) {
    return !sees_all_named(simulation.program()->relations, fact.substr(0, fact.find('(')),
                           [&](const Relation& relation) { return sees_fact(role, relation); });
  });
  return facts;
}

}  // namespace isqs
