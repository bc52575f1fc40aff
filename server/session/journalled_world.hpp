#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "actions/simulation.hpp"
#include "session/frame_log.hpp"
#include "store/recorder.hpp"

namespace isqs {

/// A simulation whose every change is journalled first, and then told to its trace and its frames.
class JournalledWorld {
 public:
  /// With no recorder, nothing is stored.
  JournalledWorld(Simulation simulation, std::optional<Recorder> recorder);
  /// A copy that is stored, if this one is, as the session `id` with that default role.
  Result<JournalledWorld> fork(const std::string& id, const Role* role);
  /// The stored session `id` as it was at a moment, run and stored anew. This world's record is then closed, under the
  /// id `branch`, so drop this world. If it fails, nothing has changed.
  Result<JournalledWorld> rewound(const Store& store, const std::string& id, const std::string& branch,
                                  const Moment& moment);

  const Simulation& simulation() const { return simulation_; }
  double time() const { return simulation_.time(); }

  // If one of these fails, nothing has changed.
  Result<ActionId> start(const std::string& statements, const std::string& runner, const Role* role);
  Result<ActionId> start_demonstration(const std::string& runner, const Role* role);
  Result<void> cancel(ActionId id);
  /// Cancels all that runs under that name.
  Result<void> release(const std::string& runner);

  /// One that the role may not know of is not found.
  Result<v1::Action> action(ActionId id, const Role* role) const;
  bool running(ActionId id) const;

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
  Result<void> save();
  Result<void> close();

 private:
  /// What the simulation does not keep of a client's script.
  struct Origin {
    const Role* role = nullptr;
    std::optional<Type> result;
    std::string statements;  ///< Empty if they are very long.
  };

  Result<void> journal(JournalEntry entry);
  /// `news` says that watchers who see everything should hear at once. `started` is the script that the change began,
  /// if any.
  void observe(bool news, ActionId started = 0);
  Result<void> follow(std::span<const JournalEntry> entries, double end);
  Result<ActionId> start(const JournalEntry& entry, const Role* role);
  Result<ActionId> demonstrate(const JournalEntry& entry, const Role* role);
  Result<void> cancel(const JournalEntry& entry);
  void note_script(ActionId id, Origin origin);
  bool knows_of(const Role* role, const ActionInfo& action) const;
  const Type* result_type(const ActionInfo& action, const Role* role) const;

  Simulation simulation_;
  std::optional<Recorder> recorder_;
  std::vector<FrameLog> logs_;  ///< One for each role.
  bool unsaved_ = false;
  /// Those that are running. They have no name, and so no events that would tell of their end.
  std::vector<ActionId> scripts_;
  /// Of those, and of the recent ones that have ended.
  std::map<ActionId, Origin> origins_;
};

}  // namespace isqs
