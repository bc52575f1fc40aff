#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "language/check.hpp"
#include "world/description.hpp"
#include "world/event.hpp"

namespace isqs {

class Commands;
struct Command;
struct PropertyStatus;
struct World;

struct SimulationOptions {
  double tolerance = 1e-6;
  std::uint64_t seed = 0;
  /// `--set NAME=VALUE`, as text. A name with an `@` fixes an open choice: see `world/choices.hpp`.
  std::vector<std::pair<std::string, std::string>> settings;
  bool record_draws = false;  ///< For `draws_of`.
  /// Called with true as a structural statement starts, and with false once the first solver step after it has
  /// ended or the next such statement starts. It lets a caller time edits; forks do not inherit it.
  std::function<void(bool)> on_edit;
};

enum class ActionState : std::uint8_t { kRunning, kDone, kFailed, kCancelled };

/// A job in an agent's queue, or a standing order that puts one there.
struct OrderInfo {
  std::string text;              ///< The statement that gave it.
  const Role* author = nullptr;  ///< Null for the model or the instructor.
  double priority = 0;
  bool standing = false;
  bool waiting = false;  ///< It is not this job's turn.
};

struct ActionInfo {
  ActionId id = 0;
  std::string name;  ///< The action's; empty for statements given to `start`.
  std::string runner;
  ActionState state = ActionState::kRunning;
  Error error;    ///< Why it failed or was cancelled.
  Reading value;  ///< What it returned. Statements that end in a call return that call's value.
  double started = 0;
  double ended = 0;
  std::optional<OrderInfo> order;
  bool ordered = false;  ///< It is an order to some body, or is done for one, and so belongs to no participant.
};

/// One count for each kind of work.
struct Statistics {
  std::int64_t equations = 0;  ///< In force now, as written, with those of the junctions.
  std::int64_t unknowns = 0;   ///< Left for the solver.
  std::int64_t islands = 0;
  std::int64_t kernels = 0;
  std::int64_t steps = 0;
  std::int64_t rejected_steps = 0;
  std::int64_t residuals = 0;
  std::int64_t jacobians = 0;
  std::int64_t factorizations = 0;
  std::int64_t restarts = 0;
  std::int64_t assemblies = 0;
};

/// A world with its running actions: the engine's one way in.
///
/// It has no clock, thread or file, and is for one thread at a time. A copy is a fork, which goes on bit for bit
/// as the original would, and may move to another thread. The result depends only on the program, the options,
/// and the calls to `start` and `cancel` with their times: never on what is read, or on how time is cut up.
class Simulation {
 public:
  /// Builds the scenario, settles it at time 0 and starts its `setup`. It fails for a bad setting or start value.
  /// A world that cannot settle at time 0 is made all the same, and is `stopped()`.
  static Result<Simulation> create(std::shared_ptr<const Program> program, const SimulationOptions& options);
  /// What `create` would have made with another seed, at far less cost. This one must be as `create` left it, but for
  /// calls of `horizon`.
  Result<Simulation> reseeded(std::uint64_t seed) const;

  Simulation(const Simulation& original);
  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(const Simulation& original);
  Simulation& operator=(Simulation&& other) noexcept;
  ~Simulation();

  const std::shared_ptr<const Program>& program() const;
  /// For `check_statements` and `check_expression`.
  const AddedParts& added_parts() const;
  const TaughtActions& taught_actions() const;
  /// `check_statements`, with all that statements have added so far.
  Result<std::shared_ptr<const Script>> check(SourceFile statements, const Role* role = nullptr) const;

  // Acting.

  /// Runs statements from now until they wait or end, and goes on with them as time passes. `runner` is the
  /// subject of the events of the actions that they call. It works on a stopped world too, and may repair it.
  ActionId start(std::shared_ptr<const Script> script, std::string runner);
  /// Likewise for the scenario's own `script`, which may be empty.
  ActionId start_demonstration(std::string runner);
  /// Cancels the scenario's own `script`, wherever it is running.
  void end_demonstration();
  /// Cancels a running action or script, and those it waits for. It has ended on return, unless a `finally` waits.
  Result<void> cancel(ActionId id);
  /// Any running one, or one of the last 1024 that ended.
  std::optional<ActionInfo> action(ActionId id) const;
  /// Also those that a `start` statement began, which keep their starter's runner.
  std::vector<ActionInfo> running_actions() const;

