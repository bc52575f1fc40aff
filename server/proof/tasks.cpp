#include "proof/tasks.hpp"

#include <algorithm>

#include "proof/blocks.hpp"

namespace isqs::proof {
namespace {

using Kind = Statement::Kind;

constexpr int kMostStatementsInTurn = 100;

void erase_slots(State& state, int first, int count) {
  state.values.erase(state.values.lower_bound(first), state.values.lower_bound(first + count));
}

int free_id(const State& state) {
  for (int id = 0; id < kMostTasks; ++id) {
    if (std::ranges::count(state.tasks, id, &Task::id) == 0) return id;
  }
  throw Trouble{"too many actions run at once"};
}

std::size_t index_of(const State& state, int id) {
  return std::ranges::find(state.tasks, id, &Task::id) - state.tasks.begin();
}

bool is_time_up(Moment& moment, const Task& task) {
  const auto timer = moment.state.values.find(timer_slot(task.id));
  return timer != moment.state.values.end() && moment.path->holds(at_least(0, timer->second));
}

bool can_go_on(Moment& moment, const Task& task) {
  if (!task.waiting || task.reached) return true;
  if (task.statement().kind == Kind::kTogether || task.statement().kind == Kind::kRace) {
    return std::ranges::count(moment.state.tasks, task.id, &Task::parent) == 0;
  }
  return is_time_up(moment, task);
}

class Turn {
 public:
  explicit Turn(Moment& moment) : moment_(moment), state_(moment.state) {}

  /// False once the world has to settle, or another task has the turn.
  bool go_on() {
    if (level().next == level().block->size()) return leave_block();
    const Statement& statement = task().statement();
    context_ = context_of(state_, task());
    if (task().waiting) return stop_waiting(statement);
    switch (statement.kind) {
      case Kind::kWait:
      case Kind::kWaitUntil:
      case Kind::kRamp:
      case Kind::kHold:
        return begin_waiting(statement);
      case Kind::kTogether:
      case Kind::kRace:
        return branch(statement);
      case Kind::kWhile:
        return values().holds(*statement.operands[0], context_) ? enter(statement.blocks[0]) : pass();
      case Kind::kFor:
        return repeat(statement);
      default:
        pass();
        return run(statement);
    }
  }

 private:
  Task& task() { return state_.tasks[state_.turn]; }
  Task::Level& level() { return task().levels.back(); }
  Valuation values() { return {moment_, Valuation::Purpose::kStatement}; }

  bool pass() {
    ++level().next;
    return true;
  }

  bool enter(const Block& block) {
    task().levels.push_back({.block = &block, .depth = level().depth, .locals = level().locals});
    return true;
  }

  bool run(const Statement& statement) {
    switch (statement.kind) {
      case Kind::kBlock:
        return enter(statement.blocks[0]);
      case Kind::kIf:
      case Kind::kChoose:
        return enter(choose_block(moment_, statement, context_));
      case Kind::kLet:
        bind(level().locals, statement.local, values().freeze(*statement.operands[0], context_), statement);
        return true;
      case Kind::kCall:
        task().levels.push_back(call_level(statement, task().id, level().depth + 1));
        return true;
      case Kind::kStart:
        state_.starters.push_back(task().id);
        state_.tasks.push_back({.id = free_id(state_), .levels = {call_level(statement, free_id(state_), 0)}});
        state_.turn = state_.tasks.size() - 1;
        return true;
      case Kind::kReturn:
        return give_back(statement);
      case Kind::kAssert:
        return values().holds(*statement.operands[0], context_) || fail(statement);
      case Kind::kFail:
        return fail(statement);
      case Kind::kAtomic:
        run_block(moment_, statement.blocks[0], context_);
        return false;
      default:
        carry_out(moment_, statement, context_, false);
        return false;
    }
  }

  void bind(int first, int local, const Quantities& value, const Statement& statement) {
    if (local >= kMostLocals || value.size() != 1) refuse(statement.location, "keeps a vector, or too many values");
    state_.values[first + local] = value.front().form;
  }

