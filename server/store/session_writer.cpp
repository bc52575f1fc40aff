#include "store/session_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "store/chunk.hpp"
#include "store/database.hpp"
#include "store/digest.hpp"
#include "store/schema.hpp"

namespace isqs {
namespace {

constexpr auto kWrite = Database::Access::kWrite;
/// A chunk of so many rows is not written again to give it more.
constexpr std::size_t kEnoughRows = 32;

struct Chunk {
  std::span<const ValueRow> rows;
  std::vector<std::byte> data;
};

std::vector<Chunk> cut_into_chunks(std::span<const ValueRow> rows, std::size_t rows_per_chunk, std::size_t variables) {
  std::vector<Chunk> chunks;
  for (std::size_t first = 0; first < rows.size(); first += rows_per_chunk) {
    const auto some = rows.subspan(first, std::min(rows_per_chunk, rows.size() - first));
    chunks.push_back({some, encode_chunk(some, variables)});
  }
  return chunks;
}

void write_chunk(SqlTransaction& transaction, std::int64_t session, std::int64_t number, const Chunk& chunk,
                 std::size_t variables) {
  if (chunk.data.empty()) transaction.fail({Reason::kStorage, "there is not enough memory to compress values"});
  transaction.execute(
      "INSERT INTO chunks VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) "
      "ON CONFLICT DO UPDATE SET last_time = ?4, row_count = ?5, variable_count = ?6, data = ?8",
      session, number, chunk.rows.front().time, chunk.rows.back().time, chunk.rows.size(), variables, kChunkEncoding,
      std::span(chunk.data));
}

void write_parting_chunk(SqlTransaction& transaction, std::int64_t session, const ValueRow& row,
                         std::size_t variables) {
  const std::int64_t number =
      transaction.execute("SELECT max(number) FROM chunks WHERE session = ?", session).value_or(0) + 1;
  write_chunk(transaction, session, number, {{&row, 1}, encode_chunk({&row, 1}, variables)}, variables);
  transaction.execute("UPDATE sessions SET parting_chunk = ? WHERE number = ?", number, session);
}

void drop_parting_chunk(SqlTransaction& transaction, std::int64_t session) {
  transaction.execute(
      "DELETE FROM chunks WHERE session = ?1 AND number = (SELECT parting_chunk FROM sessions WHERE number = ?1)",
      session);
  transaction.execute("UPDATE sessions SET parting_chunk = NULL WHERE number = ?", session);
}

std::int64_t keep_source(SqlTransaction& transaction, const SourceFile& file) {
  const auto known =
      transaction.execute("SELECT number FROM sources WHERE name = ? AND text = ?", file.name, file.text);
  if (known) return *known;
  return transaction.execute("INSERT INTO sources (name, text) VALUES (?, ?) RETURNING number", file.name, file.text)
      .value_or(0);
}

void require_new(SqlTransaction& transaction, const std::string& id) {
  if (transaction.execute("SELECT 1 FROM sessions WHERE id = ?", id)) {
    transaction.fail({Reason::kNameTaken, fmt::format("there is a stored session {} already", quote(id))});
  }
}

void copy_setup(SqlTransaction& transaction, std::int64_t from, std::int64_t to) {
  for (const char* copy : {
           "INSERT INTO imports SELECT ?, number, importer, name, bundled, source FROM imports WHERE session = ?",
           "INSERT INTO settings SELECT ?, number, name, value FROM settings WHERE session = ?",
           "INSERT INTO sample_requests SELECT ?, number, path FROM sample_requests WHERE session = ?",
       }) {
    transaction.execute(copy, to, from);
  }
}

}  // namespace

Result<SessionWriter> SessionWriter::create(const std::shared_ptr<Database>& database, const std::string& id,
                                            const Model& model, const SessionSetup& setup) {
  SqlTransaction transaction(*database, kWrite);
  require_new(transaction, id);
  const auto inserted = transaction.execute(
      "INSERT INTO sessions (id, scenario, source, version, time, tolerance, seed, sample_interval, sample_everything, "
      "role, resumable) VALUES (?, ?, ?, ?, 0, ?, ?, ?, ?, ?, ?) RETURNING number",
      id, model.name, keep_source(transaction, model.sources.main), std::string_view(ISQS_VERSION), setup.tolerance,
      setup.seed, setup.sampling.interval, setup.sampling.everything, setup.role, setup.resumable);
  const std::int64_t session = inserted.value_or(0);

  for (int number = 0; const auto& [request, file] : model.sources.imports) {
    transaction.execute("INSERT INTO imports VALUES (?, ?, ?, ?, ?, ?)", session, ++number, request.importer,
                        request.name, request.bundled, keep_source(transaction, file));
  }
  for (int number = 0; const auto& [name, value] : setup.settings) {
    transaction.execute("INSERT INTO settings VALUES (?, ?, ?, ?)", session, ++number, name, value);
  }
  for (int number = 0; const std::string& path : setup.sampling.variables) {
    transaction.execute("INSERT INTO sample_requests VALUES (?, ?, ?)", session, ++number, path);
  }
  return transaction.commit(SessionWriter(database, session, 0));
}

Result<SessionWriter> SessionWriter::fork(const std::string& id, const std::string& role) const {
  SqlTransaction transaction(*database_, kWrite);
  require_new(transaction, id);
  const auto inserted = transaction.execute(
      "INSERT INTO sessions (id, scenario, source, version, time, tolerance, seed, sample_interval, sample_everything, "
      "parent, forked_at, inherited, role, resumable, stopped, digest, events_before) "
      "SELECT ?, scenario, source, version, time, tolerance, seed, sample_interval, sample_everything, id, time, ?, ?, "
      "resumable, stopped, digest, events_before + ? FROM sessions WHERE number = ? RETURNING number",
      id, journal_size_, role, events_written_, session_);
  const std::int64_t session = inserted.value_or(0);
  copy_setup(transaction, session_, session);
  transaction.execute(
      "INSERT INTO journal SELECT ?, number, created, time, kind, runner, source, text, action, stopped, role, body, "
      "sent, request, fingerprint FROM journal WHERE session = ?",
      session, session_);
  SessionWriter copy(database_, session, journal_size_);
  copy.digest_ = digest_;
  return transaction.commit(std::move(copy));
}

Result<SessionWriter> SessionWriter::branch(const std::string& id) const {
  SqlTransaction transaction(*database_, kWrite);
  require_new(transaction, id);
  const auto inserted = transaction.execute(
      "INSERT INTO sessions (id, scenario, source, version, created, time, tolerance, seed, sample_interval, "
      "sample_everything, role, branch_of, resumable) SELECT ?, scenario, source, version, created, 0, tolerance, "
      "seed, sample_interval, sample_everything, role, id, resumable FROM sessions WHERE number = ? RETURNING number",
      id, session_);
  copy_setup(transaction, session_, inserted.value_or(0));
  return transaction.commit(SessionWriter(database_, inserted.value_or(0), 0));
}

SessionWriter SessionWriter::resume(std::shared_ptr<Database> database, const StoredSession& session,
                                    std::int64_t entries, const TraceEnd& end) {
  SessionWriter writer(std::move(database), session.record, entries);
  writer.digest_ = session.digest;
  writer.events_written_ = end.events;
  writer.variables_written_ = end.variables.size();
  writer.full_chunks_ = end.chunks;
  writer.may_have_parted_ = true;
  return writer;
}

void SessionWriter::add(ValueRow row) {
  new_cells_ += 1 + row.values.size();
  rows_.push_back(std::move(row));
}

bool SessionWriter::full() const { return new_cells_ >= 65536 || events_.size() >= 1024; }

Result<void> SessionWriter::commit(const Commit& commit) {
  const std::size_t variables = commit.variables.size();
  const std::size_t rows_per_chunk = std::clamp<std::size_t>(16384 / (1 + variables), 16, 256);

  const Digest digest = commit.entry != nullptr ? digest_of(*commit.entry, digest_) : digest_;
  // All other sessions wait during a transaction, so what can be done before it is.
  const auto chunks = new_cells_ > 0 ? cut_into_chunks(rows_, rows_per_chunk, variables) : std::vector<Chunk>();

  SqlTransaction transaction(*database_, kWrite);
  transaction.execute("UPDATE sessions SET time = ?, stopped = ?, digest = ? WHERE number = ? AND NOT erased",
                      commit.time, commit.stopped, digest, session_);
  if (transaction.changes() == 0) {
    transaction.fail({Reason::kSessionNotFound, "the session has been deleted from the database"});
  }
  for (std::size_t index = variables_written_; index < variables; ++index) {
    transaction.execute("INSERT INTO variables VALUES (?, ?, ?)", session_, index + 1, commit.variables[index]);
  }
  write_events(transaction);
  if (may_have_parted_) drop_parting_chunk(transaction, session_);
  for (std::int64_t number = full_chunks_; const Chunk& chunk : chunks) {
    write_chunk(transaction, session_, ++number, chunk, variables);
  }
  if (commit.parting_row != nullptr) write_parting_chunk(transaction, session_, *commit.parting_row, variables);
  write_advances(transaction);
  if (commit.entry != nullptr) write_entry(transaction, *commit.entry);
  if (commit.closes) {
    transaction.execute("UPDATE sessions SET closed = strftime('%Y-%m-%dT%H:%M:%SZ') WHERE number = ?", session_);
    transaction.execute("DELETE FROM participants WHERE owner = (SELECT id FROM sessions WHERE number = ?)", session_);
    transaction.execute("DELETE FROM advances WHERE session = ?", session_);
  }
  if (auto committed = transaction.commit(); !committed) return committed;

  if (commit.entry != nullptr) ++journal_size_;
  may_have_parted_ = commit.parting_row != nullptr;
  digest_ = digest;
  variables_written_ = variables;
  events_written_ += std::ssize(events_);
  events_.clear();
  advances_.clear();
  new_cells_ = 0;
  if (chunks.empty()) return {};
  const std::size_t last = chunks.back().rows.size();
  const bool enough = last >= std::min(kEnoughRows, rows_per_chunk);
  full_chunks_ += std::ssize(chunks) - (enough ? 0 : 1);
  rows_.erase(rows_.begin(), rows_.end() - static_cast<std::ptrdiff_t>(enough ? 0 : last));
  return {};
}

void SessionWriter::write_entry(SqlTransaction& transaction, const JournalEntry& entry) const {
  transaction.execute(
      "INSERT INTO journal VALUES (?, ?, coalesce(nullif(?, ''), strftime('%Y-%m-%dT%H:%M:%fZ')), "
      "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      session_, journal_size_ + 1, entry.created, entry.time, kJournalKinds[static_cast<std::size_t>(entry.kind)],
      entry.runner, entry.source, entry.text, entry.action, entry.stopped, entry.role, entry.body, entry.sent,
      entry.request.id, entry.request.fingerprint);
}

void SessionWriter::write_advances(SqlTransaction& transaction) const {
  for (const AdvanceMark& mark : advances_) {
    transaction.execute("INSERT INTO advances VALUES (?, ?, ?, ?)", session_, mark.number, mark.request, mark.until);
    transaction.execute("DELETE FROM advances WHERE session = ? AND number <= ?", session_,
                        mark.number - kMostAdvanceMarks);
  }
}

void SessionWriter::write_events(SqlTransaction& transaction) const {
  for (std::int64_t number = events_written_; const Event& event : events_) {
    transaction.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", session_, ++number, event.time,
                        kind_name(event.kind), event.name, event.subject, event.hazard, event.action, event.detail,
                        event.points, event.open_detail);
    for (int place = 0; const Jump& jump : event.jumps) {
      transaction.execute("INSERT INTO jumps VALUES (?, ?, ?, ?, ?, ?)", session_, number, ++place, jump.variable,
                          jump.before, jump.after);
    }
  }
}

}  // namespace isqs
