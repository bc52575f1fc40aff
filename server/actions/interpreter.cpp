// Control flow. Actions are in calls.cpp, and the statements that touch the world in changes.cpp.

#include "actions/interpreter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "world/choices.hpp"
#include "world/history.hpp"
#include "world/settle.hpp"

namespace isqs {
namespace {

using Kind = Statement::Kind;

// A loop that has gone round only a few times may just have a lot to do in each turn.
constexpr std::int64_t kSuspiciousTurns = 24;
constexpr int kDeepestStatement = 2000;

enum TryPhase : std::uint8_t { kTried, kElse, kFinally };

}  // namespace

BlockRunner block_runner(Stage& stage) {
  return [&stage](const Block& statements, Frame frame) {
    if (statements.empty()) return;
    // Entry blocks of parts that a block adds run within it.
    constexpr int kDeepestBlock = 64;
    if (stage.blocks >= kDeepestBlock) {
      throw Failure(Reason::kRecursionLimit, statements.front().location, "blocks start each other without end");
    }
    struct Count {
      int& blocks;
      ~Count() { --blocks; }
    };
    const Count count{++stage.blocks};
    Interpreter interpreter(stage, nullptr);
    Step step;
    if (interpreter.block(statements, step, {.frame = frame}) == Outcome::kFailed) {
      throw Failure(interpreter.error_);
    }
  };
}

Outcome Interpreter::fail(Error error) {
  error_ = std::move(error);
  return Outcome::kFailed;
}

Outcome Interpreter::block(const Block& statements, Step& step, Context context) {
  for (; step.next < statements.size(); ++step.next) {
    if (step.inner.empty()) {
      if (context.cancel) return Outcome::kCancelled;
      if (!atomic_ && task_->job && task_->job->aside && breaking_off_ == 0) return Outcome::kWaiting;
      step.inner.emplace_back();
      progressed_ = true;
      ++world_.work;
      if (task_ != nullptr && context.call == nullptr) {
        task_->last_value = {};
        task_->last_overridden = false;
      }
    }
    Step& current = step.inner.front();
    current.broken_off = current.broken_off && !context.cancel;
    const bool broken_off = current.broken_off;
    Context own = context;
    own.cancel = own.cancel || (broken_off && std::exchange(current.cancel, false));
    breaking_off_ += broken_off ? 1 : 0;
    Outcome outcome = statement(statements[step.next], current, own);
    breaking_off_ -= broken_off ? 1 : 0;
    if (outcome == Outcome::kWaiting) return outcome;
    step.inner.clear();
    progressed_ = true;
    if (broken_off && outcome == Outcome::kCancelled) return Outcome::kWaiting;
    if (outcome == Outcome::kOverridden && !context.in_action) {
      task_->last_overridden = depth_ == guises_;
      outcome = Outcome::kDone;
    }
    if (outcome != Outcome::kDone) return outcome;
  }
  return context.cancel ? Outcome::kCancelled : Outcome::kDone;
}

Outcome Interpreter::inner_block(const Block& statements, Step& step, Context context) {
  if (step.inner.empty()) step.inner.emplace_back();
  const Outcome outcome = block(statements, step.inner.front(), context);
  if (outcome != Outcome::kWaiting) step.inner.clear();
  return outcome;
}

Outcome Interpreter::statement(const Statement& statement, Step& step, Context context) {
  if (depth_ >= kDeepestStatement) {
    return fail({Reason::kRecursionLimit, located(statement.location, "statements and actions nest too deeply")});
  }
  ++depth_;
  const std::size_t heeded = world_.heeded.size();
  Outcome outcome = Outcome::kFailed;
  try {
    outcome = dispatch(statement, step, context);
  } catch (const Failure& failure) {
    error_ = failure.error();
    // Its runner wrote that text, and may see all that it reads.
    const Script* script = task_ != nullptr ? task_->step.frame.script.get() : nullptr;
    if (script != nullptr && failure.file() == &script->file) error_.open_message = error_.message;
  }
  --depth_;
  if (statement.kind != Kind::kLet && heeded < world_.heeded.size()) world_.heeded.resize(heeded);
  return outcome;
}

Outcome Interpreter::dispatch(const Statement& statement, Step& step, Context context) {
  Frame& frame = context.frame;
  switch (statement.kind) {
    case Kind::kWait:
    case Kind::kWaitUntil:
    case Kind::kRamp:
    case Kind::kHold:
      return continuous(statement, step, context);
    case Kind::kCall:
      return call(statement, step, context);
    case Kind::kStart:
      world_.agenda.launches.push_back({statement.action, arguments(statement, frame),
                                        task_ != nullptr ? task_->runner : path_of(world_, frame.self), frame.actor});
      world_.agenda.launches.back().frame = std::make_shared<const Frame>(frame_for_call(*statement.action, frame));
      // It gets under way before its starter goes on.
      if (!atomic_) run_launches(stage_);
      return Outcome::kDone;
    case Kind::kBlock:
      return inner_block(statement.blocks[0], step, context);
    case Kind::kTogether:
    case Kind::kRace:
      return side_by_side(statement, step, context);
    case Kind::kChoose:
    case Kind::kIf:
      return choice(statement, step, context);
    case Kind::kWhile:
    case Kind::kFor:
      return loop(statement, step, context);
    case Kind::kLet:
      frame.bind(statement.local, heeding(world_, [&] { return evaluator().numbers(*statement.operands[0], frame); }));
      return Outcome::kDone;
    case Kind::kReturn:
      if (!statement.operands.empty() && statement.operands[0] && context.call != nullptr) {
        context.call->result = evaluator().numbers(*statement.operands[0], frame);
      }
      return Outcome::kReturned;
    case Kind::kTry:
      return attempt(statement, step, context);
    case Kind::kAssert:
      if (evaluator().holds(*statement.operands[0], frame)) return Outcome::kDone;
      [[fallthrough]];
    case Kind::kFail:
      if (!statement.explained) throw Failure(Reason::kActionFailed, statement.location, statement.text);
      return fail({Reason::kActionFailed, located(statement.location, statement.text), statement.text});
    case Kind::kAtomic:
      return atomic(statement, step, context);
    case Kind::kAs:
      return act_as(statement, step, context);
    case Kind::kUses:
      return use(statement, step, context);
    case Kind::kOrder:
    case Kind::kStandingOrder:
    case Kind::kDismiss:
      give_order(statement, frame);
      return Outcome::kDone;
    case Kind::kEach:
      return for_each_that_comes(statement, step, context);
    case Kind::kTakeOver:
      return take_over(statement, step, context);
    case Kind::kAgent:
      expect_agent(statement, frame);
      return Outcome::kDone;
    case Kind::kTeach:
      teach(statement);
      return Outcome::kDone;
    default:
      instantaneous(statement, frame);
      return Outcome::kDone;
  }
}

Outcome Interpreter::choice(const Statement& statement, Step& step, Context context) {
  if (step.phase == 0 && statement.kind == Kind::kIf) {
    step.next = heeding(world_, [&] { return evaluator().holds(*statement.operands[0], context.frame); }) ? 0 : 1;
  } else if (step.phase == 0) {
    std::vector<double> sums;
    for (const ExpressionPtr& operand : statement.operands) {
      const double weight = evaluator().number(*operand, context.frame);
      if (weight < 0) return fail({Reason::kOutOfRange, located(operand->location, "a weight cannot be negative")});
      sums.push_back(weight + (sums.empty() ? 0 : sums.back()));
    }
    if (sums.empty() || sums.back() == 0) {
      return fail(
          {Reason::kOutOfRange, located(statement.location, "every weight is zero, so there is nothing to choose")});
    }
    const double drawn = draw_between(world_, context.frame.self, "choose", 0, 1) * sums.back();
    step.next = std::min(std::ranges::upper_bound(sums, drawn), std::ranges::find(sums, sums.back())) - sums.begin();
  }
  step.phase = 1;
  return step.next < statement.blocks.size() ? inner_block(statement.blocks[step.next], step, context) : Outcome::kDone;
}

Outcome Interpreter::loop(const Statement& statement, Step& step, Context context) {
  const bool counted = statement.kind == Kind::kFor;
  if (counted && std::exchange(step.phase, 1) == 0) step.turns = evaluator().turns(statement.iteration, context.frame);
  while (true) {
    if (step.inner.empty()) {
      if (counted ? step.next == step.turns.size() : !evaluator().holds(*statement.operands[0], context.frame)) {
        return Outcome::kDone;
      }
      count_turn(statement, step);
      if (counted) {
        const double turn = step.turns[step.next++];
        if (statement.iteration.instances_of != nullptr && !is_present(world_, entity_of(world_, turn))) continue;
        context.frame.bind(statement.iteration.local, Value(turn));
      }
    }
    const Outcome outcome = inner_block(statement.blocks[0], step, context);
    if (outcome != Outcome::kDone) return outcome;
  }
}

void Interpreter::count_turn(const Statement& statement, Step& step) {
  if (step.since != world_.time) {
    step.since = world_.time;
    step.repeats = 0;
  }
  spend(world_, 0, statement.location);
  if (++step.repeats <= kSuspiciousTurns) step.work = world_.work;
  // A `for` is known to end, and may build a large plant in one instant.
  if (++world_.work - step.work <= kEndlessWork || statement.kind == Kind::kFor) return;
  throw EndlessLoop{
      {Reason::kNeverSettles,
       located(statement.location,
               fmt::format("at {:.9g} s the world never settles: this loop goes round and no time passes", world_.time),
               "Put a `wait` in it.")}};
}

Outcome Interpreter::side_by_side(const Statement& statement, Step& step, Context context) {
  if (std::exchange(step.phase, 1) == 0) step.inner.resize(statement.blocks.size());
  const auto end_with = [&](Outcome outcome) {
    if (step.outcome == Outcome::kWaiting) {
      for (Step& branch : step.inner) branch.cancel = true;
    }
    // A failure while the others are being cancelled still counts, but not against a cancellation from outside.
    if (step.outcome != Outcome::kWaiting && (step.outcome != Outcome::kDone || outcome != Outcome::kFailed)) return;
    step.outcome = outcome;
    step.error = error_;
  };
  if (context.cancel) {
    end_with(Outcome::kCancelled);
    step.outcome = Outcome::kCancelled;
  }
  const auto is_running = [](const Step& branch) { return branch.outcome == Outcome::kWaiting; };
  do {
    for (std::size_t i = 0; i < step.inner.size(); ++i) {
      Step& branch = step.inner[i];
      if (!is_running(branch)) continue;
      const Context own{.frame = context.frame, .call = context.call, .cancel = std::exchange(branch.cancel, false)};
      branch.outcome = block(statement.blocks[i], branch, own);
      if (!is_running(branch) && (branch.outcome != Outcome::kDone || statement.kind == Kind::kRace))
        end_with(branch.outcome);
    }
  } while (std::ranges::any_of(step.inner, [&](const Step& branch) { return is_running(branch) && branch.cancel; }));
  if (std::ranges::any_of(step.inner, is_running)) return Outcome::kWaiting;
  error_ = step.error;
  return step.outcome == Outcome::kWaiting ? Outcome::kDone : step.outcome;
}

Outcome Interpreter::attempt(const Statement& statement, Step& step, Context context) {
  if (step.phase == kFinally && context.cancel) step.outcome = Outcome::kCancelled;
  while (step.phase != kFinally) {
    ++tries_;
    const Outcome outcome = inner_block(statement.blocks[step.phase], step, context);
    --tries_;
    if (outcome == Outcome::kWaiting) return outcome;
    step.outcome = outcome;
    step.error = error_;
    step.phase = step.phase == kTried && outcome == Outcome::kFailed && statement.catches ? kElse : kFinally;
  }
  context.cancel = false;
  const Outcome outcome =
      statement.blocks.size() > kFinally ? inner_block(statement.blocks[kFinally], step, context) : Outcome::kDone;
  if (outcome != Outcome::kDone) return outcome;
  error_ = step.error;
  return step.outcome;
}

Outcome Interpreter::act_as(const Statement& statement, Step& step, Context context) {
  Frame& frame = context.frame;
  if (step.turns.empty()) step.turns = {evaluator().number(*statement.operands[0], frame)};
  // The branches of a `together` share their frame, so it has this actor only while this branch is being resumed.
  const double actor = std::exchange(frame.actor, step.turns.front());
  const bool as_actor = std::exchange(frame.as_actor, true);
  ++guises_;
  const Outcome outcome = inner_block(statement.blocks[0], step, context);
  --guises_;
  frame.actor = actor;
  frame.as_actor = as_actor;
  return outcome;
}

Outcome Interpreter::atomic(const Statement& statement, Step& step, Context context) {
  Outcome outcome = Outcome::kDone;
  change(statement, [&] {
    const bool was_atomic = std::exchange(atomic_, true);
    const int tries = std::exchange(tries_, 0);
    outcome = inner_block(statement.blocks[0], step, context);
    atomic_ = was_atomic;
    tries_ = tries;
    if (outcome == Outcome::kFailed) throw Failure(error_);
  });
  return outcome;
}

}  // namespace isqs
