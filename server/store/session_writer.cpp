#include "store/session_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "store/chunk.hpp"
#include "store/database.hpp"
#include "store/schema.hpp"

namespace isqs {
namespace {

constexpr auto kWrite = Database::Access::kWrite;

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
      "role) VALUES (?, ?, ?, ?, 0, ?, ?, ?, ?, ?) RETURNING number",
      id, model.name, keep_source(transaction, model.sources.main), std::string_view(ISQS_VERSION), setup.tolerance,
      setup.seed, setup.sampling.interval, setup.sampling.everything, setup.role);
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
      "parent, forked_at, inherited, role) SELECT ?, scenario, source, version, time, tolerance, seed, "
      "sample_interval, "
      "sample_everything, id, time, ?, ? FROM sessions WHERE number = ? RETURNING number",
      id, journal_size_, role, session_);
  const std::int64_t session = inserted.value_or(0);
  copy_setup(transaction, session_, session);
  transaction.execute(
      "INSERT INTO journal SELECT ?, number, created, time, kind, runner, source, text, action, stopped, role, body, "
      "sent, request, fingerprint FROM journal WHERE session = ?",
      session, session_);
  return transaction.commit(SessionWriter(database_, session, journal_size_));
}

Result<SessionWriter> SessionWriter::branch(const std::string& id) const {
  SqlTransaction transaction(*database_, kWrite);
  require_new(transaction, id);
  const auto inserted = transaction.execute(
      "INSERT INTO sessions (id, scenario, source, version, created, time, tolerance, seed, sample_interval, "
      "sample_everything, role, branch_of) SELECT ?, scenario, source, version, created, 0, tolerance, seed, "
      "sample_interval, sample_everything, role, id FROM sessions WHERE number = ? RETURNING number",
      id, session_);
  copy_setup(transaction, session_, inserted.value_or(0));
  return transaction.commit(SessionWriter(database_, inserted.value_or(0), 0));
}

void SessionWriter::add(ValueRow row) {
  new_cells_ += 1 + row.values.size();
  rows_.push_back(std::move(row));
}

bool SessionWriter::full() const { return new_cells_ >= 65536 || events_.size() >= 1024; }

Result<void> SessionWriter::commit(const Commit& commit) {
  const std::size_t variables = commit.variables.size();
  const std::size_t rows_per_chunk = std::clamp<std::size_t>(16384 / (1 + variables), 16, 256);

  SqlTransaction transaction(*database_, kWrite);
  const auto updated = transaction.execute(
      "UPDATE sessions SET time = ?, closed = iif(?, strftime('%Y-%m-%dT%H:%M:%SZ'), closed) WHERE number = ? "
      "RETURNING number",
      commit.time, commit.closes, session_);
  if (!updated) transaction.fail({Reason::kSessionNotFound, "the session has been deleted from the database"});
  for (std::size_t index = variables_written_; index < variables; ++index) {
    transaction.execute("INSERT INTO variables VALUES (?, ?, ?)", session_, index + 1, commit.variables[index]);
  }
  write_events(transaction);
  if (new_cells_ > 0) write_chunks(transaction, rows_per_chunk, variables);
  if (const JournalEntry* entry = commit.entry) {
    transaction.execute(
        "INSERT INTO journal (session, number, time, kind, runner, source, text, action, stopped, created) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, coalesce(nullif(?, ''), strftime('%Y-%m-%dT%H:%M:%fZ')))",
        session_, journal_size_ + 1, entry->time, kJournalKinds[static_cast<std::size_t>(entry->kind)], entry->runner,
        entry->source, entry->text, entry->action, entry->stopped, entry->created);
  }
  if (auto committed = transaction.commit(); !committed) return committed;

  if (commit.entry != nullptr) ++journal_size_;
  variables_written_ = variables;
  events_written_ += std::ssize(events_);
  events_.clear();
  if (std::exchange(new_cells_, 0) > 0) {
    const std::size_t full = rows_.size() / rows_per_chunk;
    full_chunks_ += static_cast<std::int64_t>(full);
    rows_.erase(rows_.begin(), rows_.begin() + static_cast<std::ptrdiff_t>(full * rows_per_chunk));
  }
  return {};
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

void SessionWriter::write_chunks(SqlTransaction& transaction, std::size_t rows_per_chunk, std::size_t variables) const {
  std::int64_t number = full_chunks_;
  for (std::size_t first = 0; first < rows_.size(); first += rows_per_chunk) {
    const auto rows = std::span(rows_).subspan(first, std::min(rows_per_chunk, rows_.size() - first));
    const std::vector<std::byte> data = encode_chunk(rows, variables);
    if (data.empty()) transaction.fail({Reason::kStorage, "there is not enough memory to compress values"});
    transaction.execute("INSERT OR REPLACE INTO chunks VALUES (?, ?, ?, ?, ?, ?, ?, ?)", session_, ++number,
                        rows.front().time, rows.back().time, rows.size(), variables, kChunkEncoding, std::span(data));
  }
}

}  // namespace isqs
