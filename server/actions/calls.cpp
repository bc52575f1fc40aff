// Actions and tasks: their identities, events and ends.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "actions/interpreter.hpp"
#include "language/check.hpp"
#include "language/role.hpp"
#include "world/controls.hpp"
#include "world/describe.hpp"
#include "world/history.hpp"
#include "world/observe.hpp"
#include "world/settle.hpp"

namespace isqs {
namespace {

constexpr int kDeepestCall = 200;
constexpr int kSuspiciousDepth = 16;
constexpr std::size_t kMostRemembered = 1024;
constexpr std::size_t kMostTasks = 10'000;
constexpr std::size_t kMostTaught = 1000;

enum CallPhase : std::uint8_t { kNotBegun, kBody, kEnsures };

ActionId open_record(Stage& stage, std::string name, const Task& task) {
  const ActionId id = ++stage.last_id;
  stage.running[id] = {.id = id,
                       .name = std::move(name),
                       .runner = task.runner,
                       .started = stage.world.time,
                       .ordered = task.job && task.step.frame.actor != 0};
  return id;
}

void check_argument(Evaluator& evaluator, const Action& action, const Parameter& parameter, const Value& value,
                    Frame& frame, Location location) {
  const bool bounded = parameter.low && parameter.high;
  const double low = bounded ? evaluator.number(*parameter.low, frame) : -kInfinity;
  const double high = bounded ? evaluator.number(*parameter.high, frame) : kInfinity;
  for (const Term& term : value.terms()) {
    const auto shown = [&](double number) { return format_quantity(number, parameter.type.unit); };
    if (term.number < low || term.number > high) {
      throw Failure(Reason::kOutOfRange, location,
                    fmt::format("`{}` of `{}` takes values from {} to {}, not {}", parameter.name, action.name,
                                shown(low), shown(high), shown(term.number)));
    }
    if (parameter.type.kind == Type::Kind::kInt && term.number != std::round(term.number)) {
      throw Failure(Reason::kOutOfRange, location,
                    fmt::format("`{}` of `{}` takes whole numbers, not {}", parameter.name, action.name, term.number));
    }
  }
}

/// With its arguments up to the last that has no default.
std::string call_text(const World& world, const Action& action, const std::vector<Value>& arguments) {
  std::string text = action.name + "(";
  for (std::size_t i = 0; i < arguments.size() && !action.parameters[i].fallback; ++i) {
    if (i > 0) text += ", ";
    text += arguments[i].is_vector() ? "…" : argument_text(world, arguments[i].number(), action.parameters[i].type);
  }
  return text + ")";
}

EventKind event_for(Outcome outcome) {
  if (outcome == Outcome::kFailed) return EventKind::kFailed;
  return outcome == Outcome::kDone || outcome == Outcome::kReturned ? EventKind::kDone : EventKind::kCancelled;
}

std::string name_for(const Launch& launch) {
  return launch.order != nullptr ? std::string(kOrderName) : launch.action->name;
}

Location location_of(const Launch& launch) {
  return launch.order != nullptr ? launch.order->location : launch.action->location;
}

bool resume(Stage& stage, Task& task) {
  try {
    return Interpreter(stage, &task).resume_task();
  } catch (const EndlessLoop& loop) {
    Interpreter(stage, &task).abandon_task(loop.error);
    stage.stopped = loop.error;
    return false;
  }
}

}  // namespace

Frame frame_for_call(const Action& action, const Frame& caller) {
  return {.script = action.source.lock(), .actor = caller.actor, .as_actor = action.taught && caller.as_actor};
}

Task& add_task(Stage& stage, Task task, std::string name) {
  stage.world.work += 8;
  task.id = task.step.action = open_record(stage, std::move(name), task);
  return stage.tasks.emplace_back(std::move(task));
}

bool run_launches(Stage& stage) {
  const std::vector<Launch> launches = std::exchange(stage.world.agenda.launches, {});
  for (const Launch& launch : launches) {
    Task* task = launch.order != nullptr ? enqueue(stage, launch)
                                         : &add_task(stage,
                                                     {.runner = launch.runner,
                                                      .action = launch.action,
                                                      .step = {.frame = *launch.frame, .arguments = launch.arguments}},
                                                     launch.action->name);
    if (task == nullptr) continue;
    if (stage.launching >= kDeepestCall || stage.tasks.size() > kMostTasks) {
      const std::string message =
          fmt::format("`{}` was not started: actions may start each other {} deep, and {} may run at once",
                      name_for(launch), kDeepestCall, kMostTasks);
      const Reason reason = stage.launching >= kDeepestCall ? Reason::kRecursionLimit : Reason::kLimitExceeded;
      Interpreter(stage, task).abandon_task({reason, located(location_of(launch), message)});
      continue;
    }
    ++stage.launching;
    resume(stage, *task);
    --stage.launching;
  }
  return !launches.empty();
}

void run_tasks(Stage& stage) {
  constexpr int kSuspiciousPasses = 24;
  std::int64_t work = 0;
  for (int pass = 0;; ++pass) {
    bool progressed = run_launches(stage);
    take_turns(stage);
    // Tasks that start meanwhile are appended, which moves none of the others.
    for (std::size_t i = 0; i < stage.tasks.size(); ++i) {  // NOLINT(modernize-loop-convert)
      progressed = (!stage.tasks[i].ended && resume(stage, stage.tasks[i])) || progressed;
    }
    std::erase_if(stage.tasks, [](const Task& task) { return task.ended; });
    if (!progressed) return;
    if (pass <= kSuspiciousPasses) work = stage.world.work;
    if (stage.world.work - work <= kEndlessWork) continue;
    // Orders that give orders without end.
    if (!stage.tasks.empty() && stage.tasks.back().job && stage.tasks.back().job->aside) {
      Task& last = stage.tasks.back();
      const std::string message =
          fmt::format("at {:.9g} s the world never settles: this order is given again and again", stage.world.time);
      stage.stopped = {Reason::kNeverSettles, located(last.job->statement->location, message)};
      Interpreter(stage, &last).abandon_task(*stage.stopped);
    }
    if (!stage.world.agenda.launches.empty()) {
      const Launch& launch = stage.world.agenda.launches.front();
      const std::string message = fmt::format("at {:.9g} s the world never settles: `{}` is started again and again",
                                              stage.world.time, name_for(launch));
      stage.stopped = {Reason::kNeverSettles, located(location_of(launch), message)};
      stage.world.agenda.launches.clear();
      return;
    }
  }
}

bool Interpreter::resume_task() {
  Step& step = task_->step;
  const bool cancel = std::exchange(step.cancel, false);
  if (task_->action != nullptr) {
    task_->ended = perform(*task_->action, step, cancel) != Outcome::kWaiting;
    return progressed_;
  }
  if (task_->job && cancel) task_->job->queued = task_->job->aside = false;
  if (task_->job && !std::exchange(task_->job->announced, true)) report(EventKind::kAction, kOrderName, step);
  Outcome outcome = block(*task_->statements, step, {.frame = step.frame, .cancel = cancel});
  if (outcome == Outcome::kWaiting) return progressed_;
  if (outcome == Outcome::kDone && task_->last_overridden) outcome = Outcome::kOverridden;
  close(task_->id, outcome, std::move(task_->last_value));
  task_->ended = true;
  if (task_->job) report(event_for(outcome), kOrderName, step);
  return true;
}

void Interpreter::abandon_task(const Error& reason) {
  error_ = reason;
  abandon(task_->step);
  task_->ended = true;
}

void Interpreter::abandon(Step& step) {
  for (Step& inner : step.inner) abandon(inner);
  for (const int reader : {step.wait, step.drive}) {
    if (reader != kNone) settle_or_stop(stage_, [&] { release(world_, reader); });
  }
  hand_back(step);
  if (step.call) give_up([&](const Claim& claim) { return claim.call == step.call; });
  const auto running = stage_.running.find(step.action);
  if (running == stage_.running.end()) return;
  if (const ActionInfo& info = running->second; !info.name.empty()) {
    world_.events.push_back({world_.time, EventKind::kFailed, info.name, info.runner, false, info.id, error_.message});
  }
  close(step.action, Outcome::kFailed, {});
}

void Interpreter::close(ActionId id, Outcome outcome, Reading value) {
  auto node = stage_.running.extract(id);
  if (node.empty()) return;
  ActionInfo& info = stage_.ended.emplace_back(std::move(node.mapped()));
  info.ended = world_.time;
  info.state = ActionState::kCancelled;
  if (outcome == Outcome::kFailed) {
    info.state = ActionState::kFailed;
    info.error = error_;
  } else if (outcome == Outcome::kCancelled) {
    info.error = {Reason::kCancelled, "it was cancelled"};
  } else if (outcome == Outcome::kOverridden) {
    info.error = {Reason::kCancelled, "another statement took over the input that it was moving"};
  } else {
    info.state = ActionState::kDone;
    info.value = std::move(value);
  }
  if (stage_.ended.size() > kMostRemembered) stage_.ended.pop_front();
}

std::vector<Value> Interpreter::arguments(const Statement& call, Frame& frame) {
  Evaluator values = evaluator();
  Frame callee;
  callee.actor = frame.actor;
  for (const ExpressionPtr& operand : call.operands) {
    // A default is its author's, and names none of the caller's locals.
    const bool is_default = operand == call.action->parameters[callee.locals.size()].fallback;
    Frame authors{.actor = frame.actor};
    callee.locals.push_back(values.numbers(*operand, is_default ? authors : frame));
  }
  for (std::size_t i = 0; i < call.operands.size(); ++i) {
    check_argument(values, *call.action, call.action->parameters[i], Value(callee.locals[i]), callee, call.location);
  }
  return std::move(callee.locals);
}

Outcome Interpreter::call(const Statement& statement, Step& step, Context context) {
  const Action& action = *statement.action;
  if (step.phase == kNotBegun) {
    if (calls_ >= kDeepestCall) {
      return fail(
          {Reason::kRecursionLimit,
           located(statement.location, fmt::format("actions call each other more than {} deep, the last being `{}`",
                                                   kDeepestCall, action.name))});
    }
    if (calls_ > kSuspiciousDepth && world_.work - work_at_call_ > kEndlessWork) {
      throw EndlessLoop{
          {Reason::kNeverSettles,
           located(
               statement.location,
               fmt::format("at {:.9g} s the world never settles: `{}` is called again and again, and no time passes",
                           world_.time, action.name))}};
    }
    step.arguments = arguments(statement, context.frame);
    step.frame = frame_for_call(action, context.frame);
    if (!atomic_) step.action = open_record(stage_, action.name, *task_);
  }
  if (calls_++ == 0) work_at_call_ = world_.work;
  const Outcome outcome = perform(action, step, std::exchange(step.cancel, false) || context.cancel);
  --calls_;
  if (outcome != Outcome::kDone || !action.returns) return outcome;
  if (statement.local >= 0) context.frame.bind(statement.local, step.result);
  if (task_ != nullptr && context.call == nullptr) task_->last_value = reading_of(world_, step.result, action.result);
  return outcome;
}

Outcome Interpreter::perform(const Action& action, Step& step, bool cancel) {
  if (step.phase == kNotBegun) {
    step.phase = kBody;
    step.frame.locals = step.arguments;
    step.call = std::make_shared<const Call>(
        Call{call_text(world_, action, step.arguments), &action, world_.time, call_, step.frame.script});
    report(EventKind::kAction, action.name, step);
  }
  struct Within {
    std::shared_ptr<const Call>& call;
    ~Within() { call = std::shared_ptr(call->caller); }
  };
  const Within within{call_ = step.call};
  const Context context{.frame = step.frame, .call = &step, .in_action = true, .cancel = cancel};
  Outcome outcome = inner_block(step.phase == kBody ? action.body : action.ensures, step, context);
  if (step.phase == kBody && (outcome == Outcome::kDone || outcome == Outcome::kReturned)) {
    step.phase = kEnsures;
    outcome = inner_block(action.ensures, step, context);
  }
  if (outcome == Outcome::kWaiting) return outcome;

  give_up([&](const Claim& claim) { return claim.call == step.call; });
  const bool done = outcome == Outcome::kDone;
  close(step.action, outcome, done && action.returns ? reading_of(world_, step.result, action.result) : Reading{});
  report(event_for(outcome), action.name, step);
  return outcome;
}

void Interpreter::teach(const Statement& statement) {
  const Action& action = *statement.action;
  if (stage_.taught.size() >= kMostTaught && !stage_.taught.contains(action.name)) {
    throw Failure(Reason::kOutOfRange, statement.location,
                  fmt::format("a world can be taught {} actions", kMostTaught));
  }
  stage_.taught[action.name] = {action.source.lock(), &action};
}

void Interpreter::report(EventKind kind, std::string_view name, const Step& step) {
  progressed_ = true;
  announce(world_,
           {.kind = kind,
            .name = std::string(name),
            .subject = task_ != nullptr ? task_->runner : "",
            .action = step.action,
            .detail = kind == EventKind::kFailed ? error_.message : "",
            .open_detail = kind == EventKind::kFailed ? error_.open_message : ""},
           step.arguments);
  if (!atomic_ && !stage_.stopped && !world_.agenda.notices.empty()) settle_or_stop(stage_);
}

}  // namespace isqs
