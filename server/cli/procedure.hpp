#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/playback.hpp"
#include "procedure/analysis.hpp"

namespace isqs {

/// What `verify --procedure` and `manual` share.
struct ProcedureOptions {
  std::string name;  ///< An action, a call, or `script`.
  std::vector<std::string> faults;
  std::optional<double> delay;
  std::optional<double> time_limit;  ///< In seconds of the clock on the wall.
};

struct AnalysedProcedure {
  Playback playback;  ///< Its world is where the procedure begins.
  procedure::Analysis analysis;
};

/// With progress on a terminal. Ctrl-C and the time limit leave it incomplete. A `--script` is the procedure if that
/// is `script`, and otherwise leads up to it.
Result<AnalysedProcedure> analyse_procedure(const PlaybackOptions& playback, const ProcedureOptions& options);
/// Writes why there is no analysis, and gives the exit status.
int report_unanalysed(const Error& error);

/// `isqs verify --procedure`: returns the exit status. The findings' scripts go into `folder`, unless that is empty.
int verify_procedure(const PlaybackOptions& playback, const ProcedureOptions& options, const std::string& folder,
                     bool json);

}  // namespace isqs
