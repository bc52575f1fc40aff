#include "cli/playback.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <limits>
#include <tuple>

#include "cli/exit_status.hpp"
#include "cli/lookout.hpp"
#include "cli/notices.hpp"
#include "cli/script_options.hpp"
#include "formats/text_file.hpp"
#include "verify/verify.hpp"

namespace isqs {

bool same_instant(double a, double b) {
  // Wide enough for what a long row of short waits gathers.
  constexpr double kRounding = 1e-12;
  return std::abs(a - b) <= kRounding * std::min(std::abs(a), std::abs(b));
}

Playback::Playback(PlaybackOptions options, Model model, Simulation simulation, std::shared_ptr<const Script> script)
    : options_(std::move(options)),
      model_(std::move(model)),
      simulation_(std::move(simulation)),
      script_(std::move(script)),
      sight_(role_of(simulation_, options_.world), model_.program) {}

Result<Playback> Playback::prepare(PlaybackOptions options, std::function<void(bool)> on_edit) {
  auto file = options.script.empty() ? SourceFile() : read_text_file(options.script);
  if (!file) return file.error();
  if (auto taken = take_script_options(*file, options); !taken) return taken.error();
  if (options.until && !(*options.until >= 0 && std::isfinite(*options.until))) {
    return Error{Reason::kInvalidArgument, fmt::format("the end time must be 0 or more, not {}", *options.until)};
  }
  auto model = load_model(options.world.model);
  if (!model) return model.error();
  auto simulation = make_world(*model, options.world, std::move(on_edit));
  if (!simulation) return simulation.error();

  const Role* role = role_of(*simulation, options.world);
  if (!options.properties.empty()) {
    const auto properties = find_properties(*simulation, options.properties, role);
    if (!properties) return properties.error();
    if (auto begun = simulation->monitor(*properties); !begun) return begun.error();
  }

  std::shared_ptr<const Script> script;
  if (!options.script.empty()) {
    auto loaded = check_statements(model->program, std::move(*file), simulation->added_parts(), role);
    if (!loaded) return loaded.error();
    script = *loaded;
  }
  return Playback(std::move(options), std::move(*model), std::move(*simulation), std::move(script));
}

AddedParts Playback::added_parts() const {
  AddedParts added = script_ ? script_->added : AddedParts();
  added.insert(simulation_.added_parts().begin(), simulation_.added_parts().end());
  return added;
}

bool Playback::has_length() const { return options_.until || script_ || !model_.program->scenario->script.empty(); }

int Playback::play(const Audience& audience) {
  const double until = options_.until.value_or(std::numeric_limits<double>::infinity());
  // Most runs are over before the first look ahead.
  Lookout lookout(1e4);
  start_scripts();
  while (announce_events(audience)) {
    if (const auto status = verdict()) return *status;

    const double horizon = simulation_.horizon();
    if (!options_.until && !scripts_.empty() && lookout.never_ends(simulation_, scripts_.back(), horizon)) {
      return fail("the script cannot go on", endless_wait(), kExitFailed);
    }
    const double next = same_instant(horizon, until) ? horizon : std::min(horizon, until);
    if (audience.on_stretch && !audience.on_stretch(next)) break;
    // A failure shows as a stopped world, once its events have been announced.
    std::ignore = simulation_.advance(next);
  }
  return kExitFailed;
}

void Playback::start_scripts() {
  const std::string& runner = options_.world.role;
  // An EPANET file's own script is what knows its duration.
  if (!script_ || (model_.epanet && !options_.until)) scripts_.push_back(simulation_.start_demonstration(runner));
  if (script_) scripts_.push_back(simulation_.start(script_, runner_of(role())));

  // Of all that began earlier, only the setup is not a named action.
  for (ActionId id = 1; id < scripts_.front(); ++id) {
    if (const auto info = simulation_.action(id); info && info->name.empty()) setup_.push_back(id);
  }
}

bool Playback::announce_events(const Audience& audience) {
  HazardCrowd crowd;
  for (Event& whole : simulation_.take_events()) {
    const std::optional<Event> seen = sight_.filter(std::move(whole), simulation_.added_parts());
    if (!seen) continue;
    const Event& event = *seen;
    if (audience.on_event && !audience.on_event(event)) return false;
    if (!is_notice(event) || !crowd.admits(event)) continue;
    std::fputs(event_line(event).c_str(), stderr);
    if (event.kind == EventKind::kFailed && !event.detail.empty() && event.detail != last_failure_) {
      last_failure_ = event.detail;
      report({.message = event.detail}, kExitFailed);
    }
  }
  std::fputs(crowd.summary().c_str(), stderr);
  return true;
}

std::optional<int> Playback::verdict() {
  if (const auto& stop = simulation_.stopped()) return fail("the world stopped", *stop, kExitStopped);

  for (std::vector<ActionId>* actions : {&setup_, &scripts_}) {
    for (const ActionId id : *actions) {
      const auto info = simulation_.action(id);
      if (!info || info->state != ActionState::kFailed) continue;
      return fail(actions == &setup_ ? "the setup failed" : "the script failed", info->error,
                  info->error.reason == Reason::kNeverSettles ? kExitStopped : kExitFailed);
    }
    std::erase_if(*actions, [&](ActionId id) { return !is_running(id); });
  }

  const double now = simulation_.time();
  const std::optional<Verdict>& finish = simulation_.verdict();
  const bool ended = finish || (options_.until ? now >= *options_.until : scripts_.empty());
  // With the horizon at the present time, something is still due in the last instant.
  if (!ended || simulation_.horizon() <= now) return std::nullopt;
  return finish && !finish->passed ? kExitFailed : kExitDone;
}

bool Playback::is_running(ActionId action) const {
  const auto info = simulation_.action(action);
  return info && info->state == ActionState::kRunning;
}

int Playback::fail(std::string_view what, const Error& error, int status) {
  std::fputs(fmt::format("[{:.6g} s] {}\n", simulation_.time(), what).c_str(), stderr);
  const Error told = as_seen_by(role(), error);
  return told.message == last_failure_ ? status : report(told, status);
}

}  // namespace isqs
