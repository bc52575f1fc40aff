#include "cli/replay.hpp"

#include <fmt/core.h>

#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "cli/stored.hpp"
#include "store/replay.hpp"

namespace isqs {

int replay_session(const std::string& database, const std::string& name) {
  const auto stored = open_session(database, name);
  if (!stored) return refuse(stored.error());
  const StoredSession& session = stored->session;
  const auto outcome = replay(stored->store, session.id);
  if (!outcome) return refuse(outcome.error());

  if (outcome->difference.empty()) {
    return print(fmt::format("{} matches: {} journal entries, {} events and {} rows of values, up to {:.6g} s\n",
                             session.id, outcome->entries, outcome->events, outcome->rows, outcome->time));
  }
  print(fmt::format("{} differs: {}\nIt was recorded by isqs {}; results are the same only on one build and machine.\n",
                    session.id, outcome->difference, session.version));
  return kExitFailed;
}

}  // namespace isqs
