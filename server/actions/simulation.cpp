#include "actions/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "actions/commands.hpp"
#include "actions/interpreter.hpp"
#include "language/survey.hpp"
#include "monitor/status.hpp"
#include "world/choices.hpp"
#include "world/controls.hpp"
#include "world/describe.hpp"
#include "world/islands.hpp"
#include "world/observe.hpp"
#include "world/population.hpp"
#include "world/settle.hpp"

namespace isqs {
namespace {

constexpr double kTightestTolerance = 1e-13;
constexpr double kLoosestTolerance = 0.1;
// So many events within so small a share of the time so far will never get anywhere.
constexpr int kMostPiledUp = 2000;
constexpr double kPileWidth = 1e-6;

/// Turns `--set a.b[2]=3` into an override of the scenario's.
Override setting_of(World& world, const std::shared_ptr<const Script>& script) {
  const Statement& assignment = script->statements.front();
  Override setting{.value = assignment.operands[1].get(),
                   .frame = std::make_shared<const Frame>(Frame{.script = script})};
  Evaluator evaluator(world, Evaluator::Purpose::kValue);
  Frame nowhere;
  const Expression* target = assignment.operands[0].get();
  if (target->kind == Expression::Kind::kElement) {
    setting.element = std::max(0, static_cast<int>(evaluator.number(*target->operands[1], nowhere)) - 1);
    target = target->operands[0].get();
  }
  for (; target->kind == Expression::Kind::kMember; target = target->operands[0].get()) {
    for (const ExpressionPtr& index : std::span(target->operands).subspan(1)) {
      if (index->variability != Variability::kConstant)
        throw Failure(Reason::kInvalidArgument, "an index in --set must be a constant");
    }
    setting.path.insert(setting.path.begin(),
                        evaluator.key(target->name, std::span(target->operands).subspan(1), nowhere));
  }
  return setting;
}

Step* find_step(Step& step, ActionId id) {
  if (step.action == id) return &step;
  for (Step& inner : step.inner) {
    if (Step* found = find_step(inner, id)) return found;
  }
  return nullptr;
}

}  // namespace

struct Simulation::State : Stage {
  SimulationOptions options;
  Commands commands;
  AddedParts added_parts;
  double pile_began = -kInfinity;
  int piled_up = 0;
  std::uint64_t revision = 0;
  bool may_have_drawn = true;  ///< Whether the seed may have had a say in how it was made.

  double horizon() {
    if (stopped || !world.agenda.after_instant.empty()) return world.time;
    const double next = run_ahead(world);
    if (std::exchange(editing, false)) on_edit(false);
    return next;
  }

  /// Does what is due at the present time, which is the horizon.
  void arrive() {
    if (!world.agenda.after_instant.empty()) {
      // `pre(x)` is `x` again from here on.
      ++world.instant;
      for (const int reader : std::exchange(world.agenda.after_instant, {})) mark_stale(world, reader);
    } else if (!needs_settling(world)) {
      return;
    }
    ++revision;
    stopped = dead_end(world);
    if (!stopped) count_instant();
    const Budget budget(world);
    monitor.expect_change();
    if (!stopped) settle_or_stop(*this);
    if (!stopped) resume_tasks();
  }

  void resume_tasks() {
    try {
      run_tasks(*this);
    } catch (const EndlessLoop& loop) {
      stopped = loop.error;
    }
  }

  void count_instant() {
    if (world.time - pile_began > kPileWidth * std::max(world.time, kPileWidth)) {
      pile_began = world.time;
      piled_up = 0;
    }
    const auto& timers = world.timers.all();
    if ((!timers.empty() && timers.begin()->first.first <= world.time) ||
        ++piled_up < kMostPiledUp + 4 * std::ssize(world.watches.all()))
      return;
    piled_up = 0;
    stopped = {
        Reason::kNeverSettles,
        fmt::format("at {:.9g} s the world never settles: a comparison changes again and again as time stands all "
                    "but still. Give it some hysteresis.",
                    world.time)};
  }

  /// Reads only the events that are new, so that it costs the same however many parts have been added.
  void note_additions() {
    for (; events_noted < world.events.size(); ++events_noted) {
      const Event& event = world.events[events_noted];
      const int* part = event.kind == EventKind::kStructure ? world.added.find(event.subject) : nullptr;
      if (part == nullptr) continue;
      const Entity& entity = world.entities[*part];
      const std::string name = entity.name.substr(0, entity.name.find('['));
      if (entity.reference <= newest_added[name]) continue;
      newest_added[name] = entity.reference;
      added_parts[name] = entity.layout->definition;
    }
  }

  /// A statement from outside finds the same state whether or not somebody has asked for the horizon.
  void catch_up() {
    ++revision;
    while (!stopped && horizon() == world.time) {
      arrive();
      monitor.report(world);
    }
    monitor.look_ahead(world, horizon());
  }