  // Time.

  double time() const;
  /// Lets the solver run ahead, and gives the time, perhaps infinite, before which nothing discrete happens.
  /// Values can be read at any time from `time()` up to it; at the horizon itself they are those just before
  /// whatever happens there. It is `time()` in a stopped world.
  double horizon();
  /// Moves to `until` or to the horizon, whichever is first, and settles all that is due there. That is a bounded
  /// slice of work: call it until `time()` is reached. It fails if the world stops or has stopped.
  Result<void> advance(double until);
  /// Why time cannot pass, if it cannot. The world stays readable at its last good state.
  const std::optional<Error>& stopped() const;
  /// The events since the last call, in order.
  std::vector<Event> take_events();

  // Sensing. None of these changes a result. `at` lies between `time()` and `horizon()`.

  /// The value of a checked expression. It is empty if it names what does not exist, and fails if it has no value.
  Result<Reading> read(const Script& expression, double at) const;
  Reading read(VariableId variable, double at) const;
  /// The first time from `from` to `to` at which a checked Bool expression holds, if there is one.
  std::optional<double> first_time(const Script& condition, double from, double to) const;
  /// Of a scalar number, now.
  QualitativeValue qualitative(VariableId variable) const;

  /// Changes whenever parts, junctions, modes or processes do.
  std::uint64_t structure_version() const;
  /// While this stays the same, only time and continuous values have moved.
  std::uint64_t revision() const;
  /// The scenario, then every part, removed ones too, parents before their sub-parts.
  std::vector<PartInfo> parts() const;
  std::vector<ProcessInfo> processes() const;
  std::vector<GoalInfo> goals() const;
  /// The facts that hold, such as `feeds(plant, north)`.
  std::vector<std::string> facts() const;
  double score() const;
  /// Set by the first `finish`. Time can still pass: it is for the caller to stop.
  const std::optional<Verdict>& verdict() const;
  Statistics statistics() const;
  const World& world() const;

  // Properties. A monitor follows them on the continuous solution, and logs a `violation` event. See `monitor/`.

  /// How each stands now.
  std::vector<PropertyStatus> properties() const;
  /// Monitors these from now on, in place of those so far, which at first are the scenario's. It is no command.
  Result<void> monitor(const std::vector<std::shared_ptr<const Property>>& properties);

  // The past. It is found by running again from the start, which ends early with `kCancelled` if `should_stop`.

  /// As it was at a time, after all that happened then.
  Result<Simulation> rewound(double time, const std::function<bool()>& should_stop = nullptr) const;
  /// The world as it last stood settled before a change, given by its time and serial number.
  Result<std::shared_ptr<const World>> world_before(double time, std::int64_t serial,
                                                    const std::function<bool()>& should_stop = nullptr) const;
  /// Calls `on_stretch` before each move of time up to the present. It can read the world from its time to `until`,
  /// and ends the run by returning false.
  using OnStretch = std::function<bool(const Simulation& past, double until)>;
  Result<void> retrace(const OnStretch& on_stretch) const;

  // The past as it might have been.

  /// The session at time 0, yet to be given its commands, with no faults but these settings: see `World::unharmed`.
  Result<Simulation> unharmed(const std::vector<std::pair<std::string, std::string>>& faults) const;
  const Commands& commands() const;
  Result<void> obey(const Command& command);
  /// Sets an element of a fault, also where statements cannot. It is no command. A failure stops the world.
  Result<void> suppose(VariableId fault, int element, double value);

 private:
  struct State;
  explicit Simulation(std::unique_ptr<State> state);
  /// With an `original`, it shares what that has compiled.
  static Result<Simulation> create(std::shared_ptr<const Program> program, const SimulationOptions& options,
                                   const World* original, bool unharmed);
  Result<Simulation> replay(double time, const std::function<bool()>& should_stop,
                            std::function<void(const World&)> on_calm, const OnStretch& on_stretch = nullptr) const;

  std::unique_ptr<State> state_;
};

}  // namespace isqs
