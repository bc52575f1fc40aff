#pragma once

#include <string>

#include "cli/playback.hpp"

namespace isqs {

struct AskOptions {
  PlaybackOptions playback;
  std::string question;
  bool json = false;
};

/// `isqs ask`: runs to a time, answers a question about the world there, and returns the exit status.
int ask(const AskOptions& options);

}  // namespace isqs
