#include "environment/exercise.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "environment/glance.hpp"
#include "environment/menu.hpp"
#include "language/constant.hpp"
#include "language/survey.hpp"
#include "language/units.hpp"
#include "session/inspection.hpp"
#include "session/messages.hpp"
#include "session/path.hpp"

namespace isqs {
namespace {

using Column = v1::Spaces::Column;
using Variables = std::map<std::string, const VariableInfo*>;

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

Result<const Role*> embodied_role(const Program& program, const std::string& name, const std::string& body) {
  Result<const Role*> role = find_role(program, name, body);
  if (!role || *role == nullptr || (*role)->bodies.empty() || !body.empty()) return role;
  return find_role(program, name, (*role)->bodies.front());
}

Column column_of(const std::string& name, const Type& type, double low, double high) {
  Column column;
  column.set_name(name);
  *column.mutable_type() = to_message(type);
  column.mutable_type()->set_size(0);
  column.set_low(low);
  column.set_high(high);
  return column;
}

/// Bounds that hold in every world and at every time.
std::pair<double, double> bounds_of(const Type& type, const VariableInfo* variable) {
  if (type.kind == Type::Kind::kBool) return {0, 1};
  if (type.kind == Type::Kind::kEnum) return {0, static_cast<double>(type.enumeration->values.size()) - 1};
  if (variable == nullptr || variable->following || !variable->declaration->sole || !variable->low || !variable->high) {
    return {-kUnbounded, kUnbounded};
  }
  return {language::constant_number(*variable->declaration->low).value_or(-kUnbounded),
          language::constant_number(*variable->declaration->high).value_or(kUnbounded)};
}

const VariableInfo* find_variable(const Variables& variables, const std::string& path) {
  const auto found = variables.find(path);
  return found == variables.end() ? nullptr : found->second;
}

Result<void> add_control(Exercise& exercise, const std::string& path, const Variables& variables) {
  if (!is_path(path)) return Error{Reason::kInvalidArgument, quote(path) + " is not the path of an input"};
  const Simulation& start = exercise.start;
  const auto setting = start.check({"control", path + " := 0"}, exercise.role);
  if (!setting) return setting.error();
  const Type& type = (*setting)->statements.front().operands[0]->type;
  if (type.kind != Type::Kind::kNumber || type.size != 0) {
    return Error{Reason::kInvalidArgument,
                 fmt::format("the control `{}` is not one real number; set it by moves", path)};
  }
  const VariableInfo* seen = find_variable(variables, path);
  *exercise.spaces.add_controls() =
      column_of(path, type, seen != nullptr ? seen->low.value_or(-kUnbounded) : -kUnbounded,
                seen != nullptr ? seen->high.value_or(kUnbounded) : kUnbounded);
  exercise.controls.push_back({path, language::si_unit(type.dimension)});
  return {};
}

Result<void> add_sense(Exercise& exercise, const std::string& text, const Variables& variables,
                       const std::vector<GoalInfo>& goals) {
  const Simulation& start = exercise.start;
  const auto goal = std::ranges::find(goals, text, &GoalInfo::name);
  if (goal != goals.end() && sees_goal(exercise.role, text)) {
    exercise.senses.push_back({.goal = static_cast<std::size_t>(goal - goals.begin())});
    *exercise.spaces.add_observations() = column_of(text, {.kind = Type::Kind::kBool}, 0, 1);
    return {};
  }
  const auto script = check_expression(start.program(), {"observation", text}, start.added_parts(), exercise.role);
  if (!script) return script.error();
  const Type& type = (*script)->expression->type;
  if (type.kind == Type::Kind::kText || type.kind >= Type::Kind::kPart) {
    return Error{Reason::kInvalidArgument,
                 fmt::format("the observation `{}` is not a number, a vector, a Bool or an enum's value", text)};
  }
  int width = std::max(1, type.size);
  if (type.size == kOpenSize) {
    const Result<Reading> first = start.read(**script, start.time());
    width = first ? static_cast<int>(first->numbers.size()) : 0;
  }
  const auto [low, high] = bounds_of(type, find_variable(variables, text));
  exercise.senses.push_back({.expression = *script,
                             .structural = is_structural(*(*script)->expression),
                             .width = width,
                             .low = low,
                             .high = high});
  for (int i = 1; i <= width; ++i) {
    *exercise.spaces.add_observations() =
        column_of(type.size == 0 ? text : fmt::format("{}[{}]", text, i), type, low, high);
  }
  return {};
}

std::vector<std::string> texts_of(const v1::OpenEnvironment::Texts& given) {
  return {given.texts().begin(), given.texts().end()};
}

Result<void> draw_up_spaces(Exercise& exercise, const v1::OpenEnvironment& request) {
  const Simulation& start = exercise.start;
  const std::vector<PartInfo> parts = parts_seen_by(exercise.role, start);
  Variables variables;
  for (const PartInfo& part : parts) {
    for (const VariableInfo& variable : part.variables) variables[variable.path] = &variable;
  }
  for (const std::string& text : request.has_moves() ? texts_of(request.moves()) : usual_moves(start, exercise.role)) {
    Result<Offer> offer = Offer::check(text, start, parts, exercise.role);
    if (!offer) return offer.error();
    exercise.moves.push_back(std::move(*offer));
    exercise.spaces.add_moves(text);
  }
  for (const std::string& path : request.controls()) {
    if (auto added = add_control(exercise, path, variables); !added) return added;
  }
  const std::vector<GoalInfo> goals = start.goals();
  for (const std::string& text :
       request.has_observations() ? texts_of(request.observations()) : usual_observations(start, exercise.role)) {
    if (auto added = add_sense(exercise, text, variables, goals); !added) return added;
  }
  const bool can_finish =
      has_statement(*start.program(), [](const Statement& one) { return one.kind == Statement::Kind::kFinish; });
  for (std::size_t i = 0; i < goals.size() && !can_finish; ++i) {
    if (sees_goal(exercise.role, goals[i].name)) exercise.final_goals.push_back(i);
  }
  *exercise.spaces.mutable_description() = describe(start, exercise.role);
  return {};
}

}  // namespace

Result<Exercise> Exercise::check(const v1::OpenEnvironment& request) {
  const double interval = request.has_interval() ? request.interval() : 1;
  const double patience = request.has_patience() ? request.patience() : 600;
  const double time_limit = request.has_time_limit() ? request.time_limit() : 3600;
  if (!(interval > 0 && std::isfinite(interval))) {
    return Error{Reason::kInvalidArgument, "the interval must be a finite time above 0"};
  }
  if (!(patience >= 0 && std::isfinite(patience))) {
    return Error{Reason::kInvalidArgument, "the patience must be a finite time, 0 or more"};
  }
  if (!(time_limit > 0)) return Error{Reason::kInvalidArgument, "the time limit must be above 0"};

  Result<Blueprint> blueprint = Blueprint::check(request.session());
  if (!blueprint) return blueprint.error();
  const Result<const Role*> role = embodied_role(*blueprint->model.program, blueprint->setup.role, request.body());
  if (!role) return role.error();
  Result<Simulation> start = blueprint->build();
  if (!start) return start.error();
  // Its copies are spared their first step.
  start->horizon();
  Exercise exercise{.blueprint = std::move(*blueprint),
                    .start = std::move(*start),
                    .role = *role,
                    .interval = interval,
                    .patience = patience,
                    .time_limit = time_limit,
                    .tells_events = request.events()};
  if (auto drawn = draw_up_spaces(exercise, request); !drawn) return drawn.error();
  return exercise;
}

}  // namespace isqs