  void run() {
    resume_tasks();
    monitor.report(world);
  }

  Result<void> begin_monitoring(const std::vector<std::shared_ptr<const Property>>& properties) {
    try {
      monitor = Monitor(world, properties);
    } catch (const Failure& failure) {
      return failure.error();
    }
    if (!stopped) monitor.observe(world);
    monitor.report(world);
    return {};
  }

  ActionId start(const Block& statements, std::shared_ptr<const Script> script, std::string runner) {
    const ActionId id =
        add_task(
            *this,
            {.runner = std::move(runner), .statements = &statements, .step = {.frame = {.script = std::move(script)}}},
            "")
            .id;
    const Budget budget(world);
    run();
    return id;
  }

  std::size_t events_noted = 0;
  std::map<std::string, double> newest_added;  ///< The reference of the part that gave each name its type.
};

Simulation::Simulation(std::unique_ptr<State> state) : state_(std::move(state)) {}
Simulation::Simulation(const Simulation& original) : state_(std::make_unique<State>(*original.state_)) {
  state_->on_edit = nullptr;
  state_->editing = false;
}
Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(const Simulation& original) {
  if (this != &original) *this = Simulation(original);
  return *this;
}
Simulation& Simulation::operator=(Simulation&& other) noexcept = default;
Simulation::~Simulation() = default;

Result<Simulation> Simulation::create(std::shared_ptr<const Program> program, const SimulationOptions& options) {
  return create(std::move(program), options, nullptr, false);
}

Result<Simulation> Simulation::reseeded(std::uint64_t seed) const {
  if (state_->may_have_drawn) {
    SimulationOptions options = state_->options;
    options.seed = seed;
    return create(program(), options, &state_->world, false);
  }
  Simulation copy(*this);
  copy.state_->options.seed = copy.state_->world.agenda.random = seed;
  copy.state_->commands.options = std::make_shared<const SimulationOptions>(copy.state_->options);
  return copy;
}

Result<Simulation> Simulation::create(std::shared_ptr<const Program> program, const SimulationOptions& options,
                                      const World* original, bool unharmed) {
  if (program->scenario == nullptr) {
    return Error{Reason::kInvalidModel, program->files.front().name + ": there is no scenario to run in this file"};
  }
  if (!(options.tolerance >= kTightestTolerance && options.tolerance <= kLoosestTolerance)) {
    return Error{Reason::kInvalidArgument, fmt::format("the tolerance must be from {} to {}, not {}",
                                                       kTightestTolerance, kLoosestTolerance, options.tolerance)};
  }
  auto state = std::make_unique<State>();
  World& world = state->world;
  world.program = std::move(program);
  world.library = original != nullptr ? original->library : std::make_shared<Library>();
  world.unharmed = unharmed;
  world.tolerance = options.tolerance;
  world.agenda.random = options.seed;
  const Result<std::shared_ptr<const Choices>> choices = choices_of(options.settings, options.record_draws);
  if (!choices) return choices.error();
  world.choices = *choices;
  state->options = options;
  state->on_edit = std::exchange(state->options.on_edit, nullptr);
  state->commands.options = std::make_shared<const SimulationOptions>(state->options);
  try {
    const Budget budget(world);
    std::vector<Override> settings;
    for (const auto& [name, value] : options.settings) {
      if (names_choice(name)) continue;
      const Result<std::shared_ptr<const Script>> script = check_setting(world.program, name, value);
      if (!script) return script.error();
      settings.push_back(setting_of(world, *script));
    }
    create_world(world, std::move(settings), block_runner(*state));
    settle_or_stop(*state);
  } catch (const Failure& failure) {
    return failure.error();
  } catch (const EndlessLoop& loop) {
    return loop.error;
  }
  // These are mistakes in the text that only show once its loops are unrolled.
  if (state->stopped &&
      (state->stopped->reason == Reason::kUnknownName || state->stopped->reason == Reason::kInvalidModel ||
       state->stopped->reason == Reason::kRecursionLimit || state->stopped->reason == Reason::kOutOfRange ||
       state->stopped->reason == Reason::kLimitExceeded)) {
    return *state->stopped;
  }
  state->start(world.program->scenario->setup, nullptr, "setup");
  if (auto begun = state->begin_monitoring(world.program->scenario->properties); !begun) return begun.error();
  // A statement that fails takes its draws back.
  state->may_have_drawn = world.agenda.random != options.seed || state->stopped ||
                          std::ranges::count(state->ended, ActionState::kFailed, &ActionInfo::state) > 0 ||
                          has_statement(*world.program, [](const Statement& one) { return one.catches; });
  return Simulation(std::move(state));
}

const std::shared_ptr<const Program>& Simulation::program() const { return state_->world.program; }

const AddedParts& Simulation::added_parts() const {
  state_->note_additions();
  return state_->added_parts;
}

const TaughtActions& Simulation::taught_actions() const { return state_->taught; }

Result<std::shared_ptr<const Script>> Simulation::check(SourceFile statements, const Role* role) const {
  return check_statements(program(), std::move(statements), added_parts(), role, state_->taught);
}

ActionId Simulation::start(std::shared_ptr<const Script> script, std::string runner) {
  state_->catch_up();
  state_->commands.add({time(), for_replay(*script), runner});
  const Block& statements = script->embodied.empty() ? script->statements : script->embodied;
  return state_->start(statements, std::move(script), std::move(runner));
}

ActionId Simulation::start_demonstration(std::string runner) {
  state_->catch_up();
  state_->commands.add({.time = time(), .runner = runner});
  return state_->start(program()->scenario->script, nullptr, std::move(runner));
}

void Simulation::end_demonstration() {
  std::vector<ActionId> scripts;
  for (const Task& task : state_->tasks) {
    if (task.statements == &program()->scenario->script) scripts.push_back(task.id);
  }
  for (const ActionId id : scripts) static_cast<void>(cancel(id));
}

Result<void> Simulation::cancel(ActionId id) {
  if (!state_->running.contains(id)) return Error{Reason::kActionNotFound, fmt::format("no action {} is running", id)};
  state_->catch_up();
  state_->commands.add({.time = time(), .cancelled = id});
  for (Task& task : state_->tasks) {
    if (Step* step = find_step(task.step, id)) step->cancel = true;
  }
  const Budget budget(state_->world);
  state_->run();
  return {};
}

std::optional<ActionInfo> Simulation::action(ActionId id) const {
  if (const auto running = state_->running.find(id); running != state_->running.end()) return running->second;
  const auto ended =
      std::find_if(state_->ended.rbegin(), state_->ended.rend(), [&](const ActionInfo& info) { return info.id == id; });
  return ended == state_->ended.rend() ? std::nullopt : std::optional(*ended);
}

std::vector<ActionInfo> Simulation::running_actions() const {
  std::vector<ActionInfo> actions;
  for (const auto& [id, info] : state_->running) actions.push_back(info);
  return actions;
}

double Simulation::time() const { return state_->world.time; }
double Simulation::horizon() { return state_->monitor.look_ahead(state_->world, state_->horizon()); }

Result<void> Simulation::advance(double until) {
  if (state_->stopped) return Error{Reason::kWorldStopped, state_->stopped->message};
  World& world = state_->world;
  const double horizon = state_->horizon();
  const double time = std::min(until, state_->monitor.look_ahead(world, horizon));
  if (!std::isfinite(time) || std::isnan(until)) {
    return Error{Reason::kInvalidArgument, "nothing more will happen, so time cannot run on without an end"};
  }
  if (time > world.time) {
    world.time = time;
    ++world.instant;
  }
  if (world.time == horizon) state_->arrive();
  state_->monitor.report(world);
  if (state_->stopped) return *state_->stopped;
  return {};
}

const std::optional<Error>& Simulation::stopped() const { return state_->stopped; }
std::vector<Event> Simulation::take_events() {
  state_->note_additions();
  state_->events_noted = 0;
  return std::exchange(state_->world.events, {});
}

Result<Reading> Simulation::read(const Script& expression, double at) const {
  return isqs::read(state_->world, expression, at);
}
Reading Simulation::read(VariableId variable, double at) const { return isqs::read(state_->world, variable, at); }
std::optional<double> Simulation::first_time(const Script& condition, double from, double to) const {
  return isqs::first_time(state_->world, condition, from, to);
}
QualitativeValue Simulation::qualitative(VariableId variable) const {
  return isqs::qualitative(state_->world, variable);
}

std::uint64_t Simulation::structure_version() const { return state_->world.agenda.structure_version; }
std::uint64_t Simulation::revision() const { return state_->revision; }
std::vector<PartInfo> Simulation::parts() const { return describe_parts(state_->world); }
std::vector<ProcessInfo> Simulation::processes() const { return describe_processes(state_->world); }
std::vector<GoalInfo> Simulation::goals() const { return describe_goals(state_->world); }
std::vector<std::string> Simulation::facts() const { return describe_facts(state_->world); }
double Simulation::score() const { return state_->world.cells[state_->world.globals.score].value(); }
const std::optional<Verdict>& Simulation::verdict() const { return state_->world.agenda.verdict; }

const World& Simulation::world() const { return state_->world; }

std::vector<PropertyStatus> Simulation::properties() const { return state_->monitor.statuses(time()); }

Result<void> Simulation::monitor(const std::vector<std::shared_ptr<const Property>>& properties) {
  state_->catch_up();
  // Those of the earlier monitor would be told twice.
  state_->note_additions();
  state_->events_noted -=
      std::erase_if(state_->world.events, [](const Event& event) { return event.kind == EventKind::kViolation; });
  return state_->begin_monitoring(properties);
}

Result<Simulation> Simulation::replay(double time, const std::function<bool()>& should_stop,
                                      std::function<void(const World&)> on_calm, const OnStretch& on_stretch) const {
  const Commands& commands = state_->commands;
  if (!(time >= 0 && time <= this->time())) {
    return Error{Reason::kOutOfRange, fmt::format("the past is from 0 to {:.9g} s, not {:.9g} s", this->time(), time)};
  }
  if (!commands.reach(time))
    return Error{Reason::kOutOfRange, "too much was done before that time to go through again"};
  Result<Simulation> past = create(program(), state_->options);
  if (!past) return past;
  past->state_->on_calm = std::move(on_calm);
  for (std::size_t next = 0;; ++next) {
    const bool is_last = next == commands.size() || commands[next].time > time;
    for (const double until = is_last ? time : commands[next].time; past->time() < until && !past->stopped();) {
      if ((should_stop && should_stop()) || (on_stretch && !on_stretch(*past, std::min(until, past->horizon())))) {
        return Error{Reason::kCancelled, "the question was stopped"};
      }
      static_cast<void>(past->advance(until));
      past->take_events();
    }
    if (is_last) break;
    if (Result<void> obeyed = past->obey(commands[next]); !obeyed) return obeyed.error();
  }
  past->take_events();
  past->state_->on_calm = nullptr;
  return past;
}

Result<Simulation> Simulation::rewound(double time, const std::function<bool()>& should_stop) const {
  return replay(time, should_stop, nullptr);
}

Result<std::shared_ptr<const World>> Simulation::world_before(double time, std::int64_t serial,
                                                              const std::function<bool()>& should_stop) const {
  std::shared_ptr<const World> before;
  const Result<Simulation> past = replay(time, should_stop, [&](const World& world) {
    if (world.time == time && world.agenda.changes <= serial) before = std::make_shared<const World>(world);
  });
  if (!past) return past.error();
  if (!before) return Error{Reason::kOutOfRange, "nothing came before the start"};
  return before;
}

Result<Simulation> Simulation::unharmed(const std::vector<std::pair<std::string, std::string>>& faults) const {
  SimulationOptions options = state_->options;
  std::erase_if(options.settings, [&](const auto& setting) {
    const Result<std::shared_ptr<const Script>> script = check_setting(program(), setting.first, setting.second);
    const Expression* target = script ? (*script)->statements.front().operands[0].get() : nullptr;
    if (target != nullptr && target->kind == Expression::Kind::kElement) target = target->operands[0].get();
    return target != nullptr && target->declaration != nullptr && target->declaration->kind == Member::Kind::kFault;
  });
  options.settings.insert(options.settings.end(), faults.begin(), faults.end());
  return create(program(), options, &state_->world, true);
}

const Commands& Simulation::commands() const { return state_->commands; }

Result<void> Simulation::obey(const Command& command) {
  if (command.cancelled != 0) return cancel(command.cancelled);
  if (!command.statements) {
    start_demonstration(command.runner);
    return {};
  }
  const auto script = check(*command.statements);
  if (!script) return script.error();
  start(*script, command.runner);
  return {};
}

Result<void> Simulation::suppose(VariableId fault, int element, double value) {
  World& world = state_->world;
  state_->catch_up();
  const std::optional<Place> place = place_in_force(world, fault, world.time);
  if (!place) return Error{Reason::kUnknownName, "there is no such fault now"};
  const Target target{*place, {world.entities[place->entity].cells[place->entry->offset + element]}};
  const Budget budget(world);
  settle_or_stop(*state_, [&] { assign(world, target, Value(value), false); });
  if (state_->stopped) return *state_->stopped;
  state_->run();
  return {};
}

Result<void> Simulation::retrace(const OnStretch& on_stretch) const {
  const Result<Simulation> past = replay(time(), nullptr, nullptr, on_stretch);
  return past ? Result<void>{} : past.error();
}

Statistics Simulation::statistics() const {
  const World& world = state_->world;
  Statistics statistics{.kernels = world.library->kernels().size(),
                        .steps = world.counters.steps,
                        .rejected_steps = world.counters.rejected_steps,
                        .residuals = world.counters.residuals,
                        .jacobians = world.counters.jacobians,
                        .factorizations = world.counters.factorizations,
                        .restarts = world.counters.restarts,
                        .assemblies = world.assemblies};
  for (const auto& [entry, unused] : world.schedule.all()) {
    const Assembly& assembly = *world.islands[entry.second].assembly;
    statistics.equations += assembly.written;
    statistics.unknowns += assembly.system->columns;
    ++statistics.islands;
  }
  return statistics;
}

}  // namespace isqs
