// The part of the store that outlasts a rewind: who took part, snapshots, and abandoned branches.

#include <fmt/core.h>

#include "store/database.hpp"
#include "store/store.hpp"

namespace isqs {
namespace {

constexpr auto kRead = Database::Access::kRead;
constexpr auto kWrite = Database::Access::kWrite;

}  // namespace

Result<void> Store::add_attendee(std::string_view id, const Attendee& attendee) const {
  SqlTransaction transaction(*database_, kWrite);
  transaction.execute("INSERT OR IGNORE INTO attendees SELECT number, ?, ?, ? FROM sessions WHERE id = ?",
                      attendee.name, attendee.role, attendee.body, id);
  return transaction.commit();
}

Result<std::vector<Attendee>> Store::attendees(std::string_view id) const {
  SqlTransaction transaction(*database_, kRead);
  std::vector<Attendee> attendees;
  Rows row = transaction.query(
      "SELECT name, attendees.role, body FROM attendees JOIN sessions ON number = session WHERE id = ? "
      "ORDER BY name, attendees.role, body",
      id);
  while (row.next()) attendees.push_back({row.bytes(0), row.bytes(1), row.bytes(2)});
  return transaction.commit(std::move(attendees));
}

Result<void> Store::add_snapshot(std::string_view id, const std::string& name, const Moment& moment) const {
  SqlTransaction transaction(*database_, kWrite);
  if (transaction.execute("SELECT 1 FROM snapshots WHERE owner = ? AND name = ?", id, name)) {
    return Error{Reason::kNameTaken, fmt::format("there is a snapshot {} already", quote(name))};
  }
  transaction.execute(
      "INSERT INTO snapshots (owner, name, session, time, journal) SELECT id, ?, number, ?, ? FROM sessions "
      "WHERE id = ?",
      name, moment.time, moment.journal, id);
  return transaction.commit();
}

Result<void> Store::remove_snapshot(std::string_view id, const std::string& name) const {
  SqlTransaction transaction(*database_, kWrite);
  if (!transaction.execute("DELETE FROM snapshots WHERE owner = ? AND name = ? RETURNING number", id, name)) {
    transaction.fail({Reason::kUnknownName, fmt::format("there is no snapshot {}", quote(name))});
  }
  return transaction.commit();
}

Result<std::vector<Snapshot>> Store::snapshots(std::string_view id) const {
  SqlTransaction transaction(*database_, kRead);
  std::vector<Snapshot> snapshots;
  Rows row = transaction.query(
      "SELECT name, id, snapshots.time, journal FROM snapshots JOIN sessions ON sessions.number = session "
      "WHERE owner = ? ORDER BY snapshots.number",
      id);
  while (row.next()) snapshots.push_back({row.bytes(0), {row.bytes(1), row.real(2), row.integer(3)}});
  return transaction.commit(std::move(snapshots));
}

Result<std::vector<StoredSession>> Store::branches(std::string_view id) const {
  SqlTransaction transaction(*database_, kRead);
  std::vector<StoredSession> branches;
  Rows row = transaction.query("SELECT id FROM sessions WHERE branch_of = ? ORDER BY number", id);
  while (row.next()) {
    auto branch = session(row.bytes(0));
    if (!branch) return branch.error();
    branches.push_back(std::move(*branch));
  }
  return transaction.commit(std::move(branches));
}

Result<void> Store::switch_to(std::string_view id, std::string_view branch, const Moment& source) const {
  SqlTransaction transaction(*database_, kWrite);
  const char* const number_of = "SELECT number FROM sessions WHERE id = ?";
  const auto left = transaction.execute(number_of, id);
  const auto taken = transaction.execute(number_of, branch);
  const auto followed = transaction.execute(number_of, source.session);
  if (!left || !taken || !followed) {
    transaction.fail({Reason::kSessionNotFound, "the session or its branch has been deleted from the database"});
    return transaction.commit();
  }
  transaction.execute("UPDATE snapshots SET session = ? WHERE session = ? AND time <= ? AND journal <= ?", *taken,
                      *followed, source.time, source.journal);
  transaction.execute("INSERT INTO attendees SELECT ?, name, role, body FROM attendees WHERE session = ?", *taken,
                      *left);
  // Ids are unique at every step.
  transaction.execute("UPDATE sessions SET id = '' WHERE number = ?", *taken);
  transaction.execute(
      "UPDATE sessions SET id = ?, branch_of = ?, rewound_to = ?, closed = strftime('%Y-%m-%dT%H:%M:%SZ') "
      "WHERE number = ?",
      branch, id, source.time, *left);
  transaction.execute("UPDATE sessions SET id = ?, branch_of = NULL WHERE number = ?", id, *taken);
  return transaction.commit();
}

}  // namespace isqs
