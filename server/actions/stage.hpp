#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "actions/simulation.hpp"
#include "monitor/monitor.hpp"
#include "world/world.hpp"

namespace isqs {

struct Call;

/// How far a statement got.
enum class Outcome : std::uint8_t {
  kWaiting,
  kDone,
  kReturned,
  kFailed,
  kCancelled,
  kOverridden,  ///< Another statement took over its ramp or hold. That cancels the actions around it, but no more.
};

/// A statement or block under way, with those under way within it. It is plain data, so it forks with the world.
struct Step {
  int phase = 0;
  std::size_t next = 0;  ///< The next statement of a block, or turn of a loop.
  std::vector<Step> inner;
  std::vector<double> turns;  ///< What a `for` runs over; whom an `as` acts as.
  std::uint64_t claim = 0;    ///< That of a `uses`.
  int wait = kNone;           ///< Readers.
  int drive = kNone;

  Outcome outcome = Outcome::kWaiting;  ///< What it will end with once those within it have ended.
  Error error;
  bool cancel = false;      ///< It is to be cancelled when it is next resumed.
  bool broken_off = false;  ///< Once cancelled, it starts again when its job's turn comes back.
  double taken = 0;         ///< The agent that a `take over` has.

  // An action.
  ActionId action = 0;
  std::shared_ptr<const Call> call;
  Frame frame;
  std::vector<Value> arguments;
  Value result;

  // A loop, in the present instant.
  double since = -1;
  std::int64_t work = 0;
  std::int64_t repeats = 0;
};

/// A script, an order, or an action that was started to run by itself.
struct Task {
  /// Its agent is the actor of the task's frame.
  struct Job {
    const Statement* statement = nullptr;
    double priority = 0;
    bool queued = false;  ///< It takes turns with the agent's other jobs.
    bool aside = false;   ///< It may begin no statement.
    bool announced = false;
  };

  ActionId id = 0;
  std::string runner;
  const Block* statements = nullptr;
  const Action* action = nullptr;
  Step step;
  Reading last_value;
  bool last_overridden = false;
  bool ended = false;
  std::optional<Job> job;
};

/// An action's place in the queue for a resource. The first in a queue has the resource.
struct Claim {
  std::uint64_t id = 0;
  double owner = 0;  ///< The reference of the resource's part.
  int cell = kNone;
  /// The claim of an action that waits for this one and has the resource. Those within it have a queue of their own.
  std::uint64_t within = 0;
  std::shared_ptr<const Call> call;
  const Statement* statement = nullptr;
};

/// A world and the actions that run in it.
struct Stage {
  World world;
  std::deque<Task> tasks;
  std::map<ActionId, ActionInfo> running;
  std::deque<ActionInfo> ended;
  ActionId last_id = 0;
  std::vector<Claim> claims;  ///< Oldest first.
  std::uint64_t last_claim = 0;
  std::vector<double> taken_over;  ///< Agents whose jobs are all set aside, once for each statement that does so.
  TaughtActions taught;
  std::optional<Error> stopped;
  Monitor monitor;

  std::function<void(bool)> on_edit;
  std::function<void(const World&)> on_calm;  ///< Called with the settled world before each change to it.
  bool editing = false;
  int blocks = 0;     ///< Atomic blocks that are running, one within another.
  int launching = 0;  ///< Likewise for actions that are getting under way.
};

}  // namespace isqs