  Task::Level call_level(const Statement& call, int id, int depth) {
    if (depth >= kDeepestCall) refuse(call.location, "calls too deeply");
    const Context inner = call_context(moment_, call, context_);
    const int first = first_local_slot(id, depth);
    for (int i = 0; i < std::ssize(inner.locals); ++i) bind(first, i, inner.locals[i], call);
    if (call.kind == Kind::kCall && call.local >= 0) bind(level().locals, call.local, Quantities(1), call);
    return {.block = &call.action->body, .depth = depth, .locals = first, .call = &call};
  }

  bool give_back(const Statement& statement) {
    const bool has_value = !statement.operands.empty() && statement.operands[0];
    const Quantities value = has_value ? values().freeze(*statement.operands[0], context_) : Quantities(1);
    std::vector<Task::Level>& levels = task().levels;
    while (levels.size() > 1 && level().call == nullptr) levels.pop_back();
    if (level().call == nullptr && task().parent >= 0) refuse(statement.location, "returns from a branch");
    level().next = level().block->size();
    if (levels.size() > 1 && level().call->local >= 0)
      bind(levels[levels.size() - 2].locals, level().call->local, value, statement);
    return true;
  }

  bool leave_block() {
    if (const Statement* call = level().call; call != nullptr && level().block == &call->action->body) {
      level() = {.block = &call->action->ensures, .depth = level().depth, .locals = level().locals, .call = call};
      return true;
    }
    if (task().levels.size() == 1) return end();
    if (level().call != nullptr) erase_slots(state_, level().locals, kMostLocals);
    task().levels.pop_back();
    return true;
  }

  bool repeat(const Statement& loop) {
    if (!std::exchange(level().looping, true)) level().turns = values().turns(loop.iteration, context_);
    if (level().turns.empty()) {
      level().looping = false;
      return pass();
    }
    if (const Definition* type = loop.iteration.instances_of;
        type != nullptr && type->kind == Definition::Kind::kProcess)
      refuse(loop.location, "runs over processes");
    bind(level().locals, loop.iteration.local, {{level().turns.front()}}, loop);
    level().turns.erase(level().turns.begin());
    return enter(loop.blocks[0]);
  }

  bool branch(const Statement& statement) {
    if (!state_.starters.empty()) refuse(statement.location, "branches as its action is being started");
    task().waiting = true;
    const Task parent = task();
    for (std::size_t i = statement.blocks.size(); i-- > 0;) {
      Task one{.id = free_id(state_), .parent = parent.id};
      one.levels.push_back(
          {.block = &statement.blocks[i], .depth = parent.levels.back().depth, .locals = parent.levels.back().locals});
      state_.tasks.insert(state_.tasks.begin() + static_cast<std::ptrdiff_t>(state_.turn), std::move(one));
    }
    return true;
  }

  void erase_task(int id) {
    for (const Task& other : std::vector(state_.tasks)) {
      if (other.parent == id) erase_task(other.id);
    }
    const auto found = std::ranges::find(state_.tasks, id, &Task::id);
    if (found->driven >= 0) refuse(found->statement().location, "can be cancelled");
    erase_slots(state_, timer_slot(id), kSlotsOfTask);
    state_.tasks.erase(found);
  }

  bool end() {
    const int parent = task().parent;
    erase_task(task().id);
    if (!state_.starters.empty()) {
      state_.turn = index_of(state_, state_.starters.back());
      state_.starters.pop_back();
    } else if (parent >= 0 && state_.tasks[index_of(state_, parent)].statement().kind == Kind::kRace) {
      for (const Task& other : std::vector(state_.tasks)) {
        if (other.parent == parent) erase_task(other.id);
      }
      state_.turn = index_of(state_, parent);
    }
    return false;
  }

  bool fail(const Statement& statement) {
    if (task().parent >= 0) refuse(statement.location, "can fail in a branch");
    return end();
  }

