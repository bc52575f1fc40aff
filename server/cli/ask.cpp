#include "cli/ask.hpp"

#include <algorithm>

#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "session/all_cores.hpp"
#include "session/verify_messages.hpp"

namespace isqs {

int ask(const AskOptions& options) {
  auto playback = Playback::prepare(options.playback);
  if (!playback) return refuse(playback.error());
  const Simulation& simulation = playback->simulation();
  const Inquiry inquiry{.role = playback->role(), .for_each = on_all_cores};
  const Result<Question> question = admit_question(simulation, options.question, inquiry.role);
  if (!question) return refuse(question.error());

  // A run that ends early is still answered, for the time at which it ended.
  const int status = playback->play({});
  const Result<v1::Answer> answered = answer_to(simulation, *question, inquiry);
  if (!answered) return refuse(answered.error());
  return std::max(status, print(options.json ? json_line(*answered) : answered->text()));
}

}  // namespace isqs
