#include "cli/tune.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "cli/patience.hpp"
#include "cli/shell_word.hpp"
#include "cli/status_line.hpp"
#include "session/all_cores.hpp"
#include "tune/report.hpp"

namespace isqs {
namespace {

Result<void> check_usage(const TuneOptions& options) {
  if (options.maximised.empty() && options.minimised.empty())
    return Error{.message = "tune needs an objective: --maximise EXPRESSION, or --minimise EXPRESSION"};
  if (options.time_limit && !(*options.time_limit > 0))
    return Error{.message = fmt::format("--time-limit must be more than 0, not {}", *options.time_limit)};
  // The file is written only once there is a result, which may be hours from now.
  const std::filesystem::path folder = std::filesystem::path(options.output).parent_path();
  if (std::error_code ignored; !folder.empty() && !std::filesystem::is_directory(folder, ignored))
    return Error{.message = fmt::format("cannot write {}: there is no folder {}", options.output, folder.string())};
  return {};
}

Tuning tuning_of(const TuneOptions& options, const Playback& playback) {
  const PlaybackOptions& given = playback.options();
  const bool maximise = !options.maximised.empty();
  return {.program = playback.model().program,
          .options = {.tolerance = given.world.tolerance, .seed = given.world.seed, .settings = given.world.settings},
          .script = playback.script(),
          .until = given.until,
          .properties = given.properties,
          .aim = {maximise ? options.maximised : options.minimised, maximise, options.averaged},
          .varied = options.varied,
          .refine = options.refine,
          .runs = options.runs,
          .population = options.population};
}

std::string command_for_best(const TuneOptions& options, const Tuning& task, const TuneAnswer& answer) {
  std::string command = "isqs run " + shell_word(options.playback.world.model);
  if (!answer.best) return command;
  if (!options.output.empty()) return command + " --script " + shell_word(options.output);
  for (const auto& [name, value] : tuning::replay_settings(task, answer))
    command += " --set " + shell_word(fmt::format("{}={}", name, value));
  for (const std::string& property : task.properties) command += " --property " + shell_word(property);
  if (task.options.seed != 0) command += fmt::format(" --seed {}", task.options.seed);
  if (task.options.tolerance != WorldOptions().tolerance)
    command += fmt::format(" --tolerance {}", task.options.tolerance);
  if (task.until) command += fmt::format(" --until {}", *task.until);
  return options.playback.script.empty() ? command : command + " --script " + shell_word(options.playback.script);
}

}  // namespace

int tune_model(const TuneOptions& options) {
  if (const Result<void> sound = check_usage(options); !sound) return refuse(sound.error());
  const Result<Playback> playback = Playback::prepare(options.playback);
  if (!playback) return refuse(playback.error());

  Tuning task = tuning_of(options, *playback);
  Patience patience(options.time_limit);
  StatusLine line;
  task.on_progress = [&](const TuneAnswer& so_far) { line.show(tuning::progress_text(task, so_far)); };
  const Result<TuneAnswer> answer = tune(
      task, {.role = playback->role(), .should_stop = [&] { return patience.is_over(); }, .for_each = on_all_cores});
  line.clear();
  if (!answer) return refuse(answer.error());

  const auto write_report = options.json ? tuning::json_report : tuning::english_report;
  int status = print(write_report(task, *answer, command_for_best(options, task, *answer)));
  if (!answer->best) {
    status = kExitFailed;
  } else if (!options.output.empty()) {
    const Result<void> written = write_file(options.output, tuning::replay_script(task, *answer));
    if (!written) status = report(written.error(), kExitFailed);
  }
  return patience.was_interrupted() ? kExitInterrupted : status;
}

}  // namespace isqs
