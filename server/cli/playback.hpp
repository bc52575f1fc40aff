#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/make_world.hpp"

namespace isqs {

struct PlaybackOptions {
  WorldOptions world;
  std::string script;  ///< A file to run in place of the scenario's script.
  std::optional<double> until;
  std::vector<std::string> properties;  ///< Names or formulas to monitor, in place of all the scenario's.
};

/// Whether two times differ by no more than rounding, as 3 * 0.1 and 0.3 do.
bool same_instant(double a, double b);

/// A world that runs a script as fast as it can, for `run` and `ask`.
class Playback {
 public:
  /// Whoever follows the run. Either function may be empty, and ends the run by returning false.
  struct Audience {
    std::function<bool(const Event&)> on_event;
    /// The world is about to move on to `time`, and can be read at any time before it.
    std::function<bool(double time)> on_stretch;
  };

  /// Loads the model and the script, and builds the world. The script has not started yet.
  static Result<Playback> prepare(PlaybackOptions options, std::function<void(bool)> on_edit = {});

  /// With those that the script gives.
  const PlaybackOptions& options() const { return options_; }
  /// Null for the scenario's own.
  const std::shared_ptr<const Script>& script() const { return script_; }
  const Model& model() const { return model_; }
  const Simulation& simulation() const { return simulation_; }
  const Role* role() const { return sight_.role(); }
  /// With those that the script will add.
  AddedParts added_parts() const;
  /// Whether there is a script or an end time, without which the run ends at once.
  bool has_length() const;

  /// Runs to the end or the finish, with the notices that the role sees on standard error. Gives the exit status.
  int play(const Audience& audience);

 private:
  Playback(PlaybackOptions options, Model model, Simulation simulation, std::shared_ptr<const Script> script);

  void start_scripts();
  bool announce_events(const Audience& audience);
  std::optional<int> verdict();
  bool is_running(ActionId action) const;
  int fail(std::string_view what, const Error& error, int status);

  PlaybackOptions options_;
  Model model_;
  Simulation simulation_;
  std::shared_ptr<const Script> script_;
  Sight sight_;

  std::vector<ActionId> setup_;    ///< While it runs.
  std::vector<ActionId> scripts_;  ///< Those that still run.
  std::string last_failure_;       ///< A failure ends each action around it, and is explained once.
};

}  // namespace isqs
