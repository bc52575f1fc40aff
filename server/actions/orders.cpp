// Each agent does one of its jobs at a time: the most urgent, and of those the oldest.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "actions/interpreter.hpp"
#include "language/role.hpp"
#include "world/history.hpp"

namespace isqs {
namespace {

using Kind = Statement::Kind;

/// The runner tells apart those who have no body.
bool is_for(const Task& task, const Launch& launch) {
  return task.job && !task.ended && task.step.frame.actor == launch.actor && task.runner == launch.runner;
}

bool repeats(const Task& task, const Launch& launch) {
  const int about = launch.order->local;
  return is_for(task, launch) && task.job->statement == launch.order &&
         (about < 0 || task.step.frame.locals[about].number() == launch.frame->locals[about].number());
}

/// Marks what cannot simply stand still: an action that has a resource, and otherwise whatever waits.
void break_off(const Stage& stage, Step& step) {
  const bool claims = step.call && std::ranges::count(stage.claims, step.call, &Claim::call) > 0;
  if (claims || step.wait != kNone || step.drive != kNone) {
    if (!step.cancel && !step.broken_off) step.cancel = step.broken_off = true;
    return;
  }
  for (Step& inner : step.inner) break_off(stage, inner);
}

}  // namespace

void Interpreter::give_order(const Statement& statement, Frame& frame) {
  const double agent = evaluator().number(*statement.operands[0], frame);
  const int part = entity_of(world_, agent);
  if (agent != 0 && !is_present(world_, part)) {
    throw Failure(Reason::kPartRemoved, statement.operands[0]->location, "that agent is removed");
  }
  Launch launch{.runner = agent != 0         ? path_of(world_, part)
                          : task_ != nullptr ? task_->runner
                                             : path_of(world_, frame.self),
                .actor = agent,
                .order = &statement};
  if (statement.kind != Kind::kDismiss) {
    launch.priority = evaluator().number(*statement.operands[1], frame);
    launch.frame = std::make_shared<const Frame>(Frame{frame.self, frame.locals, frame.script, agent, true});
  }
  world_.agenda.launches.push_back(std::move(launch));
  if (!atomic_) run_launches(stage_);
}

Task* enqueue(Stage& stage, const Launch& launch) {
  const Statement& order = *launch.order;
  if (order.kind == Kind::kDismiss) {
    for (Task& task : stage.tasks) task.step.cancel = task.step.cancel || is_for(task, launch);
    return nullptr;
  }
  if (order.recurs && std::ranges::any_of(stage.tasks, [&](const Task& task) { return repeats(task, launch); })) {
    return nullptr;
  }
  const bool standing = order.kind == Kind::kStandingOrder;
  Task& task = add_task(stage,
                        {.runner = launch.runner,
                         .statements = order.blocks.data(),
                         .step = {.frame = *launch.frame},
                         .job = Task::Job{&order, launch.priority, !standing, !standing}},
                        std::string(kOrderName));
  const Script* script = launch.frame->script.get();
  stage.running[task.id].order = {.text = std::string(source_text(order.location)),
                                  .author = script != nullptr ? script->role : nullptr,
                                  .priority = launch.priority,
                                  .standing = standing,
                                  .waiting = !standing};
  return &task;
}

void take_turns(Stage& stage) {
  std::map<std::pair<double, std::string_view>, const Task*> first;
  for (const Task& task : stage.tasks) {
    if (!task.job || !task.job->queued || task.step.cancel) continue;
    const Task*& best = first[{task.step.frame.actor, task.runner}];
    if (best == nullptr || task.job->priority > best->job->priority) best = &task;
  }
  for (Task& task : stage.tasks) {
    if (!task.job || !task.job->queued) continue;
    const double agent = task.step.frame.actor;
    // One that is cancelled has only to clean up, and needs no turn for that.
    task.job->queued = !task.step.cancel;
    const bool aside =
        task.job->queued && (first[{agent, task.runner}] != &task || std::ranges::count(stage.taken_over, agent) > 0);
    if (aside && !task.job->aside) break_off(stage, task.step);
    task.job->aside = stage.running[task.id].order->waiting = aside;
  }
}

Outcome Interpreter::take_over(const Statement& statement, Step& step, Context context) {
  if (step.taken == 0) {
    const double agent = evaluator().number(*statement.operands[0], context.frame);
    if (agent == 0) throw Failure(Reason::kInvalidStatement, statement.location, "there is nobody to take over");
    step.taken = stage_.taken_over.emplace_back(agent);
  }
  if (!context.cancel) return Outcome::kWaiting;
  hand_back(step);
  return Outcome::kCancelled;
}

void Interpreter::hand_back(Step& step) {
  if (step.taken != 0) stage_.taken_over.erase(std::ranges::find(stage_.taken_over, std::exchange(step.taken, 0)));
}

Outcome Interpreter::for_each_that_comes(const Statement& statement, Step& step, Context context) {
  std::vector<double> present;
  if (!context.cancel) present = evaluator().range(statement.iteration, context.frame);
  for (const double instance : present) {
    if (std::ranges::count(step.turns, instance) > 0) continue;
    step.turns.push_back(instance);
    step.inner.push_back({.frame = context.frame});
    step.inner.back().frame.bind(statement.iteration.local, Value(instance));
  }
  for (std::size_t i = 0; i < step.inner.size();) {
    Step& watch = step.inner[i];
    const bool gone = std::ranges::count(present, step.turns[i]) == 0;
    const Outcome outcome = block(statement.blocks[0], watch, {.frame = watch.frame, .cancel = gone});
    if (outcome == Outcome::kWaiting) {
      ++i;
      continue;
    }
    step.inner.erase(step.inner.begin() + static_cast<std::ptrdiff_t>(i));
    step.turns.erase(step.turns.begin() + static_cast<std::ptrdiff_t>(i));
    if (outcome != Outcome::kFailed) continue;
    for (Step& other : step.inner) abandon(other);
    return outcome;
  }
  return context.cancel ? Outcome::kCancelled : Outcome::kWaiting;
}

void Interpreter::expect_agent(const Statement& statement, const Frame& frame) const {
  const int part = entity_of(world_, frame.actor);
  if (frame.actor != 0 && part != kNone &&
      std::ranges::count(world_.entities[part].layout->definition->ancestors, statement.definition) > 0) {
    return;
  }
  const std::string reason = fmt::format("only a `{}` can do this", statement.definition->name);
  throw Failure({Reason::kActionFailed, located(statement.location, reason), reason});
}

}  // namespace isqs
