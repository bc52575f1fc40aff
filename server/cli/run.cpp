#include "cli/run.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <filesystem>

#include "cli/exit_status.hpp"
#include "cli/interruption.hpp"
#include "cli/notices.hpp"
#include "cli/progress.hpp"
#include "cli/trace.hpp"
#include "formats/json.hpp"
#include "monitor/status.hpp"

namespace isqs {
namespace {

class Stopwatch {
 public:
  /// Milliseconds since the last call.
  double lap() {
    const auto now = std::chrono::steady_clock::now();
    return std::chrono::duration<double, std::milli>(now - std::exchange(start_, now)).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

struct Timings {
  double build_ms = 0;
  double simulate_ms = 0;
  std::vector<double> edit_ms;
  Stopwatch edit;
  bool editing = false;

  void on_edit(bool starts) {
    const double elapsed = edit.lap();
    if (std::exchange(editing, starts)) edit_ms.push_back(elapsed);
  }
};

std::string statistics_line(const Statistics& counts, const Timings& timings) {
  return json_line({{"equations", counts.equations},
                    {"unknowns", counts.unknowns},
                    {"islands", counts.islands},
                    {"kernels", counts.kernels},
                    {"steps", counts.steps},
                    {"rejected_steps", counts.rejected_steps},
                    {"residuals", counts.residuals},
                    {"jacobians", counts.jacobians},
                    {"factorizations", counts.factorizations},
                    {"restarts", counts.restarts},
                    {"assemblies", counts.assemblies},
                    {"build_ms", timings.build_ms},
                    {"simulate_ms", timings.simulate_ms},
                    {"edit_ms", timings.edit_ms}});
}

/// The files that a run writes besides its trace.
struct Reports {
  std::optional<Output> events;
  std::optional<Output> stats;
};

Result<Reports> open_reports(const RunOptions& options, const Model& model) {
  std::vector<std::string> in_use = {options.playback.world.model, options.playback.script};
  for (const ImportedSource& source : model.sources.imports) in_use.push_back(source.file.name);

  Reports reports;
  for (const auto& [path, report] : {std::pair(options.events, &reports.events), {options.stats, &reports.stats}}) {
    if (path.empty()) continue;
    for (const std::string& other : in_use) {
      std::error_code missing;
      if (std::filesystem::is_regular_file(path, missing) && std::filesystem::equivalent(path, other, missing)) {
        return Error{Reason::kInvalidArgument, fmt::format("will not write over {}, which this run uses", path)};
      }
    }
    auto output = Output::open(path);
    if (!output) return output.error();
    *report = std::move(*output);
    in_use.push_back(path);
  }
  return reports;
}

int simulate(const RunOptions& options, Playback& playback, Trace& trace, std::optional<Output>& events) {
  Interruption interruption;
  ProgressLine progress(playback.options().until);
  const bool rows_show_progress = options.every && isatty(STDOUT_FILENO) != 0;
  bool hazard = false;
  bool interrupted = false;

  const auto on_event = [&](const Event& event) {
    hazard |= event.hazard;
    if (is_notice(event)) progress.clear();
    if (events) events->write(json_line(event));
    return !events || !events->failed();
  };
  const auto on_stretch = [&](double time) {
    do {
      interrupted = interruption.take();
      if (interrupted || trace.failed()) return false;
    } while (trace.write_row_before(time));
    if (!rows_show_progress) progress.show(time);
    return true;
  };
  const int status = playback.play({on_event, on_stretch});

  if (interrupted) return kExitInterrupted;
  return status == kExitDone && hazard && options.fail_on_hazard ? kExitFailed : status;
}

/// Tells how each property that the role sees has fared. True if any of those was violated.
bool report_properties(const Playback& playback) {
  bool violated = false;
  for (const PropertyStatus& status : playback.simulation().properties()) {
    // A formula that was typed has been held against the role.
    if (!status.property->source && !sees_property(playback.role(), status.property->name)) continue;
    violated = violated || status.state == PropertyStatus::State::kViolated;
    std::fputs(fmt::format("{}: {}\n", status.property->name, outcome_text(status)).c_str(), stderr);
  }
  return violated;
}

void give_hints(const Playback& playback, const Trace& trace) {
  if (!playback.has_length() && !playback.simulation().verdict()) {
    std::fputs("The scenario has no script, so the run ended at 0 s. Give it an end, such as --until 60.\n", stderr);
  }
  for (const std::string& name : trace.always_empty()) {
    std::fputs(fmt::format("--vars: {} had no value in any row\n", name).c_str(), stderr);
  }
}

}  // namespace

int run(const RunOptions& options) {
  if (options.every && !(*options.every > 0 && std::isfinite(*options.every))) {
    return refuse({.message = fmt::format("--every must be more than 0, not {}", *options.every)});
  }

  Stopwatch stopwatch;
  Timings timings;
  auto playback = Playback::prepare(options.playback, [&](bool starts) { timings.on_edit(starts); });
  if (!playback) return refuse(playback.error());
  timings.build_ms = stopwatch.lap();
  auto trace = Trace::create(playback->simulation(), playback->added_parts(), playback->role(),
                             split_lists(options.vars), options.every);
  if (!trace) return refuse(trace.error());
  if (!options.stats.empty() && !sees_everything(playback->role()))
    return refuse(not_allowed(playback->role(), "see the solver's counts, which --stats writes"));
  auto reports = open_reports(options, playback->model());
  if (!reports) return refuse(reports.error());

  int status = simulate(options, *playback, *trace, reports->events);
  timings.on_edit(false);
  timings.simulate_ms = stopwatch.lap();

  const auto check_written = [&](const Result<void>& written) {
    if (!written) status = report(written.error(), status == kExitDone ? kExitFailed : status);
  };
  check_written(trace->finish(playback->options().until));
  if (reports->events) check_written(reports->events->flush());
  if (reports->stats) {
    reports->stats->write(statistics_line(playback->simulation().statistics(), timings));
    check_written(reports->stats->flush());
  }
  if (status == kExitDone) give_hints(*playback, *trace);
  if (report_properties(*playback) && status == kExitDone) status = kExitFailed;
  // The process is about to end, which frees a large world far sooner than its destructors would.
  [[maybe_unused]] static const Playback* volatile left_standing = new Playback(std::move(*playback));
  return status;
}

}  // namespace isqs
