#include "cli/procedure.hpp"

#include <fmt/format.h>

#include <atomic>
#include <chrono>
#include <filesystem>

#include "cli/exit_status.hpp"
#include "cli/interruption.hpp"
#include "cli/output.hpp"
#include "cli/status_line.hpp"
#include "procedure/report.hpp"
#include "session/all_cores.hpp"
#include "session/answer_messages.hpp"
#include "session/procedure_messages.hpp"

namespace isqs {
namespace {

/// What a replay has to be given besides its script.
std::string options_comment(const WorldOptions& world) {
  std::string options;
  for (const auto& [name, value] : world.settings) options += " --set " + quote(fmt::format("{}={}", name, value));
  if (world.seed != 0) options += fmt::format(" --seed {}", world.seed);
  if (world.tolerance != WorldOptions().tolerance) options += fmt::format(" --tolerance {}", world.tolerance);
  return options.empty() ? "" : fmt::format("// Run this with{}\n", options);
}

Result<void> write_scripts(const procedure::Analysis& analysis, const std::string& folder) {
  for (const std::vector<procedure::Finding>* findings : {&analysis.findings, &analysis.weaknesses}) {
    for (const procedure::Finding& finding : *findings) {
      const Result<void> written =
          write_file(std::filesystem::path(folder) / file_name_of(analysis, finding), finding.script);
      if (!written) return written;
    }
  }
  return {};
}

}  // namespace

Result<AnalysedProcedure> analyse_procedure(const PlaybackOptions& playback, const ProcedureOptions& options) {
  Result<Playback> world = Playback::prepare({.world = playback.world, .script = playback.script});
  if (!world) return world.error();
  const Simulation& start = world->simulation();
  procedure::Request request{.procedure = options.name,
                             .lead_in = options_comment(playback.world),
                             .faults = options.faults,
                             .delay = options.delay,
                             .until = playback.until};
  if (options.name == procedure::kScriptName) {
    request.script = world->script();
  } else if (world->script()) {
    if (world->play({}) != kExitDone)
      return Error{Reason::kActionFailed, "the script that leads up to the procedure did not get there"};
    request.lead_in += for_replay(*world->script()).text + "\n";
  }

  Interruption interruption;
  std::atomic<bool> stopped = false;
  const auto began = std::chrono::steady_clock::now();
  const auto should_stop = [&] {
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began;
    if (interruption.take() || (options.time_limit && spent.count() > *options.time_limit)) stopped = true;
    return stopped.load();
  };
  StatusLine line;
  request.on_progress = [&](int done, int total) { line.show(fmt::format("{} of {} runs", done, total)); };
  Result<procedure::Analysis> analysis =
      procedure::analyse(start, request, {.role = world->role(), .should_stop = should_stop, .for_each = on_all_cores});
  if (!analysis) return analysis.error();
  return AnalysedProcedure{std::move(*world), std::move(*analysis)};
}

int report_unanalysed(const Error& error) {
  switch (error.reason) {
    case Reason::kWorldStopped:
      return report(error, kExitStopped);
    case Reason::kActionFailed:
      return report(error, kExitFailed);
    case Reason::kCancelled:
      return report(error, kExitInterrupted);
    default:
      return refuse(error);
  }
}

int verify_procedure(const PlaybackOptions& playback, const ProcedureOptions& options, const std::string& folder,
                     bool json) {
  if (std::error_code problem; !folder.empty() && !std::filesystem::create_directories(folder, problem) && problem)
    return refuse({Reason::kStorage, fmt::format("cannot make the folder {}: {}", folder, problem.message())});
  const Result<AnalysedProcedure> done = analyse_procedure(playback, options);
  if (!done) return report_unanalysed(done.error());
  const procedure::Analysis& analysis = done->analysis;
  const int printed = print(json ? json_line(to_message(analysis)) : in_english(analysis, folder));
  if (const Result<void> written = folder.empty() ? Result<void>() : write_scripts(analysis, folder); !written)
    return report(written.error(), kExitFailed);
  if (printed != kExitDone || !analysis.is_sound()) return kExitFailed;
  return analysis.complete || options.time_limit ? kExitDone : kExitInterrupted;
}

}  // namespace isqs
