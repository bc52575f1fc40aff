#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/playback.hpp"

namespace isqs {

struct VerifyOptions {
  PlaybackOptions playback;
  std::optional<std::string> procedure;  ///< Analysed in place of the properties.
  std::optional<double> delay;
  std::vector<std::string> varied;
  std::string timing;               ///< A share, such as `20%`.
  std::vector<std::string> faults;  ///< Lists with commas.
  int most_faults = 1;
  int runs = 0;
  bool search_only = false;
  std::optional<double> time_limit;
  std::string counterexamples;  ///< A folder.
  bool json = false;
};

/// `isqs verify`. Gives the exit status.
int verify_model(const VerifyOptions& options);

}  // namespace isqs
