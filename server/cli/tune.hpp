#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/playback.hpp"

namespace isqs {

struct TuneOptions {
  PlaybackOptions playback;
  std::string maximised;  ///< An expression. Either this or the next is empty.
  std::string minimised;
  bool averaged = false;
  std::vector<std::string> varied;
  bool refine = false;
  int runs = 500;
  int population = 0;
  std::optional<double> time_limit;
  std::string output;  ///< A file for the best run's script.
  bool json = false;
};

/// `isqs tune`. Gives the exit status.
int tune_model(const TuneOptions& options);

}  // namespace isqs
