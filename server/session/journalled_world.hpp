#pragma once

#include <map>
#include <optional>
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
  /// A copy that is stored, if this one is, as the session `id`.
  Result<JournalledWorld> fork(const std::string& id);

  const Simulation& simulation() const { return simulation_; }
  double time() const { return simulation_.time(); }

  // If one of these fails, nothing has changed.
  Result<ActionId> start(const std::string& statements, const std::string& runner);
  Result<ActionId> start_demonstration(const std::string& runner);
  Result<void> cancel(ActionId id);
  /// Cancels all that runs under that name.
  Result<void> release(const std::string& runner);

  Result<v1::Action> action(ActionId id) const;
  bool running(ActionId id) const;

  double horizon() { return simulation_.horizon(); }
  /// How far the next `advance` can go towards `until`. That call must follow.
  double approach(double until);
  /// If the world stops on the way, `simulation().stopped()` says why.
  void advance(double until);

  FrameLog& log() { return log_; }
  v1::Frame frame(const v1::Selection& selection, std::uint64_t after);

  bool stored() const { return recorder_.has_value(); }
  /// Whether events or values wait to be stored, and whether so many do that it should be now.
  bool unsaved() const { return unsaved_; }
  bool must_save() const { return recorder_ && recorder_->full(); }
  Result<void> save();
  Result<void> close();

 private:
  Result<void> journal(JournalEntry entry);
  /// `news` says that watchers should hear at once. `started` is the script that the change began, if any.
  void observe(bool news, ActionId started = 0);
  const Type* result_type(const ActionInfo& action) const;

  Simulation simulation_;
  std::optional<Recorder> recorder_;
  FrameLog log_;
  bool unsaved_ = false;
  /// Those that are running. They have no name, and so no events that would tell of their end.
  std::vector<ActionId> scripts_;
  /// Of the recent scripts that return something.
  std::map<ActionId, Type> results_;
};

}  // namespace isqs
