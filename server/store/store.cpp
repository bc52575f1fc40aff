#include "store/store.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "store/chunk.hpp"
#include "store/database.hpp"
#include "store/schema.hpp"

namespace isqs {
namespace {

constexpr auto kRead = Database::Access::kRead;

/// The session's key in the other tables. If there is none, the transaction fails.
std::int64_t number_of(SqlTransaction& transaction, std::string_view id) {
  const auto number = transaction.execute("SELECT number FROM sessions WHERE id = ? AND NOT erased", id);
  if (!number) transaction.fail({Reason::kSessionNotFound, fmt::format("there is no stored session {}", quote(id))});
  return number.value_or(0);
}

Error damaged(std::string_view id, std::string_view what) {
  return {Reason::kStorage, fmt::format("session {} is damaged: {}", id, what)};
}

StoredSession read_session(SqlTransaction& transaction, std::int64_t number) {
  Rows row = transaction.query(
      "SELECT id, scenario, created, closed, version, time, tolerance, seed, sample_interval, sample_everything, "
      "parent, forked_at, inherited, role, branch_of, rewound_to, resumable, stopped, digest, recovering, set_aside, "
      "events_before, parting_chunk FROM sessions WHERE number = ?",
      number);
  if (!row.next()) return {};
  StoredSession session{.id = row.bytes(0),
                        .scenario = row.bytes(1),
                        .created = row.bytes(2),
                        .closed = row.bytes(3),
                        .version = row.bytes(4),
                        .time = row.real(5),
                        .stopped = row.integer(17) != 0,
                        .digest = static_cast<Digest>(row.integer(18)),
                        .setup = {.tolerance = row.real(6),
                                  .seed = static_cast<std::uint64_t>(row.integer(7)),
                                  .sampling = {.interval = row.real(8), .everything = row.integer(9) != 0},
                                  .role = row.bytes(13),
                                  .resumable = row.integer(16) != 0},
                        .parted = row.integer(22) != 0,
                        .recovering = row.integer(19) != 0,
                        .set_aside = row.bytes(20),
                        .parent = row.bytes(10),
                        .forked_at = row.real(11),
                        .inherited = row.integer(12),
                        .events_before = row.integer(21),
                        .branch_of = row.bytes(14),
                        .rewound_to = row.real(15),
                        .record = number};

  Rows setting = transaction.query("SELECT name, value FROM settings WHERE session = ? ORDER BY number", number);
  while (setting.next()) session.setup.settings.emplace_back(setting.bytes(0), setting.bytes(1));
  Rows request = transaction.query("SELECT path FROM sample_requests WHERE session = ? ORDER BY number", number);
  while (request.next()) session.setup.sampling.variables.push_back(request.bytes(0));
  return session;
}

Result<std::vector<StoredSession>> read_sessions(Database& database, const char* numbers) {
  SqlTransaction transaction(database, kRead);
  std::vector<StoredSession> sessions;
  Rows row = transaction.query(numbers);
  while (row.next()) sessions.push_back(read_session(transaction, row.integer(0)));
  return transaction.commit(std::move(sessions));
}

std::optional<EventKind> event_kind(std::string_view word) {
  for (int index = 0; index <= static_cast<int>(kLastEventKind); ++index) {
    if (const auto kind = static_cast<EventKind>(index); kind_name(kind) == word) return kind;
  }
  return {};
}

std::vector<Jump> read_jumps(SqlTransaction& transaction, std::int64_t session, std::int64_t event) {
  std::vector<Jump> jumps;
  Rows row = transaction.query(
      "SELECT variable, value_before, value_after FROM jumps WHERE session = ? AND event = ? ORDER BY number", session,
      event);
  while (row.next()) jumps.push_back({row.bytes(0), row.real(1), row.real(2)});
  return jumps;
}

/// The rows of the first chunk after `number` that reaches into the stretch, whose number it leaves there.
std::vector<ValueRow> read_next_chunk(SqlTransaction& transaction, std::string_view id, std::int64_t& number,
                                      double from, double to) {
  Rows chunk = transaction.query(
      "SELECT number, row_count, variable_count, encoding, data FROM chunks "
      "WHERE session = ? AND number > ? AND last_time >= ? AND first_time <= ? ORDER BY number LIMIT 1",
      number_of(transaction, id), number, from, to);
  if (!chunk.next()) return {};
  number = chunk.integer(0);
  if (chunk.bytes(3) == kChunkEncoding) {
    if (auto rows = decode_chunk(chunk.bytes(4), chunk.integer(1), chunk.integer(2))) return std::move(*rows);
  }
  transaction.fail(damaged(id, fmt::format("chunk {} of its values cannot be read", number)));
  return {};
}

}  // namespace

Store::Store(std::shared_ptr<Database> database) : database_(std::move(database)) {}

Result<Store> Store::open(const std::string& path) {
  auto database = Database::open(path, Database::Access::kWrite);
  if (!database) return database.error();
  return Store(std::move(*database));
}

Result<Store> Store::open_for_reading(const std::string& path) {
  auto database = Database::open(path, kRead);
  if (!database) return database.error();
  return Store(std::move(*database));
}

const std::string& Store::path() const { return database_->path(); }

Result<std::vector<StoredSession>> Store::sessions() const {
  return read_sessions(*database_, "SELECT number FROM sessions WHERE NOT erased ORDER BY number");
}

Result<std::vector<StoredSession>> Store::resumable() const {
  return read_sessions(*database_,
                       "SELECT number FROM sessions WHERE resumable AND closed IS NULL "
                       "AND branch_of IS NULL ORDER BY created, number");
}

Result<StoredSession> Store::session(std::string_view id) const {
  SqlTransaction transaction(*database_, kRead);
  return transaction.commit(read_session(transaction, number_of(transaction, id)));
}

Result<ModelSources> Store::sources(std::string_view id) const {
  SqlTransaction transaction(*database_, kRead);
  const std::int64_t session = number_of(transaction, id);
  ModelSources sources;
  Rows main = transaction.query(
      "SELECT name, text FROM sessions JOIN sources ON sources.number = source WHERE sessions.number = ?", session);
  while (main.next()) sources.main = {main.bytes(0), main.bytes(1)};
  Rows row = transaction.query(
      "SELECT imports.name, bundled, importer, sources.name, text FROM imports JOIN sources ON sources.number = source "
      "WHERE session = ? ORDER BY imports.number",
      session);
  while (row.next()) {
    sources.imports.push_back({{row.bytes(0), row.integer(1) != 0, row.bytes(2)}, {row.bytes(3), row.bytes(4)}});
  }
  return transaction.commit(std::move(sources));
}

Result<std::vector<JournalEntry>> Store::journal(std::string_view id, std::int64_t limit) const {
  SqlTransaction transaction(*database_, kRead);
  auto entries = journal_of(number_of(transaction, id), limit);
  if (auto committed = transaction.commit(); !committed) return committed.error();
  return entries;
}

Result<std::vector<JournalEntry>> Store::journal_of(std::int64_t record, std::int64_t limit) const {
  SqlTransaction transaction(*database_, kRead);
  std::vector<JournalEntry> journal;
  Rows row = transaction.query(
      "SELECT kind, runner, source, text, action, time, stopped, created, role, body, sent, request, fingerprint "
      "FROM journal WHERE session = ? ORDER BY number LIMIT ?",
      record, limit);
  while (row.next()) {
    const auto* kind = std::ranges::find(kJournalKinds, row.bytes(0));
    if (kind == kJournalKinds.end())
      return damaged(fmt::format("number {}", record), "its journal has an entry of an unknown kind");
    journal.push_back({.kind = static_cast<JournalEntry::Kind>(kind - kJournalKinds.begin()),
                       .runner = row.bytes(1),
                       .source = row.bytes(2),
                       .text = row.bytes(3),
                       .action = static_cast<ActionId>(row.integer(4)),
                       .role = row.bytes(8),
                       .body = row.bytes(9),
                       .sent = row.bytes(10),
                       .request = {static_cast<Digest>(row.integer(11)), static_cast<Digest>(row.integer(12))},
                       .time = row.real(5),
                       .stopped = row.integer(6) != 0,
                       .created = row.bytes(7)});
  }
  return transaction.commit(std::move(journal));
}

Result<std::vector<Event>> Store::events(std::string_view id, std::int64_t skip, std::int64_t limit) const {
  SqlTransaction transaction(*database_, kRead);
  const std::int64_t session = number_of(transaction, id);
  std::vector<Event> events;
  Rows row = transaction.query(
      "SELECT time, kind, name, subject, hazard, action, detail, number, points, open_detail FROM events "
      "WHERE session = ? AND number > ? ORDER BY number LIMIT ?",
      session, skip, limit);
  while (row.next()) {
    const auto kind = event_kind(row.bytes(1));
    if (!kind) return damaged(id, "it has an event of an unknown kind");
    events.push_back({.time = row.real(0),
                      .kind = *kind,
                      .name = row.bytes(2),
                      .subject = row.bytes(3),
                      .hazard = row.integer(4) != 0,
                      .action = static_cast<ActionId>(row.integer(5)),
                      .detail = row.bytes(6),
                      .jumps = read_jumps(transaction, session, row.integer(7)),
                      .points = row.real(8),
                      .open_detail = row.bytes(9)});
  }
  return transaction.commit(std::move(events));
}

Result<std::vector<std::string>> Store::variables(std::string_view id) const {
  SqlTransaction transaction(*database_, kRead);
  std::vector<std::string> names;
  Rows row =
      transaction.query("SELECT name FROM variables WHERE session = ? ORDER BY number", number_of(transaction, id));
  while (row.next()) names.push_back(row.bytes(0));
  return transaction.commit(std::move(names));
}

Result<void> Store::values(std::string_view id, double from, double to,
                           const std::function<bool(const ValueRow&)>& visit) const {
  // A transaction for each chunk, so that a slow reader keeps no session from writing.
  std::int64_t number = 0;
  const auto next_chunk = [&] {
    SqlTransaction transaction(*database_, kRead);
    return transaction.commit(read_next_chunk(transaction, id, number, from, to));
  };
  while (true) {
    const auto rows = next_chunk();
    if (!rows) return rows.error();
    if (rows->empty()) return {};
    for (const ValueRow& row : *rows) {
      if (row.time >= from && row.time <= to && !visit(row)) return {};
    }
  }
}

Result<TraceEnd> Store::trace_end(std::string_view id) const {
  SqlTransaction transaction(*database_, kRead);
  const std::int64_t session = number_of(transaction, id);
  TraceEnd end;
  end.events = transaction.execute("SELECT max(number) FROM events WHERE session = ?", session).value_or(0);
  end.chunks = transaction
                   .execute(
                       "SELECT coalesce(parting_chunk - 1, (SELECT max(number) FROM chunks WHERE session = ?1)) "
                       "FROM sessions WHERE number = ?1",
                       session)
                   .value_or(0);
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  std::int64_t before_last = end.chunks - 1;
  if (auto rows = read_next_chunk(transaction, id, before_last, -kInfinity, kInfinity); !rows.empty()) {
    end.last_row = std::move(rows.back());
  }
  auto names = variables(id);
  if (!names) return names.error();
  end.variables = std::move(*names);
  Rows row =
      transaction.query("SELECT number, request, until FROM advances WHERE session = ? ORDER BY number", session);
  while (row.next()) end.advances.push_back({row.integer(0), static_cast<Digest>(row.integer(1)), row.real(2)});
  return transaction.commit(std::move(end));
}

std::shared_ptr<void> Store::snapshot() const { return std::make_shared<SqlTransaction>(*database_, kRead); }

}  // namespace isqs
