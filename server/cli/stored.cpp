#include "cli/stored.hpp"

#include <fmt/core.h>

namespace isqs {
namespace {

Result<StoredSession> find_session(const Store& store, const std::string& database, const std::string& name) {
  auto exact = store.session(name);
  if (exact || exact.error().reason != Reason::kSessionNotFound) return exact;

  auto sessions = store.sessions();
  if (!sessions) return sessions.error();
  if (name == "last" && !sessions->empty()) return sessions->back();
  std::erase_if(*sessions, [&](const StoredSession& session) { return name.empty() || !session.id.starts_with(name); });
  if (sessions->size() == 1) return sessions->front();
  const std::string problem = sessions->empty()
                                  ? fmt::format("no session {}", quote(name))
                                  : fmt::format("{} sessions that begin with {}", sessions->size(), quote(name));
  return Error{Reason::kSessionNotFound, fmt::format("{} has {}; `isqs sessions` lists them", database, problem)};
}

}  // namespace

Result<OpenSession> open_session(const std::string& database, const std::string& name) {
  const auto store = Store::open_for_reading(database);
  if (!store) return store.error();
  std::shared_ptr<void> snapshot = store->snapshot();
  auto session = find_session(*store, database, name);
  if (!session) return session.error();
  return OpenSession{*store, std::move(snapshot), std::move(*session)};
}

}  // namespace isqs
