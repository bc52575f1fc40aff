#include "cli/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "cli/patience.hpp"
#include "cli/procedure.hpp"
#include "cli/shell_word.hpp"
#include "cli/status_line.hpp"
#include "cli/trace.hpp"
#include "cognition/trimmed.hpp"
#include "session/all_cores.hpp"
#include "session/verify_messages.hpp"
#include "verify/report.hpp"

namespace isqs {
namespace {

Result<double> read_share(std::string_view text) {
  const std::string number(trimmed(text.substr(0, text.find('%'))));
  char* end = nullptr;
  const double share = std::strtod(number.c_str(), &end);
  const bool in_per_cent = text.ends_with('%');
  if (!number.empty() && *end == '\0' && share > 0 && (in_per_cent || share <= 1))
    return in_per_cent ? share / 100 : share;
  return Error{.message = fmt::format("--timing {}: write a share above 0, such as 20%", text)};
}

Result<Verification> verification_of(const VerifyOptions& options, const Playback& playback) {
  const PlaybackOptions& given = playback.options();
  Verification task{
      .program = playback.model().program,
      .options = {.tolerance = given.world.tolerance, .seed = given.world.seed, .settings = given.world.settings},
      .script = playback.script(),
      .until = given.until,
      .properties = given.properties,
      .varied = options.varied,
      .faults = split_lists(options.faults),
      .most_faults = options.most_faults,
      .runs = options.runs};
  if (options.time_limit) task.proof_seconds = *options.time_limit * kShareOfProver;
  if (options.search_only) task.proof_seconds = 0;
  if (options.timing.empty()) return task;
  const Result<double> share = read_share(options.timing);
  if (!share) return share.error();
  task.timing = *share;
  return task;
}

/// A formula is no name for a file, so it goes by its place in the answer.
std::filesystem::path file_of(const std::string& folder, const VerifyAnswer& answer, const PropertyReport& report) {
  const Property& property = *report.status.property;
  const std::string name =
      property.source ? fmt::format("formula-{}", &report - answer.reports.data() + 1) : property.name;
  return std::filesystem::path(folder) / (name + ".counterexample.isq");
}

std::string replay_command(const VerifyOptions& options, const VerifyAnswer& answer, const PropertyReport& report) {
  std::string command = "isqs run " + shell_word(options.playback.world.model);
  if (!report.counterexample) return command;
  if (!options.counterexamples.empty())
    return command + " --script " + shell_word(file_of(options.counterexamples, answer, report).string());
  const Counterexample& example = *report.counterexample;
  for (const Settings* settings : {&example.given, &example.found}) {
    for (const auto& [name, value] : *settings) command += " --set " + shell_word(fmt::format("{}={}", name, value));
  }
  if (report.status.property->source) command += " --property " + shell_word(report.status.property->name);
  if (example.seed != 0) command += fmt::format(" --seed {}", example.seed);
  if (example.tolerance != WorldOptions().tolerance) command += fmt::format(" --tolerance {}", example.tolerance);
  command += fmt::format(" --until {}", example.until);
  const bool is_for_role = options.playback.world.role != kInstructor && !options.playback.script.empty();
  if (example.own_script || is_for_role)
    return fmt::format("echo {} | {} --script /dev/stdin", shell_word(on_one_line(example.script)), command);
  return options.playback.script.empty() ? command : command + " --script " + shell_word(options.playback.script);
}

Result<void> write_counterexamples(const std::string& folder, const VerifyAnswer& answer) {
  for (const PropertyReport& report : answer.reports) {
    if (!report.counterexample) continue;
    Result<Output> file = Output::open(file_of(folder, answer, report).string());
    if (!file) return file.error();
    file->write(script_file(report));
    if (Result<void> written = file->flush(); !written) return written;
  }
  return {};
}

int status_of(const VerifyAnswer& answer) {
  if (std::ranges::count(answer.reports, PropertyReport::Result::kViolated, &PropertyReport::result) > 0)
    return kExitFailed;
  if (answer.needs_end) return refuse({.message = "Give the search an end, such as --until 60."});
  int status = kExitDone;
  for (const Mishap& mishap : answer.mishaps) {
    // A fault may well spoil a script or a world, and a script may well give up at the far end of a range.
    if (mishap.kind == Mishap::Kind::kWorldStopped && mishap.sound_runs > 0) return kExitStopped;
    if (mishap.kind == Mishap::Kind::kScriptFailed && mishap.runs >= answer.runs) status = kExitFailed;
  }
  return status;
}

}  // namespace

int verify_model(const VerifyOptions& options) {
  if (options.time_limit && !(*options.time_limit > 0))
    return refuse({.message = fmt::format("--time-limit must be more than 0, not {}", *options.time_limit)});
  if (options.procedure) {
    const ProcedureOptions procedure{*options.procedure, split_lists(options.faults), options.delay,
                                     options.time_limit};
    return verify_procedure(options.playback, procedure, options.counterexamples, options.json);
  }
  const Result<Playback> playback = Playback::prepare(options.playback);
  if (!playback) return refuse(playback.error());
  Result<Verification> task = verification_of(options, *playback);
  if (!task) return refuse(task.error());
  std::error_code problem;
  if (!options.counterexamples.empty()) std::filesystem::create_directories(options.counterexamples, problem);
  if (problem)
    return refuse({.message = fmt::format("cannot make {}: {}", options.counterexamples, problem.message())});

  Patience patience(options.time_limit);
  const auto should_stop = [&] { return patience.is_over(); };
  StatusLine line;
  task->on_progress = [&](const std::string& text) { line.show(text); };
  const Result<VerifyAnswer> answer = verify(*task, {.should_stop = should_stop, .for_each = on_all_cores});
  line.clear();
  if (!answer) return refuse(answer.error());

  const auto command = [&](const PropertyReport& report) { return replay_command(options, *answer, report); };
  const int printed =
      print(options.json ? json_line(to_message(*answer, playback->simulation())) : in_english(*answer, command));
  if (!options.counterexamples.empty()) {
    if (const Result<void> written = write_counterexamples(options.counterexamples, *answer); !written)
      return report(written.error(), kExitFailed);
  }
  return patience.was_interrupted() ? kExitInterrupted : std::max(printed, status_of(*answer));
}

}  // namespace isqs
