// How sessions leave the store: at once for all who ask, and then a few rows at a time, so that no writer waits long.

#include <fmt/core.h>

#include <thread>

#include "store/database.hpp"
#include "store/store.hpp"

namespace isqs {
namespace {

constexpr auto kRead = Database::Access::kRead;
constexpr auto kWrite = Database::Access::kWrite;
/// A mutex is not fair, and would be taken again before a writer that waits had woken.
constexpr std::chrono::microseconds kBreather{500};

Result<std::optional<std::int64_t>> first_erased(Database& database) {
  SqlTransaction transaction(database, kRead);
  return transaction.commit(transaction.execute("SELECT number FROM sessions WHERE erased LIMIT 1"));
}

Result<void> clear_some(Database& database, std::int64_t session) {
  SqlTransaction transaction(database, kWrite);
  std::int64_t cleared = 0;
  for (const char* some : {
           "DELETE FROM jumps WHERE session = ?1 AND event < (SELECT min(event) FROM jumps WHERE session = ?1) + 200",
           "DELETE FROM events WHERE session = ?1 AND number < (SELECT min(number) FROM events WHERE session = ?1) + "
           "2000",
           "DELETE FROM journal WHERE session = ?1 AND number < (SELECT min(number) FROM journal WHERE session = ?1) + "
           "2000",
           "DELETE FROM chunks WHERE session = ?1 AND number < (SELECT min(number) FROM chunks WHERE session = ?1) + "
           "20",
       }) {
    transaction.execute(some, session);
    cleared += transaction.changes();
  }
  if (cleared > 0) return transaction.commit();
  transaction.execute("DELETE FROM sessions WHERE number = ?", session);
  transaction.execute(
      "DELETE FROM sources WHERE NOT EXISTS (SELECT 1 FROM sessions WHERE source = sources.number) "
      "AND NOT EXISTS (SELECT 1 FROM imports WHERE source = sources.number)");
  return transaction.commit();
}

}  // namespace

Result<void> Store::erase(std::string_view id) const {
  SqlTransaction transaction(*database_, kWrite);
  transaction.execute("DELETE FROM join_tokens WHERE session = ?", id);
  transaction.execute("DELETE FROM participants WHERE owner = ?", id);
  transaction.execute(
      "DELETE FROM snapshots WHERE session IN (SELECT number FROM sessions WHERE id = ?1 OR branch_of = ?1)", id);
  transaction.execute(
      "UPDATE sessions SET erased = 1, resumable = 0, branch_of = NULL, id = 'erased ' || number "
      "WHERE (id = ?1 OR branch_of = ?1) AND NOT erased",
      id);
  const bool found = transaction.changes() > 0;
  if (auto committed = transaction.commit(); !committed || found) return committed;
  return Error{Reason::kSessionNotFound, fmt::format("there is no stored session {}", quote(id))};
}

Result<void> Store::clear_erased(const std::stop_token& stop) const {
  while (!stop.stop_requested()) {
    const auto next = first_erased(*database_);
    if (!next) return next.error();
    if (!*next) break;
    if (auto cleared = clear_some(*database_, **next); !cleared) return cleared;
    std::this_thread::sleep_for(kBreather);
  }
  return {};
}

Result<void> Store::remove(std::string_view id) const {
  if (auto erased = erase(id); !erased) return erased;
  return clear_erased();
}

Result<std::vector<std::string>> Store::expired(double seconds) const {
  SqlTransaction transaction(*database_, kRead);
  std::vector<std::string> ids;
  // Times are kept to the second, so only `<` is sure. What a dead server left open, and no other takes up, counts from
  // when it was made.
  Rows row = transaction.query(
      "SELECT id FROM sessions WHERE NOT erased AND branch_of IS NULL "
      "AND coalesce(closed, iif(NOT resumable AND number <= ?, created, NULL)) < "
      "strftime('%Y-%m-%dT%H:%M:%SZ', max(0, strftime('%s') - ?), 'unixepoch') ORDER BY number",
      newest_when_claimed_, seconds);
  while (row.next()) ids.push_back(row.bytes(0));
  return transaction.commit(std::move(ids));
}

}  // namespace isqs
