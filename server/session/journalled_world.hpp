#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "actions/simulation.hpp"
#include "isqs/v1/simulator.pb.h"
#include "session/frame_log.hpp"
#include "store/recorder.hpp"

namespace isqs {

/// Whom a script comes from.
struct Sender {
  std::string runner;
  const Role* role = nullptr;
  RequestMark request;
};

/// A simulation whose every change is journalled first, and then told to its trace and its frames.
class JournalledWorld {
 public:
  using ShouldStop = std::function<bool()>;
  using OnAnswer = std::function<void(const RequestMark& request, const Result<v1::ActResponse>& answer)>;

  /// With no recorder, nothing is stored.
  JournalledWorld(Simulation simulation, std::optional<Recorder> recorder);
  /// A copy that is stored, if this one is, as the session `id` with that default role.
  Result<JournalledWorld> fork(const std::string& id, const Role* role);
  /// The stored session `id` as it was at a moment, run and stored anew. This world's record is then closed, under the
  /// id `branch`, so drop this world. If it fails, nothing has changed.
  Result<JournalledWorld> rewound(const Store& store, const std::string& id, const std::string& branch,
                                  const Moment& moment, const ShouldStop& should_stop);
  /// A stored session at its last commit, from its simulation at time 0. It goes on writing the same record.
  /// `on_answer` is given the answer that each request with an id had.
  static Result<JournalledWorld> recovered(const Store& store, Retrace& retrace, Simulation simulation,
                                           const ShouldStop& should_stop, const OnAnswer& on_answer);

  const Simulation& simulation() const { return simulation_; }
  /// One to look into the past with.
  Simulation bare_copy() const;
  double time() const { return simulation_.time(); }

  // If one of these fails, nothing has changed.
  Result<ActionId> start(const std::string& statements, const Sender& sender);
  Result<ActionId> start_demonstration(const Sender& sender);
  Result<void> cancel(ActionId id);
  /// Cancels all that runs under that name.
  Result<void> release(const std::string& runner);

  /// One that the role may not know of is not found.
  Result<v1::Action> action(ActionId id, const Role* role) const;
  bool running(ActionId id) const;
  /// The reply to the request that has just started it.
  Result<v1::ActResponse> answer(ActionId id, const Role* role) const;

  /// The time that the first advance with this request id was to reach. If this is the first, that is `until`.
  double first_target(Digest request, double until);
  double horizon() { return simulation_.horizon(); }
  /// How far the next `advance` can go towards `until`. That call must follow.
  double approach(double until);
  /// If the world stops on the way, `simulation().stopped()` says why.
  void advance(double until);

  FrameLog& log(const Role* role);
  /// Has every watcher sent a frame at once.
  void add_news();
  v1::Frame frame(const Role* role, const v1::Selection& selection, std::uint64_t after);

  bool stored() const { return recorder_.has_value(); }
  /// Of a stored one.
  std::int64_t journal_size() const { return recorder_->journal_size(); }
  /// Whether events or values wait to be stored, and whether so many do that it should be now.
  bool unsaved() const { return unsaved_; }
  bool must_save() const { return recorder_ && recorder_->full(); }
  /// Whether something has happened since the last commit, beyond what its journal entry does at once.
  bool eventful() const { return eventful_; }
  Result<void> save();
  Result<void> suspend() { return recorder_ ? recorder_->suspend(simulation_) : Result<void>{}; }
  Result<void> close();

 private:
  /// What the simulation does not keep of a client's script.
  struct Origin {
    const Role* role = nullptr;
    std::shared_ptr<const Type> result;
    std::string statements;  ///< Empty if they are very long.
  };

  JournalledWorld(Simulation simulation, std::optional<Recorder> recorder, Retrace* retrace);

  // In reruns.cpp.
  Result<void> follow(std::span<const JournalEntry> entries, double end, const ShouldStop& should_stop,
                      const OnAnswer& on_answer = nullptr);
  Result<void> repeat(const JournalEntry& entry, const OnAnswer& on_answer);
  Result<void> finish_instant(std::int64_t events, bool stopped);

  JournalledWorld copy(std::optional<Recorder> recorder) const;
  Result<void> journal(JournalEntry entry);
  /// `news` says that watchers who see everything should hear at once. `started` is the script that the change began,
  /// if any. It returns whether there was an event, or a script ended.
  bool observe(bool news, ActionId started = 0);
  Result<ActionId> start(JournalEntry entry, const Role* role);
  Result<ActionId> demonstrate(const JournalEntry& entry, const Role* role);
  Result<void> cancel(const JournalEntry& entry);
  void note_end(ActionId script);
  bool knows_of(const Role* role, const ActionInfo& action) const;
  bool may_read(const Role* role, const ActionInfo& order) const;
  const Type* result_type(const ActionInfo& action, const Role* role) const;

  Simulation simulation_;
  std::optional<Recorder> recorder_;
  Retrace* retrace_ = nullptr;  ///< While it is being recovered.
  std::vector<FrameLog> logs_;  ///< One for each role.
  bool unsaved_ = false;
  bool eventful_ = false;
  std::deque<AdvanceMark> advances_;
  /// Those that are running. They have no name, and so no events that would tell of their end.
  std::vector<ActionId> scripts_;
  std::deque<ActionId> ended_scripts_;  ///< The recent ones.
  /// Of both.
  std::map<ActionId, Origin> origins_;
  /// Whether a role could have given an order, as found since a new name could last have been added or taught.
  mutable std::map<std::pair<const Role*, std::string>, bool> readable_orders_;
};

}  // namespace isqs
