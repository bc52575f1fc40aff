#include "store/recorder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "actions/commands.hpp"
#include "formats/columns.hpp"
#include "store/retrace.hpp"
#include "store/sampler.hpp"
#include "store/session_writer.hpp"

namespace isqs {

struct Recorder::State {
  SessionWriter writer;
  Sampling sampling;
  Sampler sampler{sampling};

  double time = 0;
  bool stopped = false;
  std::int64_t next_tick = 0;
  double next_tick_time = 0;
  /// The time and journal size of the last row of a settled world.
  std::optional<std::pair<double, std::int64_t>> last_settled;
  /// Read before an advance. Only its outcome tells which of them belong in the trace.
  std::vector<ValueRow> ahead;

  double tick_time(std::int64_t tick) const { return sample_time(tick, sampling.interval); }

  void pass_tick() { next_tick_time = tick_time(++next_tick); }

  ValueRow row_at(const Simulation& simulation, double at, bool before) {
    return {at, writer.journal_size(), before, sampler.read(simulation, at)};
  }

  void add_present_row(const Simulation& simulation) {
    const std::pair now(simulation.time(), writer.journal_size());
    if (std::exchange(last_settled, now) != now) writer.add(row_at(simulation, now.first, false));
  }

  Result<void> commit(const JournalEntry* entry, bool closes) {
    return writer.commit({time, sampler.columns(), entry, closes, stopped});
  }
};

double default_sample_interval(const Model& model) { return model.epanet ? 60 : 1; }

Recorder::Recorder(std::unique_ptr<State> state) : state_(std::move(state)) {}
Recorder::Recorder(Recorder&& other) noexcept = default;
Recorder& Recorder::operator=(Recorder&& other) noexcept = default;
Recorder::~Recorder() = default;

Result<Recorder> Recorder::create(const Store& store, const std::string& id, const Model& model,
                                  const SessionSetup& setup) {
  const double interval = setup.sampling.interval;
  if (!(interval >= kShortestInterval && std::isfinite(interval))) {
    return Error{Reason::kInvalidArgument,
                 fmt::format("the sampling interval must be at least {} s, not {}", kShortestInterval, interval)};
  }
  auto writer = SessionWriter::create(store.database_, id, model, setup);
  if (!writer) return writer.error();
  return Recorder(std::make_unique<State>(State{std::move(*writer), setup.sampling}));
}

Result<Recorder> Recorder::fork(const std::string& id, const std::string& role) {
  if (auto flushed = flush(); !flushed) return flushed.error();
  auto writer = state_->writer.fork(id, role);
  if (!writer) return writer.error();
  return Recorder(std::make_unique<State>(State{.writer = std::move(*writer),
                                                .sampling = state_->sampling,
                                                .time = state_->time,
                                                .next_tick = state_->next_tick,
                                                .next_tick_time = state_->next_tick_time}));
}

Result<Recorder> Recorder::branch(const std::string& id) const {
  auto writer = state_->writer.branch(id);
  if (!writer) return writer.error();
  return Recorder(std::make_unique<State>(State{std::move(*writer), state_->sampling}));
}

Recorder Recorder::resume(const Store& store, const Retrace& retrace, const Simulation& simulation) {
  const StoredSession& session = retrace.session();
  const TraceEnd& end = retrace.end();
  auto state = std::make_unique<State>(
      State{.writer = SessionWriter::resume(store.database_, session, std::ssize(retrace.journal()), end),
            .sampling = session.setup.sampling,
            .sampler = Sampler(session.setup.sampling, end.variables),
            .next_tick = static_cast<std::int64_t>(session.time / session.setup.sampling.interval) - 2});
  do {
    state->pass_tick();
  } while (state->next_tick_time <= session.time);
  if (end.last_row) state->last_settled.emplace(end.last_row->time, end.last_row->journal);
  Recorder recorder(std::move(state));
  recorder.observe(simulation, retrace.unstored());
  return recorder;
}

Result<void> Recorder::journal(const Simulation& simulation, JournalEntry entry) {
  entry.time = state_->time = simulation.time();
  entry.stopped = state_->stopped = simulation.stopped().has_value();
  state_->ahead.clear();
  state_->add_present_row(simulation);
  return state_->commit(&entry, false);
}

double Recorder::approach(Simulation& simulation, double until) {
  State& state = *state_;
  const auto most_rows = std::clamp<std::int64_t>(65536 / (1 + std::ssize(state.sampler.columns())), 1, 1024);
  const double horizon = simulation.horizon();
  double target = std::min(until, horizon);

  state.ahead.clear();
  // A clock in real time comes by many times between two rows.
  if (target > state.next_tick_time) {
    target = std::min(target, state.tick_time(state.next_tick + most_rows));
    for (std::int64_t tick = state.next_tick; state.tick_time(tick) < target; ++tick) {
      state.ahead.push_back(state.row_at(simulation, state.tick_time(tick), false));
    }
  }
  if (target == horizon && target > simulation.time()) state.ahead.push_back(state.row_at(simulation, target, true));
  return target;
}

void Recorder::observe(const Simulation& simulation, std::span<const Event> events) {
  State& state = *state_;
  const double now = state.time = simulation.time();
  state.stopped = simulation.stopped().has_value();
  for (ValueRow& row : state.ahead) {
    if (row.before ? row.time == now && !events.empty() : row.time < now) state.writer.add(std::move(row));
  }
  state.ahead.clear();

  bool at_tick = false;
  for (; state.next_tick_time <= now; state.pass_tick()) at_tick = state.next_tick_time == now;
  const bool acted = !state.last_settled || state.last_settled->second != state.writer.journal_size();
  // An instant can have a second round of events, once `pre(x)` has become `x`.
  if (!events.empty()) state.last_settled.reset();
  if (at_tick || acted || !events.empty()) state.add_present_row(simulation);
  for (const Event& event : events) state.writer.add(event);
}

void Recorder::relieve(const Simulation& simulation) const {
  // By its number, since a rewind gives the id to another record.
  const auto archive = [store = Store(state_->writer.database()), record = state_->writer.record()](std::size_t count) {
    std::vector<Command> commands;
    auto entries = store.journal_of(record, static_cast<std::int64_t>(count));
    if (!entries) return commands;
    commands.reserve(entries->size());
    for (JournalEntry& entry : *entries) {
      commands.push_back({.time = entry.time, .runner = std::move(entry.runner), .cancelled = entry.action});
      if (entry.kind != JournalEntry::Kind::kStatements) continue;
      commands.back().statements = SourceFile{std::move(entry.source), std::move(entry.text)};
    }
    return commands;
  };
  simulation.commands().leave_to(archive);
}

void Recorder::note(const AdvanceMark& mark) { state_->writer.add(mark); }

std::int64_t Recorder::journal_size() const { return state_->writer.journal_size(); }

bool Recorder::full() const { return state_->writer.full(); }

Result<void> Recorder::flush() { return state_->commit(nullptr, false); }

Result<void> Recorder::suspend(const Simulation& simulation) {
  State& state = *state_;
  if (state.last_settled == std::pair(state.time, state.writer.journal_size())) return flush();
  const ValueRow row = state.row_at(simulation, state.time, false);
  return state.writer.commit({state.time, state.sampler.columns(), nullptr, false, state.stopped, &row});
}

Result<void> Recorder::close(const Simulation& simulation) {
  state_->time = simulation.time();
  state_->add_present_row(simulation);
  return state_->commit(nullptr, true);
}

}  // namespace isqs
