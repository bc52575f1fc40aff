#include "store/token_table.hpp"

#include "store/database.hpp"

namespace isqs {
namespace {

JoinToken::Time time_of(std::int64_t milliseconds) { return JoinToken::Time(std::chrono::milliseconds(milliseconds)); }

}  // namespace

Result<std::vector<JoinToken>> TokenTable::all() const {
  SqlTransaction transaction(*store_.database_, Database::Access::kRead);
  std::vector<JoinToken> tokens;
  Rows row = transaction.query(
      "SELECT id, hash, session, role, body, label, keeps_time, instructs, created, expires FROM join_tokens "
      "WHERE session IN (SELECT id FROM sessions)");
  while (row.next()) {
    tokens.push_back({.id = row.bytes(0),
                      .hash = row.bytes(1),
                      .session = row.bytes(2),
                      .role = row.bytes(3),
                      .body = row.bytes(4),
                      .label = row.bytes(5),
                      .keeps_time = row.integer(6) != 0,
                      .instructs = row.integer(7) != 0,
                      .created = time_of(row.integer(8)),
                      .expires = row.integer(9) != 0 ? std::optional(time_of(row.integer(9))) : std::nullopt});
  }
  return transaction.commit(std::move(tokens));
}

Result<void> TokenTable::add(const JoinToken& token) const {
  SqlTransaction transaction(*store_.database_, Database::Access::kWrite);
  transaction.execute(
      "INSERT INTO join_tokens (id, hash, session, role, body, label, keeps_time, instructs, created, expires) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      token.id, token.hash, token.session, token.role, token.body, token.label, token.keeps_time, token.instructs,
      token.created.time_since_epoch().count(), token.expires.value_or(time_of(0)).time_since_epoch().count());
  return transaction.commit();
}

Result<void> TokenTable::remove(std::string_view id) const {
  SqlTransaction transaction(*store_.database_, Database::Access::kWrite);
  transaction.execute("DELETE FROM join_tokens WHERE id = ?", id);
  return transaction.commit();
}

Result<void> TokenTable::remove_orphans() const {
  SqlTransaction transaction(*store_.database_, Database::Access::kWrite);
  transaction.execute("DELETE FROM join_tokens WHERE session NOT IN (SELECT id FROM sessions)");
  return transaction.commit();
}

}  // namespace isqs
