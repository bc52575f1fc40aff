#pragma once

#include <functional>
#include <string>

#include "actions/stage.hpp"
#include "world/budget.hpp"
#include "world/evaluator.hpp"
#include "world/scopes.hpp"

namespace isqs {

/// Carries statements on from where they last waited.
class Interpreter {
 public:
  /// With no task, it runs atomic blocks only.
  Interpreter(Stage& stage, Task* task) : stage_(stage), world_(stage.world), task_(task), atomic_(task == nullptr) {}

  /// Goes on with the task until it waits or ends. True if anything happened.
  bool resume_task();
  /// Ends the task without running any more of it.
  void abandon_task(const Error& reason);

 private:
  friend BlockRunner block_runner(Stage& stage);

  /// What a statement needs to know of those around it.
  struct Context {
    Frame& frame;
    Step* call = nullptr;    ///< Of the action whose body this is.
    bool in_action = false;  ///< With no `together` or `race` in between.
    bool cancel = false;
  };

  // In interpreter.cpp: control flow.
  Outcome block(const Block& statements, Step& step, Context context);
  Outcome inner_block(const Block& statements, Step& step, Context context);
  Outcome statement(const Statement& statement, Step& step, Context context);
  Outcome dispatch(const Statement& statement, Step& step, Context context);
  Outcome choice(const Statement& statement, Step& step, Context context);
  Outcome loop(const Statement& statement, Step& step, Context context);
  void count_turn(const Statement& statement, Step& step);
  Outcome side_by_side(const Statement& statement, Step& step, Context context);
  Outcome attempt(const Statement& statement, Step& step, Context context);
  Outcome atomic(const Statement& statement, Step& step, Context context);
  Outcome act_as(const Statement& statement, Step& step, Context context);
  Outcome fail(Error error);

  // In calls.cpp: actions.
  std::vector<Value> arguments(const Statement& call, Frame& frame);
  Outcome call(const Statement& statement, Step& step, Context context);
  Outcome perform(const Action& action, Step& step, bool cancel);
  void report(EventKind kind, std::string_view name, const Step& step);
  void teach(const Statement& statement);
  void close(ActionId id, Outcome outcome, Reading value);
  void abandon(Step& step);

  // In resources.cpp: taking turns.
  Outcome use(const Statement& statement, Step& step, Context context);
  Claim claim(const Statement& statement, Frame& frame);
  void give_up(const std::function<bool(const Claim&)>& is_over);

  // In orders.cpp: agents.
  void give_order(const Statement& statement, Frame& frame);
  Outcome take_over(const Statement& statement, Step& step, Context context);
  void hand_back(Step& step);
  Outcome for_each_that_comes(const Statement& statement, Step& step, Context context);
  void expect_agent(const Statement& statement, const Frame& frame) const;

  // In changes.cpp: what touches the world.
  void change(const Statement& statement, const std::function<void()>& make);
  void instantaneous(const Statement& statement, Frame& frame);
  void remove(const Statement& statement, Frame& frame);
  Outcome continuous(const Statement& statement, Step& step, Context context);
  bool begin(const Statement& statement, Step& step, Frame& frame);
  void let_go(const Statement& statement, Step& step);
  double duration(const Expression& span, Frame& frame);

  Evaluator evaluator() { return {world_, Evaluator::Purpose::kValue}; }

  Stage& stage_;
  World& world_;
  Task* task_;
  bool atomic_;
  int tries_ = 0;                     ///< Around the present statement, within its atomic block.
  std::shared_ptr<const Call> call_;  ///< The innermost action that is being resumed.
  int calls_ = 0;
  std::int64_t work_at_call_ = 0;  ///< When the outermost action was last resumed.
  int depth_ = 0;
  int guises_ = 0;        ///< How many of the statements around the present one are an `as`.
  int breaking_off_ = 0;  ///< Likewise for those that are being broken off, and so may clean up.
  bool progressed_ = false;
  Error error_;  ///< Of the outcome that is on its way up.
};

BlockRunner block_runner(Stage& stage);

/// An action runs with its author's rights. A taught one has only its caller's, and so sees no more.
Frame frame_for_call(const Action& action, const Frame& caller);

/// Starts the actions that `start` statements have asked for, and runs each until it waits. True if there were any.
bool run_launches(Stage& stage);
/// Runs the tasks until all wait or have ended.
void run_tasks(Stage& stage);
/// Carries out an order or a dismissal. It gives the task that it has added, if any.
Task* enqueue(Stage& stage, const Launch& launch);
/// Sets aside all of each agent's jobs but one.
void take_turns(Stage& stage);
/// Adds a task, which is yet to run.
Task& add_task(Stage& stage, Task task, std::string name);

/// Settles the world with no statement to blame. If it cannot, it stays as it was and is stopped.
void settle_or_stop(Stage& stage, const std::function<void()>& change = {});

}  // namespace isqs
