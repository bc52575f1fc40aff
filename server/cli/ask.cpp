#include "cli/ask.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "formats/json.hpp"

namespace isqs {

int ask(const AskOptions& options) {
  const auto subject = state_subject(options.question);
  if (!subject) {
    return refuse({.message = fmt::format("cannot answer {}; the question is `state`, or `state PART`",
                                          quote(options.question))});
  }
  auto playback = Playback::prepare(options.playback);
  if (!playback) return refuse(playback.error());

  // A run that ends early is still answered, for the time at which it ended.
  const int status = playback->play({});
  const auto answer = state_of(playback->simulation(), *subject);
  if (!answer) return refuse(answer.error());
  return std::max(status, print(options.json ? json_line(*answer) : in_english(*answer)));
}

}  // namespace isqs
