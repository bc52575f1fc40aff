#include "cli/sessions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "formats/json.hpp"
#include "store/store.hpp"

namespace isqs {
namespace {

/// A client chooses a scenario's name, and must not be able to break a line or steer a terminal with it.
std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, '?');
  return text;
}

std::string descent_of(const StoredSession& session) {
  if (!session.branch_of.empty()) return "  branch of " + printable(session.branch_of);
  return session.parent.empty() ? "" : "  fork of " + printable(session.parent);
}

std::string state_of(const StoredSession& session) {
  if (!session.set_aside.empty()) return "set aside: " + printable(session.set_aside);
  return session.closed.empty() ? "open" : "closed";
}

std::string as_table(const std::vector<StoredSession>& sessions) {
  std::size_t width = 0;
  for (const StoredSession& session : sessions) width = std::max(width, session.scenario.size());
  std::string text;
  for (const StoredSession& session : sessions) {
    text += fmt::format("{}  {:{}}  {}  {:>9.6g} s  {}{}\n", printable(session.id), printable(session.scenario), width,
                        session.created, session.time, state_of(session), descent_of(session));
  }
  return text;
}

std::string as_json(const std::vector<StoredSession>& sessions) {
  std::string text;
  for (const StoredSession& session : sessions) {
    std::vector<JsonField> fields = {{"id", session.id},
                                     {"scenario", session.scenario},
                                     {"created", session.created},
                                     {"time", session.time},
                                     {"sample_interval", session.setup.sampling.interval},
                                     {"version", session.version}};
    if (!session.closed.empty()) fields.push_back({"closed", session.closed});
    if (!session.set_aside.empty()) fields.push_back({"set_aside", session.set_aside});
    if (!session.parent.empty()) {
      fields.insert(fields.end(), {{"parent", session.parent}, {"forked_at", session.forked_at}});
    }
    if (!session.branch_of.empty()) {
      fields.insert(fields.end(), {{"branch_of", session.branch_of}, {"rewound_to", session.rewound_to}});
    }
    text += json_line(fields);
  }
  return text;
}

}  // namespace

int list_sessions(const std::string& database, bool json) {
  const auto store = Store::open_for_reading(database);
  if (!store) return refuse(store.error());
  const auto sessions = store->sessions();
  if (!sessions) return refuse(sessions.error());
  return print(json ? as_json(*sessions) : as_table(*sessions));
}

}  // namespace isqs
