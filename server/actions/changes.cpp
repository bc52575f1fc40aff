// The statements that touch the world. Each either stands, with the world settled, or leaves no trace.

#include <fmt/format.h>

#include "actions/interpreter.hpp"
#include "world/controls.hpp"
#include "world/edits.hpp"
#include "world/history.hpp"
#include "world/islands.hpp"
#include "world/settle.hpp"

namespace isqs {
namespace {

using Kind = Statement::Kind;

const Expression* operand(const Statement& statement, std::size_t index) {
  return index < statement.operands.size() ? statement.operands[index].get() : nullptr;
}

std::shared_ptr<const Occasion> occasion_of(const Statement& statement, const std::string& runner,
                                            const std::shared_ptr<const Call>& call) {
  const std::string_view text = source_text(statement.location);
  return std::make_shared<const Occasion>(
      Occasion{.runner = runner, .statement = std::string(text.substr(0, text.find('\n'))), .call = call});
}

/// Puts the cause of a failure to settle at the line of the statement that set it off.
[[noreturn]] void blame(const Statement& statement, const Failure& failure) {
  const std::string& message = failure.error().message;
  const std::size_t line_end = std::min(message.find('\n'), message.size());
  if (!message.starts_with("at ")) {
    throw Failure(failure.error().reason, message + "\n" + located(statement.location, "so this was undone"));
  }
  throw Failure(failure.error().reason,
                located(statement.location, message.substr(0, line_end)) + message.substr(line_end));
}

}  // namespace

void settle_or_stop(Stage& stage, const std::function<void()>& change) {
  if (stage.on_calm) stage.on_calm(stage.world);
  try {
    Transaction transaction(stage.world);
    if (change) change();
    settle(stage.world, block_runner(stage));
    transaction.keep();
  } catch (const Failure& failure) {
    stage.stopped = failure.error();
  } catch (const EndlessLoop& loop) {
    stage.stopped = loop.error;
  }
  if (!stage.stopped && stage.world.transactions == 0) stage.monitor.observe(stage.world);
}

void Interpreter::change(const Statement& statement, const std::function<void()>& make) {
  if (stage_.on_calm && world_.transactions == 0) stage_.on_calm(world_);
  // The statements of a member's block are put down to that member.
  std::optional<Because> because;
  if (task_ != nullptr) because.emplace(world_, occasion_of(statement, task_->runner, call_));
  // In an atomic block, a failure that nothing there catches undoes the whole block anyway.
  if (atomic_ && tries_ == 0) return make();
  Transaction transaction(world_);
  make();
  if (!atomic_) {
    try {
      settle(world_, block_runner(stage_));
    } catch (const Failure& failure) {
      blame(statement, failure);
    }
    stage_.stopped.reset();
  }
  transaction.keep();
  if (!atomic_ && world_.transactions == 1) stage_.monitor.observe(world_);
}

void Interpreter::instantaneous(const Statement& statement, Frame& frame) {
  if (is_structural(statement) && stage_.on_edit) {
    if (std::exchange(stage_.editing, true)) stage_.on_edit(false);
    stage_.on_edit(true);
  }
  if (statement.kind == Kind::kRemove && !atomic_) return remove(statement, frame);
  change(statement, [&] { carry_out(world_, statement, frame, atomic_, block_runner(stage_)); });
}

void Interpreter::remove(const Statement& statement, Frame& frame) {
  change(statement, [&] {
    try {
      Transaction loose(world_);
      const int part = loosen(world_, statement, frame);
      settle(world_, block_runner(stage_));
      stop_part(world_, part);
      loose.keep();
    } catch (const Failure&) {
      stop_part(world_, loosen(world_, statement, frame));
    }
  });
}

double Interpreter::duration(const Expression& span, Frame& frame) {
  const double seconds = evaluator().number(span, frame);
  // A difference of two times may miss zero by rounding.
  if (just_after(world_.time) + seconds < world_.time) {
    throw Failure(Reason::kOutOfRange, span.location,
                  fmt::format("a duration cannot be negative, and this is {} s", seconds));
  }
  return world_.time + seconds > just_after(world_.time) ? seconds : 0;
}

// False if there is nothing to wait for.
bool Interpreter::begin(const Statement& statement, Step& step, Frame& frame) {
  if (atomic_) throw Failure(Reason::kInvalidStatement, statement.location, "an atomic block cannot wait");
  if (statement.kind == Kind::kWait) {
    const double seconds = duration(*statement.operands[0], frame);
    if (seconds == 0) return false;
    step.wait = world_.readers.add({.kind = Reader::Kind::kWait});
    set_due(world_, step.wait, world_.time + seconds);
    return true;
  }
  int wait = kNone;
  int drive = kNone;
  change(statement, [&] {
    const std::size_t condition = statement.kind == Kind::kWaitUntil ? 0 : 2;
    const Expression* span = operand(statement, statement.kind == Kind::kRamp ? 2 : condition + 1);
    const double seconds = span != nullptr ? duration(*span, frame) : kInfinity;
    if (statement.kind != Kind::kWaitUntil) {
      const Target named = find_target(world_, *statement.operands[0], frame);
      const Value value = evaluator().numbers(*statement.operands[1], frame);
      const Target target = unless_harmful(world_, named, value, frame);
      if (statement.kind == Kind::kRamp && seconds == 0) return assign(world_, target, value, false);
      drive = statement.kind == Kind::kRamp ? start_ramp(world_, target, value, seconds)
                                            : start_hold(world_, target, value);
    }
    if (statement.kind == Kind::kRamp) return;
    wait = add_reader(world_, {.kind = Reader::Kind::kWait,
                               .expression = statement.operands[condition].get(),
                               .frame = std::make_shared<const Frame>(frame)});
    set_due(world_, wait, world_.time + seconds);
  });
  step.wait = wait;
  step.drive = drive;
  return wait != kNone || drive != kNone;
}

void Interpreter::let_go(const Statement& statement, Step& step) {
  const auto release_both = [&] {
    for (const int reader : {step.wait, step.drive}) {
      if (reader != kNone) release(world_, reader);
    }
  };
  try {
    change(statement, release_both);
  } catch (const Failure& failure) {
    // The statement is over whatever comes of that, so the world has to stand still until it is repaired.
    release_both();
    stage_.stopped = failure.error();
  }
  step.wait = step.drive = kNone;
}

Outcome Interpreter::continuous(const Statement& statement, Step& step, Context context) {
  if (std::exchange(step.phase, 1) == 0 && !begin(statement, step, context.frame)) return Outcome::kDone;
  const auto end_of = [this](int reader) {
    return reader == kNone ? Reader::End::kNotYet : world_.readers[reader].end;
  };
  const Reader::End drive = end_of(step.drive);
  const bool reached = drive == Reader::End::kReached || end_of(step.wait) == Reader::End::kReached;
  const bool rung = step.wait != kNone && world_.readers[step.wait].rung;
  if (!context.cancel && drive == Reader::End::kNotYet && !reached && !rung) return Outcome::kWaiting;

  let_go(statement, step);
  if (context.cancel) return Outcome::kCancelled;
  if (reached || statement.kind == Kind::kWait) return Outcome::kDone;
  if (drive == Reader::End::kOverridden) return Outcome::kOverridden;
  if (drive == Reader::End::kPartRemoved) {
    return fail({Reason::kPartRemoved, located(statement.location, "its part was removed while this went on")});
  }
  const Expression& condition = *statement.operands[statement.kind == Kind::kHold ? 2 : 0];
  throw Failure(
      Reason::kTimedOut, statement.location,
      fmt::format("at {:.9g} s the time ran out before `{}` held", world_.time, source_text(condition.location)));
}

}  // namespace isqs
