// What an expression's value rests on, and what keeps a mode, a process or a goal from coming about.

#include <fmt/format.h>

#include <algorithm>

#include "cognition/explainer.hpp"
#include "cognition/phrases.hpp"
#include "language/role.hpp"

namespace isqs {
namespace {

using Kind = Expression::Kind;

constexpr std::size_t kMostTerms = 12;
constexpr std::size_t kMostInstances = 3;

bool is_logic(const Expression& expression) {
  return expression.kind == Kind::kOperator && expression.op >= Operator::kNot && expression.op <= Operator::kImplies;
}

bool is_comparison(const Expression& expression) {
  return expression.kind == Kind::kOperator && expression.op >= Operator::kEqual &&
         expression.op <= Operator::kGreaterEqual;
}

/// Whether it has a call of a function with a part as an argument.
bool passes_part(const Expression& expression) {
  return std::ranges::any_of(expression.operands, [&](const ExpressionPtr& operand) {
    return operand &&
           ((expression.kind == Kind::kCall && operand->type.kind >= Type::Kind::kPart) || passes_part(*operand));
  });
}

std::string participants_of(const World& world, const std::vector<double>& references) {
  std::string subject;
  for (const double reference : references)
    subject += (subject.empty() ? "" : ", ") + path_of(world, entity_of(world, reference));
  return subject;
}

bool lies_within(const Layout& layout, int scope, int outer) {
  while (scope != 0 && scope != outer) scope = layout.choices[layout.scopes[scope].choice].parent;
  return scope == outer;
}

/// The latest of the happenings whose keys begin so.
const std::pair<const std::string, std::shared_ptr<const Change>>* latest(const World& world,
                                                                          const std::string& prefix) {
  const std::pair<const std::string, std::shared_ptr<const Change>>* found = nullptr;
  const auto& all = world.happenings.all();
  for (auto next = all.lower_bound(prefix); next != all.end() && next->first.starts_with(prefix); ++next) {
    if (found == nullptr || next->second->serial > found->second->serial) found = &*next;
  }
  return found;
}

}  // namespace

bool names_fixed_part(const Expression& expression) {
  return expression.kind == Kind::kMember && expression.type.kind >= Type::Kind::kPart &&
         (expression.declaration == nullptr || expression.declaration->kind != Member::Kind::kDiscrete);
}

bool Explainer::holds(const Expression& condition, Frame& frame) const {
  try {
    return evaluator().holds(condition, frame);
  } catch (const Failure&) {
    return false;
  }
}

void Explainer::expression(const Expression& expression, Frame& frame, Causes& out) const try {
  const auto argument_values = [&] {
    std::vector<double> values;
    values.reserve(expression.operands.size());
    for (const ExpressionPtr& operand : expression.operands) values.push_back(evaluator().number(*operand, frame));
    return values;
  };
  switch (expression.kind) {
    case Kind::kMember: {
      if (names_fixed_part(expression)) return;
      const Place place = evaluator().place(expression, frame);
      const Member::Kind kind = place.entry->declaration->kind;
      if (depth_ > 0 && !investigation_.in_full && (kind == Member::Kind::kParameter || kind == Member::Kind::kFault)) {
        const Standing now = standing(world_.entities[place.entity].cells[place.entry->offset]);
        if (!now.last && (kind == Member::Kind::kParameter || now.value == 0)) return;
      }
      return member(place, kNone, out);
    }
    case Kind::kElement:
      if (expression.operands[0]->kind != Kind::kMember) return operands(expression, frame, out);
      return member(evaluator().place(*expression.operands[0], frame),
                    static_cast<int>(evaluator().number(*expression.operands[1], frame)) - 1, out);
    case Kind::kIs:
      return mode(evaluator().entity(*expression.operands[0], frame), expression.name, out);
    case Kind::kFact:
      return fact(*expression.relation, argument_values(), out);
    case Kind::kActive:
      return process(*expression.process, participants_of(world_, argument_values()), true, out);
    case Kind::kAggregate:
      return aggregate(expression, frame, out);
    case Kind::kCall: {
      operands(expression, frame, out);
      // A part has no causes, so those of a function of parts are in its body, unless that might never end.
      if (!sees_everything(role()) || !passes_part(expression) || passes_part(*expression.function->body)) return;
      Frame inner{.self = frame.self};
      for (const ExpressionPtr& operand : expression.operands)
        inner.locals.push_back(evaluator().evaluate(*operand, frame));
      return this->expression(*expression.function->body, inner, out);
    }
    default:
      return is_logic(expression) || is_comparison(expression) ? condition(expression, frame, out)
                                                               : operands(expression, frame, out);
  }
} catch (const Failure&) {
  // What does not exist now has no causes to give.
  return;
}

// Only those that count: the branch that is taken, the bound that binds, and no factor of a zero.
void Explainer::operands(const Expression& expression, Frame& frame, Causes& out) const {
  const std::vector<ExpressionPtr>& all = expression.operands;
  const auto value = [&](const Expression& of) { return evaluator().numbers(of, frame)[0].number; };
  const auto is = [&](std::initializer_list<Operator> operators) {
    return expression.kind == Kind::kOperator && std::ranges::count(operators, expression.op) > 0;
  };
  if (is({Operator::kIf})) {
    condition(*all[0], frame, out);
    return this->expression(*all[holds(*all[0], frame) ? 1 : 2], frame, out);
  }
  if (is({Operator::kPresent, Operator::kLoose, Operator::kExposed, Operator::kConnected})) {
    const int offset = is({Operator::kPresent})   ? Layout::kPresence
                       : is({Operator::kExposed}) ? Layout::kExposed
                                                  : Layout::kLoose;
    for (const ExpressionPtr& operand : all) {
      const Standing now = standing(world_.entities[evaluator().entity(*operand, frame)].cells[offset]);
      if (now.last || depth_ == 0 || offset != Layout::kPresence || now.value == 0) joint(now, out);
    }
    return;
  }
  const bool picks = expression.type.size == 0 && (is({Operator::kMin, Operator::kMax, Operator::kClamp}) ||
                                                   (is({Operator::kMultiply}) && value(expression) == 0));
  for (const ExpressionPtr& operand : all) {
    if (operand && (!picks || value(*operand) == value(expression))) this->expression(*operand, frame, out);
  }
}

void Explainer::aggregate(const Expression& expression, Frame& frame, Causes& out) const {
  const double result = evaluator().numbers(expression, frame)[0].number;
  const bool is_sum = expression.aggregate == Aggregate::kSum || expression.aggregate == Aggregate::kCount;
  const bool is_key = expression.aggregate == Aggregate::kArgmin || expression.aggregate == Aggregate::kArgmax;
  std::size_t terms = 0;
  for (const double key : evaluator().range(expression.iteration, frame)) {
    frame.bind(expression.iteration.local, Value(key));
    if (expression.operands.size() > 1 && expression.operands[1] && !holds(*expression.operands[1], frame)) continue;
    const double value = evaluator().numbers(*expression.operands[0], frame)[0].number;
    if (is_sum ? value == 0 : (is_key ? key : value) != result) continue;
    if (++terms > kMostTerms) {
      investigation_.complete = false;
      return;
    }
    this->expression(*expression.operands[0], frame, out);
  }
}

void Explainer::condition(const Expression& condition, Frame& frame, Causes& out) const {
  const bool value = holds(condition, frame);
  if (is_comparison(condition)) {
    const std::string self = path_of(world_, frame.self);
    return add({.kind = Cause::Kind::kCondition,
                .subject = std::string(source_text(condition.location)),
                .text = fmt::format("{} {}{}.", code_phrase(condition.location), value ? "holds" : "does not hold",
                                    self.empty() ? "" : " in " + self),
                .time = world_.time},
               depth_ == 0 || sees_everything(role()), out, [&](const Explainer& next, Causes& causes) {
                 for (const ExpressionPtr& operand : condition.operands) next.expression(*operand, frame, causes);
               });
  }
  if (!is_logic(condition)) return expression(condition, frame, out);
  for (std::size_t i = 0; i < condition.operands.size(); ++i) {
    const bool is_negated = condition.op == Operator::kNot || (condition.op == Operator::kImplies && i == 0);
    if ((holds(*condition.operands[i], frame) != is_negated) == value)
      this->condition(*condition.operands[i], frame, out);
  }
}

void Explainer::mode(int part, const std::string& name, Causes& out) const {
  const Entity& entity = world_.entities[part];
  const Layout& layout = *entity.layout;
  const auto found = layout.scope_of_mode.find(name);
  if (found == layout.scope_of_mode.end()) return;
  const int scope = found->second;
  const Standing now = standing(entity.cells[layout.choices[layout.scopes[scope].choice].offset]);
  if (now.value == scope) return choice(now, out);
  add({.kind = Cause::Kind::kMode,
       .subject = path_of(world_, part),
       .text = fmt::format("{} is not {}.", part_phrase(world_, part), name),
       .time = world_.time},
      sees_modes(role(), path_of(world_, part)), out, [&](const Explainer& next, Causes& causes) {
        if (!is_present(world_, part)) return next.joint(standing(entity.cells[Layout::kPresence]), causes);
        next.ways_into(part, scope, causes);
        if (now.last) next.choice(now, causes);
      });
}

void Explainer::ways_into(int part, int scope, Causes& out) const {
  const Entity& entity = world_.entities[part];
  const Layout& layout = *entity.layout;
  std::vector<int> elsewhere;
  bool any_ready = false;
  for (const Layout::Item& item : layout.items) {
    const Member& member = *item.member;
    if (member.kind != Member::Kind::kTransition || lies_within(layout, item.scope, scope)) continue;
    const auto target = layout.scope_of_mode.find(member.text);
    if (target == layout.scope_of_mode.end() || !lies_within(layout, target->second, scope)) continue;
    if (!is_in_force(world_, entity, item.scope)) {
      elsewhere.push_back(item.scope);
      continue;
    }
    any_ready = true;
    Frame frame = frame_of(world_, part, item);
    if (member.condition) {
      condition(*member.condition, frame, out);
    } else {
      const double due = world_.readers[static_cast<int>(world_.cells[entity.cells[item.offset]].value()) - 1].due;
      add({.kind = Cause::Kind::kCondition,
           .subject = path_of(world_, part),
           .text = fmt::format("{} is not due to become {} until {}.", part_phrase(world_, part), member.text,
                               time_phrase(due)),
           .time = due},
          sees_everything(role()), out);
    }
  }
  if (any_ready) return;
  if (const int parent = layout.choices[layout.scopes[scope].choice].parent; !is_in_force(world_, entity, parent))
    elsewhere = {parent};
  const std::string& name = layout.scopes[scope].mode->name.word;
  if (elsewhere.empty()) {
    add({.kind = Cause::Kind::kCondition,
         .text = fmt::format("No transition of {} leads to {}.", part_phrase(world_, part), name),
         .time = world_.time},
        sees_everything(role()), out);
  }
  for (int from : elsewhere) {
    while (from != 0 && layout.scopes[from].mode == nullptr) from = layout.choices[layout.scopes[from].choice].parent;
    if (from == 0) continue;
    const std::string& other = layout.scopes[from].mode->name.word;
    add({.kind = Cause::Kind::kMode,
         .subject = path_of(world_, part),
         .text = fmt::format("It can become {} from {}, which it is not in.", name, other),
         .time = world_.time},
        sees_everything(role()), out,
        [&](const Explainer& next, Causes& causes) { next.ways_into(part, from, causes); });
  }
}

void Explainer::instance(int process, Causes& out) const {
  const Entity& entity = world_.entities[process];
  const Definition& definition = *entity.layout->definition;
  const std::shared_ptr<const Change> start = last_change(world_, entity.cells[Layout::kPresence]);
  add({.kind = Cause::Kind::kProcess,
       .subject = entity.name,
       .text = fmt::format("{} has been active since {}{}.", entity.name, time_phrase(entity.since),
                           doc_phrase(definition.doc)),
       .time = entity.since},
      sees_process(role(), definition), out, [&](const Explainer& next, Causes& causes) {
        if (start) next.change(*start, causes);
      });
}

void Explainer::process(const Definition& process, const std::string& subject, bool now, Causes& out) const {
  const bool seen = sees_process(role(), process);
  std::size_t told = 0;
  for (const int active : instances_of(world_, process)) {
    if ((subject.empty() || world_.entities[active].label == subject) && ++told <= kMostInstances)
      instance(active, out);
  }
  if (told > kMostInstances) investigation_.complete = false;
  if (told > 0) return;

  const auto prefix = [&](EventKind kind, const std::string& of) {
    const std::string key = key_of(kind, process.name, of);
    return of.empty() ? key.substr(0, key.size() - 1) : key;
  };
  if (const auto* start = latest(world_, prefix(EventKind::kStart, subject)); start != nullptr && !now) {
    const std::string name = start->first.substr(start->first.find(' ') + 1);
    const std::shared_ptr<const Change>* end = world_.happenings.find("end " + name);
    const double time = start->second->time;
    const std::string span = end == nullptr || (*end)->time == time
                                 ? "at " + time_phrase(time)
                                 : fmt::format("from {} to {}", time_phrase(time), time_phrase((*end)->time));
    return add({.kind = Cause::Kind::kProcess,
                .subject = name,
                .text = fmt::format("{} was active {}{}.", name, span, doc_phrase(process.doc)),
                .time = time},
               seen, out, [&](const Explainer& next, Causes& causes) { next.change(*start->second, causes); });
  }
  const std::string name = subject.empty() ? process.name : fmt::format("{}({})", process.name, subject);
  add({.kind = Cause::Kind::kProcess, .subject = name, .text = name + " is not active.", .time = world_.time}, seen,
      out, [&](const Explainer& next, Causes& causes) {
        const auto& all = world_.candidates.all();
        for (auto one = all.lower_bound({process.index, {}}); one != all.end() && one->first.first == process.index;
             ++one) {
          if (!subject.empty() && participants_of(world_, one->first.second) != subject) continue;
          if (++told > kMostInstances && !investigation_.in_full) {
            investigation_.complete = false;
            return;
          }
          Frame frame;
          for (const double participant : one->first.second) frame.locals.emplace_back(participant);
          const std::string candidate = fmt::format("{}({})", process.name, participants_of(world_, one->first.second));
          next.add({.kind = Cause::Kind::kCondition,
                    .subject = candidate,
                    .text = fmt::format("{} needs {}.", candidate, code_phrase(process.when->location)),
                    .time = world_.time},
                   sees_everything(role()), causes,
                   [&](const Explainer& last, Causes& inner) { last.condition(*process.when, frame, inner); });
        }
      });
}

void Explainer::goal(const Member& goal, Causes& out) const {
  const std::string& name = goal.name.word;
  const auto met = [this](const std::string& which) {
    return world_.happenings.find(key_of(EventKind::kGoal, which, ""));
  };
  if (const std::shared_ptr<const Change>* change = met(name)) {
    return event(name, fmt::format("The goal {} was met at {}.", name, time_phrase((*change)->time)), **change,
                 sees_goal(role(), name), out);
  }
  add({.kind = Cause::Kind::kEvent,
       .subject = name,
       .text = fmt::format("The goal {} is not met.", name),
       .time = world_.time},
      sees_goal(role(), name), out, [&](const Explainer& next, Causes& causes) {
        for (const auto& other : world_.program->scenario->members) {
          if (other->kind == Member::Kind::kGoal && other->name.word == goal.text && met(goal.text) == nullptr)
            next.goal(*other, causes);
        }
        if (Frame frame; !holds(*goal.condition, frame)) next.condition(*goal.condition, frame, causes);
      });
}

}  // namespace isqs
