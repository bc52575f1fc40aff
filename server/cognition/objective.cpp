#include "cognition/objective.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "actions/sight.hpp"
#include "world/evaluator.hpp"
#include "world/observe.hpp"

namespace isqs {
namespace {

constexpr std::size_t kMostThresholds = 24;
constexpr int kDeepestLet = 8;
constexpr int kLackOfAGoal = 1000;

bool holds(const World& world, const Expression& condition, Frame frame, double time) {
  try {
    return Evaluator(world, time).holds(condition, frame);
  } catch (const Failure&) {
    return false;
  }
}

bool is_operator(const Expression& expression, Operator op) {
  return expression.kind == Expression::Kind::kOperator && expression.op == op;
}

/// Looks through the scenario's own `let`s.
const Expression& unfolded(const Expression& expression) {
  const Expression* inner = &expression;
  for (int depth = 0; depth < kDeepestLet; ++depth) {
    const Member* let = inner->kind == Expression::Kind::kMember ? inner->declaration : nullptr;
    if (let == nullptr || let->kind != Member::Kind::kLet || !let->sole) break;
    if (inner->operands[0]->kind != Expression::Kind::kSelf) break;
    inner = let->value.get();
  }
  return *inner;
}

/// From 0 to 1: how much of a condition holds.
double share_of(const World& world, const Expression& condition, const Frame& frame) {
  const Expression& whole = unfolded(condition);
  const auto share = [&](int operand) { return share_of(world, *whole.operands[operand], frame); };
  if (is_operator(whole, Operator::kAnd)) return (share(0) + share(1)) / 2;
  if (is_operator(whole, Operator::kOr)) return std::max(share(0), share(1));
  return holds(world, whole, frame, world.time) ? 1 : 0;
}

/// Whether it is quick to work out, and has no local but those of the frame.
bool is_plain(const Expression& expression, const Frame& frame) {
  if (expression.kind == Expression::Kind::kAggregate || is_operator(expression, Operator::kRandom)) return false;
  if (expression.kind == Expression::Kind::kCall && expression.variability > Variability::kParameter) return false;
  if (expression.kind == Expression::Kind::kLocal) return expression.index < std::ssize(frame.locals);
  return std::ranges::all_of(expression.operands, [&](const auto& inner) { return !inner || is_plain(*inner, frame); });
}

Error no_such_goal(std::string_view name, const std::vector<GoalInfo>& goals) {
  std::vector<std::string> names;
  names.reserve(goals.size());
  for (const GoalInfo& goal : goals) names.push_back(fmt::format("`how to {}`", goal.name));
  names.emplace_back("give a condition");
  return {Reason::kUnknownName,
          fmt::format("there is no goal `{}`; {}{}", name, goals.empty() ? "" : "ask ", fmt::join(names, ", or "))};
}

}  // namespace

Result<Objective> Objective::of(const Simulation& simulation, std::string_view goal, const Role* role) {
  Objective objective;
  const std::vector<GoalInfo> goals = goals_seen_by(role, simulation);
  if (std::ranges::count(goals, goal, &GoalInfo::name) > 0) {
    objective.add_goal(simulation, goal);
  } else {
    auto text = check_expression(simulation.program(), {"how to", std::string(goal)}, simulation.added_parts(), role);
    const bool is_word = goal.find_first_of(" .([<>=!") == std::string_view::npos;
    if (!text) return is_word ? no_such_goal(goal, goals) : text.error();
    if ((*text)->expression->type.kind != Type::Kind::kBool) return no_such_goal(goal, goals);
    objective.text_ = *text;
    objective.milestones_.push_back(
        {.condition = (*text)->expression.get(), .frame = frame_of(simulation.world(), role)});
  }

  const Program& program = *simulation.program();
  for (const Milestone& milestone : objective.milestones_)
    objective.add_thresholds(*milestone.condition, milestone.frame);
  for (const Action* action : program.vocabulary) objective.add_thresholds(action->body);
  for (const auto& [candidate, reader] : simulation.world().candidates.all()) {
    const Definition& process = program.definitions[candidate.first];
    if (!process.hazard || !process.when) continue;
    Frame frame;
    for (const double participant : candidate.second) frame.locals.emplace_back(participant);
    objective.add_thresholds(*process.when, frame);
  }
  return objective;
}

void Objective::add_goal(const Simulation& simulation, std::string_view name) {
  const World& world = simulation.world();
  const Entity& scenario = world.entities[kScenario];
  for (const Layout::Item& item : scenario.layout->items) {
    if (item.member->kind != Member::Kind::kGoal || item.member->name.word != name) continue;
    const int met = scenario.cells[item.offset + 1];
    // A goal stays met. To ask for it again is to ask for its condition.
    if (world.cells[met].value() != 0) {
      if (milestones_.empty()) milestones_.push_back({item.member->condition.get()});
    } else if (std::ranges::count(milestones_, met, &Milestone::met) == 0) {
      milestones_.push_back({item.member->condition.get(), met});
      add_goal(simulation, item.member->text);
    }
    return;
  }
}

void Objective::add_thresholds(const Expression& expression, const Frame& frame) {
  const Expression& whole = unfolded(expression);
  if (whole.kind != Expression::Kind::kOperator || thresholds_.size() == kMostThresholds) return;
  if (whole.op >= Operator::kLess && whole.op <= Operator::kGreaterEqual) {
    if (whole.variability > Variability::kParameter && is_plain(whole, frame)) thresholds_.push_back({&whole, frame});
    return;
  }
  for (const ExpressionPtr& operand : whole.operands) add_thresholds(*operand, frame);
}

void Objective::add_thresholds(const Block& statements) {
  for (const Statement& statement : statements) {
    if (statement.kind == Statement::Kind::kAssert || statement.kind == Statement::Kind::kIf)
      add_thresholds(*statement.operands[0], {});
  }
}

bool Objective::is_met(const Simulation& simulation) const {
  const World& world = simulation.world();
  const Milestone& last = milestones_.front();
  return last.met >= 0 ? world.cells[last.met].value() != 0 : holds(world, *last.condition, last.frame, world.time);
}

double Objective::progress(const Simulation& simulation) const {
  const World& world = simulation.world();
  double progress = 0;
  for (auto next = milestones_.rbegin(); next != milestones_.rend(); ++next, ++progress) {
    if (next->met < 0 || world.cells[next->met].value() == 0)
      return progress + share_of(world, *next->condition, next->frame);
  }
  return progress;
}

int Objective::next_milestone(const World& world) const {
  int next = static_cast<int>(milestones_.size()) - 1;
  while (next > 0 && world.cells[milestones_[next].met].value() != 0) --next;
  return next;
}

std::vector<Requirement> Objective::requirements(const Simulation& simulation) const {
  const Milestone& next = milestones_[next_milestone(simulation.world())];
  return requirements_of(simulation.world(), *next.condition, next.frame);
}

int Objective::lack(const Simulation& simulation) const {
  if (is_met(simulation)) return 0;
  return kLackOfAGoal * next_milestone(simulation.world()) +
         std::clamp(count_unmet(requirements(simulation)), 1, kLackOfAGoal);
}

std::uint32_t Objective::thresholds(const Simulation& simulation, double time) const {
  std::uint32_t bits = 0;
  for (const Threshold& threshold : thresholds_)
    bits = bits << 1U | (holds(simulation.world(), *threshold.comparison, threshold.frame, time) ? 1U : 0U);
  return bits;
}

}  // namespace isqs
