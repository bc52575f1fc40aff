#pragma once

#include <memory>
#include <span>
#include <string>

#include "actions/simulation.hpp"
#include "store/store.hpp"

namespace isqs {

class Retrace;

/// A second for most models, and a minute for a water network, which runs for days.
double default_sample_interval(const Model& model);

/// Writes one session to a store. Like its simulation, it is for one thread at a time.
///
///     if (auto kept = recorder.journal(simulation, entry); !kept) return kept.error();
///     simulation.start(script, entry.runner);
///     recorder.observe(simulation, simulation.take_events());
///
///     simulation.advance(recorder.approach(simulation, until));
///     recorder.observe(simulation, simulation.take_events());
///
/// Events and values wait in memory until `flush`. After a failed write they stay there, and the next one tries again.
class Recorder {
 public:
  /// Stores a new session. Call `observe` next, with the events of time 0.
  static Result<Recorder> create(const Store& store, const std::string& id, const Model& model,
                                 const SessionSetup& setup);
  /// Stores a session whose simulation is a copy, made now, of this one's. Call its `observe` next, with no events.
  Result<Recorder> fork(const std::string& id, const std::string& role = "instructor");
  /// Stores a branch, whose simulation is this one's made anew. Call its `observe` next, with the events of time 0.
  Result<Recorder> branch(const std::string& id) const;
  /// Goes on with a stored session, whose simulation has been run again up to its last commit.
  static Recorder resume(const Store& store, const Retrace& retrace, const Simulation& simulation);

  Recorder(Recorder&& other) noexcept;
  Recorder& operator=(Recorder&& other) noexcept;
  ~Recorder();

  /// Call it just before every `start`, `start_demonstration` and `cancel`. It commits the entry, and all that came
  /// before. If it fails, do not make the call.
  Result<void> journal(const Simulation& simulation, JournalEntry entry);
  /// Call it just before every `advance`. It samples the stretch ahead, and gives the time to advance to: `until`,
  /// the horizon, or the end of a bounded number of rows, whichever is first.
  double approach(Simulation& simulation, double until);
  /// Call it after each of those calls, also one that failed, with all the events that it caused.
  void observe(const Simulation& simulation, std::span<const Event> events);
  /// Has this simulation, or a copy of it, drop from memory the commands that the journal can give back.
  void relieve(const Simulation& simulation) const;
  /// It goes with the next commit.
  void note(const AdvanceMark& mark);

  std::int64_t journal_size() const;
  /// Whether so much is waiting that it is time to `flush`.
  bool full() const;
  /// Commits what is waiting. Call it when `full`, when the clock pauses, and about once a second of real time.
  Result<void> flush();
  /// Commits, for another server to go on from. Until one does, the trace ends with a row of the present.
  Result<void> suspend(const Simulation& simulation);
  /// Adds a last row, commits, and marks the session as closed.
  Result<void> close(const Simulation& simulation);

 private:
  struct State;
  explicit Recorder(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace isqs
