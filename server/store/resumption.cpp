// The part of the store that lets a session outlast its server.

#include "store/database.hpp"
#include "store/store.hpp"

namespace isqs {
namespace {

constexpr auto kRead = Database::Access::kRead;
constexpr auto kWrite = Database::Access::kWrite;

}  // namespace

Result<Store> Store::claim(const std::string& path) {
  auto database = Database::claim(path);
  if (!database) return database.error();
  Store store(std::move(*database));
  SqlTransaction transaction(*store.database_, kWrite);
  // These are the work of rewinds that were cut short.
  transaction.execute(
      "UPDATE sessions SET erased = 1, resumable = 0, branch_of = NULL, id = 'erased ' || number "
      "WHERE branch_of IS NOT NULL AND closed IS NULL");
  store.newest_when_claimed_ = transaction.execute("SELECT max(number) FROM sessions").value_or(0);
  return transaction.commit(store);
}

Result<void> Store::add_participant(std::string_view id, const StoredParticipant& participant) const {
  SqlTransaction transaction(*database_, kWrite);
  const Attendee& attendee = participant.attendee;
  transaction.execute("INSERT OR IGNORE INTO attendees SELECT number, ?, ?, ? FROM sessions WHERE id = ?",
                      attendee.name, attendee.role, attendee.body, id);
  transaction.execute("INSERT OR REPLACE INTO participants SELECT id, ?, ?, ?, ?, ?, ? FROM sessions WHERE id = ?",
                      participant.id, attendee.name, attendee.role, attendee.body, participant.stepper,
                      participant.idle_timeout.count(), id);
  return transaction.commit();
}

Result<void> Store::remove_participant(std::string_view id, std::string_view participant) const {
  SqlTransaction transaction(*database_, kWrite);
  transaction.execute("DELETE FROM participants WHERE owner = ? AND id = ?", id, participant);
  return transaction.commit();
}

Result<std::vector<StoredParticipant>> Store::participants(std::string_view id) const {
  SqlTransaction transaction(*database_, kRead);
  std::vector<StoredParticipant> participants;
  Rows row = transaction.query(
      "SELECT id, name, role, body, stepper, idle_timeout FROM participants WHERE owner = ? ORDER BY name", id);
  while (row.next()) {
    participants.push_back({row.bytes(0),
                            {row.bytes(1), row.bytes(2), row.bytes(3)},
                            row.integer(4) != 0,
                            std::chrono::nanoseconds(row.integer(5))});
  }
  return transaction.commit(std::move(participants));
}

Result<void> Store::note_recovering(std::string_view id, bool recovering) const {
  SqlTransaction transaction(*database_, kWrite);
  transaction.execute("UPDATE sessions SET recovering = ? WHERE id = ?", recovering, id);
  return transaction.commit();
}

Result<void> Store::set_aside(std::string_view id, std::string_view reason) const {
  SqlTransaction transaction(*database_, kWrite);
  transaction.execute("UPDATE sessions SET set_aside = ? WHERE id = ?", reason, id);
  return transaction.commit();
}

Result<void> Store::take_back_set_aside() const {
  SqlTransaction transaction(*database_, kWrite);
  transaction.execute("UPDATE sessions SET set_aside = NULL, recovering = 1 WHERE set_aside NOTNULL AND closed ISNULL");
  return transaction.commit();
}

Result<void> Store::close_set_aside(std::string_view id) const {
  SqlTransaction transaction(*database_, kWrite);
  transaction.execute("DELETE FROM participants WHERE owner = ?", id);
  transaction.execute("UPDATE sessions SET closed = strftime('%Y-%m-%dT%H:%M:%SZ') WHERE id = ? AND closed IS NULL",
                      id);
  return transaction.commit();
}

}  // namespace isqs