  Form duration(const Expression& span) {
    Form seconds = values().number(span, context_);
    if (!moment_.path->holds(at_least(seconds, 0))) refuse(span.location, "can be below 0");
    return seconds;
  }

  bool begin_waiting(const Statement& statement) {
    const std::size_t last = statement.kind == Kind::kWait        ? 0
                             : statement.kind == Kind::kWaitUntil ? 1
                             : statement.kind == Kind::kRamp      ? 2
                                                                  : 3;
    const bool is_timed = last < statement.operands.size() && statement.operands[last];
    const Form seconds = is_timed ? duration(*statement.operands[last]) : 0;
    if (statement.kind == Kind::kRamp || statement.kind == Kind::kHold) {
      const Assignment assignment = check_assignment(moment_, statement, context_, false);
      if (assignment.slots.size() != 1) refuse(statement.location, "moves a vector");
      Form& value = state_.values.at(assignment.slots.front());
      const Form& wanted = assignment.value.front().form;
      if (statement.kind == Kind::kHold) {
        state_.values[drive_slot(task().id)] = std::exchange(value, wanted);
      } else if (moment_.path->holds(above(seconds, 0))) {
        state_.values[drive_slot(task().id)] = values().quotient({wanted - value}, {seconds}, statement.location).form;
      } else {
        value = wanted;
        return !pass();
      }
      task().driven = assignment.slots.front();
    }
    if (is_timed) state_.values[timer_slot(task().id)] = seconds;
    task().waiting = true;
    return false;
  }

  bool stop_waiting(const Statement& statement) {
    const bool timed_out = awaited(task()) != nullptr;
    const int held = std::exchange(task().driven, -1);
    if (held >= 0) state_.values[held] = state_.values.at(drive_slot(task().id));
    erase_slots(state_, timer_slot(task().id), 2);
    task().waiting = task().reached = false;
    return timed_out ? fail(statement) : pass() && held < 0;
  }

  Moment& moment_;
  State& state_;
  Context context_;
};

}  // namespace

void add_task(Moment& moment, const Block& statements) {
  const int id = free_id(moment.state);
  if (!statements.empty())
    moment.state.tasks.push_back({.id = id, .levels = {{.block = &statements, .locals = first_local_slot(id, 0)}}});
}

bool find_turn(Moment& moment) {
  State& state = moment.state;
  for (; !state.starters.empty() && !can_go_on(moment, state.tasks[state.turn]); state.starters.pop_back()) {
    state.turn = index_of(state, state.starters.back());
  }
  for (std::size_t i = 0; i < state.tasks.size(); ++i) {
    const std::size_t turn = (state.turn + i) % state.tasks.size();
    if (!can_go_on(moment, state.tasks[turn])) continue;
    state.turn = turn;
    return true;
  }
  state.turn = 0;
  return false;
}

void take_turn(Moment& moment) {
  Turn turn(moment);
  for (int i = 0; i < kMostStatementsInTurn && turn.go_on();) ++i;
}

bool finish_ramps(Moment& moment) {
  bool any = false;
  for (Task& task : moment.state.tasks) {
    if (task.driven < 0 || !moment.is_ramped(task.driven) || !is_time_up(moment, task)) continue;
    task.driven = -1;
    task.reached = any = true;
  }
  return any;
}

const Expression* awaited(const Task& task) {
  if (!task.waiting || task.reached) return nullptr;
  const Statement& statement = task.statement();
  if (statement.kind == Kind::kWaitUntil) return statement.operands[0].get();
  return statement.kind == Kind::kHold ? statement.operands[2].get() : nullptr;
}

Context context_of(const State& state, const Task& task) {
  Context context;
  const int first = task.levels.back().locals;
  for (auto local = state.values.lower_bound(first); local != state.values.lower_bound(first + kMostLocals); ++local) {
    context.bind(local->first - first, {{local->second}});
  }
  return context;
}

}  // namespace isqs::proof
