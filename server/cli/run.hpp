#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/playback.hpp"

namespace isqs {

struct RunOptions {
  PlaybackOptions playback;
  std::optional<double> every;
  std::vector<std::string> vars;  ///< Lists, with commas between their items.
  bool fail_on_hazard = false;
  std::string events;
  std::string stats;
};

/// `isqs run`: simulates as fast as it can, writes a trace, and returns the exit status.
int run(const RunOptions& options);

}  // namespace isqs
